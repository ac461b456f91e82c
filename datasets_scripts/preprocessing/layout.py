"""Random edits to a row's sequence of tokens, which imitate how manuscripts are composed and divided.

Each function edits its row in place, and keeps `words`, `arabic` and `hebrew` aligned.
"""

import re
from random import Random

from ...modeling.text_letters import DOT, SHADDA, map_to_hebrew, reduce_to_form
from ..builder import Row

_ARTICLE = re.compile("[وفب]?ال(?=...)(?!له|ذي|تي)")
_QUOTATION_LENGTHS = (1, 1, 1, 2, 2, 3, 4, 5, 6, 8, 12)
_ABBREVIATION_PROBABILITIES = {"تعالى": 1.0, "قوله": 0.5}
_DEFAULT_ABBREVIATION_PROBABILITY = 0.01
# After any other letter, the apostrophe of an abbreviation would read as a dot.
_UNDOTTABLE_LETTERS = "بحرزسعفقلمنو"
_JOINING_PROBABILITIES = {"يا": 0.6, "ما": 0.05, "لا": 0.05}
# A cardinal from three to 99, which can have several words. The first group is its particle.
_CARDINAL = re.compile("([وبل]?)(?:(?:ثلاث|أربع|خمس|سبع|ثماني?|تسع|عشر)(?:ة|ين|ون)?|ست(?:ة|ين|ون))")
_NUMERAL_TENS = ("", "", "", "י", "י", "כ", "כ", "ל", "מ", "נ", "ס", "ע", "פ", "צ")
_NUMERAL_UNITS = "בגדהוזחט"
_GERESH_PROBABILITY = 0.6
# Without a geresh, a numeral that ends in one of these letters is nearly always an Arabic word instead.
_AMBIGUOUS_NUMERAL_ENDINGS = ("ה", "ו", "ד")
_ARAMAIC_PATRONYMICS = {"بن": "בר", "بنت": "בת"}
_MIN_LIST_ITEM_LETTERS = 3
_MIN_LIST_ITEMS = 10
_LACUNA = "…"
_LACUNA_PROBABILITY = 0.08
_MAX_LACUNA_WORDS = 4


def _replace_tokens(row: Row, span: slice, words: list[str], readings: list[str], is_hebrew: bool = False) -> None:
    row["words"][span] = words
    row["arabic"][span] = readings
    row["hebrew"][span] = [is_hebrew] * len(words)


def detach_articles(row: Row, random: Random) -> None:
    """Write a random fraction of the articles as separate tokens.

    Args:
        row: The aligned row, which is changed in place.
        random: The random number generator.
    """
    rate = random.random()
    for index in reversed(range(len(row["words"]))):
        word = row["words"][index]
        reading = row["arabic"][index]
        article = _ARTICLE.match(reading)
        if not article or not word.startswith(map_to_hebrew(article.group())):
            continue
        end = article.end()
        if random.random() < rate and reading[end] != SHADDA and word[end : end + 1].isalpha():
            _replace_tokens(row, slice(index, index + 1), [word[:end], word[end:]], [reading[:end], reading[end:]])


def join_particles(row: Row, random: Random) -> None:
    """Write some vocative and negative particles as part of the next word.

    Args:
        row: The aligned row, which is changed in place.
        random: The random number generator.
    """
    for index in reversed(range(len(row["words"]) - 1)):
        probability = _JOINING_PROBABILITIES.get(row["arabic"][index])
        if probability and row["words"][index].isalpha() and row["arabic"][index + 1] and random.random() < probability:
            pair = slice(index, index + 2)
            _replace_tokens(row, pair, ["".join(row["words"][pair])], ["".join(row["arabic"][pair])])


def abbreviate_words(row: Row, random: Random) -> None:
    """Truncate some words, and end them with an apostrophe.

    Args:
        row: The aligned row, which is changed in place.
        random: The random number generator.
    """
    for index, reading in enumerate(row["arabic"]):
        probability = _ABBREVIATION_PROBABILITIES.get(reading, _DEFAULT_ABBREVIATION_PROBABILITY)
        if len(reading) <= 3 or random.random() >= probability:
            continue
        letter_count = 2 if len(reading) < 6 else random.randint(3, len(reading) - 2)
        prefix = reduce_to_form(reading, "unmarked")[:letter_count]
        if prefix[-1] in _UNDOTTABLE_LETTERS:
            _replace_tokens(row, slice(index, index + 1), [map_to_hebrew(prefix) + DOT], [prefix])


def write_letter_numerals(row: Row, random: Random) -> None:
    """Replace numbers in words with random numerals in Hebrew letters, which count as Hebrew words.

    Args:
        row: The aligned row, which is changed in place.
        random: The random number generator.
    """
    has_geresh = random.random() < _GERESH_PROBABILITY
    cardinals = [_CARDINAL.fullmatch(reading.replace(SHADDA, "")) for reading in row["arabic"]]
    stop = len(cardinals)
    for index, cardinal in reversed(list(enumerate(cardinals))):
        if not cardinal:
            stop = index
        elif index == 0 or not cardinals[index - 1]:
            numeral = map_to_hebrew(cardinal.group(1)) + random.choice(_NUMERAL_TENS) + random.choice(_NUMERAL_UNITS)
            if has_geresh or (len(numeral) > 1 and numeral.endswith(_AMBIGUOUS_NUMERAL_ENDINGS)):
                numeral += DOT
            _replace_tokens(row, slice(index, stop), [numeral], [""], is_hebrew=True)


def write_aramaic_patronymics(row: Row) -> None:
    """Write "son of" and "daughter of" as a court clerk does, in Aramaic and Hebrew. The names stay Arabic.

    Args:
        row: The aligned row, which is changed in place.
    """
    for index, reading in enumerate(row["arabic"]):
        if word := _ARAMAIC_PATRONYMICS.get(reading):
            _replace_tokens(row, slice(index, index + 1), [word], [""], is_hebrew=True)


def shuffle_into_list(row: Row, random: Random) -> None:
    """Imitate an inventory: keep the longer words, in random order.

    Args:
        row: The aligned row, which is changed in place.
        random: The random number generator.
    """
    indices = [index for index, reading in enumerate(row["arabic"]) if len(reading) >= _MIN_LIST_ITEM_LETTERS]
    if len(indices) < _MIN_LIST_ITEMS:
        return
    random.shuffle(indices)
    row["words"] = [row["words"][index] for index in indices]
    row["arabic"] = [row["arabic"][index] for index in indices]
    row["hebrew"] = [row["hebrew"][index] for index in indices]


def insert_lacunae(row: Row, random: Random) -> None:
    """Replace some runs of words with an editor's sign for lost text.

    Args:
        row: The aligned row, which is changed in place.
        random: The random number generator.
    """
    for index in reversed(range(1, len(row["words"]))):
        if random.random() < _LACUNA_PROBABILITY:
            _replace_tokens(row, slice(index, index + random.randint(1, _MAX_LACUNA_WORDS)), [], [])
            row["words"][index - 1] += _LACUNA


def insert_quotations(row: Row, collections: list[list[str]], quotation_count: int, random: Random) -> None:
    """Insert runs of Hebrew or Aramaic words.

    Args:
        row: The row to edit.
        collections: The running words of each Hebrew collection. Every collection is equally likely.
        quotation_count: The number of runs to insert.
        random: The source of randomness.
    """
    for _ in range(quotation_count):
        words = random.choice(collections)
        start = random.randrange(len(words))
        quotation = words[start : start + random.choice(_QUOTATION_LENGTHS)]
        index = random.randrange(len(row["words"]))
        _replace_tokens(row, slice(index, index), quotation, [""] * len(quotation), is_hebrew=True)
