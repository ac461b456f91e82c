"""Write vocalised Arabic text in a romanization scheme."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ..modeling.text_arabic import ARABIC_WORD, normalize_arabic_word
from ..modeling.text_windows import BRACKETS, INVISIBLE, split_words_and_gaps
from .morphology import (
    CONJUNCTIONS,
    JUSSIVE_LAM,
    PARTICLES,
    PRONOUN_SUFFIX,
    count_case_ending_phonemes,
    is_proclitic,
    strip_inflection,
)
from .phonemes import HAMZA, SHORT_VOWELS, TA_MARBUTA, VOWELS, WASLA, convert_to_phonemes
from .schemes import Scheme, get_scheme

_DAGGER_ALIF = "\N{ARABIC LETTER SUPERSCRIPT ALEF}"
_LETTER = re.compile("[^\\W\\d_\N{ARABIC TATWEEL}]")
_LAYOUT_CHARACTER = re.compile(f"[{BRACKETS}{INVISIBLE}]")
_GAP_WITHIN_PHRASE = re.compile(f"[\\s{BRACKETS}{INVISIBLE}]+")
_HEBREW_CONTINUATION = re.compile(f"[{BRACKETS}{INVISIBLE}]*[א-ת]")
_GAP_TRANSLATION = str.maketrans("،؛؟٪٫٬٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", ",;?%.," + "0123456789" * 2, "\N{ARABIC TATWEEL}")
_SUN_LETTERS = "tṯdḏrzsšṣḍṭẓln"
_RELATIVE_PRONOUNS = ("لذي", "لتي")
_DIGRAPH_INITIALS = tuple("tkdsg")
_ALLAH = re.compile("(?P<proclitics>[وف]?[بكت]?)الله(?:م)?|(?P<with_lam>[وف]?ل)له")
_PROCLITIC_PHONEMES = {"و": "wa", "ف": "fa", "ب": "bi", "ك": "ka", "ت": "ta", "ل": "li"}
_ARTICLE_BEFORE_HEBREW = re.compile("([وف]?[بكل]?)(ال|(?<=ل)ل)?")
_NOT_A_GENITIVE = re.compile("fī|mina?|ʿani?|ʿalá|ʾilá|ʾaw|ṯumma|ḥattá|qāla|\\^ibn[aiu]?|bint[aiu]?")
# These names take no nunation, so their ending looks like that of the construct state.
_DIPTOTE_NAMES = frozenset("makkaT muʿāwiyaT ḥanīfaT hurayraT ʿāʾišaT fāṭimaT ḥamzaT ṭalḥaT qurṭubaT ġazzaT".split())


class WordAnalysis(NamedTuple):
    """A word's phonemes and morphemes.

    Attributes:
        phonemes: The phonemes of each letter.
        layout: The brackets and invisible characters after each letter.
        proclitic_count: The number of letters that are proclitics.
        stem_start: The index of the first letter after the proclitics and the article.
        is_allah: Whether the word is the name of God, which has its own spelling rules.
    """

    phonemes: tuple[str, ...]
    layout: tuple[str, ...]
    proclitic_count: int
    stem_start: int
    is_allah: bool = False

    @property
    def stem(self) -> str:
        """The phonemes after the proclitics and the article."""
        return "".join(self.phonemes[self.stem_start :])

    @property
    def is_definite(self) -> bool:
        """Whether the word has the article."""
        return self.stem_start > self.proclitic_count


def _count_proclitics(phonemes: list[str]) -> int:
    count = 0
    for candidates in (CONJUNCTIONS, PARTICLES):
        remainder = "".join(phonemes[count + 1 :])
        if not remainder or phonemes[count] not in candidates:
            continue
        is_before_pronoun = phonemes[count] in ("bi", "la") and PRONOUN_SUFFIX.fullmatch(remainder)
        if is_before_pronoun or is_proclitic(phonemes[count], remainder):
            count += 1
    if count == 1 and phonemes[0] in CONJUNCTIONS and JUSSIVE_LAM.match("".join(phonemes[1:])):
        count += 1
    return count


def _analyze_allah(match: re.Match[str], phonemes: list[str], layout: tuple[str, ...]) -> WordAnalysis:
    proclitics = [_PROCLITIC_PHONEMES[letter] for letter in match["proclitics"] or match["with_lam"] or ""]
    stem = ["llā"] if match["with_lam"] else [WASLA + "A", "l", "lā"]
    ending = phonemes[len(proclitics) + len(stem) :]
    return WordAnalysis((*proclitics, *stem, *ending), layout, len(proclitics), len(proclitics), is_allah=True)


@lru_cache(maxsize=1 << 16)
def analyze_word(word: str) -> WordAnalysis:
    """Convert a vocalised word to phonemes and find its proclitics and article.

    Args:
        word: A match of `ARABIC_WORD`.

    Returns:
        The analysis.
    """
    word = unicodedata.normalize("NFKC", word).replace(" ", "")
    letters, marks = normalize_arabic_word(word)
    tails = _LETTER.split(word)[1:]
    layout = tuple("".join(_LAYOUT_CHARACTER.findall(tail)) for tail in tails)
    dagger_alif_indices = frozenset(index for index, tail in enumerate(tails) if _DAGGER_ALIF in tail)
    phonemes = convert_to_phonemes(letters, marks, dagger_alif_indices)
    if match := _ALLAH.fullmatch(letters):
        return _analyze_allah(match, phonemes, layout)
    if letters == "بن" and phonemes[0] == "b":
        phonemes[0] = WASLA + "ib"

    proclitic_count = _count_proclitics(phonemes)
    stem_start = proclitic_count
    following = phonemes[proclitic_count:]
    follows_li = phonemes[:proclitic_count][-1:] == ["li"] and letters[proclitic_count] == "ل"
    if len(following) > 2 and following[0] == WASLA + "a" and following[1] in ("l", "li"):
        stem_start += 2
    elif follows_li and len(following) > 1 and (following[0] == "l" or following[1].startswith(WASLA)):
        stem_start += 1
    if stem_start > proclitic_count:
        phonemes[stem_start - 1] = "l"
        if phonemes[stem_start][:1] == phonemes[stem_start][1:2]:
            phonemes[stem_start] = phonemes[stem_start][1:]
    elif proclitic_count and following[0].startswith("ll") and not letters[stem_start:].startswith(_RELATIVE_PRONOUNS):
        # In li-l-layl, one written lam is both the article and the first radical.
        phonemes[stem_start : stem_start + 1] = ["l", following[0][1:]]
        layout = (*layout[:stem_start], "", *layout[stem_start:])
        stem_start += 1
    return WordAnalysis(tuple(phonemes), layout, proclitic_count, stem_start)


def _drop_final_phonemes(phonemes: list[str], count: int) -> None:
    index = _find_last_pronounced_letter(phonemes)
    phonemes[index] = phonemes[index][: len(phonemes[index]) - count]


def _find_last_pronounced_letter(phonemes: list[str]) -> int:
    return max((index for index, letter_phonemes in enumerate(phonemes) if letter_phonemes), default=0)


def _spell_doubled_glides(phonemes: list[str], scheme: Scheme) -> None:
    """Apply the scheme's spelling of iyy, as in the nisba ending, and of uww."""
    for index in range(1, len(phonemes)):
        for glide, short_vowel, long_vowel in ("yiī", "wuū"):
            if not (phonemes[index].startswith(glide * 2) and phonemes[index - 1].endswith(short_vowel)):
                continue
            is_final = index == len(phonemes) - 1 and phonemes[index] == glide * 2
            is_shortened = is_final and (glide == "y" or scheme.shortens_final_uww)
            if is_shortened or scheme.lengthens_before_glide:
                phonemes[index - 1] = phonemes[index - 1][:-1]
                phonemes[index] = long_vowel + phonemes[index][2 if is_shortened else 1 :]


def _spell_word_onset(phonemes: list[str], analysis: WordAnalysis, scheme: Scheme, follows_vowel: bool) -> None:
    """Apply the scheme's rules for proclitics, the article, hamzat al-wasl and initial hamza."""
    proclitic_count, stem_start = analysis.proclitic_count, analysis.stem_start
    last_proclitic = phonemes[proclitic_count - 1] if proclitic_count else ""
    # ALA-LC writes lil-, lillāh and billāh as one word.
    is_fused = not scheme.elides_after_proclitic and (
        (last_proclitic == "li" and stem_start == proclitic_count + 1)
        or (last_proclitic in ("li", "bi") and analysis.is_allah)
    )
    is_elided = (scheme.elides_after_proclitic or is_fused) if proclitic_count else follows_vowel
    if is_elided and phonemes[proclitic_count].startswith(WASLA):
        phonemes[proclitic_count] = phonemes[proclitic_count][2:]

    phonemes[stem_start] = phonemes[stem_start].removeprefix(HAMZA) or phonemes[stem_start]
    if analysis.is_definite:
        is_assimilated = scheme.assimilates_article and analysis.stem[:1] in _SUN_LETTERS
        phonemes[stem_start - 1] = (analysis.stem[:1] if is_assimilated else "l") + "-"
    is_before_pronoun = last_proclitic in ("bi", "la") and PRONOUN_SUFFIX.fullmatch(analysis.stem)
    omits_last_hyphen = is_fused or (is_before_pronoun and not scheme.hyphenates_pronoun)
    for index in range(proclitic_count - bool(omits_last_hyphen)):
        phonemes[index] += "-"


@lru_cache(maxsize=1 << 16)
def _render_word(word: str, scheme_name: str, case_endings: bool, is_construct: bool, follows_vowel: bool) -> str:
    scheme = get_scheme(scheme_name)
    analysis = analyze_word(word)
    phonemes = list(analysis.phonemes)
    if not case_endings:
        if analysis.is_allah:
            ending_length = int(phonemes[-1] in ("ha", "hi", "hu"))
        else:
            follows_preposition = not {"bi", "ka"}.isdisjoint(phonemes[: analysis.proclitic_count])
            ending_length = count_case_ending_phonemes(analysis.stem, analysis.is_definite, follows_preposition)
        _drop_final_phonemes(phonemes, ending_length)
    if phonemes[-1] == TA_MARBUTA and len(phonemes) > 1:
        if phonemes[-2][-1:] not in VOWELS:
            phonemes[-2] += "a"
        if not is_construct:
            phonemes[-1] = scheme.ta_marbuta_after_alif if phonemes[-2].endswith("ā") else scheme.ta_marbuta
    _spell_doubled_glides(phonemes, scheme)
    _spell_word_onset(phonemes, analysis, scheme, follows_vowel and scheme.elides_after_word)

    text = ""
    for index, (letter_phonemes, layout) in enumerate(zip(phonemes, analysis.layout, strict=True)):
        if index and letter_phonemes.startswith("h") and phonemes[index - 1].endswith(_DIGRAPH_INITIALS):
            text += scheme.digraph_separator
        text += "".join(scheme.letters.get(phoneme, phoneme) for phoneme in letter_phonemes) + layout
    return text


def _is_construct(analysis: WordAnalysis, next_analysis: WordAnalysis) -> bool:
    """Return whether a word in ta marbuta governs the next word: it has neither the article nor nunation."""
    return (
        analysis.phonemes[-1].rstrip(SHORT_VOWELS) == TA_MARBUTA
        and not analysis.is_definite
        and strip_inflection(analysis.stem) not in _DIPTOTE_NAMES
        and next_analysis.proclitic_count == 0
        and not _NOT_A_GENITIVE.fullmatch(next_analysis.stem)
    )


def _render_hebrew_prefix(word: str, scheme: Scheme) -> str | None:
    """Romanize the particles and article that are attached to a word in Hebrew script; None for any other word."""
    match = _ARTICLE_BEFORE_HEBREW.fullmatch(normalize_arabic_word(word).letters)
    if not match:
        return None
    text = "".join(_PROCLITIC_PHONEMES[letter] + "-" for letter in match[1])
    if match[2]:
        text += "l-" if text and (scheme.elides_after_proclitic or match[2] == "ل") else "al-"
    return text + "".join(_LAYOUT_CHARACTER.findall(word))


def romanize_vocalised_text(text: str, scheme: str, case_endings: bool = False) -> str:
    """Romanize the Arabic words, punctuation and digits of a vocalised text.

    Args:
        text: Text whose Arabic words carry their vowel marks.
        scheme: A key of `SCHEMES`.
        case_endings: Whether to write the case endings of nouns and adjectives.

    Returns:
        The romanized text. Brackets, white space and other scripts are unchanged.
    """
    words, gaps = split_words_and_gaps(ARABIC_WORD, text)
    parts = [gaps[0].translate(_GAP_TRANSLATION)]
    follows_vowel = False
    for index, word in enumerate(words):
        gap = gaps[index + 1]
        analysis = analyze_word(word)
        continues_phrase = index + 1 < len(words) and _GAP_WITHIN_PHRASE.fullmatch(gap) is not None
        is_construct = continues_phrase and _is_construct(analysis, analyze_word(words[index + 1]))
        prefix = _render_hebrew_prefix(word, get_scheme(scheme)) if _HEBREW_CONTINUATION.match(gap) else None
        romanized = prefix or _render_word(word, scheme, case_endings, is_construct, follows_vowel)
        parts += [romanized, gap.translate(_GAP_TRANSLATION)]
        # The vowel that remains of ta marbuta or of a nisba ending is pausal, and causes no elision.
        is_pausal = not case_endings and analysis.phonemes[-1].startswith((TA_MARBUTA, "yy"))
        follows_vowel = continues_phrase and not is_pausal and _LAYOUT_CHARACTER.sub("", romanized)[-1:] in VOWELS
    return "".join(parts)
