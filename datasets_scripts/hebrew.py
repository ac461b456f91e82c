"""The Hebrew and Aramaic that Judeo-Arabic authors quote: Bible, Mishnah, Talmud and Mishneh Torah."""

import json
import re
from collections.abc import Iterator
from typing import ClassVar

from .builder import CorpusBuilder, Row, create_config
from .preprocessing.overlap import split_passage_spans
from .sources.files import get_source

_SOURCE = "hebrew/"
# HTML tags, parenthesized references, vowel points and accents.
_MARKUP = re.compile(r"<[^<>]*>|\([^()]*\)|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]")
_WORD = re.compile("[\u05d0-\u05ea]+(?:\"[\u05d0-\u05ea]+|')?")


def _flatten_strings(node: str | list | dict | None) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif node:
        for child in node.values() if isinstance(node, dict) else node:
            yield from _flatten_strings(child)


def read_hebrew_books() -> Iterator[tuple[str, str, list[str]]]:
    """Read the pinned Sefaria books.

    Yields:
        Each book's collection, its title, and its words without vowel points.
    """
    for path, content in get_source(_SOURCE).read_members(".json").items():
        _, collection, *_, title, _language, _version = path.split("/")
        text = " ".join(_flatten_strings(json.loads(content)["text"]))
        yield collection, title, _WORD.findall(_MARKUP.sub("", text))


class Hebrew(CorpusBuilder):
    """Passages whose `work` is a collection, and whose `section` is a book."""

    BUILDER_CONFIGS: ClassVar = [create_config("books", "Hebrew and Aramaic books, every word flagged")]
    SOURCES = (_SOURCE,)
    SPLITS = ("train",)

    def generate_rows(self, split: str) -> Iterator[Row]:
        """See `CorpusBuilder.generate_rows`."""
        for collection, title, words in read_hebrew_books():
            for span in split_passage_spans(words):
                word_count = span.stop - span.start
                yield Row(
                    work=collection,
                    section=title,
                    words=words[span],
                    arabic=[""] * word_count,
                    hebrew=[True] * word_count,
                    form="paper",
                )
