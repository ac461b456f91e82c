"""Build the diacritizer's lexicon. A key is a word's letters, and its candidates are its vocalised forms."""

from collections.abc import Callable

import numpy as np

from ..modeling.features_labels import regularize_spelling
from ..modeling.lexicon_affixes import ARABIC_AFFIXES, extract_stem
from ..modeling.lexicon_arabic import MAX_EDITION_FORMS, MAX_FORMS, ArabicLexicon, compute_hints
from ..modeling.lexicon_tables import HashTable, hash_keys, quantize_counts
from ..modeling.text_arabic import Spelling, get_lookup_key, is_fully_vocalised, parse_arabic_word
from ..modeling.text_styles import FULL
from ..modeling.utils_arrays import Array, factorize
from .corpus_arabic import read_arabic_words
from .lexicon_builder import (
    SIDES,
    BigramCounter,
    CandidateRanking,
    FoldCounter,
    LexiconBuilder,
    Side,
    build_vocabulary_table,
    get_neighbor_keys,
    rank_candidates,
    rank_within_groups,
    sum_by_group,
)
from .recipe import LexiconRecipe, Source

# A form with a smaller share of its key's count is more often a misprint than a word.
_MIN_FORM_SHARE = 0.0005
_MIN_BIGRAM_SHARE = 0.03
_EDITION_VOCABULARY_WEIGHT = 4

# Returns a word's spelling, and whether that spelling counts as a form.
_FormParser = Callable[[str], tuple[Spelling, bool]]


def _parse_book_form(word: str) -> tuple[Spelling, bool]:
    spelling = regularize_spelling(word, FULL)
    return spelling, is_fully_vocalised(spelling)


def _parse_edition_form(word: str) -> tuple[Spelling, bool]:
    return parse_arabic_word(word), True


class _FormCounter:
    """The vocalised forms in some sources, with their counts by fold."""

    def __init__(self, sources: list[Source], parse_form: _FormParser) -> None:
        words, token_ids, self.token_folds = read_arabic_words(sources)
        forms, form_ids = factorize(list(map(parse_form, words)))
        self.token_forms = form_ids.astype(np.int32)[token_ids]

        spellings = [spelling for spelling, _ in forms]
        letter_strings, self.form_letters = factorize([spelling.letters for spelling in spellings])
        keys, key_ids = factorize([get_lookup_key(letters) for letters in letter_strings])
        self.form_keys = key_ids[self.form_letters]
        self.key_hashes = hash_keys(keys)
        self.stem_hashes = hash_keys([extract_stem(key, ARABIC_AFFIXES) for key in keys])
        self.hints = compute_hints(spellings)
        self.is_counted = np.array([is_counted for _, is_counted in forms])
        self.counter = FoldCounter(self.token_forms, self.token_folds, len(forms))

    def get_counts(self, held_out_fold: int | None) -> Array:
        return self.counter.get_counts(held_out_fold) * self.is_counted

    def rank_forms(self, held_out_fold: int | None, max_forms: int) -> CandidateRanking:
        counts = self.get_counts(held_out_fold)
        return rank_candidates(self.form_keys, counts, max_candidates=max_forms, min_share=_MIN_FORM_SHARE)

    def count_bigrams(self) -> dict[Side, BigramCounter]:
        is_ambiguous = self.rank_forms(None, MAX_FORMS).find_ambiguous_keys(len(self.key_hashes))
        is_selected = (self.is_counted & is_ambiguous[self.form_keys])[self.token_forms]
        token_keys = self.form_keys[self.token_forms]
        forms = self.token_forms[is_selected]
        folds = self.token_folds[is_selected]
        return {
            side: BigramCounter(side, get_neighbor_keys(token_keys, side)[is_selected], forms, folds, self.form_keys)
            for side in SIDES
        }

    def build_table(self, ranking: CandidateRanking, held_out_fold: int | None) -> HashTable:
        indices = np.flatnonzero(ranking.is_kept)
        indices = indices[np.argsort(ranking.ranks[indices], kind="stable")]
        counts = quantize_counts(self.get_counts(held_out_fold)[indices, None])
        return HashTable.from_unsorted(
            self.key_hashes[self.form_keys[indices]], np.hstack([counts, self.hints[indices]])
        )


class ArabicLexiconBuilder(LexiconBuilder[ArabicLexicon]):
    """Builds the tagger's lexicons.

    Args:
        recipe: The sources of each table.
        vocabulary_size: The number of word embeddings in the model.
    """

    def __init__(self, recipe: LexiconRecipe, vocabulary_size: int) -> None:
        self._min_bigram_count = recipe.min_pair_count
        self._books = _FormCounter(recipe.readings, _parse_book_form)
        self._edition = _FormCounter(recipe.edition, _parse_edition_form)
        self._bigrams = self._books.count_bigrams()
        self._vocabulary = self._build_vocabulary(vocabulary_size)

    def build_lexicon(self, held_out_fold: int | None) -> ArabicLexicon:
        """See `LexiconBuilder.build_lexicon`."""
        ranking = self._books.rank_forms(held_out_fold, MAX_FORMS)
        edition_ranking = self._edition.rank_forms(held_out_fold, MAX_EDITION_FORMS)
        return ArabicLexicon(
            forms=self._books.build_table(ranking, held_out_fold),
            edition=self._edition.build_table(edition_ranking, held_out_fold),
            after=self._build_bigram_table(self._bigrams["previous"], ranking, held_out_fold),
            before=self._build_bigram_table(self._bigrams["next"], ranking, held_out_fold),
            vocabulary=self._vocabulary,
        )

    def _build_vocabulary(self, vocabulary_size: int) -> HashTable:
        """Words and stems share one vocabulary."""
        hashes = []
        counts = []
        for forms, weight in ((self._books, 1), (self._edition, _EDITION_VOCABULARY_WEIGHT)):
            key_counts = weight * np.bincount(forms.form_keys, forms.get_counts(None))
            hashes += [forms.key_hashes, forms.stem_hashes]
            counts += [key_counts, key_counts]
        distinct_hashes, hash_ids = np.unique(np.concatenate(hashes), return_inverse=True)
        return build_vocabulary_table(distinct_hashes, np.bincount(hash_ids, np.concatenate(counts)), vocabulary_size)

    def _build_bigram_table(
        self, bigrams: BigramCounter, ranking: CandidateRanking, held_out_fold: int | None
    ) -> HashTable:
        """For each context, store the most frequent form of each way to write the word's letters."""
        counts = bigrams.get_counts(held_out_fold)
        totals = sum_by_group(bigrams.contexts, counts)
        ranks = ranking.ranks[bigrams.candidates]
        # A bigram that agrees with the key's most frequent form is less informative, so it needs a higher count.
        is_frequent = (counts >= self._min_bigram_count + (ranks == 0)) & (counts > _MIN_BIGRAM_SHARE * totals)
        indices = np.flatnonzero(ranking.is_kept[bigrams.candidates] & is_frequent)

        form_letters = self._books.form_letters
        groups = bigrams.neighbor_keys[indices] * len(form_letters) + form_letters[bigrams.candidates[indices]]
        is_best = rank_within_groups(groups, -counts[indices], ranks[indices]) == 0
        indices = indices[is_best]
        indices = indices[np.lexsort((groups[is_best], -counts[indices]))]
        shares = counts[indices] / totals[indices]
        return bigrams.build_table(indices, self._books.key_hashes, ranks[indices], counts[indices], shares)
