"""The benchmark of Geniza letters and deeds: Princeton Geniza Project transcriptions with model-labelled readings."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple, TypedDict

from ..datasets_scripts.sources.files import get_source
from ..modeling.text_letters import ARABIC_LETTERS
from ..modeling.utils_formats import TRANSLITERATION
from .protocols import BlockCounts, System

LABELS_VARIABLE = "WARRAQ_GENIZA_LABELS"
HEBREW_LABEL = "H"
# An Arabic prefix on a Hebrew word, and a token that has no certain reading.
UNSCORED_LABELS = ("M", "?")

_LABELS_IN_REPOSITORY = "benchmarks/data/geniza_labels.jsonl"
_NON_LETTER = re.compile(f"[^{ARABIC_LETTERS}א-ת]")
_ARABIC_LETTER = re.compile(f"[{ARABIC_LETTERS}]")


class GenizaRow(TypedDict):
    """A document with one labelled passage."""

    file: str
    text: str  # the whole document
    first_line: int  # index of the passage's first line
    labels: list[str]  # for each non-blank line of the passage, one label for each white-space token


class LabelledToken(NamedTuple):
    """A scored token, with the letters that a system wrote for it."""

    source: str
    prediction: str
    label: str

    @property
    def is_error(self) -> bool:
        """Whether an Arabic word differs from its label, or a Hebrew word has any Arabic letter."""
        if self.label == HEBREW_LABEL:
            return _ARABIC_LETTER.search(self.prediction) is not None
        return self.prediction != self.label


def get_labels_path() -> Path:
    """Return the path of the labels, which are in the repository but not in the wheel."""
    return Path(os.environ.get(LABELS_VARIABLE) or Path(__file__).parents[3] / _LABELS_IN_REPOSITORY)


def _split_passage(text: str, row: GenizaRow) -> list[str]:
    lines = [line for line in text.split("\n")[row["first_line"] :] if line.strip()]
    return " ".join(lines[: len(row["labels"])]).split()


def pair_labelled_tokens(row: GenizaRow, output: str) -> list[LabelledToken]:
    """Pair a system's output with the labels of a document's passage.

    Args:
        row: The document and its labels.
        output: The transliteration of the whole document.

    Returns:
        The scored tokens, in order.
    """
    labels = " ".join(row["labels"]).split()
    tokens = zip(_split_passage(row["text"], row), _split_passage(output, row), labels, strict=True)
    return [
        LabelledToken(source, _NON_LETTER.sub("", prediction), label)
        for source, prediction, label in tokens
        if label not in UNSCORED_LABELS
    ]


class GenizaBenchmark:
    """Reads each whole document alone with default options, and scores its labelled passage without marks."""

    task: ClassVar[str] = TRANSLITERATION
    splits = ("validation", "test")
    requires_alternatives = True

    def load_rows(self, split: str) -> list[GenizaRow]:
        """Join the labels of `split` with the pinned transcriptions.

        Args:
            split: The name of a split.

        Returns:
            One row for each labelled document.
        """
        path = get_labels_path()
        if not path.is_file():
            raise FileNotFoundError(
                "the labels of benchmark 'geniza' derive from non-commercial transcriptions and are not installed; "
                f"set {LABELS_VARIABLE} to the path of the repository's {_LABELS_IN_REPOSITORY}"
            )
        documents = get_source("judeo_arabic/pgp-text").read_members(".txt")
        return [
            GenizaRow(
                file=record["file"],
                text=documents[record["file"]],
                first_line=record["first_line"],
                labels=record["labels"],
            )
            for record in map(json.loads, path.read_bytes().splitlines())
            if record["split"] == split
        ]

    def count_by_block(self, system: System, rows: Sequence[GenizaRow]) -> Iterator[BlockCounts]:
        """Yield the terms of `word_errors` and `hebrew_converted` for each document.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Yields:
            For each block, the numerator and denominator of each metric.
        """
        for row, result in zip(rows, system([row["text"] for row in rows]), strict=True):
            tokens = pair_labelled_tokens(row, result["text"])
            arabic_errors = [token.is_error for token in tokens if token.label != HEBREW_LABEL]
            hebrew_errors = [token.is_error for token in tokens if token.label == HEBREW_LABEL]
            yield {
                "word_errors": (sum(arabic_errors), len(arabic_errors)),
                "hebrew_converted": (sum(hebrew_errors), len(hebrew_errors)),
            }
