"""Data collators, which batch labelled text for `Trainer`."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
import torch

from .features_arabic import ArabicChunkEncoder, ArabicFeatureEncoder
from .features_hebrew import HebrewFeatureEncoder
from .features_labels import UNLABELLED
from .lexicon_arabic import ArabicLexicon
from .lexicon_hebrew import HebrewLexicon
from .modeling_base import IGNORE_INDEX
from .text_arabic import Spelling
from .text_letters import FORMS, reduce_to_form
from .text_styles import STYLES
from .utils_arrays import Alphabet, Array, ModelInputs, compute_lengths, compute_offsets, factorize

# In `TransliterationExample.hebrew_labels`, a word whose language is unknown.
UNKNOWN_LANGUAGE = -1

Example = TypeVar("Example")


class _TransliterationSettings(Protocol):
    """What the collator reads of a `GruCtcProcessor`, whose module imports this one."""

    alphabet: Alphabet
    target_alphabet: Alphabet
    lexicon: HebrewLexicon | None
    chunk_size: int


class _DiacritizationSettings(Protocol):
    """What the collator reads of a `DiacritizationProcessor`."""

    alphabet: Alphabet
    lexicon: ArabicLexicon | None
    chunk_words: int


class TransliterationExample(NamedTuple):
    """One window of labelled Judeo-Arabic.

    Attributes:
        spellings: The words, normalized by `normalize_hebrew_word`.
        gaps: The text after each word.
        readings: Each word in Arabic script, or "" for no label.
        hebrew_labels: For each word, 1 if it is Hebrew, 0 if not, or `UNKNOWN_LANGUAGE`.
        label_classes: The class that the readings write for each output class: [target vocabulary] for the whole
            window, or [words, target vocabulary].
    """

    spellings: list[str]
    gaps: list[str]
    readings: list[str]
    hebrew_labels: Sequence[int]
    label_classes: Array | Sequence[Any]


class DiacritizationExample(NamedTuple):
    """One window of labelled Arabic, for the tagger.

    Attributes:
        spellings: The words as the model reads them, with any marks that were typed.
        gaps: The text after each word.
        labels: For each word, the mark class of each letter, or `UNLABELLED`.
        style: The vocalisation convention of the labels.
    """

    spellings: list[Spelling]
    gaps: list[str]
    labels: list[bytes]
    style: str


class ChunkExample(NamedTuple):
    """One chunk for the encoder-decoder, as `ArabicChunkEncoder` writes it: `source` bare, and `target` with marks."""

    source: str
    target: str


def _concatenate_rows(arrays: list[Array]) -> Array:
    """Concatenate on the first axis, after padding the second with zeros."""
    # A dataset stores lists, which come back in double precision.
    dtype = np.float32 if arrays[0].dtype.kind == "f" else arrays[0].dtype
    if arrays[0].ndim == 1:
        return np.concatenate(arrays, dtype=dtype)
    row_counts = compute_lengths(arrays)
    result = np.zeros((row_counts.sum(), max(array.shape[1] for array in arrays), *arrays[0].shape[2:]), dtype)
    for offset, array in zip(compute_offsets(row_counts), arrays, strict=True):
        result[offset : offset + len(array), : array.shape[1]] = array
    return result


def _concatenate_encodings(encodings: Sequence[Mapping[str, Any]]) -> ModelInputs:
    """Join the outputs of a processor, each of which has at least one word, into one batch."""
    columns = {name: [np.asarray(encoding[name]) for encoding in encodings] for name in encodings[0]}
    if "word_starts" in columns:
        offsets = compute_offsets(compute_lengths(columns["input_ids"]))
        columns["word_starts"] = list(map(np.add, columns["word_starts"], offsets))
    # Other columns of the dataset are left out.
    return {name: _concatenate_rows(arrays) for name, arrays in columns.items() if arrays[0].ndim}


class _DataCollator(Generic[Example]):
    def encode(self, examples: Sequence[Example]) -> ModelInputs:
        """Encode `examples` together, as NumPy arrays by the names of the parameters of `forward`."""
        raise NotImplementedError

    def __call__(self, examples: Sequence[Example] | Sequence[Mapping[str, Any]]) -> dict[str, torch.Tensor]:
        """Make one batch.

        Args:
            examples: Outputs of `processor(text, text_target=...)`, as tensors, arrays or lists. Or this collator's
                own example tuples, which is faster, since the whole batch is encoded at once.

        Returns:
            The arguments of the model's `forward`.
        """
        items: Sequence[Any] = examples
        if items and isinstance(items[0], Mapping):
            if "input_ids" not in items[0]:
                raise ValueError(
                    f"an example has the keys {list(items[0])} and no input_ids; "
                    "encode the dataset with processor(text, text_target=...) first"
                )
            encodings = [item for item in items if len(item["input_ids"])]
            inputs = _concatenate_encodings(encodings) if encodings else self.encode([])
        else:
            inputs = self.encode(items)
        return {name: torch.from_numpy(array) for name, array in inputs.items()}


class DataCollatorForTransliteration(_DataCollator[TransliterationExample]):
    """Batches examples for `GruCtcForTransliteration`.

    Args:
        processor: The model's `GruCtcProcessor`.
        lexicon: The lexicon for example tuples, if not the processor's: in training, one without their text.
    """

    def __init__(self, processor: _TransliterationSettings, lexicon: HebrewLexicon | None = None) -> None:
        self.target_alphabet = processor.target_alphabet
        self.encoder = HebrewFeatureEncoder(processor.alphabet, lexicon or processor.lexicon, processor.chunk_size)
        self._label_classes: dict[str, Array] = {}

    def get_label_classes(self, form: str) -> Array:
        """Return the class that a text in `form` writes for each output class, [target vocabulary].

        Args:
            form: A key of `FORMS`.

        Returns:
            Class ids, indexed by output class.
        """
        if form not in FORMS:
            raise ValueError(f"form must be one of {', '.join(FORMS)}, got {form!r}")
        if form not in self._label_classes:
            alphabet = self.target_alphabet
            classes = [alphabet.ids.get(reduce_to_form(character, form), 0) for character in alphabet.characters]
            self._label_classes[form] = np.array(classes, np.int64)
        return self._label_classes[form]

    def encode(self, examples: Sequence[TransliterationExample]) -> ModelInputs:
        """See `_DataCollator.encode`."""
        spellings = [spelling for example in examples for spelling in example.spellings]
        inputs = self.encoder.encode(spellings, [example.gaps for example in examples])

        readings = [reading for example in examples for reading in example.readings]
        lengths = compute_lengths(readings)
        labels = np.zeros((len(readings), lengths.max(initial=1)), np.int64)
        labels[np.arange(labels.shape[1]) < lengths[:, None]] = self.target_alphabet.encode(readings)

        label_classes = np.empty((len(readings), len(self.target_alphabet)), np.int64)
        offset = 0
        for example in examples:
            label_classes[offset : offset + len(example.readings)] = example.label_classes
            offset += len(example.readings)
        hebrew_labels = np.fromiter(chain.from_iterable(example.hebrew_labels for example in examples), np.float32)
        return inputs | {"labels": labels, "label_classes": label_classes, "hebrew_labels": hebrew_labels}


class DataCollatorForDiacritization(_DataCollator[DiacritizationExample | ChunkExample]):
    """Batches examples for either diacritizer: `DiacritizationExample` with a lexicon, and otherwise `ChunkExample`.

    Args:
        processor: The model's `DiacritizationProcessor`.
        lexicon: The lexicon for example tuples, if not the processor's: in training, one without their text.
    """

    def __init__(self, processor: _DiacritizationSettings, lexicon: ArabicLexicon | None = None) -> None:
        lexicon = lexicon or processor.lexicon
        self.encoder: ArabicFeatureEncoder | ArabicChunkEncoder = (
            ArabicFeatureEncoder(processor.alphabet, lexicon, processor.chunk_words)
            if lexicon
            else ArabicChunkEncoder(processor.alphabet, processor.chunk_words)
        )

    def encode(self, examples: Sequence[Any]) -> ModelInputs:
        """See `_DataCollator.encode`."""
        if isinstance(self.encoder, ArabicChunkEncoder):
            labels = self.encoder.pad([example.target for example in examples])
            return self.encoder.encode([example.source for example in examples]) | {"labels": labels}

        spellings, word_indices = factorize([spelling for example in examples for spelling in example.spellings])
        style_ids = np.array([STYLES.index(example.style) for example in examples], np.int64)
        word_style_ids = style_ids.repeat([len(example.spellings) for example in examples])
        inputs = self.encoder.encode(spellings, word_indices, [example.gaps for example in examples], word_style_ids)
        labels = np.frombuffer(b"".join([word for example in examples for word in example.labels]), np.uint8)
        return inputs | {"labels": np.where(labels == UNLABELLED, IGNORE_INDEX, labels.astype(np.int64))}
