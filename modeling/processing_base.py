"""The base class of processors, which hold a model's tokenizers and lexicon, and encode and decode text."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar

from torch import Tensor
from transformers import BatchFeature, ProcessorMixin
from transformers.utils import PROCESSOR_NAME, cached_file

from .configuration_saving import (
    PathName,
    get_remote_reference,
    push_saved_object,
    save_remote_code,
    select_download_options,
    verify_stored_files,
)
from .lexicon_tables import LEXICON_FILE, Lexicon
from .task_base import ModelOutputs, TaskProcessor, validate_texts
from .task_vowels import DiacritizerStream
from .text_quotations import AnnotatorFactory
from .text_windows import Window
from .tokenization_characters import CharacterTokenizer
from .utils_arrays import Array, ModelInputs
from .utils_checksums import write_checksums


def convert_to_numpy(tensors: Mapping[str, Any]) -> dict[str, Array]:
    """Return the tensors among the values of `tensors` as float32 arrays.

    Args:
        tensors: Values by name; those that are not tensors are skipped.

    Returns:
        Arrays on the CPU, by the same names.
    """
    return {name: value.detach().float().cpu().numpy() for name, value in tensors.items() if isinstance(value, Tensor)}


class _RecordedBackend:
    """A backend that returns, for each batch in turn, its rows of outputs that were computed earlier."""

    def __init__(self, outputs: Mapping[str, Any]) -> None:
        self.remaining = {name: array for name, array in convert_to_numpy(outputs).items() if name != "loss"}

    def __call__(self, inputs: ModelInputs) -> ModelOutputs:
        letter_counts = inputs["word_lengths"] if "word_lengths" in inputs else inputs["is_letter"]
        batch = {}
        for name, array in self.remaining.items():
            row_count = len(letter_counts) if name == "hebrew_logits" else letter_counts.sum()
            if len(array) < row_count:
                raise ValueError(f"outputs.{name} has too few rows for text; pass the text that was encoded")
            batch[name] = array[:row_count]
            self.remaining[name] = array[row_count:]
        return batch


class LexiconProcessor(ProcessorMixin):
    """The base class of Warraq's processors.

    Attributes:
        lexicon: The count tables that the model's features come from, or None.
        has_lexicon: Whether there is a lexicon. It is stored, so that loading knows whether to read one.
    """

    lexicon_class: ClassVar[type[Lexicon]]
    tokenizer_classes: ClassVar[dict[str, type[CharacterTokenizer]]]
    has_lexicon: bool
    lexicon: Any = None

    def get_task_processor(self) -> TaskProcessor[Any]:
        """Return the steps before and after the network, with the current settings and lexicon."""
        raise NotImplementedError

    def encode_pairs(self, texts: list[list[Window]], targets: list[str], **options: Any) -> ModelInputs:
        """Return the model's inputs and labels for the windows of several `texts`, and their `targets`.

        Args:
            texts: The windows of each text.
            targets: The expected output for each text.
            **options: The task's options.

        Returns:
            Arrays by the names of the network's parameters.
        """
        raise NotImplementedError

    def use_lexicon(self, lexicon: Lexicon | None) -> None:
        """Replace the lexicon with `lexicon`, or remove it if that is None.

        Args:
            lexicon: The new lexicon, or None.
        """
        self.lexicon = lexicon
        self.has_lexicon = lexicon is not None

    def _encode(self, texts: list[str], targets: list[str] | None, options: dict[str, Any]) -> ModelInputs:
        task = self.get_task_processor()
        text_windows = [list(task.split_windows([text])) for text in texts]
        if targets is not None:
            return self.encode_pairs(text_windows, targets, **options)
        return task.encode([window for windows in text_windows for window in windows], task.create_options(**options))

    def __call__(
        self,
        text: str | Iterable[str],
        return_tensors: str | None = "pt",
        *,
        text_target: str | Iterable[str] | None = None,
        **options: Any,
    ) -> BatchFeature:
        """Encode text as the arguments of the model's `forward`.

        Args:
            text: A string of any length, or several.
            return_tensors: "pt" or "np" packs all the texts into one batch. None encodes each of several texts on
                its own, and gives a list for each key, as `Dataset.map(batched=True)` requires.
            text_target: The correct output for each text. With it the result has `labels`.
            **options: The task's options. With `text_target`, the subclass's `encode_pairs` lists them.

        Returns:
            The inputs by name. The model's `forward` gives their shapes.

        Raises:
            ValueError: `text_target` does not correspond to `text`.
        """
        texts = [chunk for [chunk] in validate_texts(text)]
        targets = None if text_target is None else [chunk for [chunk] in validate_texts(text_target)]
        if targets is not None and len(targets) != len(texts):
            raise ValueError(f"text has {len(texts)} items, but text_target has {len(targets)}")
        if return_tensors is not None or isinstance(text, str) or not texts:
            return BatchFeature(self._encode(texts, targets, options), tensor_type=return_tensors)
        rows = [self._encode([item], targets and [targets[index]], options) for index, item in enumerate(texts)]
        return BatchFeature({name: [row[name] for row in rows] for name in rows[0]})

    def post_process(
        self,
        outputs: Mapping[str, Any],
        text: str | Iterable[str],
        *,
        diacritizer: DiacritizerStream | None = None,
        create_annotator: AnnotatorFactory | None = None,
        **options: Any,
    ) -> Any:
        """Decode the model's outputs.

        Args:
            outputs: What the model returned for `processor(text, **options)`.
            text: The same text or texts.
            diacritizer: The second model, which `vowels=True` requires. The pipeline supplies it.
            create_annotator: The search for quotations, which `citations=True` requires. The pipeline supplies it.
            **options: The same options.

        Returns:
            What the pipeline returns: a dictionary for a string, and otherwise a list of them.

        Raises:
            ValueError: `outputs` were computed for a text of another length.
        """
        task = self.get_task_processor()
        backend = _RecordedBackend(outputs)
        results = list(
            task.process_texts(
                text,
                backend,
                task.create_options(**options),
                diacritizer=diacritizer,
                create_annotator=create_annotator,
            )
        )
        if len(backend.remaining["logits"]):
            raise ValueError("outputs.logits has too many rows for text; pass the text that was encoded")
        return results[0] if isinstance(text, str) else results

    def to_dict(self) -> dict[str, Any]:
        """Return the content of `processor_config.json`."""
        return super().to_dict() | {"auto_map": {"AutoProcessor": get_remote_reference(type(self).__name__)}}

    def save_pretrained(self, save_directory: PathName, push_to_hub: bool = False, **kwargs: Any) -> Any:
        """Save the settings, tokenizers and lexicon, and the code that runs them where Warraq is not installed.

        Args:
            save_directory: The output directory.
            push_to_hub: Also upload the files.
            **kwargs: `repo_id`, and the options of `push_to_hub`.

        Returns:
            A list with the path of `processor_config.json`.
        """
        paths = super().save_pretrained(save_directory)
        save_remote_code(save_directory)
        if self.lexicon:
            self.lexicon.save(Path(save_directory, LEXICON_FILE))
            write_checksums(Path(save_directory, PROCESSOR_NAME), LEXICON_FILE)
        if push_to_hub:
            push_saved_object(self, save_directory, kwargs)
        return paths

    @classmethod
    def _load_tokenizer_from_pretrained(
        cls, sub_processor_type: str, pretrained_model_name_or_path: PathName, subfolder: str = "", **kwargs: Any
    ) -> CharacterTokenizer:
        # The earliest files name the generic tokenizer class, so the class does not come from the file.
        if sub_processor_type != "tokenizer":
            subfolder = f"{subfolder}/{sub_processor_type}" if subfolder else sub_processor_type
        return cls.tokenizer_classes[sub_processor_type].from_pretrained(
            pretrained_model_name_or_path, subfolder=subfolder, **select_download_options(kwargs)
        )

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: PathName, **kwargs: Any) -> Any:  # type: ignore[override]
        """Load a processor as `ProcessorMixin.from_pretrained` does, with its lexicon.

        Args:
            pretrained_model_name_or_path: A model's directory or Hub repository.
            **kwargs: Download options, and overrides of the stored settings.

        Returns:
            The processor.

        Raises:
            ValueError: The lexicon does not match its stored checksum.
        """
        options = select_download_options(kwargs)
        processor = super().from_pretrained(pretrained_model_name_or_path, **kwargs)
        if processor.has_lexicon:
            verify_stored_files(pretrained_model_name_or_path, PROCESSOR_NAME, options)
            path = cached_file(pretrained_model_name_or_path, LEXICON_FILE, **options)
            processor.use_lexicon(cls.lexicon_class.load(Path(str(path))))
        return processor
