"""Halevi's Kuzari, aligned with Nabih Bashir's Arabic-script edition."""

import json
import re
from collections.abc import Iterator, Mapping
from html.parser import HTMLParser
from typing import ClassVar

import datasets

from ..modeling.text_chunks import MASK, split_character_chunks
from ..modeling.text_hebrew import split_hebrew_words
from ..modeling.text_letters import normalize_to_paper_form
from .builder import CorpusBuilder, Row, create_config, prepare_split_rows
from .preprocessing.alignment import align_readings
from .sources import friedberg
from .sources.arabic_books import ARABIC_WORD
from .sources.files import get_source

_EDITION_SOURCE = "judeo_arabic/kuzari_bashir"
_SECTION_NUMBER = re.compile(r"\s*\[(\d+)\]")
_EDITORIAL_ADDITION = re.compile(r"\[[^\[\]]*\]")
_CHUNK_FEATURES = datasets.Features({name: datasets.Value("string") for name in ("section", "judeo_arabic", "arabic")})


class _MainTextParser(HTMLParser):
    """Collects the text outside footnotes."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self.footnote_depth = 0  # footnotes can have nested elements

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self.text += " "
        elif self.footnote_depth or (dict(attrs).get("class") or "").startswith("footnote"):
            self.footnote_depth += 1

    def handle_endtag(self, tag: str) -> None:
        if self.footnote_depth and tag != "br":
            self.footnote_depth -= 1

    def handle_data(self, data: str) -> None:
        if not self.footnote_depth:
            self.text += data


def read_edition(content: str) -> dict[tuple[int, int], list[str]]:
    """Parse Bashir's edition, without its footnotes and editorial additions.

    Args:
        content: The Sefaria JSON file.

    Returns:
        The words of each section in the form "paper", by essay and section number.
    """
    sections: dict[tuple[int, int], list[str]] = {}
    for essay_number, paragraphs in enumerate(json.loads(content)["text"], start=1):
        section_number = 0
        for paragraph in paragraphs:
            # A paragraph without a number continues the previous section.
            if match := _SECTION_NUMBER.match(paragraph):
                section_number = int(match.group(1))
            parser = _MainTextParser()
            parser.feed(paragraph)
            parser.close()
            words = ARABIC_WORD.findall(normalize_to_paper_form(_EDITORIAL_ADDITION.sub("", parser.text)))
            sections.setdefault((essay_number, section_number), []).extend(words)
    return sections


def build_masked_chunks(row: Row) -> Iterator[dict[str, str]]:
    """Convert a row to the examples of Terner et al.: about 20 characters of whole words.

    Args:
        row: A row with readings.

    Yields:
        Rows with the columns `section`, `judeo_arabic` and `arabic`. A word without a reading is `MASK` on both sides.
    """
    sources = []
    targets = []
    for token, reading in zip(row["words"], row["arabic"], strict=True):
        words, gaps = split_hebrew_words(token)
        if words:
            sources.append(gaps[0] + (words[0] if reading else MASK) + gaps[-1])
            targets.append(gaps[0] + (reading or MASK) + gaps[-1])
    for chunk in split_character_chunks(sources):
        yield {"section": row["section"], "judeo_arabic": " ".join(sources[chunk]), "arabic": " ".join(targets[chunk])}


class Kuzari(CorpusBuilder):
    """The sections that both texts have, split by section number."""

    BUILDER_CONFIGS: ClassVar = [
        create_config("aligned", "Running text with each word's reading and Hebrew flag"),
        create_config("paper", "Chunks of 20 characters, with Hebrew and unaligned words masked as H"),
    ]
    DEFAULT_CONFIG_NAME = "aligned"
    SOURCES = (friedberg.SOURCE, _EDITION_SOURCE)

    def get_features(self) -> datasets.Features:
        """See `CorpusBuilder.get_features`."""
        return _CHUNK_FEATURES if self.config.name == "paper" else self.FEATURES

    def generate_rows(self, split: str) -> Iterator[Mapping[str, object]]:
        """See `CorpusBuilder.generate_rows`."""
        edition = read_edition(get_source(_EDITION_SOURCE).read_text())
        for (essay_number, section_number), section in friedberg.read_kuzari_sections().items():
            edition_words = edition.get((essay_number, section_number))
            if friedberg.get_kuzari_split(section_number) != split or not edition_words:
                continue
            row = Row(
                work=friedberg.KUZARI,
                section=f"{essay_number}.{section_number}",
                words=section.words,
                arabic=align_readings(section.words, section.hebrew, edition_words),
                hebrew=section.hebrew,
                form="paper",
            )
            for passage in prepare_split_rows(row, split):
                if self.config.name == "paper":
                    yield from build_masked_chunks(passage)
                else:
                    yield passage
