"""The processor of each task."""

from typing import Any, ClassVar, Self

from .decoding_diacritics import DEFAULT_COUNT_BONUS
from .features_arabic import ArabicChunkEncoder
from .lexicon_arabic import ArabicLexicon
from .lexicon_hebrew import HebrewLexicon
from .processing_base import LexiconProcessor
from .processing_collators import DataCollatorForDiacritization, DataCollatorForTransliteration
from .processing_labels import build_chunk_examples, build_tagger_examples, build_transliteration_examples
from .task_diacritization import DiacritizationTask
from .task_options import DiacritizationOptions
from .task_transliteration import TransliterationTask
from .text_styles import QAMUS, TASHKEELA
from .text_windows import Window
from .tokenization_characters import (
    ArabicReadingTokenizer,
    CharacterTokenizer,
    JudeoArabicTokenizer,
    VocalisedArabicTokenizer,
)
from .utils_arrays import Alphabet, ModelInputs

_DEFAULT_BEAM_COUNT = 5


class GruCtcProcessor(LexiconProcessor):
    """The processor of `GruCtcForTransliteration`.

    Args:
        tokenizer: The Hebrew-script vocabulary.
        target_tokenizer: The Arabic-script vocabulary.
        chunk_size: The size in characters of the chunks that the paper's model reads, or 0 for single words.
        num_ctc_beams: The maximum number of readings of a word. 1 is greedy decoding.
        has_lexicon: Whether a lexicon is stored with the processor.
        adaptation: The spelling rules and language decisions that fine-tuning inferred, if any.
        confidence_model: The parameters that calibrate word scores. Set it to None after training the model further.
    """

    lexicon_class = HebrewLexicon
    tokenizer_classes: ClassVar[dict[str, type[CharacterTokenizer]]] = {
        "tokenizer": JudeoArabicTokenizer,
        "target_tokenizer": ArabicReadingTokenizer,
    }

    def __init__(
        self,
        tokenizer: JudeoArabicTokenizer,
        target_tokenizer: ArabicReadingTokenizer,
        chunk_size: int = 0,
        num_ctc_beams: int = _DEFAULT_BEAM_COUNT,
        has_lexicon: bool = False,
        adaptation: dict[str, Any] | None = None,
        confidence_model: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(tokenizer, target_tokenizer)
        self.target_tokenizer = tokenizer.target_tokenizer = target_tokenizer
        self.chunk_size = chunk_size
        self.num_ctc_beams = num_ctc_beams
        self.has_lexicon = has_lexicon
        self.adaptation = adaptation
        self.confidence_model = confidence_model
        self.alphabet = Alphabet(tokenizer.get_model_vocab())
        self.target_alphabet = Alphabet(target_tokenizer.get_model_vocab())

    @classmethod
    def create(cls, chunk_size: int = 0, num_ctc_beams: int = _DEFAULT_BEAM_COUNT) -> Self:
        """Return a processor for a new model, with these settings and no lexicon.

        Args:
            chunk_size: The size in characters of the chunks that the model reads, or 0 for single words.
            num_ctc_beams: The width of the CTC beam search.

        Returns:
            The processor, with the default tokenizers.
        """
        return cls(JudeoArabicTokenizer(), ArabicReadingTokenizer(), chunk_size, num_ctc_beams)

    def get_task_processor(self) -> TransliterationTask:
        """See `LexiconProcessor.get_task_processor`."""
        return TransliterationTask(
            self.alphabet,
            self.target_alphabet,
            self.lexicon,
            self.chunk_size,
            self.num_ctc_beams,
            self.adaptation,
            self.confidence_model,
        )

    def encode_pairs(self, texts: list[list[Window]], targets: list[str], form: str = "paper") -> ModelInputs:  # type: ignore[override]
        """Encode texts with their transliterations.

        Args:
            texts: The windows of each text.
            targets: Each text in Arabic script, with the same white-space tokens, and Hebrew words left as they are.
            form: What the targets record. With "unmarked", for example, the loss ignores shadda and tanwin.

        Returns:
            The model's inputs, with `labels`, `label_classes` and `hebrew_labels`.
        """
        collator = DataCollatorForTransliteration(self)
        label_classes = collator.get_label_classes(form)
        task = self.get_task_processor()
        examples = [
            example._replace(spellings=task.respell_words(example.spellings))
            for windows, target in zip(texts, targets, strict=True)
            for example in build_transliteration_examples(windows, target, form, label_classes)
        ]
        return collator.encode(examples)

    def decode(self, *args: Any, **kwargs: Any) -> Any:
        """Decode label ids, with `target_tokenizer.decode`. `post_process` decodes the model's outputs."""
        return self.target_tokenizer.decode(*args, **kwargs)

    def batch_decode(self, *args: Any, **kwargs: Any) -> Any:
        """Decode rows of label ids, with `target_tokenizer.batch_decode`."""
        return self.target_tokenizer.batch_decode(*args, **kwargs)


class DiacritizationProcessor(LexiconProcessor):
    """The processor of both diacritizers. The tagger's has a lexicon, and the encoder-decoder's has none.

    Args:
        tokenizer: The vocabulary of letters and marks.
        chunk_words: The maximum number of words that the network reads together, or 0 for no limit.
        has_lexicon: Whether a lexicon is stored with the processor.
        confidence_model: The parameters that calibrate word scores. Set it to None after training the model further.
        count_bonus: The log odds that a stored form gains for each factor of e in its count.
    """

    lexicon_class = ArabicLexicon
    tokenizer_classes: ClassVar[dict[str, type[CharacterTokenizer]]] = {"tokenizer": VocalisedArabicTokenizer}

    def __init__(
        self,
        tokenizer: VocalisedArabicTokenizer,
        chunk_words: int = 0,
        has_lexicon: bool = False,
        confidence_model: dict[str, Any] | None = None,
        count_bonus: float = DEFAULT_COUNT_BONUS,
    ) -> None:
        super().__init__(tokenizer)
        self.chunk_words = chunk_words
        self.count_bonus = count_bonus
        self.confidence_model = confidence_model
        self.has_lexicon = has_lexicon
        self.alphabet = Alphabet(tokenizer.get_model_vocab())

    @classmethod
    def create(cls, chunk_words: int = 0, count_bonus: float = DEFAULT_COUNT_BONUS) -> Self:
        """Return a processor for a new model, with these settings and no lexicon.

        Args:
            chunk_words: The maximum number of words that the network reads together, or 0 for no limit.
            count_bonus: The log odds that a stored form gains for each factor of e in its count.

        Returns:
            The processor, with the default tokenizer.
        """
        return cls(VocalisedArabicTokenizer(), chunk_words, count_bonus=count_bonus)

    def get_task_processor(self) -> DiacritizationTask:
        """See `LexiconProcessor.get_task_processor`."""
        return DiacritizationTask(
            self.alphabet, self.lexicon, self.chunk_words, self.confidence_model, self.count_bonus
        )

    def encode_pairs(self, texts: list[list[Window]], targets: list[str], style: str | None = None) -> ModelInputs:  # type: ignore[override]
        """Encode texts with their vocalisations.

        Args:
            texts: The windows of each text.
            targets: Each text with its marks.
            style: The convention of the targets. The default is "tashkeela", or "qamus" for the encoder-decoder.

        Returns:
            The model's inputs, with `labels`.
        """
        style = DiacritizationOptions(style=style or (TASHKEELA if self.lexicon else QAMUS)).style
        collator = DataCollatorForDiacritization(self)
        examples: list[Any] = []
        for windows, target in zip(texts, targets, strict=True):
            if isinstance(collator.encoder, ArabicChunkEncoder):
                examples += build_chunk_examples(windows, target, style, collator.encoder)
            else:
                examples += build_tagger_examples(windows, target, style)
        return collator.encode(examples)
