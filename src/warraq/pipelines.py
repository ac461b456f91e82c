"""Importing this module registers Warraq's Auto classes and pipelines with transformers."""

from typing import Any
from weakref import WeakKeyDictionary

import torch
import transformers
import xxhash
from transformers import AutoConfig, AutoModel, AutoProcessor, AutoTokenizer, PreTrainedModel
from transformers.models.auto import tokenization_auto
from transformers.pipelines import PIPELINE_REGISTRY

from .bible.notes import create_annotator
from .documents.glossaries import load_glossary
from .inference.backends import create_onnx_backend
from .inference.checkpoint import resolve_checkpoint
from .inference.runner import stream_default_diacritizer
from .modeling import pipeline_tasks
from .modeling.pipeline_tasks import ARCHITECTURES, Architecture, WindowPipeline
from .modeling.processing_base import convert_to_numpy
from .modeling.processing_collators import DataCollatorForDiacritization, DataCollatorForTransliteration
from .modeling.task_base import Backend
from .modeling.task_vowels import DiacritizerStream
from .modeling.text_quotations import AnnotatorFactory
from .modeling.utils_formats import DIACRITIZATION, TRANSLITERATION

__all__ = [
    "ARCHITECTURES",
    "PIPELINES",
    "DataCollatorForDiacritization",
    "DataCollatorForTransliteration",
    "DiacritizationPipeline",
    "TransliterationPipeline",
]

# The largest tensor. The backend indexes it in torch's own memory, so an edit needs no new backend.
_WORD_EMBEDDING = "word_embedding.weight"
# Each model's backend, with the digest of the weights that it was built from.
_onnx_backends: WeakKeyDictionary[PreTrainedModel, tuple[bytes, Backend]] = WeakKeyDictionary()


def _get_onnx_backend(model: PreTrainedModel, weights: dict[str, torch.Tensor]) -> Backend:
    """Return the backend of `model`, which is built again whenever the content of its `weights` has changed."""
    # Only the content is reliable: torch does not count edits through `.data`, or those of a fused optimizer.
    hasher = xxhash.xxh3_128()
    for name, tensor in weights.items():
        if name == _WORD_EMBEDDING and tensor.dtype == torch.float32:
            hasher.update(str(tensor.data_ptr()).encode())
        else:
            hasher.update(tensor.detach().contiguous().view(torch.uint8).numpy().data)
    digest = hasher.digest()
    if model not in _onnx_backends or _onnx_backends[model][0] != digest:
        _onnx_backends[model] = digest, create_onnx_backend(model.config.to_dict(), convert_to_numpy(weights))
    return _onnx_backends[model][1]


class InstalledPipeline(WindowPipeline):
    """What the installed package adds to the remote code: ONNX Runtime, the default diacritizer, .xlsx glossaries."""

    def get_backend(self) -> Backend:
        """See `WindowPipeline.get_backend`."""
        weights: dict[str, torch.Tensor] = dict(self.model.named_parameters())
        if all(tensor.is_cpu for tensor in weights.values()):
            return _get_onnx_backend(self.model, weights)
        return super().get_backend()

    def get_diacritizer(self) -> DiacritizerStream:
        """See `WindowPipeline.get_diacritizer`."""
        return stream_default_diacritizer

    def get_annotator_factory(self) -> AnnotatorFactory:
        """See `WindowPipeline.get_annotator_factory`."""
        return create_annotator

    def prepare_options(self, options: dict[str, Any]) -> dict[str, Any]:
        """See `WindowPipeline.prepare_options`."""
        return options | {"glossary": load_glossary(options.get("glossary"))}


class TransliterationPipeline(InstalledPipeline, pipeline_tasks.TransliterationPipeline):
    """The class of `pipeline("transliteration")`."""


class DiacritizationPipeline(InstalledPipeline, pipeline_tasks.DiacritizationPipeline):
    """The class of `pipeline("diacritization")`."""


PIPELINES = {TRANSLITERATION: TransliterationPipeline, DIACRITIZATION: DiacritizationPipeline}


def _register_architecture(architecture: Architecture) -> None:
    config_class, model_class, processor_class = architecture
    AutoConfig.register(config_class.model_type, config_class)
    for auto_name in config_class.auto_model_names:
        getattr(transformers, auto_name).register(config_class, model_class)
    AutoProcessor.register(config_class, processor_class)

    tokenizer_class = processor_class.tokenizer_classes["tokenizer"]
    AutoTokenizer.register(config_class, tokenizer_class)
    # The earliest files name the generic tokenizer class. These two tables are how transformers overrides a file's.
    tokenization_auto.TOKENIZER_MAPPING_NAMES[config_class.model_type] = tokenizer_class.__name__
    tokenization_auto.MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS.add(config_class.model_type)


def _register_all() -> None:
    for architecture in ARCHITECTURES.values():
        _register_architecture(architecture)
    for task, pipeline_class in PIPELINES.items():
        default = {"model": (str(resolve_checkpoint(None, task)), "main")}
        PIPELINE_REGISTRY.register_pipeline(task, pipeline_class, pt_model=AutoModel, default=default, type="text")


_register_all()
