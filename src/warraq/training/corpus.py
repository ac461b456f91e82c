"""What the corpora of both scripts share: loading a source's training rows, and their division into folds."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from datasets import Features

from ..datasets_scripts import load
from ..modeling.utils_arrays import Array

# Each fold is encoded with a lexicon that was counted from the other folds, so that the model trains on the same
# kinds of lexicon error that it meets in unseen text.
FOLD_COUNT = 4
# In bytes. A row of a JSON Lines file must fit in one block.
_JSON_BLOCK_SIZE = 1 << 26


@dataclass(frozen=True)
class TrainingCorpus:
    """The training rows of one source.

    Attributes:
        table: The rows.
        row_lengths: The number of whitespace tokens in each row, shape [rows].
        work_ids: The index of each row's work among the sorted work names, shape [rows].
        folds: The fold of each row, shape [rows].
    """

    table: pa.Table
    row_lengths: Array
    work_ids: Array
    folds: Array


def _read_json_lines(path: str) -> pa.Table:
    # `Dataset.from_json` would leave a copy of the user's text in the `datasets` cache.
    try:
        return pyarrow.json.read_json(path, pyarrow.json.ReadOptions(block_size=_JSON_BLOCK_SIZE))
    except pa.ArrowInvalid as error:
        raise ValueError(f"dataset={path!r} is not UTF-8 JSON Lines: {error}") from error


def load_training_rows(dataset: str, work_prefix: str, features: Features) -> pa.Table:
    """Load the training split of a corpus, or a JSON Lines file.

    Args:
        dataset: The name of a corpus, or the path of a `.jsonl` file.
        work_prefix: Only rows whose `work` starts with this are returned.
        features: The columns that the rows must have.

    Returns:
        The selected rows. Those of a corpus are memory-mapped.

    Raises:
        ValueError: A column is missing, or no row matches `work_prefix`.
    """
    table = _read_json_lines(dataset) if dataset.endswith(".jsonl") else load(dataset, "train").data.table
    if missing_columns := sorted(set(features) - set(table.column_names)):
        raise ValueError(f"dataset={dataset!r} lacks the columns {missing_columns}, which this architecture requires")
    indices = np.flatnonzero(pc.starts_with(table["work"], work_prefix).to_numpy())
    if not len(indices):
        raise ValueError(f"dataset={dataset!r} has no work whose name starts with works={work_prefix!r}")
    # Slices, unlike a filter, leave the rows in their memory-mapped file.
    ranges = np.split(indices, np.flatnonzero(np.diff(indices) > 1) + 1)
    return pa.concat_tables(table.slice(row_range[0], len(row_range)) for row_range in ranges)


def factorize_tokens(tokens: pa.ChunkedArray) -> tuple[list[str], Array]:
    """Encode a column of strings as integers.

    Args:
        tokens: The strings, shape [tokens].

    Returns:
        The distinct strings in order of first occurrence, and each token's index among them, shape [tokens].
    """
    distinct_tokens = pc.unique(tokens)
    return distinct_tokens.to_pylist(), pc.index_in(tokens, distinct_tokens).to_numpy()
