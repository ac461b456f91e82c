"""The options that name a user's gold text, for `warraq evaluate` and `warraq finetune`."""

import argparse
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from ..documents import SkippedWords, read_text
from ..modeling.text_arabic import ARABIC_WORD
from ..modeling.text_hebrew import HEBREW_WORD


def read_gold_text(path: Path, encoding: str | None, word_pattern: re.Pattern[str]) -> str:
    """Read a source or an edition, and report on standard error the words that its format leaves out.

    Args:
        path: The file.
        encoding: The value of `--encoding`.
        word_pattern: Matches one word in the file's script.

    Returns:
        The text, without its markup.
    """
    skipped = SkippedWords(word_pattern)
    text = read_text(path, encoding, skipped=skipped)
    if message := skipped.format_message("skipped"):
        print(f"warraq: {path}: {message}", file=sys.stderr)
    return text


@dataclass(frozen=True)
class GoldFiles:
    """Where a gold text is stored. The attributes are the command-line options of the same names."""

    source: Path | None
    target: Path | None
    dataset: str | None
    config: str | None
    encoding: str | None

    @classmethod
    def from_arguments(cls, arguments: argparse.Namespace) -> Self:
        """Return the gold options among the parsed `arguments`.

        Args:
            arguments: The parsed command line.

        Returns:
            The paths and dataset options.
        """
        return cls(**{field.name: getattr(arguments, field.name) for field in fields(cls)})

    def get_paths(self) -> list[Path]:
        """Return the paths that are read. The list is empty if no option was given."""
        return [Path(path) for path in (self.source, self.target, self.dataset) if path]

    def load_records(self, split: str) -> list[Mapping[str, Any]]:
        """Read the gold text, or the given `split` of a dataset, as records for `prepare_gold`.

        Args:
            split: The name of a split.

        Returns:
            The records, in order.
        """
        if self.dataset and not (self.source or self.target):
            # This imports `datasets`, which would slow the start of every other command.
            from ..evaluation.gold_datasets import load_records

            return load_records(self.dataset, self.config, split, self.encoding)
        if self.dataset or not self.target:
            raise ValueError("give --source and --target, or --target alone for the diacritizer, or --dataset")
        target = read_gold_text(self.target, self.encoding, ARABIC_WORD)
        if self.source:
            return [{"judeo_arabic": read_gold_text(self.source, self.encoding, HEBREW_WORD), "arabic": target}]
        return [{"text": target}]


def add_gold_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `GoldFiles`, other than --encoding, to `parser`.

    Args:
        parser: The parser of one subcommand.
    """
    parser.add_argument("--source", type=Path, metavar="JA", help="a file in Judeo-Arabic")
    parser.add_argument("--target", type=Path, metavar="AR", help="its edition; or alone, vocalised Arabic")
    parser.add_argument("--dataset", help="instead of those: a file, a directory, a corpus or a Hub repository")
    parser.add_argument("--config", help="the dataset's config")
