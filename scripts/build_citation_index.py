"""Rebuild bible/index.npz from the Hebrew Bible and the training splits of the rabbinic and Judeo-Arabic works.

python scripts/build_citation_index.py
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from warraq.bible.books import Verse
from warraq.bible.citations import MAX_IDIOM_WORD_COUNT, QuotationFinder, hash_phrase
from warraq.bible.index import INDEX_PATH, MAX_SURPRISAL, SURPRISAL_SCALE, CitationIndex
from warraq.bible.keys import compute_word_keys
from warraq.bible.sources import REFERENCED_WORKS, get_rabbinic_split, read_hebrew_bible, split_verse_words
from warraq.datasets_scripts.hebrew import read_hebrew_books
from warraq.datasets_scripts.sources import friedberg
from warraq.datasets_scripts.sources.files import SourceFile
from warraq.modeling.text_hebrew import HEBREW_WORD
from warraq.modeling.utils_arrays import Array

VERSE_MAP = SourceFile(
    name="bible/VerseMap.xml",
    repo="openscriptures/morphhb",
    commit="d0b5c35da03fda1cf37e80ccdaa0cf432963a60d",
    path="wlc/VerseMap.xml",
    sha256="6cd269ca3dccef2cb944b9d9dd8afc950f929dab53a534f1268d23affa983163",
)
VERSE_MAP_ENTRY = re.compile(r'wlc="([\w.]+)(!\w)?" kjv="\w+\.(\d+)\.(\d+)')
# Printed Hebrew Bibles have four commandments in one verse. The verse map follows a numbering that has four.
DECALOGUE_VERSES = {"Exod.20": 13, "Deut.5": 17}
DECALOGUE_SHIFT = 3
HELD_OUT_WORKS = (
    friedberg.GUIDE,
    friedberg.KUZARI,
    *friedberg.TEST_WORKS,
    *friedberg.VALIDATION_WORKS,
    *REFERENCED_WORKS,
)
MIN_BACKGROUND_COUNT = 3
# An idiom occurs at least this often in rabbinic books. In each corpus, at most this share has a quotation formula.
MIN_IDIOM_COUNT = 2
MAX_IDIOM_FORMULA_SHARE = 0.12


def map_to_van_dyck(verses: Iterable[Verse]) -> Array:
    """Return `CitationIndex.van_dyck_ranges`. The translation has the numbering of the King James Version.

    Args:
        verses: The verses in Hebrew numbering.

    Returns:
        The first chapter and verse and the last chapter and verse of each, [verses, 4].
    """
    targets = defaultdict(list)
    partial_verses = set()
    for osis_id, part, chapter, number in VERSE_MAP_ENTRY.findall(VERSE_MAP.read_text()):
        targets[osis_id].append((int(chapter), int(number)))
        if part:
            partial_verses.add(osis_id)

    ranges = []
    for verse in verses:
        mapped = targets[verse.osis_id]
        # Where only one half of a verse is listed, the other half keeps its number.
        if not mapped or (verse.osis_id in partial_verses and len(mapped) == 1):
            mapped.append((verse.chapter, verse.number))
        merged_number = DECALOGUE_VERSES.get(verse.osis_id.rpartition(".")[0])
        if merged_number and verse.number >= merged_number:
            shifted = (verse.chapter, verse.number + DECALOGUE_SHIFT)
            mapped = [*mapped, shifted] if verse.number == merged_number else [shifted]
        ranges.append((*min(mapped), *max(mapped)))
    return np.array(ranges, np.uint8)


def encode_bible(bible: Mapping[Verse, str]) -> dict[str, Array]:
    """Return the arrays of `CitationIndex` that describe the Bible itself.

    Args:
        bible: The text of each verse.

    Returns:
        The arrays by field name.
    """
    texts = list(bible.values())
    readings = [(verse_id, split_verse_words(text)) for verse_id, text in enumerate(texts)]
    readings += [(verse_id, split_verse_words(text, True)) for verse_id, text in enumerate(texts) if "[" in text]
    keys = [compute_word_keys(word) for _, words in readings for word in words]
    vocabulary, word_ids = np.unique(np.array(keys, np.uint32), axis=0, return_inverse=True)
    return {
        "vocabulary": vocabulary,
        "word_ids": word_ids.astype(np.uint16),
        "verse_ids": np.array([verse_id for verse_id, words in readings for _ in words], np.uint16),
        "verses": np.array(list(bible), np.uint8),
        "van_dyck_ranges": map_to_van_dyck(bible),
    }


def count_background(hebrew_tokens: Counter[str], arabic_tokens: Counter[str]) -> dict[str, Array]:
    """Return the background arrays of `CitationIndex`, from counts of white-space tokens.

    Args:
        hebrew_tokens: The counts of tokens in Hebrew.
        arabic_tokens: The counts of tokens in Judeo-Arabic.

    Returns:
        The arrays by field name.
    """
    hebrew_counts = Counter[int]()
    arabic_counts = Counter[int]()
    for tokens, counts in ((hebrew_tokens, hebrew_counts), (arabic_tokens, arabic_counts)):
        for token, count in tokens.items():
            for word in HEBREW_WORD.findall(token):
                counts[compute_word_keys(word).exact] += count
    keys = sorted(key for key, count in (hebrew_counts + arabic_counts).items() if count >= MIN_BACKGROUND_COUNT)
    hebrew_frequencies = np.array([hebrew_counts[key] for key in keys]) / hebrew_counts.total()
    arabic_frequencies = np.array([arabic_counts[key] for key in keys]) / arabic_counts.total()
    surprisals = np.minimum(-np.log(np.maximum(hebrew_frequencies, arabic_frequencies)), MAX_SURPRISAL)
    return {
        "background_keys": np.array(keys, np.uint32),
        "background_surprisals": np.round(surprisals * SURPRISAL_SCALE).astype(np.uint8),
        "background_is_arabic": arabic_frequencies > hebrew_frequencies,
    }


class MatchRecord(NamedTuple):
    """A match in a training text. `idiom_key` is None if it is too long to be an idiom."""

    idiom_key: int | None
    has_formula: bool
    probability: float
    verse_ids: list[int]


def record_matches(index: CitationIndex, texts: Iterable[str]) -> Iterator[MatchRecord]:
    """Yield every match with the Bible in `texts`.

    Args:
        index: The index to search.
        texts: Texts in Hebrew script.

    Yields:
        One record for each match.
    """
    for text in texts:
        finder = QuotationFinder(index, text)
        for match in finder.find_matches():
            pairs = match.candidates[0]
            words = finder.words[pairs[0].word_index : pairs[-1].word_index + 1]
            idiom_key = hash_phrase(words) if len(words) <= MAX_IDIOM_WORD_COUNT else None
            yield MatchRecord(
                idiom_key, match.has_formula, match.probability, list(map(finder.get_verse_id, match.candidates))
            )


def find_idioms(rabbinic_records: Sequence[MatchRecord], judeo_arabic_records: Sequence[MatchRecord]) -> set[int]:
    """Return the keys of the short matches that recur in rabbinic books and are rarely marked as quotations.

    Args:
        rabbinic_records: The matches in rabbinic books.
        judeo_arabic_records: The matches in Judeo-Arabic works.

    Returns:
        The values of `CitationIndex.idiom_keys`.
    """
    rabbinic_counts = Counter(record.idiom_key for record in rabbinic_records)
    idiom_keys = {key for key, count in rabbinic_counts.items() if key is not None and count >= MIN_IDIOM_COUNT}
    for records in (rabbinic_records, judeo_arabic_records):
        counts = Counter(record.idiom_key for record in records)
        formula_counts = Counter(record.idiom_key for record in records if record.has_formula)
        idiom_keys -= {key for key, count in formula_counts.items() if count > MAX_IDIOM_FORMULA_SHARE * counts[key]}
    return idiom_keys


def count_quotations(records: Iterable[MatchRecord], idiom_keys: set[int], verse_count: int) -> Array:
    """Count the quotations of each verse. A phrase that occurs in several verses is shared among them.

    Args:
        records: The matches to count.
        idiom_keys: The phrases that count only next to a quotation formula.
        verse_count: The number of verses in the index.

    Returns:
        Fractional counts, [verses].
    """
    counts = np.zeros(verse_count)
    for record in records:
        if record.has_formula or record.idiom_key not in idiom_keys:
            counts[record.verse_ids] += record.probability / len(record.verse_ids)
    return np.round(counts).astype(np.uint16)


def main() -> None:
    """Build the citation index, and save it."""
    rabbinic_texts = [
        " ".join(words)
        for collection, title, words in read_hebrew_books()
        if collection != "Tanach" and get_rabbinic_split(title) == "train"
    ]
    works = [work for work in friedberg.list_works() if work not in HELD_OUT_WORKS]
    sections = [section for work in works for section in friedberg.read_work(work)]
    hebrew_tokens = Counter(token for text in rabbinic_texts for token in text.split())
    arabic_tokens = Counter[str]()
    for section in sections:
        for token, is_hebrew in zip(section.words, section.hebrew, strict=True):
            (hebrew_tokens if is_hebrew else arabic_tokens)[token] += 1

    bible = read_hebrew_bible()
    index = CitationIndex(
        **encode_bible(bible),
        **count_background(hebrew_tokens, arabic_tokens),
        quotation_counts=np.zeros(len(bible), np.uint16),
        idiom_keys=np.zeros(0, np.uint32),
    )
    rabbinic_records = list(record_matches(index, rabbinic_texts))
    judeo_arabic_records = list(record_matches(index, (" ".join(section.words) for section in sections)))
    idiom_keys = find_idioms(rabbinic_records, judeo_arabic_records)
    index = replace(
        index,
        idiom_keys=np.array(sorted(idiom_keys), np.uint32),
        quotation_counts=count_quotations(rabbinic_records + judeo_arabic_records, idiom_keys, len(bible)),
    )
    index.save(INDEX_PATH)
    print(f"{len(index.idiom_keys):,} idioms, {index.quotation_counts.sum():,} quotations")
    print(f"{INDEX_PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
