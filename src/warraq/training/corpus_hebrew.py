"""Training corpora in Hebrew script, for the transliterator."""

from zlib import crc32

import numpy as np
import pyarrow.compute as pc

from ..datasets_scripts.builder import FEATURES
from .corpus import FOLD_COUNT, TrainingCorpus, load_training_rows
from .recipe import Source


def load_hebrew_corpus(source: Source) -> TrainingCorpus:
    """Load the rows of a source, and assign whole works to folds (sections, if there is only one work).

    Args:
        source: A corpus or file with the columns of `datasets_scripts.builder.FEATURES`.

    Returns:
        The corpus.
    """
    table = load_training_rows(source.dataset, source.works, FEATURES)
    row_lengths = pc.list_value_length(table["words"]).to_numpy()
    work_names, work_ids = np.unique(table["work"].to_numpy(), return_inverse=True)
    group_names = table["work" if len(work_names) > 1 else "section"].to_pylist()
    folds = np.array([crc32(name.encode()) % FOLD_COUNT for name in group_names])
    return TrainingCorpus(table, row_lengths, work_ids, folds)
