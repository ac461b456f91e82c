"""Find the standard word behind a Judeo-Arabic spelling that the lexicon has not counted.

The back-off key has no vowel letters, and merges consonants that scribes exchange. The readings under a key are ranked
by their counts, and by how usual the edits are that turn their standard spelling into the typed one.
"""

import re
from functools import lru_cache

import numpy as np

from .lexicon_tables import HashTable, hash_keys, quantize_counts
from .text_letters import get_standard_letters
from .utils_arrays import Array

MAX_BACKOFF_READINGS = 20  # for each key
# A row is a count and a reading, in an encoding with one byte for each character.
MAX_READING_LENGTH = 15
_READING_ENCODING = "iso8859-6"

_KEY_TABLE = str.maketrans("סטד", "צצצ", "אוי")
# A consonant, or a final he, which is a vowel letter as often as not. Splitting leaves the runs of vowel letters.
_CONSONANT = re.compile("([^אויה]|ה(?![אוי]*$))")

# Costs are in the unit of a quantized count, so 5 is a factor of e.
_CONSONANT_COSTS = {"סצ": 16, "צס": 17, "צט": 14, "טצ": 16, "דצ": 20, "דט": 20}  # by typed and standard letter
_VOWEL_COSTS = {
    # Short vowels that are written, and long ones that are not.
    ("ו", ""): 10,
    ("י", ""): 17,
    ("א", ""): 23,
    ("", "א"): 14,
    ("", "י"): 30,
    ("או", "א"): 12,
    ("אי", "א"): 17,
    ("וא", "א"): 20,
    ("ו", "וא"): 5,
    ("י", "יא"): 14,
    ("י", "אי"): 14,
    ("יה", "איה"): 14,
    ("ה", "אה"): 14,
    # Doubled semivowels, and the seats of hamza.
    ("יי", "י"): 7,
    ("וו", "ו"): 7,
    ("י", "יי"): 7,
    ("ו", "וו"): 7,
    ("איי", "אי"): 7,
    ("אי", "איי"): 5,
    ("ייא", "יא"): 7,
    ("ווא", "וא"): 7,
    ("אוו", "או"): 7,
    ("ייה", "יה"): 7,
    ("אייה", "איה"): 7,
    ("יי", "אי"): 18,
    ("אה", "איה"): 7,
    ("אה", "אוה"): 7,
    # Endings.
    ("א", "י"): 10,
    ("י", "א"): 20,
    ("א", "ה"): 17,
    ("ה", "א"): 17,
    ("ה", "י"): 22,
    ("הו", "ה"): 14,
    ("הי", "ה"): 17,
    ("ו", "ה"): 20,
    ("או", "וא"): 12,
}
_OTHER_EDIT_COST = 36
MAX_EDIT_COST = 50


def get_backoff_key(letters: str) -> str:
    """Return the consonants of a word in bare Hebrew letters, with ס, צ, ט and ד merged.

    Args:
        letters: Hebrew letters without dots or final forms.

    Returns:
        A key that variant spellings of the word share.
    """
    return letters.translate(_KEY_TABLE).removesuffix("ה")


def build_backoff_table(readings: list[str], counts: Array) -> HashTable:
    """Index readings by their back-off keys.

    Args:
        readings: Distinct Arabic words in paper form.
        counts: Their counts, [readings].

    Returns:
        A table with the most frequent `MAX_BACKOFF_READINGS` readings of each key.
    """
    indices = [index for index in np.argsort(-counts, kind="stable") if len(readings[index]) <= MAX_READING_LENGTH]
    readings = [readings[index] for index in indices]
    encoded = np.array([reading.encode(_READING_ENCODING) for reading in readings], f"S{MAX_READING_LENGTH}")
    rows = np.hstack([quantize_counts(counts[indices, None]), encoded.view(np.uint8).reshape(-1, MAX_READING_LENGTH)])
    table = HashTable.from_unsorted(
        hash_keys(get_backoff_key(get_standard_letters(reading)) for reading in readings), rows
    )
    ranks = np.arange(len(rows)) - table.hashes.searchsorted(table.hashes)
    is_kept = ranks < MAX_BACKOFF_READINGS
    return HashTable(table.hashes[is_kept], table.rows[is_kept])


@lru_cache(maxsize=1 << 16)
def _parse_reading(encoded: bytes) -> tuple[str, list[str]]:
    reading = encoded.decode(_READING_ENCODING)
    return reading, _CONSONANT.split(get_standard_letters(reading))


def _compute_edit_cost(typed_parts: list[str], standard_parts: list[str]) -> int:
    """Compare two words that are split into alternating vowel runs and consonants."""
    if len(typed_parts) != len(standard_parts):
        return MAX_EDIT_COST
    cost = 0
    for pair in zip(typed_parts, standard_parts, strict=True):
        if pair[0] != pair[1]:
            cost += _VOWEL_COSTS.get(pair) or _CONSONANT_COSTS.get("".join(pair), _OTHER_EDIT_COST)
    return cost


def find_backoff_readings(table: HashTable, words: list[str], count: int) -> list[list[tuple[str, int, int]]]:
    """Find the likeliest readings whose standard spelling differs from the typed one.

    Args:
        table: The result of `build_backoff_table`.
        words: Words in bare Hebrew letters.
        count: The maximum number of readings for each word.

    Returns:
        For each word, its readings with their quantized counts and edit costs, best first.
    """
    rows = table.find_many(hash_keys(map(get_backoff_key, words)), MAX_BACKOFF_READINGS)
    word_indices, ranks = rows[:, :, 0].nonzero()
    rows = rows[word_indices, ranks]
    encoded_readings = np.ascontiguousarray(rows[:, 1:]).view(f"S{MAX_READING_LENGTH}").ravel().tolist()
    typed_parts = list(map(_CONSONANT.split, words))

    candidates: list[list[tuple[str, int, int]]] = [[] for _ in words]
    for index, encoded, reading_count in zip(word_indices.tolist(), encoded_readings, rows[:, 0].tolist(), strict=True):
        reading, standard_parts = _parse_reading(encoded)
        cost = _compute_edit_cost(typed_parts[index], standard_parts)
        if 0 < cost < MAX_EDIT_COST:
            candidates[index].append((reading, reading_count, cost))
    return [sorted(found, key=lambda candidate: candidate[2] - candidate[1])[:count] for found in candidates]
