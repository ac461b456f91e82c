"""Read the corrections that the editor exports, and locate them in a document."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from .text_anchors import Anchor, AnchorResolver, remove_brackets
from .text_articles import split_article
from .text_windows import BRACKETS, INVISIBLE, SPAN_SEPARATOR, Window

# Raise this, and add a migration here and in the editor, when stored corrections would change their meaning.
CORRECTIONS_VERSION = 2
_FORMAT_NAME = "warraq-corrections"
_DOCUMENT_ID_LENGTH = 32
_BYTE_ORDER_MARK = "\ufeff"
_ARTICLE_GAP_CHARACTER = re.compile(f"[\\d.\\s\\-\N{HEBREW PUNCTUATION MAQAF}{BRACKETS}{INVISIBLE}]")
_NOT_CORRECTIONS = "expected a complete .corrections.json file, as the editor saves with Export > Corrections"

# Indices into the result of `split_article`.
ARTICLE_PART = 0
NOUN_PART = 2

_FORMAT_1_TYPES = {"start": int, "reading": str | None, "everywhere": bool}
_FORMAT_2_TYPES = {
    "source": str,
    "index": int,
    "word_count": int,
    "before": list,
    "after": list,
    "reading": str | None,
    "everywhere": bool,
    "time": int,
}


def compute_document_id(task: str, text: str) -> str:
    """Return the hash under which the editor stores the corrections of `text` for `task`.

    Args:
        task: The name of the task.
        text: The document's source text.

    Returns:
        The first `_DOCUMENT_ID_LENGTH` hexadecimal digits of a SHA-256 digest.
    """
    return hashlib.sha256(f"{task} {text}".encode(errors="backslashreplace")).hexdigest()[:_DOCUMENT_ID_LENGTH]


def remove_layout(text: str, source: str) -> str:
    """Remove from `text` what belongs to one occurrence of `source`: brackets, and a detached article's gap.

    Args:
        text: The occurrence's source or reading.
        source: The occurrence as typed.

    Returns:
        The text that all occurrences share.
    """
    return _ARTICLE_GAP_CHARACTER.sub("", text) if len(split_article(source)) > 1 else remove_brackets(text)


class Decision(NamedTuple):
    """A decision that has been located in a document.

    Attributes:
        word_index: The index of its word in the document, or None if that word is gone.
        source: The word as typed.
        reading: Its reading without layout, or None to leave it as typed.
        everywhere: Whether it applies to all occurrences.
        part_index: `ARTICLE_PART` or `NOUN_PART` if it covers only that part of the word, as format 1 can.
    """

    word_index: int | None
    source: str
    reading: str | None
    everywhere: bool
    part_index: int | None = None


def _join_windows(windows: Sequence[Window]) -> str:
    parts = []
    for window in windows:
        parts.append(window.lead)
        parts += [window.words[index] + window.gaps[index] for index in range(window.start, window.stop)]
    return "".join(parts).replace(SPAN_SEPARATOR, "")


def _list_words(windows: Sequence[Window]) -> list[str]:
    return [word.replace(SPAN_SEPARATOR, "") for window in windows for word in window.words[window.start : window.stop]]


@dataclass(frozen=True)
class Corrections:
    """The validated content of a corrections file.

    Attributes:
        version: Its format.
        records: Its decisions as stored, oldest first.
        task: The task that it was made for. Format 1 does not record it.
        document_id: In format 1, the hash of the text that its offsets refer to.
        text: In format 1, the text that its offsets refer to, if the caller has extracted it from a file.
    """

    version: int
    records: Sequence[Mapping[str, Any]]
    task: str | None = None
    document_id: str | None = None
    text: str | None = None

    def locate(self, task: str, windows_by_text: Sequence[Sequence[Window]]) -> list[Decision]:
        """Find each decision's word.

        Args:
            task: The task that is running.
            windows_by_text: The windows of each text of one document.

        Returns:
            The decisions, oldest first.

        Raises:
            ValueError: The corrections are for the other task, or have format 1 and are for another text.
        """
        words = [word for windows in windows_by_text for word in _list_words(windows)]
        if self.version == 1:
            texts = [_join_windows(windows) for windows in windows_by_text]
            return list(self._locate_format_1(self.text or self._restore_format_1_text(task, texts), words))
        if self.task != task:
            raise ValueError(f"corrections were made for {self.task}, and cannot be applied to {task}")
        resolver = AnchorResolver(words)
        decisions = []
        for record in self.records:
            anchor = Anchor(record["source"], record["index"], record["word_count"], record["before"], record["after"])
            decisions.append(Decision(resolver.resolve(anchor), anchor.source, record["reading"], record["everywhere"]))
        return decisions

    def _restore_format_1_text(self, task: str, texts: list[str]) -> str:
        # A record without text, such as a table's header, reaches the model as "" but had no line in the page.
        for lines in (texts, dropwhile("".__eq__, texts), filter(None, texts)):
            text = "\n".join(lines).removeprefix(_BYTE_ORDER_MARK)
            if compute_document_id(task, text) == self.document_id:
                return text
        raise ValueError(
            "corrections of format 1 fit only the exact text that they were made for;"
            " import them in the editor with that text, and export them again"
        )

    def _locate_format_1(self, text: str, words: list[str]) -> Iterator[Decision]:
        """Format 1 stores offsets, and treats a detached article and its noun as two words."""
        targets: dict[int, tuple[int, str, int | None]] = {}
        offset = 0
        for index, word in enumerate(words):
            offset = text.index(word, offset)
            parts = split_article(word)
            if len(parts) == 1:
                targets[offset] = (index, word, None)
            else:
                targets[offset] = (index, parts[ARTICLE_PART], ARTICLE_PART)
                targets[offset + len(word) - len(parts[NOUN_PART])] = (index, parts[NOUN_PART], NOUN_PART)
            offset += len(word)

        for record in self.records:
            if record["start"] not in targets:
                yield Decision(None, "", None, everywhere=False)
                continue
            index, source, part_index = targets[record["start"]]
            reading = record["reading"] and remove_layout(record["reading"], words[index])
            if record["everywhere"] and part_index != ARTICLE_PART:
                yield Decision(index, source, reading, everywhere=True)
            if not record["everywhere"] or part_index is not None:
                yield Decision(index, source, reading, everywhere=False, part_index=part_index)


CorrectionsLike = Corrections | Mapping[str, Any] | bytes | str | PathLike[str] | None


def _parse_corrections(content: object) -> Corrections:
    if isinstance(content, bytes):
        try:
            content = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise ValueError(_NOT_CORRECTIONS) from error
    if not isinstance(content, Mapping) or content.get("format") != _FORMAT_NAME:
        raise ValueError(_NOT_CORRECTIONS)
    version = content.get("version")
    if version not in (1, CORRECTIONS_VERSION):
        raise ValueError(f"corrections have version={version!r}, and this Warraq reads up to {CORRECTIONS_VERSION}")
    records = content.get("decisions")
    if not isinstance(records, list):
        raise ValueError(_NOT_CORRECTIONS)
    for number, record in enumerate(records, start=1):
        for name, expected_type in (_FORMAT_1_TYPES if version == 1 else _FORMAT_2_TYPES).items():
            if not (isinstance(record, Mapping) and name in record and isinstance(record[name], expected_type)):
                raise ValueError(f"decision {number} of the corrections has no valid {name!r}")
    if version == 1:
        return Corrections(version, records, document_id=content.get("book"))
    return Corrections(version, sorted(records, key=lambda record: record["time"]), task=content.get("task"))


def load_corrections(source: CorrectionsLike) -> Corrections | None:
    """Load corrections of any format.

    Args:
        source: A file's path, its bytes or its parsed JSON. A `Corrections` or None is returned as it is.

    Returns:
        The corrections.

    Raises:
        ValueError: The content is not a corrections file, is damaged, or has a later format.
    """
    if source is None or isinstance(source, Corrections):
        return source
    if not isinstance(source, str | PathLike):
        return _parse_corrections(source)
    try:
        return _parse_corrections(Path(source).read_bytes())
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from error
