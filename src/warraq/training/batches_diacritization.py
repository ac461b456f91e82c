"""The diacritizers' batches. Rows are sampled without replacement, so an epoch has each row once."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from ..inference.runner import Runner
from ..modeling.features_arabic import ArabicChunkEncoder
from ..modeling.features_labels import label_word
from ..modeling.lexicon_arabic import ArabicLexicon
from ..modeling.processing_collators import ChunkExample, DataCollatorForDiacritization, DiacritizationExample
from ..modeling.processing_tasks import DiacritizationProcessor
from ..modeling.text_arabic import ARABIC_WORD, Spelling, render_spelling
from ..modeling.text_letters import strip_marks
from ..modeling.text_styles import FULL, QAMUS
from ..modeling.text_windows import split_words_and_gaps
from ..modeling.utils_arrays import ModelInputs, compute_lengths
from .augmentation_arabic import LabelledPassage, augment_layout, augment_spelling
from .augmentation_grammar import augment_grammar
from .batches import BatchDataset
from .corpus import FOLD_COUNT
from .corpus_arabic import load_arabic_corpus
from .distillation import resolve_teacher
from .recipe import Source, Stage


class _SampledRow(NamedTuple):
    text: str
    style: str
    source: Source


def _label_rows(rows: list[_SampledRow]) -> Iterator[LabelledPassage]:
    for text, style, source in rows:
        words, gaps = split_words_and_gaps(ARABIC_WORD, text)
        if words:
            labelled_words = [label_word(word, style, source.marked_only) for word in words]
            yield LabelledPassage(labelled_words, gaps[1:], style, source.retype)


class _ShuffledRowSampler:
    """Iterates over one source in a fixed random order. Batch `index` has rows of fold `index % FOLD_COUNT`."""

    def __init__(self, source: Source, words_per_batch: float, random: Random) -> None:
        corpus = load_arabic_corpus(source)
        order = np.random.default_rng(random.getrandbits(64)).permutation(len(corpus.folds))
        self._source = source
        self._table = corpus.table
        self._fold_rows = [order[corpus.folds[order] == fold] for fold in range(FOLD_COUNT)]
        self._rows_per_batch = max(words_per_batch / corpus.row_lengths.mean(), 1)

    def sample_rows(self, index: int) -> Iterator[_SampledRow]:
        index_in_fold, fold = divmod(index, FOLD_COUNT)
        start = int(index_in_fold * self._rows_per_batch)
        stop = int((index_in_fold + 1) * self._rows_per_batch)
        for row in self._fold_rows[fold].take(range(start, stop), mode="wrap").tolist():
            style = FULL if self._source.marked_only else self._table["style"][row].as_py()
            yield _SampledRow(self._table["text"][row].as_py(), style, self._source)


class _DiacritizationBatches(BatchDataset):
    """Mixes the rows of a stage's sources in proportion to their weights."""

    def __init__(
        self,
        stage: Stage,
        processor: DiacritizationProcessor,
        lexicons: Sequence[ArabicLexicon],
        seed: int,
        batch_count: int,
    ) -> None:
        super().__init__(stage, seed, batch_count)
        if not stage.sources:
            raise ValueError(f"stage {stage.name!r} has no sources; a diacritizer requires at least one")
        fold_collators = [DataCollatorForDiacritization(processor, lexicon) for lexicon in lexicons]
        self.collators = fold_collators or [DataCollatorForDiacritization(processor)]
        words_per_weight = stage.windows * stage.window_words / sum(source.weight for source in stage.sources)
        random = Random(f"{seed} {stage.name}")
        self._samplers = [
            _ShuffledRowSampler(source, words_per_weight * source.weight, random) for source in stage.sources
        ]

    def _sample_rows(self, index: int) -> list[_SampledRow]:
        return [row for sampler in self._samplers for row in sampler.sample_rows(index)]


class TaggerBatches(_DiacritizationBatches):
    """Batches for the tagger.

    Args:
        stage: The stage to sample for.
        processor: The model's processor.
        lexicons: For each fold, the lexicon that was counted without it.
        seed: The recipe's seed.
        batch_count: The length of the dataset.
    """

    def build_batch(self, index: int, random: Random) -> ModelInputs:
        """See `BatchDataset.build_batch`."""
        return self.collators[index % FOLD_COUNT].encode(self._sample_examples(index, random))

    def _sample_examples(self, index: int, random: Random) -> list[DiacritizationExample]:
        passages: list[LabelledPassage] = []
        for passage in _label_rows(self._sample_rows(index)):
            if passage.augment:
                passages += [augment_grammar(part, random) for part in augment_layout(passage, random)]
            else:
                passages.append(passage)
        return [
            DiacritizationExample(
                spellings=augment_spelling(words, random) if augment else [word.bare for word in words],
                gaps=gaps,
                labels=[word.labels for word in words],
                style=style,
            )
            for words, gaps, style, augment in passages
        ]


class ChunkBatches(_DiacritizationBatches):
    """Batches for the encoder-decoder. The arguments are those of `TaggerBatches`, with no lexicons.

    Each group of `FOLD_COUNT` consecutive batches divides its chunks by length, which avoids most of the padding.
    """

    _cached_group: int | None = None
    _cached_examples: list[ChunkExample]

    def build_batch(self, index: int, random: Random) -> ModelInputs:
        """See `BatchDataset.build_batch`."""
        return self.collators[0].encode(self._sample_examples(index))

    def _sample_examples(self, index: int) -> list[ChunkExample]:
        group, bucket = divmod(index, FOLD_COUNT)
        if group != self._cached_group:
            self._cached_examples = sorted(self._sample_group(group), key=lambda example: len(example.target))
            self._cached_group = group
        examples = self._cached_examples
        # Every bucket has about the same number of target characters, and at least one example.
        offsets = np.cumsum(compute_lengths([example.target for example in examples]))
        start, stop = np.searchsorted(offsets, offsets[-1] * np.array([bucket, bucket + 1]) / FOLD_COUNT, side="right")
        start = min(start, len(examples) - 1)
        return examples[start : max(stop, start + 1)]

    @cached_property
    def _teacher(self) -> Runner:
        # Loaded on first use, because a data loader's worker cannot inherit an ONNX Runtime session.
        assert self.stage.teacher
        return Runner(resolve_teacher(self.stage.teacher))

    def _revocalise_rows(self, rows: list[_SampledRow]) -> list[_SampledRow]:
        """Replace the marks of each row that is not in the Qāmūs's style with the teacher's in that style."""
        other_rows = [row for row in rows if row.style != QAMUS]
        results = self._teacher([strip_marks(row.text) for row in other_rows], style=QAMUS)
        teacher_rows = [
            _SampledRow(result["text"], QAMUS, row.source) for row, result in zip(other_rows, results, strict=True)
        ]
        return [row for row in rows if row.style == QAMUS] + teacher_rows

    def _sample_group(self, group: int) -> Iterator[ChunkExample]:
        indices = range(group * FOLD_COUNT, (group + 1) * FOLD_COUNT)
        rows = [row for index in indices for row in self._sample_rows(index)]
        passages = list(_label_rows(self._revocalise_rows(rows) if self.stage.teacher else rows))
        gaps = [passage.gaps for passage in passages]
        sources = [[word.bare.letters for word in passage.words] for passage in passages]
        targets = [
            [render_spelling(Spelling(word.bare.letters, word.marks)) for word in passage.words] for passage in passages
        ]
        encoder = self.collators[0].encoder
        assert isinstance(encoder, ArabicChunkEncoder)
        return map(ChunkExample, encoder.build_chunks(sources, gaps), encoder.build_chunks(targets, gaps))
