"""Generate Judeo-Arabic spellings of Arabic text, with a scribe's and an editor's conventions drawn at random."""

import re
from functools import cache
from random import Random

from ...modeling.text_letters import DOT, FINAL_FORMS, map_to_hebrew, normalize_to_paper_form
from .spelling_rules import (
    DOCUMENTARY_RULES,
    DOCUMENTARY_VOWEL_RULES,
    LITERARY_RULES,
    LITERARY_VOWEL_RULES,
    SpellingRule,
)

_RAFE = "\N{HEBREW POINT RAFE}"
_WORD_FINAL_LETTER = re.compile(f"[{''.join(FINAL_FORMS)}](?!{DOT}?[א-ת])")
_GIMEL = re.compile(f"ג{DOT}?")
_DOT = re.compile(DOT)
_DOT_AFTER_TWO_DOTTABLE_LETTERS = re.compile(f"([גדטכצת])([גדטכךצץת]){DOT}")
_TA_MARBUTA_IN_CONSTRUCT = re.compile(f"ה{DOT}(?= אל)")

# A passage's match rate is the rule's maximum times a factor from this range, capped at 1.
_MATCH_RATE_FACTOR_RANGE = (0.3, 2)

# The probabilities that a passage is typed in each way.
_UNDOTTED_PROBABILITY = 0.3
_PARTLY_DOTTED_PROBABILITY = 0.2
_DOCUMENTARY_UNDOTTED_PROBABILITY = 0.45
_SWAPPED_GIMEL_PROBABILITY = 0.25
_UNDOTTED_GIMEL_PROBABILITY = 0.15
_DOT_BEFORE_LETTER_PROBABILITY = 0.04
_RAFE_IN_CONSTRUCT_PROBABILITY = 0.5
_RAFE_ON_TA_MARBUTA_PROBABILITY = 0.15

_compile_pattern = cache(re.compile)


def apply_final_forms(spelling: str) -> str:
    """Return `spelling` with the last letter of each word in its final form.

    Args:
        spelling: One or more words in Hebrew script.

    Returns:
        A string of the same length.
    """
    return _WORD_FINAL_LETTER.sub(lambda letter: FINAL_FORMS[letter.group()], spelling)


def strip_dots(text: str) -> str:
    """Return `text` without apostrophes and rafe.

    Args:
        text: Judeo-Arabic text.

    Returns:
        The remaining characters, in order.
    """
    return text.replace(DOT, "").replace(_RAFE, "")


def swap_gimel_convention(text: str) -> str:
    """Return `text` with dotted and undotted gimel exchanged.

    Args:
        text: Judeo-Arabic text.

    Returns:
        The text in the other convention for jim and ghayn.
    """
    return _GIMEL.sub(lambda gimel: "ג" if DOT in gimel.group() else "ג" + DOT, text)


def strip_punctuation(text: str) -> str:
    """Return `text` without Latin sentence punctuation.

    Args:
        text: Judeo-Arabic text.

    Returns:
        The remaining characters, in order.
    """
    for sign in ".,:;?!":
        text = text.replace(sign, "")
    return text


def _replace_at_rate(pattern: re.Pattern[str], replacement: str, rate: float, text: str, random: Random) -> str:
    if rate >= 1:
        return pattern.sub(replacement, text)
    return pattern.sub(lambda match: replacement if random.random() < rate else match.group(), text)


def _apply_random_rules(rules: list[SpellingRule], text: str, random: Random) -> str:
    for rule in rules:
        if random.random() < rule.passage_probability:
            rate = rule.max_match_rate * min(1, random.uniform(*_MATCH_RATE_FACTOR_RANGE))
            text = _replace_at_rate(_compile_pattern(rule.pattern), rule.replacement, rate, text, random)
    return text


def augment_dots(spelling: str, random: Random) -> str:
    """Retype text in another editor's convention for dots.

    Args:
        spelling: Judeo-Arabic in which dotted gimel is jīm.
        random: The source of randomness.

    Returns:
        The same letters, with dots moved or removed.
    """
    style = random.random()
    if style < _UNDOTTED_PROBABILITY:
        return strip_dots(spelling)
    if random.random() < _SWAPPED_GIMEL_PROBABILITY:
        spelling = swap_gimel_convention(spelling)
    elif random.random() < _UNDOTTED_GIMEL_PROBABILITY:
        spelling = spelling.replace("ג" + DOT, "ג")
    if random.random() < _DOT_BEFORE_LETTER_PROBABILITY:
        # The reader attaches such a dot to the previous letter, if that letter can take one.
        spelling = _DOT_AFTER_TWO_DOTTABLE_LETTERS.sub(f"\\1{DOT}\\2", spelling)
    if style < _UNDOTTED_PROBABILITY + _PARTLY_DOTTED_PROBABILITY:
        return _replace_at_rate(_DOT, "", random.random(), spelling, random)
    return spelling


def _mark_ta_marbuta(spelling: str, random: Random) -> str:
    style = random.random()
    if style < _RAFE_IN_CONSTRUCT_PROBABILITY:
        spelling = _TA_MARBUTA_IN_CONSTRUCT.sub("ה" + _RAFE, spelling)
    is_always_marked = style > 1 - _RAFE_ON_TA_MARBUTA_PROBABILITY
    return spelling.replace("ה" + DOT, "ה" + _RAFE if is_always_marked else "ה")


def generate_spelling(arabic: str, random: Random, documentary: bool = False) -> str:
    """Write Arabic in Hebrew letters, with spelling rules drawn at random.

    Args:
        arabic: One passage, vocalised or not.
        random: The source of randomness.
        documentary: Imitate letters and deeds rather than books.

    Returns:
        Judeo-Arabic with the same spaces as `arabic`.
    """
    vowel_rules = DOCUMENTARY_VOWEL_RULES if documentary else LITERARY_VOWEL_RULES
    letter_rules = DOCUMENTARY_RULES + LITERARY_RULES if documentary else LITERARY_RULES
    text = normalize_to_paper_form(_apply_random_rules(vowel_rules, arabic, random))
    # The patterns find word boundaries by spaces.
    text = _apply_random_rules(letter_rules, f" {text} ", random)[1:-1]
    spelling = apply_final_forms(_mark_ta_marbuta(map_to_hebrew(text), random))
    if documentary and random.random() < _DOCUMENTARY_UNDOTTED_PROBABILITY:
        return strip_dots(spelling)
    return augment_dots(spelling, random)
