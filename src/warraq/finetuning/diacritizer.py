"""What a diacritizer learns from a user's vocalised text."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import ClassVar

from ..datasets_scripts.builder import VocalisedRow
from ..modeling.features_labels import regularize_spelling
from ..modeling.lexicon_arabic import MAX_FORMS, ArabicLexicon, compute_hints, get_lookup_keys
from ..modeling.processing_tasks import DiacritizationProcessor
from ..modeling.text_arabic import ARABIC_WORD, is_fully_vocalised
from ..modeling.text_styles import FULL
from ..training.corpus import TrainingCorpus
from ..training.corpus_arabic import load_arabic_corpus
from ..training.recipe import Source
from .lexicon_updates import add_readings

# The user's text predicts the user's other texts better than the corpora do.
_COUNT_WEIGHT = 4


class DiacritizerLearner:
    """The `Learner` of both diacritizers.

    Args:
        processor: The starting model's processor.
    """

    learning_rate: ClassVar[float] = 3e-4

    def __init__(self, processor: DiacritizationProcessor) -> None:
        self._processor = processor

    def fit_processor(self, rows: Sequence[VocalisedRow]) -> DiacritizationProcessor:
        """Return a copy of the starting processor whose lexicon, if it has one, also counts `rows`.

        Args:
            rows: The user's rows.

        Returns:
            The fitted processor.
        """
        processor = copy(self._processor)
        if processor.lexicon:
            processor.use_lexicon(self.build_lexicon(rows))
        return processor

    def describe_processor(self, processor: DiacritizationProcessor) -> list[str]:
        """Return no lines, since a diacritizer infers no rules.

        Args:
            processor: A result of `fit_processor`.

        Returns:
            Lines for the log, without line ends.
        """
        return []

    def build_training_rows(
        self, rows: Sequence[VocalisedRow], processor: DiacritizationProcessor
    ) -> list[VocalisedRow]:
        """Return `rows` unchanged: the loss skips the bare letters of a partly vocalised word.

        Args:
            rows: The user's rows.
            processor: A result of `fit_processor`.

        Returns:
            The training rows.
        """
        return list(rows)

    def build_lexicon(self, training_rows: Sequence[VocalisedRow]) -> ArabicLexicon:
        """Return the starting lexicon with the fully vocalised words of `training_rows` added.

        Args:
            training_rows: A result of `build_training_rows`.

        Returns:
            A new lexicon.
        """
        words = (word for row in training_rows for word in ARABIC_WORD.findall(row["text"]))
        spellings = list(filter(is_fully_vocalised, (regularize_spelling(word, FULL) for word in words)))
        counts = Counter(zip(get_lookup_keys(spellings), map(bytes, compute_hints(spellings)), strict=True))
        lexicon = self._processor.lexicon
        return replace(lexicon, forms=add_readings(lexicon.forms, counts, _COUNT_WEIGHT, MAX_FORMS, rerank=False))

    def load_corpus(self, source: Source) -> TrainingCorpus:
        """Load the training rows that `source` names.

        Args:
            source: A source of the training recipe.

        Returns:
            The corpus from which batches are sampled.
        """
        return load_arabic_corpus(source)
