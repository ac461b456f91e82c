"""Training corpora in vocalised Arabic script, for the diacritizers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..datasets_scripts.builder import VOCALISED_FEATURES
from ..datasets_scripts.sources.vocalised_lines import get_author
from ..modeling.text_arabic import ARABIC_WORD
from ..modeling.text_letters import ARABIC_LETTERS, HAMZA, MARKS, VARIANT_LETTERS
from ..modeling.utils_arrays import Array
from .corpus import FOLD_COUNT, TrainingCorpus, factorize_tokens, load_training_rows
from .recipe import Source

_MIN_AUTHORS_PER_FOLD = 2
# Tatweel, combining madda and hamza, and dagger alif can also occur inside a word.
_WORD_SEPARATOR = f"[^{ARABIC_LETTERS}{MARKS}{''.join(VARIANT_LETTERS)}\u0640\u0653-\u0655\u0670]+"


def load_arabic_corpus(source: Source) -> TrainingCorpus:
    """Load the rows of a source, and assign whole authors to folds (rows, if there are few authors).

    Args:
        source: A corpus or file with the columns of `datasets_scripts.builder.VOCALISED_FEATURES`.

    Returns:
        The corpus.
    """
    table = load_training_rows(source.dataset, source.works, VOCALISED_FEATURES)
    row_lengths = pc.count_substring(table["text"], " ").to_numpy() + 1
    work_names, work_ids = np.unique(table["work"].to_numpy(), return_inverse=True)
    authors, author_ids = np.unique([get_author(name) for name in work_names], return_inverse=True)
    if len(authors) < _MIN_AUTHORS_PER_FOLD * FOLD_COUNT:
        folds = np.arange(len(table)) % FOLD_COUNT
    else:
        row_authors = author_ids[work_ids]
        folds = _balance_folds(np.bincount(row_authors, row_lengths))[row_authors]
    return TrainingCorpus(table, row_lengths, work_ids, folds)


def read_arabic_words(sources: list[Source]) -> tuple[list[str], Array, Array]:
    """Read the running words of some sources, with their marks.

    Args:
        sources: Corpora or files, as for `load_arabic_corpus`.

    Returns:
        The words of the distinct tokens; each token's index among them, [tokens]; and each token's fold, [tokens].
    """
    chunks = []
    folds = []
    for corpus in map(load_arabic_corpus, sources):
        rows = pc.split_pattern_regex(corpus.table["text"], _WORD_SEPARATOR)
        tokens = pc.list_flatten(rows)
        token_folds = np.repeat(corpus.folds.astype(np.int8), pc.list_value_length(rows).to_numpy())
        is_word = pc.not_equal(tokens, "")
        chunks += tokens.filter(is_word).chunks
        folds.append(token_folds[is_word.to_numpy()])
    distinct_tokens, token_ids = factorize_tokens(pa.chunked_array(chunks))
    return list(map(_extract_word, distinct_tokens)), token_ids, np.concatenate(folds)


def _extract_word(token: str) -> str:
    """Return the word in `token`, or a placeholder if it consists only of marks."""
    match = ARABIC_WORD.search(token)
    return match.group() if match else HAMZA


def _balance_folds(group_sizes: Array) -> Array:
    """Return a fold for each group, by assigning the largest remaining group to the smallest fold."""
    fold_sizes = np.zeros(FOLD_COUNT)
    folds = np.zeros(len(group_sizes), int)
    for group in np.argsort(-group_sizes, kind="stable"):
        folds[group] = fold_sizes.argmin()
        fold_sizes[folds[group]] += group_sizes[group]
    return folds
