"""Build the transliterator's lexicon. A key is a word's Hebrew letters, and its candidates are its Arabic readings."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from ..datasets_scripts.preprocessing.alignment import extract_token_letters
from ..modeling.lexicon_backoff import build_backoff_table, get_backoff_key
from ..modeling.lexicon_hebrew import (
    MAX_DOCUMENTARY_READINGS,
    MAX_EDITION_READINGS,
    MAX_READINGS,
    HebrewLexicon,
    compute_reading_hints,
)
from ..modeling.lexicon_tables import MAX_LETTERS, HashTable, hash_keys, hash_pairs, quantize_counts
from ..modeling.text_letters import FORMS, get_standard_letters, reduce_to_form
from ..modeling.utils_arrays import Array
from .corpus import factorize_tokens
from .corpus_hebrew import load_hebrew_corpus
from .lexicon_builder import (
    NEVER_HELD_OUT,
    SIDES,
    BigramCounter,
    CandidateRanking,
    FoldCounter,
    LexiconBuilder,
    Side,
    build_vocabulary_table,
    factorize_rows,
    get_neighbor_keys,
    rank_candidates,
    rank_within_groups,
    sum_by_group,
)
from .recipe import LexiconRecipe, Source

# `FORMS` lists the form that records every distinction first, and each later form records fewer.
_FORM_IDS = {name: index for index, name in enumerate(FORMS)}
_FULL_FORM = 0
# A reading with a smaller share of its key's count is more often a misprint than a word.
_MIN_READING_SHARE = 0.004
# A rarer non-standard spelling is left to the back-off table, and a rarer reading is left out of that table.
_MIN_VARIANT_COUNT = 2.5
_MIN_BACKOFF_COUNT = 1.5
_MIN_BIGRAM_SHARE = 0.4
# For a bigram that favours another reading than the key's most frequent one. The others need `min_pair_count`.
_MIN_CONTRARY_BIGRAM_COUNT = 2


class _StringEncoder:
    """Assigns ids to strings in order of first occurrence. The empty string has id 0."""

    def __init__(self) -> None:
        self._ids = {"": 0}

    def encode(self, strings: Iterable[str]) -> Array:
        return np.array([self._ids.setdefault(string, len(self._ids)) for string in strings], np.int32)

    def get_strings(self) -> list[str]:
        return list(self._ids)


class _Tokens(NamedTuple):
    """Running text. Every array has shape [tokens]."""

    keys: Array
    previous_keys: Array
    next_keys: Array
    readings: Array
    is_hebrew: Array
    follows_hebrew: Array
    forms: Array
    folds: Array
    weights: Array

    def select(self, mask: Array) -> "_Tokens":
        return _Tokens(*(column[mask] for column in self))

    def select_pairs(self) -> "_Tokens":
        return self.select((self.keys > 0) & (self.readings > 0))


def _concatenate_tokens(parts: Iterable[_Tokens]) -> _Tokens:
    return _Tokens(*map(np.concatenate, zip(*parts, strict=True)))


def _read_tokens(source: Source, key_encoder: _StringEncoder, reading_encoder: _StringEncoder) -> _Tokens:
    corpus = load_hebrew_corpus(source)
    distinct_tokens, token_ids = factorize_tokens(pc.list_flatten(corpus.table["words"]))
    distinct_readings, reading_ids = factorize_tokens(pc.list_flatten(corpus.table["arabic"]))
    keys = key_encoder.encode(map(extract_token_letters, distinct_tokens))[token_ids]
    is_hebrew = pc.list_flatten(corpus.table["hebrew"]).to_numpy()
    row_forms = np.array([_FORM_IDS[form] for form in corpus.table["form"].to_pylist()], np.int8)
    return _Tokens(
        keys=keys,
        previous_keys=get_neighbor_keys(keys, "previous"),
        next_keys=get_neighbor_keys(keys, "next"),
        readings=reading_encoder.encode(distinct_readings)[reading_ids],
        is_hebrew=is_hebrew,
        follows_hebrew=np.roll(is_hebrew, 1),
        forms=np.repeat(row_forms, corpus.row_lengths),
        folds=np.repeat(corpus.folds.astype(np.int8), corpus.row_lengths),
        weights=np.full(len(keys), source.weight, np.float32),
    )


class _RankedReadings(NamedTuple):
    """The readings of every key in one lexicon. Every array has shape [candidates]."""

    ranking: CandidateRanking
    entries: Array  # indices into the `_ReadingCounter`
    counts: Array
    full_form_counts: Array  # in the texts that mark shadda


class _ReadingCounter:
    """Counts by fold of each *entry*: a distinct triple of key, reading and form.

    `reduced_readings[form]` maps the id of each reading to its id in that form.
    """

    def __init__(self, tokens: _Tokens, reduced_readings: list[Array]) -> None:
        (self.keys, self.readings, self.forms), self.token_entries = factorize_rows(
            tokens.keys, tokens.readings, tokens.forms
        )
        self.counter = FoldCounter(self.token_entries, tokens.folds, len(self.keys), tokens.weights)
        self._reduced_readings = reduced_readings

    def rank_readings(self, held_out_fold: int | None, max_readings: int) -> _RankedReadings:
        """The count of a reading in a reduced form is distributed over the fuller readings that reduce to it."""
        entry_counts = self.counter.get_counts(held_out_fold)
        entries = np.flatnonzero((self.forms == _FULL_FORM) & (entry_counts > 0))
        counts = entry_counts[entries]
        for form in range(_FULL_FORM + 1, len(FORMS)):
            reduced_entries = np.flatnonzero((self.forms == form) & (entry_counts > 0))
            keys = np.concatenate([self.keys[entries], self.keys[reduced_entries]])
            readings = np.concatenate(
                [self._reduced_readings[form][self.readings[entries]], self.readings[reduced_entries]]
            )
            groups, reduced_groups = np.split(factorize_rows(keys, readings)[1], [len(entries)])
            totals = np.bincount(groups, counts, len(keys)).astype(np.float32)
            reduced_counts = np.bincount(reduced_groups, entry_counts[reduced_entries], len(keys)).astype(np.float32)
            counts = counts * (1 + reduced_counts[groups] / totals[groups])
            unmatched_entries = reduced_entries[totals[reduced_groups] == 0]
            entries = np.concatenate([entries, unmatched_entries])
            counts = np.concatenate([counts, entry_counts[unmatched_entries]])
        ranking = rank_candidates(
            self.keys[entries],
            counts,
            self.readings[entries],
            max_candidates=max_readings,
            min_share=_MIN_READING_SHARE,
        )
        return _RankedReadings(ranking, entries, counts, entry_counts[entries] * (self.forms[entries] == _FULL_FORM))


class HebrewLexiconBuilder(LexiconBuilder[HebrewLexicon]):
    """Builds the transliterator's lexicons.

    Args:
        recipe: The sources of each table.
        vocabulary_size: The number of word embeddings in the model.
    """

    def __init__(self, recipe: LexiconRecipe, vocabulary_size: int) -> None:
        for table_name in ("readings", "edition", "flagged", "hebrew"):
            if not getattr(recipe, table_name):
                raise ValueError(f"lexicon.{table_name} is empty; architecture='gru-ctc' requires a source there")
        self._min_bigram_count = recipe.min_pair_count
        # Every lexicon needs the same hints, which are more than the function's own cache holds.
        self._compute_hints = cache(compute_reading_hints)

        key_encoder = _StringEncoder()
        reading_encoder = _StringEncoder()
        read_tokens = cache(lambda source: _read_tokens(source, key_encoder, reading_encoder))
        documentary_sources = recipe.documentary or recipe.edition
        tokens, edition_tokens, documentary_tokens, flagged_tokens, book_tokens = (
            _concatenate_tokens(map(read_tokens, sources))
            for sources in (recipe.readings, recipe.edition, documentary_sources, recipe.flagged, recipe.hebrew)
        )
        read_tokens.cache_clear()
        self._reading_strings = reading_encoder.get_strings()
        self._standard_keys = key_encoder.encode(map(get_standard_letters, self._reading_strings))
        self._key_strings = key_encoder.get_strings()
        self._backoff_keys = _StringEncoder().encode(map(get_backoff_key, self._key_strings))
        self._key_hashes = hash_keys(self._key_strings)
        reduced_readings = [
            reading_encoder.encode(reduce_to_form(reading, form) for reading in self._reading_strings) for form in FORMS
        ]

        tokens = tokens.select_pairs()
        self._readings = _ReadingCounter(tokens, reduced_readings)
        self._edition = _ReadingCounter(edition_tokens.select_pairs(), reduced_readings)
        self._documentary = _ReadingCounter(documentary_tokens.select_pairs(), reduced_readings)
        standard_tokens = tokens._replace(keys=self._standard_keys[tokens.readings])
        self._standard_readings = _ReadingCounter(standard_tokens, reduced_readings)
        self._bigrams = self._count_bigrams(tokens)
        self._count_languages(flagged_tokens, book_tokens)

        frequencies = np.zeros(len(self._key_hashes))
        for part in (tokens, flagged_tokens):
            key_counts = np.bincount(part.keys, part.weights, len(frequencies))
            frequencies += key_counts / key_counts.sum()
        self._vocabulary = build_vocabulary_table(self._key_hashes, frequencies, vocabulary_size)

    def build_lexicon(self, held_out_fold: int | None) -> HebrewLexicon:
        """See `LexiconBuilder.build_lexicon`."""
        readings = self._prune_variants(self._readings.rank_readings(held_out_fold, MAX_READINGS))
        documentary_readings = self._documentary.rank_readings(held_out_fold, MAX_DOCUMENTARY_READINGS)
        edition_readings = self._edition.rank_readings(held_out_fold, MAX_EDITION_READINGS)
        return HebrewLexicon(
            readings=self._build_reading_table(self._readings, readings),
            edition=self._build_reading_table(self._edition, edition_readings),
            after=self._build_bigram_table(self._bigrams["previous"], readings, held_out_fold),
            before=self._build_bigram_table(self._bigrams["next"], readings, held_out_fold),
            language=self._build_language_table(held_out_fold),
            hebrew_pairs=self._build_hebrew_pair_table(held_out_fold),
            vocabulary=self._vocabulary,
            documentary=self._build_reading_table(self._documentary, documentary_readings),
            backoff=self._build_backoff_table(held_out_fold),
        )

    def _prune_variants(self, readings: _RankedReadings) -> _RankedReadings:
        """Drop rare non-standard spellings that the back-off key finds, which are most of the table's rows."""
        ranking = readings.ranking
        standard_keys = self._standard_keys[self._readings.readings[readings.entries]]
        is_variant = ranking.keys != standard_keys
        is_reachable = self._backoff_keys[ranking.keys] == self._backoff_keys[standard_keys]
        is_kept = ranking.is_kept & ~(is_variant & is_reachable & (readings.counts < _MIN_VARIANT_COUNT))
        # The bigram tables refer to readings by rank, so the kept ones are ranked again.
        ranks = rank_within_groups(ranking.keys, ~is_kept, ranking.ranks)
        return readings._replace(ranking=ranking._replace(ranks=ranks, is_kept=is_kept))

    def _build_backoff_table(self, held_out_fold: int | None) -> HashTable:
        readings = self._standard_readings.rank_readings(held_out_fold, MAX_READINGS)
        is_kept = readings.ranking.is_kept & (readings.counts >= _MIN_BACKOFF_COUNT)
        reading_ids = self._standard_readings.readings[readings.entries[is_kept]]
        return build_backoff_table([self._reading_strings[index] for index in reading_ids], readings.counts[is_kept])

    def _count_bigrams(self, tokens: _Tokens) -> dict[Side, BigramCounter]:
        ranking = self._readings.rank_readings(None, MAX_READINGS).ranking
        is_ambiguous = ranking.find_ambiguous_keys(len(self._key_hashes))
        is_selected = (tokens.forms == _FULL_FORM) & is_ambiguous[tokens.keys]
        entries = self._readings.token_entries[is_selected]
        tokens = tokens.select(is_selected)
        return {
            side: BigramCounter(side, neighbor_keys, entries, tokens.folds, self._readings.keys, tokens.weights)
            for side, neighbor_keys in zip(SIDES, (tokens.previous_keys, tokens.next_keys), strict=True)
        }

    def _count_languages(self, flagged: _Tokens, books: _Tokens) -> None:
        key_count = len(self._key_hashes)
        self._hebrew_counter = FoldCounter(flagged.keys, flagged.folds, key_count, flagged.weights * flagged.is_hebrew)
        self._arabic_counter = FoldCounter(flagged.keys, flagged.folds, key_count, flagged.weights * ~flagged.is_hebrew)
        self._book_counts = np.bincount(books.keys, minlength=key_count)

        # The Hebrew books are never held out, because an unseen author quotes the same books.
        books = books._replace(folds=np.full_like(books.folds, NEVER_HELD_OUT))
        pairs = _concatenate_tokens([flagged.select(flagged.is_hebrew & flagged.follows_hebrew), books])
        (first_keys, second_keys), pair_ids = factorize_rows(pairs.previous_keys, pairs.keys)
        self._hebrew_pair_hashes = hash_pairs(self._key_hashes[first_keys], self._key_hashes[second_keys])
        self._hebrew_pair_counter = FoldCounter(pair_ids, pairs.folds, len(first_keys), pairs.weights)

    def _build_reading_table(self, counter: _ReadingCounter, readings: _RankedReadings) -> HashTable:
        ranking = readings.ranking
        indices = np.flatnonzero(ranking.is_kept)
        indices = indices[np.lexsort((ranking.ranks[indices], ranking.keys[indices]))]
        keys = ranking.keys[indices]
        reading_ids = counter.readings[readings.entries[indices]]
        hints = b"".join(
            self._compute_hints(self._key_strings[key], self._reading_strings[reading])
            for key, reading in zip(keys.tolist(), reading_ids.tolist(), strict=True)
        )
        counts = np.stack([readings.counts[indices], readings.full_form_counts[indices]], axis=1, dtype=np.float64)
        rows = np.hstack([quantize_counts(counts), np.frombuffer(hints, np.uint8).reshape(-1, MAX_LETTERS)])
        return HashTable.from_unsorted(self._key_hashes[keys], rows)

    def _build_bigram_table(
        self, bigrams: BigramCounter, readings: _RankedReadings, held_out_fold: int | None
    ) -> HashTable:
        """For each context, store its most frequent reading, with ranks that start at 1."""
        entry_ranks = np.zeros(len(self._readings.keys), np.int64)
        entry_ranks[readings.entries] = np.where(readings.ranking.is_kept, readings.ranking.ranks + 1, 0)
        ranks = entry_ranks[bigrams.candidates]
        counts = bigrams.get_counts(held_out_fold) * (ranks > 0)
        totals = sum_by_group(bigrams.contexts, counts)
        min_totals = np.where(ranks > 1, _MIN_CONTRARY_BIGRAM_COUNT, self._min_bigram_count)
        indices = np.flatnonzero((totals >= min_totals) & (counts > _MIN_BIGRAM_SHARE * totals))

        positions = bigrams.get_first_positions(held_out_fold)
        indices = indices[rank_within_groups(bigrams.contexts[indices], -counts[indices], -positions[indices]) == 0]
        indices = indices[np.lexsort((positions[indices], counts[indices]))]
        shares = counts[indices] / totals[indices]
        return bigrams.build_table(indices, self._key_hashes, ranks[indices], totals[indices], shares)

    def _build_language_table(self, held_out_fold: int | None) -> HashTable:
        hebrew_counts = self._hebrew_counter.get_counts(held_out_fold)
        arabic_counts = self._arabic_counter.get_counts(held_out_fold)
        rows = quantize_counts(np.stack([hebrew_counts, arabic_counts, self._book_counts], axis=1))
        is_attested = rows.any(axis=1)
        return HashTable.from_unsorted(self._key_hashes[is_attested], rows[is_attested])

    def _build_hebrew_pair_table(self, held_out_fold: int | None) -> HashTable:
        counts = self._hebrew_pair_counter.get_counts(held_out_fold)
        is_frequent = counts >= self._min_bigram_count
        return HashTable.from_unsorted(
            self._hebrew_pair_hashes[is_frequent], quantize_counts(counts[is_frequent, None])
        )
