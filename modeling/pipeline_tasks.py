"""The pipelines of both tasks, and the table of architectures.

A saved model's `auto_map` refers to every class through this module, so it must import them all.
"""

from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, NamedTuple

import torch
from torch.utils.data import DataLoader, Dataset, IterableDataset
from transformers.pipelines.base import ChunkPipeline
from transformers.pipelines.pt_utils import KeyDataset

from .configuration_base import WarraqConfig
from .configuration_diacritizers import LstmAttentionConfig, TaggerConfig
from .configuration_gru_ctc import GruCtcConfig
from .configuration_saving import PathName, push_saved_object, write_pipeline_tag
from .modeling_base import WarraqModel
from .modeling_gru_ctc import GruCtcForTransliteration
from .modeling_lstm_attention import LstmAttentionForDiacritization
from .modeling_tagger import TaggerForDiacritization
from .processing_base import LexiconProcessor, convert_to_numpy
from .processing_tasks import DiacritizationProcessor, GruCtcProcessor
from .task_base import WINDOWS_PER_BATCH, Backend, ModelOutputs, validate_texts
from .task_options import TaskOptions
from .task_vowels import DiacritizerStream
from .text_quotations import AnnotatorFactory
from .utils_arrays import ModelInputs
from .utils_formats import DIACRITIZATION, TRANSLITERATION, check_task

_WINDOWS_PER_CHUNK = 16
_TEXTS_PER_WORKER_BATCH = 256


class Architecture(NamedTuple):
    """The classes of one kind of model."""

    config: type[WarraqConfig]
    model: type[WarraqModel]
    processor: type[GruCtcProcessor | DiacritizationProcessor]


ARCHITECTURES = {
    "gru-ctc": Architecture(GruCtcConfig, GruCtcForTransliteration, GruCtcProcessor),
    "tagger": Architecture(TaggerConfig, TaggerForDiacritization, DiacritizationProcessor),
    "lstm-attention": Architecture(LstmAttentionConfig, LstmAttentionForDiacritization, DiacritizationProcessor),
}


@torch.no_grad()
def _run_without_dropout(model: WarraqModel, tensors: dict[str, torch.Tensor]) -> Any:
    """Call `model` in evaluation mode. `Trainer.train` leaves a model in training mode."""
    was_training = model.training
    try:
        return model.eval()(**tensors, return_dict=True)
    finally:
        model.train(was_training)


@dataclass(frozen=True)
class TorchBackend:
    """The `Backend` that calls `model.forward`, on the model's device."""

    model: WarraqModel

    def __call__(self, inputs: ModelInputs) -> ModelOutputs:
        tensors = {name: torch.from_numpy(array).to(self.model.device) for name, array in inputs.items()}
        return convert_to_numpy(_run_without_dropout(self.model, tensors))


def _iterate_dataset(dataset: Dataset[Any], worker_count: int) -> Iterator[Any]:
    """Iterate over a torch dataset. Only one with random access can be divided among workers."""
    if (
        isinstance(dataset, KeyDataset)
        and isinstance(dataset.dataset, Iterable)
        and not isinstance(dataset.dataset, Sized)
    ):
        return (row[dataset.key] for row in dataset.dataset)
    if isinstance(dataset, IterableDataset):
        return iter(dataset)
    # With its own generator, the loader draws nothing from the global one.
    loader = DataLoader(
        dataset, _TEXTS_PER_WORKER_BATCH, num_workers=worker_count, collate_fn=list, generator=torch.Generator()
    )
    return chain.from_iterable(loader)


class WindowPipeline(ChunkPipeline):
    """The base class of Warraq's pipelines. It takes the arguments of `Pipeline`, and defaults for the task's options.

    `preprocess`, `forward` and `postprocess` run one text in torch. Calling the pipeline gives the same result
    faster: it batches across texts without padding, and runs the network through `get_backend`.
    """

    task_name: ClassVar[str]
    model: WarraqModel
    processor: LexiconProcessor
    # None makes the processor optional for `pipeline()`, which cannot find one for a model object.
    _load_processor: Any = None
    _load_tokenizer: Any = False
    _load_image_processor: Any = False
    _load_video_processor: Any = False
    _load_feature_extractor: Any = False

    def __init__(self, model: WarraqModel, *args: Any, **kwargs: Any) -> None:
        check_task(model.config.model_type, self.task_name)
        # `pipeline()` passes this loading option on.
        kwargs.pop("local_files_only", None)
        if kwargs.get("processor") is None:
            kwargs["processor"] = self._load_matching_processor(model)
        super().__init__(model, *args, **kwargs)

    @staticmethod
    def _load_matching_processor(model: WarraqModel) -> LexiconProcessor:
        if not model.name_or_path:
            raise ValueError("model was not loaded with from_pretrained, so the pipeline requires processor=")
        processor_classes = {classes.config.model_type: classes.processor for classes in ARCHITECTURES.values()}
        return processor_classes[model.config.model_type].from_pretrained(model.name_or_path, **model.download_options)

    def get_backend(self) -> Backend:
        """Return what runs the network on one batch."""
        return TorchBackend(self.model)

    def get_diacritizer(self) -> DiacritizerStream | None:
        """Return the second model that `vowels=True` requires, or None where Warraq is not installed."""
        return None

    def get_annotator_factory(self) -> AnnotatorFactory | None:
        """Return the search for quotations that `citations=True` requires, or None where Warraq is not installed."""
        return None

    def prepare_options(self, options: dict[str, Any]) -> dict[str, Any]:
        """Return a caller's `options` as the task takes them.

        Args:
            options: The keyword arguments of a pipeline call.

        Returns:
            The keyword arguments for the task's options class.
        """
        return options

    def _create_options(self, options: dict[str, Any]) -> TaskOptions:
        return self.processor.get_task_processor().create_options(**self.prepare_options(options))

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        self._create_options(options)
        return options, {}, options

    def __call__(  # type: ignore[override]
        self,
        inputs: str | Iterable[str] | Dataset[str],
        batch_size: int | None = None,
        num_workers: int | None = None,
        **options: Any,
    ) -> Any:
        """Convert text.

        Args:
            inputs: A string of any length, or several: a list, a dataset's column, a `KeyDataset` or any iterable.
            batch_size: The maximum number of windows that the network reads at once.
            num_workers: The number of processes that read a torch dataset. Other inputs need none.
            **options: Fields of the task's class in `task_options`.

        Returns:
            For a string, a dictionary with `text`, and with `words` if `return_words=True`. For a torch dataset or
            an iterable without a length, an iterator of such dictionaries. For any other collection, a list.

        Raises:
            TypeError: An input is not a string, `inputs` is a mapping or a table, or an option is unknown.
        """
        if isinstance(inputs, Dataset):
            inputs = _iterate_dataset(inputs, (self._num_workers or 0) if num_workers is None else num_workers)
        results = self.processor.get_task_processor().process_texts(
            inputs,
            self.get_backend(),
            self._create_options(self._postprocess_params | options),
            batch_size or self._batch_size or WINDOWS_PER_BATCH,
            self.get_diacritizer(),
            self.get_annotator_factory(),
        )
        if isinstance(inputs, str):
            return next(results)
        is_stream = isinstance(inputs, Iterable) and not isinstance(inputs, Sized)
        return results if is_stream else list(results)

    def preprocess(self, text: str, **options: Any) -> Iterator[dict[str, Any]]:  # type: ignore[override]
        """Encode one text.

        Args:
            text: A string of any length.
            **options: The task's options.

        Yields:
            At least one chunk of windows: the model's input tensors, with `text` and `is_last`.
        """
        task = self.processor.get_task_processor()
        task_options = self._create_options(options)
        [chunks] = validate_texts([text])
        windows = list(task.split_windows(chunks))
        for start in range(0, len(windows), _WINDOWS_PER_CHUNK):
            stop = start + _WINDOWS_PER_CHUNK
            arrays = task.encode(windows[start:stop], task_options)
            tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
            yield {"text": text, "is_last": stop >= len(windows), **tensors}

    def _forward(self, chunk: dict[str, Any]) -> dict[str, Any]:  # type: ignore[override]
        tensors = {name: value for name, value in chunk.items() if isinstance(value, torch.Tensor)}
        return {"text": chunk["text"], "is_last": chunk["is_last"], **_run_without_dropout(self.model, tensors)}

    def postprocess(self, chunks: list[dict[str, Any]], **options: Any) -> dict[str, Any]:  # type: ignore[override]
        """Decode one text.

        Args:
            chunks: The result of `forward` for each of its chunks.
            **options: The options that were given to `preprocess`.

        Returns:
            The dictionary that calling the pipeline returns.
        """
        outputs = {
            name: torch.cat([chunk[name] for chunk in chunks if name in chunk])
            for name in ("logits", "hebrew_logits")
            if any(name in chunk for chunk in chunks)
        }
        return self.processor.post_process(
            outputs,
            chunks[0]["text"],
            diacritizer=self.get_diacritizer(),
            create_annotator=self.get_annotator_factory(),
            **self.prepare_options(options),
        )

    def save_pretrained(self, save_directory: PathName, push_to_hub: bool = False, **kwargs: Any) -> None:
        """Save the model and its processor, which load again with or without Warraq.

        Args:
            save_directory: The output directory.
            push_to_hub: Also upload the files, in one commit.
            **kwargs: `repo_id`, the options of `push_to_hub`, and those of the model's `save_pretrained`.
        """
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)
        if push_to_hub:
            push_saved_object(self, save_directory, kwargs)

    def _upload_modified_files(self, working_dir: PathName, repo_id: str, *args: Any, **kwargs: Any) -> Any:
        write_pipeline_tag(working_dir, repo_id, self.task_name, kwargs.get("token"))
        return super()._upload_modified_files(working_dir, repo_id, *args, **kwargs)


class TransliterationPipeline(WindowPipeline):
    """Writes Judeo-Arabic in Arabic script. `TransliterationOptions` lists the options."""

    task_name = TRANSLITERATION


class DiacritizationPipeline(WindowPipeline):
    """Adds vowels to Arabic. `DiacritizationOptions` lists the options."""

    task_name = DIACRITIZATION
