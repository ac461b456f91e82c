"""Read a user's gold text as records, for evaluation and fine-tuning."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from datasets import Dataset, load_dataset, load_from_disk
from datasets.exceptions import DatasetsError

from ..datasets_scripts import BUILDERS, load
from ..documents.records import read_records

Record = Mapping[str, Any]

ALIGNED_COLUMNS = ("words", "arabic")
PARALLEL_COLUMNS = ("judeo_arabic", "arabic")
VOCALISED_COLUMNS = ("text",)
COLUMN_SETS = (ALIGNED_COLUMNS, PARALLEL_COLUMNS, VOCALISED_COLUMNS)

_PARQUET = ".parquet"
_FILE_EXTENSIONS = (".csv", ".json", ".jsonl", _PARQUET, ".tsv", ".txt", ".xlsx")


def _open_dataset(name: str, config: str | None, split: str) -> Iterable[Record]:
    path = Path(name)
    if path.is_file():
        return pq.ParquetFile(path).read().to_pylist()
    if (path / "dataset_dict.json").is_file() or (path / "state.json").is_file():
        saved = load_from_disk(name)
        if not isinstance(saved, Dataset) and split not in saved:
            raise ValueError(f"split={split!r} is unknown; choose from {', '.join(map(str, saved))}")
        return saved if isinstance(saved, Dataset) else saved[split]
    if path.is_dir():
        # Streaming leaves no copy of the user's files in the cache.
        return load_dataset(str(path.resolve()), config, split=split, streaming=True)
    if name.partition("/")[0] in BUILDERS:
        return load(f"{name}/{config}" if config else name, split)
    # A mistyped path must not be sent to the Hub.
    if path.suffix.lower() in _FILE_EXTENSIONS or name.count("/") != 1 or path.parent.is_dir():
        raise FileNotFoundError("there is no such file, directory or corpus")
    return load_dataset(name, config, split=split)


def load_records(name: str, config: str | None, split: str, encoding: str | None = None) -> list[Record]:
    """Read a dataset whole.

    Args:
        name: A file, a dataset's directory, one of Warraq's corpora, or a repository on the Hub.
        config: The dataset's config, or None for its default.
        split: The split to read. A single file has none.
        encoding: The encoding of a text file without a byte-order mark. None means UTF-8.

    Returns:
        The records.

    Raises:
        ValueError: The dataset is missing or unreadable.
    """
    path = Path(name)
    if path.is_file() and path.suffix.lower() != _PARQUET:
        return list(read_records(path, COLUMN_SETS, encoding))
    try:
        return list(_open_dataset(name, config, split))
    except (DatasetsError, OSError, ValueError, KeyError, pa.ArrowException) as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise ValueError(f"cannot read the dataset {name}: {cause}") from error


def get_text_column(records: Iterable[Record], column: str) -> list[str]:
    """Return the values of `column` in `records`, with "" for a missing one.

    Args:
        records: The dataset's records.
        column: The name of a text column.

    Returns:
        One string for each record.

    Raises:
        ValueError: A value is not a string.
    """
    texts = []
    for number, record in enumerate(records, start=1):
        value = record.get(column)
        if value is not None and not isinstance(value, str):
            raise ValueError(f"record {number}: {column!r} must be a string, got {type(value).__name__}")
        texts.append(value or "")
    return texts
