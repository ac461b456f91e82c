"""The row format of each task, and the base class of the corpus builders."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, TypedDict

import datasets

from .preprocessing.overlap import extract_arabic_letters, get_held_out_ngrams, split_clean_passages

FEATURES = datasets.Features(
    work=datasets.Value("string"),
    section=datasets.Value("string"),
    words=datasets.List(datasets.Value("string")),
    arabic=datasets.List(datasets.Value("string")),
    hebrew=datasets.List(datasets.Value("bool")),
    form=datasets.Value("string"),
)
VOCALISED_FEATURES = datasets.Features({name: datasets.Value("string") for name in ("work", "text", "style")})


class Row(TypedDict):
    """A passage of a transliteration corpus.

    Attributes:
        work: The work that it comes from.
        section: The section of that work.
        words: Judeo-Arabic whitespace tokens, with their punctuation.
        arabic: Each token's reading, or "" if it is unknown.
        hebrew: Whether each token is Hebrew or Aramaic.
        form: Which distinctions the readings record: a key of `text_letters.FORMS`.
    """

    work: str
    section: str
    words: list[str]
    arabic: list[str]
    hebrew: list[bool]
    form: str


class VocalisedRow(TypedDict):
    """A passage of a vocalisation corpus.

    Attributes:
        work: The work that it comes from.
        text: Arabic with its marks.
        style: Its vocalisation convention: one of `text_styles.STYLES`.
    """

    work: str
    text: str
    style: str


def slice_row(row: Row, span: slice) -> Row:
    """Return a copy of `row` with only the tokens in `span`.

    Args:
        row: The aligned row.
        span: The token indices to keep.

    Returns:
        The row with `words`, `arabic` and `hebrew` sliced, and its other columns unchanged.
    """
    return row | {"words": row["words"][span], "arabic": row["arabic"][span], "hebrew": row["hebrew"][span]}


def prepare_split_rows(row: Row, split: str) -> Iterator[Row]:
    """Prepare a section of a work for its split.

    Args:
        row: The section.
        split: The name of its split.

    Yields:
        For "train", its passages that do not overlap held-out text. For other splits, the row unchanged.
    """
    if split != "train":
        yield row
        return
    letters = extract_arabic_letters(row["words"], row["hebrew"])
    for span in split_clean_passages(row["words"], letters, get_held_out_ngrams()):
        yield slice_row(row, span)


def create_config(name: str, description: str, version: str = "1.0.0") -> datasets.BuilderConfig:
    """Create a config of a builder.

    Args:
        name: The config's name.
        description: One line for the dataset card.
        version: Increase it when a change to the code changes the rows, since the cache key does not cover the code.

    Returns:
        The config.
    """
    return datasets.BuilderConfig(name=name, version=datasets.Version(version), description=description)


class CorpusBuilder(datasets.GeneratorBasedBuilder):
    """The base class of the builders. A subclass sets `BUILDER_CONFIGS` and generates the rows of each split.

    Attributes:
        SOURCES: Name prefixes of all source files that the rows depend on, including held-out text that is removed
            from them. Their contents are part of the cache key. The default matches every source.
        SPLITS: The names of the splits.
        FEATURES: The columns.
    """

    SOURCES: ClassVar[tuple[str, ...]] = ("",)
    SPLITS: ClassVar[tuple[str, ...]] = ("train", "validation", "test")
    FEATURES: ClassVar[datasets.Features] = FEATURES

    def get_splits(self) -> tuple[str, ...]:
        """Return the split names of the current config."""
        return self.SPLITS

    def get_features(self) -> datasets.Features:
        """Return the columns of the current config."""
        return self.FEATURES

    def generate_rows(self, split: str) -> Iterator[Mapping[str, object]]:
        """Yield the rows of `split` in the current config.

        Args:
            split: The name of a split.

        Returns:
            Rows with the columns of `get_features`.
        """
        raise NotImplementedError

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(description=self.config.description, features=self.get_features())

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(name=split, gen_kwargs={"split": split}) for split in self.get_splits()]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, Mapping[str, object]]]:
        yield from enumerate(self.generate_rows(split))
