"""Map offsets from the text that format 1 extracts from a file to the text that is extracted now."""

import csv
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from ...documents import TEXT, resolve_format
from ...documents.text_files import read_chunks
from ...modeling.text_arabic import ARABIC_WORD
from ...modeling.text_corrections import Corrections, compute_document_id
from ...modeling.text_hebrew import HEBREW_WORD
from ...modeling.text_windows import SPAN_SEPARATOR
from ...modeling.utils_formats import TRANSLITERATION
from .markup import extract_docx_texts, extract_html_texts, extract_markdown_texts, extract_xml_texts
from .records import extract_json_texts, extract_table_texts

# Matching n-grams first is fast, since they are nearly unique. Single words then match what remains.
_NGRAM_LENGTHS = (4, 1)
# Each pass matches one more group of passages that changed their order, such as the footnotes.
_MAX_PASSES = 8
_UNMATCHED_OFFSET = -1
_BYTE_ORDER_MARK = "\ufeff"
_MARKUP_EXTRACTORS = {"html": extract_html_texts, "xml": extract_xml_texts, "markdown": extract_markdown_texts}


class OffsetMigration(NamedTuple):
    """The relation of a file's format-1 text to its current text.

    Attributes:
        document_id: The hash of the format-1 text.
        ranges: The start and end offsets of its unchanged passages, in order, each with the shift to add to an offset.
    """

    document_id: str
    ranges: list[tuple[int, int, int]]

    def map_offset(self, offset: int) -> int:
        """Return the current offset for a format-1 `offset`, or -1 if its word no longer exists."""
        index = bisect_right(self.ranges, offset, key=itemgetter(0)) - 1
        return offset + self.ranges[index][2] if index >= 0 and offset < self.ranges[index][1] else _UNMATCHED_OFFSET


def _extract_texts(content: bytes, format_name: str, encoding: str | None, fields: Sequence[str]) -> Iterable[str]:
    if format_name in ("docx", "docm"):
        return extract_docx_texts(content)
    source = "".join(read_chunks(content, encoding, has_declaration=format_name in ("html", "xml")))
    if format_name in _MARKUP_EXTRACTORS:
        return _MARKUP_EXTRACTORS[format_name](source)
    if format_name in ("csv", "tsv"):
        return extract_table_texts(source, fields, is_tsv=format_name == "tsv")
    if format_name in ("json", "jsonl"):
        source = source.removeprefix(_BYTE_ORDER_MARK)
        return extract_json_texts(source.split("\n") if format_name == "jsonl" else [source], fields)
    return [source]


def _list_ngrams(words: list[re.Match[str]], length: int) -> list[tuple[str, ...]]:
    texts = [word.group() for word in words]
    return [tuple(texts[index : index + length]) for index in range(len(texts))]


def _match_words(old_words: list[re.Match[str]], new_words: list[re.Match[str]]) -> dict[int, int]:
    """Return the new start offset of each old word that still exists, by its old start offset."""
    offsets: dict[int, int] = {}
    for length in _NGRAM_LENGTHS:
        for _ in range(_MAX_PASSES):
            matcher = SequenceMatcher(None, _list_ngrams(old_words, length), _list_ngrams(new_words, length), False)
            matches = {
                old_words[block.a + index].start(): new_words[block.b + index].start()
                for block in matcher.get_matching_blocks()
                for index in range(block.size)
            }
            if not matches:
                break
            offsets |= matches
            matched_starts = set(matches.values())
            old_words = [word for word in old_words if word.start() not in matches]
            new_words = [word for word in new_words if word.start() not in matched_starts]
    return offsets


def _find_unchanged_ranges(old_text: str, new_text: str, task: str) -> list[tuple[int, int, int]]:
    pattern = HEBREW_WORD if task == TRANSLITERATION else ARABIC_WORD
    old_words = list(pattern.finditer(old_text))
    new_words = list(pattern.finditer(new_text))
    if _list_ngrams(old_words, 1) == _list_ngrams(new_words, 1):
        offsets = {old.start(): new.start() for old, new in zip(old_words, new_words, strict=True)}
    else:
        offsets = _match_words(old_words, new_words)
    ranges: list[tuple[int, int, int]] = []
    previous_shift = None
    for word in old_words:
        shift = offsets[word.start()] - word.start() if word.start() in offsets else None
        if shift is not None:
            start = ranges.pop()[0] if shift == previous_shift else word.start()
            ranges.append((start, word.end(), shift))
        previous_shift = shift
    return ranges


def create_offset_migration(
    content: bytes,
    filename: str,
    text: str,
    task: str,
    format_name: str | None = None,
    encoding: str | None = None,
    fields: Sequence[str] = (),
) -> OffsetMigration | None:
    """Compare a file's format-1 text with its current text.

    Args:
        content: The file's content.
        filename: Its name, whose extension gives the default format.
        text: Its current texts, joined by line breaks.
        task: The task whose words are matched.
        format_name: The value of `--format`.
        encoding: The value of `--encoding`.
        fields: The selected keys or columns.

    Returns:
        The migration, or None if the two texts are equal or format 1 cannot read the file.
    """
    path = Path(filename)
    # Format 1 read this extension as plain text.
    format_name = format_name or (TEXT if path.suffix.lower() == ".tab" else resolve_format(path))
    try:
        old_text = "\n".join(_extract_texts(content, format_name, encoding, fields))
    except (ValueError, csv.Error):
        return None
    old_text = old_text.replace(SPAN_SEPARATOR, "").removeprefix(_BYTE_ORDER_MARK)
    if old_text == text:
        return None
    return OffsetMigration(compute_document_id(task, old_text), _find_unchanged_ranges(old_text, text, task))


def migrate_corrections(
    corrections: Corrections, migration: OffsetMigration | None, text: str, task: str
) -> Corrections:
    """Make format-1 corrections refer to a file's current text.

    Args:
        corrections: Corrections of any format. Only format 1 has a `document_id`, so others are unchanged.
        migration: The result of `create_offset_migration` for the file.
        text: The file's current text.
        task: The task that is running.

    Returns:
        The corrections with current offsets. Those of another file are unchanged, and fail when they are applied.
    """
    if migration and corrections.document_id == migration.document_id:
        records = [{**record, "start": migration.map_offset(record["start"])} for record in corrections.records]
        return replace(corrections, records=records, text=text)
    return (
        replace(corrections, text=text) if corrections.document_id == compute_document_id(task, text) else corrections
    )
