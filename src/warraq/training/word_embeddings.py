"""Initial word embeddings from the words that occur next to each word.

A word that the lexicon reads correctly gets almost no gradient, so the labels teach little about its syntax.
Its neighbours do, and they can also be counted in text without labels.
"""

import numpy as np
import pyarrow.compute as pc
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..datasets_scripts.preprocessing.alignment import extract_token_letters
from ..modeling.lexicon_arabic import ArabicLexicon, get_lookup_keys
from ..modeling.lexicon_hebrew import HebrewLexicon
from ..modeling.lexicon_tables import hash_keys
from ..modeling.text_arabic import normalize_arabic_word
from ..modeling.utils_arrays import Array
from .corpus import factorize_tokens
from .corpus_arabic import read_arabic_words
from .corpus_hebrew import load_hebrew_corpus
from .recipe import Source

# Embedding ids are in order of frequency. Neighbours with a higher id are counted together, under id 0.
_CONTEXT_SIZE = 500
# The weight of the neighbour at each offset.
_OFFSET_WEIGHTS = {-2: 0.5, -1: 1.0, 1: 1.0, 2: 0.5}
_COUNT_SMOOTHING = 0.5
_EMBEDDING_STD = 0.3


def _read_arabic_ids(sources: list[Source], lexicon: ArabicLexicon) -> Array:
    """Return the embedding ids of each running word and of its stem, [tokens, 2]."""
    words, word_indices, _ = read_arabic_words(sources)
    return lexicon.find_word_ids(get_lookup_keys(list(map(normalize_arabic_word, words))))[word_indices]


def _read_hebrew_ids(sources: list[Source], lexicon: HebrewLexicon) -> Array:
    """Return the same shape as `_read_arabic_ids`. The transliterator has no stems, so both columns are equal."""
    source_ids = []
    for source in sources:
        tokens, token_indices = factorize_tokens(pc.list_flatten(load_hebrew_corpus(source).table["words"]))
        source_ids.append(lexicon.vocabulary.find(hash_keys(map(extract_token_letters, tokens)))[token_indices])
    return np.concatenate(source_ids, dtype=np.int64).repeat(2, axis=1)


def _compute_mutual_information(token_ids: Array, offset: int, vocabulary_size: int) -> Tensor:
    """Return the smoothed pointwise mutual information of each id and each neighbour, [vocabulary, contexts]."""
    word_ids, stem_ids = token_ids.T
    contexts = np.roll(np.where(word_ids < _CONTEXT_SIZE, word_ids, 0), -offset)
    has_stem = stem_ids != word_ids
    cells = np.concatenate([word_ids * _CONTEXT_SIZE + contexts, (stem_ids * _CONTEXT_SIZE + contexts)[has_stem]])
    counts = torch.from_numpy(np.bincount(cells, minlength=vocabulary_size * _CONTEXT_SIZE))
    counts = counts.view(vocabulary_size, _CONTEXT_SIZE).float()
    expected_counts = counts.sum(dim=1, keepdim=True) * counts.sum(dim=0) / counts.sum()
    return ((counts + _COUNT_SMOOTHING) / (expected_counts + _COUNT_SMOOTHING)).log()


def initialize_word_embeddings(
    embedding: nn.Embedding, sources: list[Source], lexicon: ArabicLexicon | HebrewLexicon
) -> None:
    """Set each embedding to the principal components of its word's mutual information with frequent neighbours.

    Args:
        embedding: The model's word embeddings, which are changed in place.
        sources: Text in the model's input script. Its labels are not used.
        lexicon: The lexicon whose vocabulary indexes `embedding`.
    """
    if isinstance(lexicon, ArabicLexicon):
        token_ids = _read_arabic_ids(sources, lexicon)
    else:
        token_ids = _read_hebrew_ids(sources, lexicon)
    blocks = [
        weight * _compute_mutual_information(token_ids, offset, embedding.num_embeddings)
        for offset, weight in _OFFSET_WEIGHTS.items()
    ]
    profiles = functional.normalize(torch.cat(blocks, dim=1))  # [vocabulary, offsets * contexts]
    vectors, singular_values, _ = torch.pca_lowrank(profiles, embedding.embedding_dim, niter=4)
    vectors = vectors * singular_values.sqrt()
    with torch.no_grad():
        # A vocabulary that is smaller than the embedding size has fewer components.
        embedding.weight[:, : vectors.shape[1]] = _EMBEDDING_STD * vectors / vectors.std()
