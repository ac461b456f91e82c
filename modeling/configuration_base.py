"""Configuration classes that several architectures share."""

from copy import copy
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from transformers import PreTrainedConfig
from transformers.utils import CONFIG_NAME

from .configuration_saving import PathName, get_remote_reference, push_saved_object, save_remote_code
from .utils_checksums import CHECKSUMS_KEY
from .utils_formats import FORMAT_VERSION, TASKS, check_format


class WarraqConfig(PreTrainedConfig):
    """The base class of Warraq's configurations.

    Args:
        format_version: The version of the stored format.
        pad_token_id: The id of the blank, which also pads.
        dropout: The dropout probability between layers.
        cpu_quantization: "int8" lets ONNX Runtime quantize the model on a CPU. torch ignores it.
    """

    # The Auto classes that load this architecture, and the name of its model class.
    auto_model_names: ClassVar[tuple[str, ...]] = ()
    model_class_name: ClassVar[str] = ""

    format_version: int = FORMAT_VERSION
    pad_token_id: int = 0
    dropout: float = 0.0
    cpu_quantization: str | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        check_format(self.format_version)
        # Checksums describe stored files, and would be false of weights that were trained further.
        kwargs.pop(CHECKSUMS_KEY, None)
        # Saved entries would override the registered classes, and require `trust_remote_code` for installed code.
        if not type(self).__module__.startswith("transformers_modules."):
            kwargs.pop("custom_pipelines", None)
            kwargs.pop("auto_map", None)
        if self.id2label is None and (label_names := self.get_label_names()):
            self.id2label = dict(enumerate(label_names))
            self.label2id = {name: label_id for label_id, name in enumerate(label_names)}
        super().__post_init__(**kwargs)

    def get_label_names(self) -> list[str]:
        """Return the name of each output class, for `id2label`. The list is empty if they are unknown."""
        return []

    def save_pretrained(self, save_directory: PathName, push_to_hub: bool = False, **kwargs: Any) -> None:
        """Save `config.json`, with the code and the entries that load the model where Warraq is not installed.

        Args:
            save_directory: The output directory.
            push_to_hub: Also upload the files.
            **kwargs: `repo_id`, and the options of `push_to_hub`.
        """
        task = TASKS[self.model_type]
        pipeline_reference = get_remote_reference(f"{task.capitalize()}Pipeline")
        stored = copy(self)
        stored.auto_map = dict.fromkeys(self.auto_model_names, get_remote_reference(self.model_class_name))
        stored.auto_map["AutoConfig"] = get_remote_reference(type(self).__name__)
        stored.custom_pipelines = {task: {"impl": pipeline_reference, "pt": ["AutoModel"], "type": "text"}}
        save_remote_code(save_directory)
        stored.to_json_file(Path(save_directory, CONFIG_NAME))
        if push_to_hub:
            push_saved_object(self, save_directory, kwargs)


class FeatureSizes(NamedTuple):
    """The sizes of the lexicon features that a model reads.

    Attributes:
        hint_slot_count: The number of hints for each letter.
        hint_vocab_size: The number of values that a hint can take.
        spelling_feature_count: The width of `segment_features`.
        word_feature_count: The width of `word_features`.
        word_id_count: The number of embedded ids for each word.
    """

    hint_slot_count: int
    hint_vocab_size: int
    spelling_feature_count: int
    word_feature_count: int
    word_id_count: int = 1


class LetterGruConfig(WarraqConfig):
    """The configuration of a GRU over letters, with an optional GRU over words.

    Args:
        vocab_size: The number of input characters, including the blank.
        embedding_size: The size of a character's embedding.
        hidden_size: The size of each direction of the letter GRU.
        num_hidden_layers: The number of layers of the letter GRU.
        context_layers: The number of layers of the word GRU. 0 omits it, and the lexicon features.
        context_size: The size of each direction of the word GRU.
        word_vocab_size: The number of word embeddings.
        word_embedding_size: The size of a word's embedding.
        word_size: The input size of the word GRU.
        output_size: The size of the state that the head classifies, if there is a word GRU.
    """

    vocab_size: int = 30
    embedding_size: int = 96
    hidden_size: int = 128
    num_hidden_layers: int = 2
    context_layers: int = 2
    context_size: int = 192
    word_vocab_size: int = 12000
    word_embedding_size: int = 48
    word_size: int = 256
    output_size: int = 256

    def get_feature_sizes(self) -> FeatureSizes:
        """Return the sizes of the lexicon features. The model's layers take them from here alone."""
        raise NotImplementedError
