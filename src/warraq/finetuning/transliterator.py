"""What the transliterator learns from a user's pairs."""

import re
from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from typing import ClassVar

from ..alignment import extract_letters
from ..datasets_scripts.builder import Row
from ..datasets_scripts.preprocessing.alignment import extract_token_letters
from ..evaluation.gold_transliteration import predict_readings
from ..evaluation.transliteration import group_words_by_token
from ..inference.runner import Runner
from ..modeling.decoding_results import Word
from ..modeling.lexicon_adaptation import Adaptation
from ..modeling.lexicon_hebrew import MAX_EDITION_READINGS, MAX_READINGS, HebrewLexicon, compute_reading_hints
from ..modeling.processing_tasks import GruCtcProcessor
from ..modeling.text_hebrew import HEBREW_WORD
from ..modeling.text_letters import HAMZA, MARKS, reduce_to_form
from ..training.corpus import TrainingCorpus
from ..training.corpus_hebrew import load_hebrew_corpus
from ..training.recipe import Source
from .adaptation import fit_attested_respellings, fit_language_biases, fit_memorized_readings, fit_rules
from .learner import replace_processor
from .lexicon_updates import add_counts, add_readings

# The user's edition predicts the user's other texts better than the corpora do.
_COUNT_WEIGHT = 4
_MIN_ERROR_SHARE = 0.4
_ARABIC_COUNT_COLUMN = 1
_LETTER_WITH_SIGNS = re.compile(f"[^{MARKS}{HAMZA}][{MARKS}{HAMZA}]*|{HAMZA}[{MARKS}]*")


def restore_omitted_signs(reading: str, form: str, word: Word) -> str:
    """Add the signs that an edition's form omits, as the model writes them, so that training does not remove them.

    Args:
        reading: The edition's reading.
        form: The edition's form.
        word: The starting model's result for the word.

    Returns:
        A reading in paper form with the letters of `reading`.
    """
    candidates = [extract_letters(candidate["text"]) for candidate in (word, *word["alternatives"])]
    for candidate in candidates:
        if reduce_to_form(candidate, form) == reading:
            return candidate
    letters = _LETTER_WITH_SIGNS.findall(reading)
    predicted_letters = _LETTER_WITH_SIGNS.findall(candidates[0])
    matcher = SequenceMatcher(None, letters, [reduce_to_form(letter, form) for letter in predicted_letters])
    for start, predicted_start, size in matcher.get_matching_blocks():
        letters[start : start + size] = predicted_letters[predicted_start : predicted_start + size]
    return "".join(letters)


class TransliteratorLearner:
    """The `Learner` of the transliterator.

    Args:
        processor: The starting model's processor.
        runner: The starting model.
        hebrew_tokens: The tokens that the user's text keeps in Hebrew script.
    """

    learning_rate: ClassVar[float] = 2e-4

    def __init__(self, processor: GruCtcProcessor, runner: Runner, hebrew_tokens: set[str]) -> None:
        self._hebrew_tokens = hebrew_tokens
        self._processor = processor
        self._runner = runner

    def _create_processor(self, lexicon: HebrewLexicon, adaptation: Adaptation) -> GruCtcProcessor:
        processor = copy(self._processor)
        processor.use_lexicon(lexicon)
        processor.adaptation = adaptation.to_dict()
        return processor

    def _create_system(self, lexicon: HebrewLexicon, adaptation: Adaptation) -> Runner:
        return replace_processor(self._runner, self._create_processor(lexicon, adaptation))

    def fit_processor(self, rows: Sequence[Row]) -> GruCtcProcessor:
        """Return a copy of the starting processor with the rules, word counts and language decisions of `rows`.

        Args:
            rows: The user's rows.

        Returns:
            The fitted processor.
        """
        lexicon = self._processor.lexicon
        if not lexicon:
            return self._processor
        adaptation = Adaptation.from_dict(self._processor.adaptation) if self._processor.adaptation else Adaptation()
        adaptation = fit_rules(rows, adaptation, lexicon, partial(self._create_system, lexicon))
        adaptation = fit_attested_respellings(rows, adaptation, lexicon)
        training_rows = self.build_training_rows(rows, self._create_processor(lexicon, adaptation))
        new_lexicon = self.build_lexicon(training_rows)
        adaptation = fit_language_biases(
            rows, adaptation, partial(self._create_system, new_lexicon), self._hebrew_tokens
        )
        system = self._create_system(new_lexicon, adaptation)
        adaptation = fit_memorized_readings(rows, training_rows, adaptation, lexicon, system)
        return self._create_processor(new_lexicon, adaptation)

    def describe_processor(self, processor: GruCtcProcessor) -> list[str]:
        """Return a line for each spelling rule of `processor`, and a count of its exceptions.

        Args:
            processor: A result of `fit_processor`.

        Returns:
            Lines for the log, without line ends.
        """
        if not processor.adaptation:
            return []
        adaptation = Adaptation.from_dict(processor.adaptation)
        lines = [f"Spelling rule: {rule}" for rule in adaptation.rules]
        if biases := list(adaptation.language_biases.values()):
            arabic_count = sum(bias < 0 for bias in biases)
            lines.append(f"Words now read as Arabic: {arabic_count:,}; as Hebrew: {len(biases) - arabic_count:,}")
        if adaptation.memorized_edits:
            lines.append(f"Words whose reading is memorized: {len(adaptation.memorized_edits):,}")
        return lines

    def build_training_rows(self, rows: Sequence[Row], processor: GruCtcProcessor) -> list[Row]:
        """Return `rows` in paper form, with the words that the network reads after the rules of `processor`.

        Args:
            rows: The user's rows.
            processor: A result of `fit_processor`.

        Returns:
            The training rows.
        """
        respell_words = processor.get_task_processor().respell_words
        texts = [HEBREW_WORD.sub(lambda word: respell_words([word.group()])[0], " ".join(row["words"])) for row in rows]
        # The words are respelt already, so the starting model's own rules must not apply again.
        system = self._create_system(self._processor.lexicon, Adaptation())
        training_rows = []
        for row, text, result in zip(rows, texts, system(texts, keep_hebrew=False, return_words=True), strict=True):
            readings = [
                restore_omitted_signs(reading, row["form"], words[0]) if reading and words else ""
                for words, reading in zip(group_words_by_token(text, result), row["arabic"], strict=True)
            ]
            flags = [is_hebrew and not reading for is_hebrew, reading in zip(row["hebrew"], readings, strict=True)]
            training_rows.append(row | {"words": text.split(" "), "arabic": readings, "hebrew": flags, "form": "paper"})
        return training_rows

    def build_lexicon(self, training_rows: Sequence[Row]) -> HebrewLexicon:
        """Return the starting lexicon with counts for the words of `training_rows` that the model often misreads.

        Counting the other words would gain nothing, and would perturb readings that are right.

        Args:
            training_rows: A result of `build_training_rows`.

        Returns:
            A new lexicon.
        """
        predictions = predict_readings(self._create_system(self._processor.lexicon, Adaptation()), training_rows)
        pairs = []
        error_counts: Counter[str] = Counter()
        for row, row_predictions in zip(training_rows, predictions, strict=True):
            for token, reading, prediction in zip(row["words"], row["arabic"], row_predictions, strict=True):
                if reading:
                    letters = extract_token_letters(token)
                    pairs.append((letters, reading))
                    error_counts[letters] += prediction != reading
        word_counts = Counter(letters for letters, _ in pairs)
        pairs = [pair for pair in pairs if error_counts[pair[0]] >= _MIN_ERROR_SHARE * word_counts[pair[0]]]
        counts = Counter((letters, compute_reading_hints(letters, reading)) for letters, reading in pairs)
        lexicon = self._processor.lexicon
        return replace(
            lexicon,
            readings=add_readings(lexicon.readings, counts, _COUNT_WEIGHT, MAX_READINGS, rerank=False),
            edition=add_readings(lexicon.edition, counts, _COUNT_WEIGHT, MAX_EDITION_READINGS, rerank=True),
            language=add_counts(lexicon.language, Counter(letters for letters, _ in pairs), _ARABIC_COUNT_COLUMN),
        )

    def load_corpus(self, source: Source) -> TrainingCorpus:
        """Load the training rows that `source` names.

        Args:
            source: A source of the training recipe.

        Returns:
            The corpus from which batches are sampled.
        """
        return load_hebrew_corpus(source)
