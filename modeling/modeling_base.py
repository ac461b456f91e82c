"""The base class of Warraq's models: initialisation, saving and loading."""

import sys
from pathlib import Path
from typing import Any

from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.utils import CONFIG_NAME

from .configuration_saving import PathName, select_download_options, verify_stored_files, write_pipeline_tag
from .utils_checksums import write_checksums
from .utils_formats import TASKS

# The label that transformers' losses skip.
IGNORE_INDEX = -100
_LETTER_EMBEDDING_STD = 0.5
_OTHER_EMBEDDING_STD = 0.1
_WEIGHT_FILE_PATTERN = "model*.safetensors"


class WarraqModel(PreTrainedModel):
    """The base class of Warraq's models.

    Attributes:
        download_options: The revision, subfolder and other options with which `from_pretrained` found the weights,
            without the token. A pipeline that is given only the model loads the matching processor with them.
    """

    _input_embed_layer = "letter_embedding"
    # Losses are already averaged. Without this, Trainer takes `**kwargs` to mean that they use `num_items_in_batch`.
    accepts_loss_kwargs = False

    letter_embedding: nn.Embedding

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.download_options: dict[str, Any] = {}

    def _init_weights(self, module: nn.Module) -> None:
        # The base class skips recurrent layers, and would leave them as uninitialised memory.
        if isinstance(module, nn.Embedding):
            std = _LETTER_EMBEDDING_STD if module is self.letter_embedding else _OTHER_EMBEDDING_STD
            nn.init.normal_(module.weight, std=std)
        elif isinstance(module, nn.RNNBase | nn.Linear):
            module.reset_parameters()

    def disable_last_batch_truncation(self) -> None:
        """Keep `Trainer` from truncating the packed logits and labels of an incomplete last evaluation batch.

        accelerate keeps one row per example of that batch, to drop the duplicates that it adds for other processes.
        Packed outputs have a row per letter or word, and a single process has no duplicates.
        """
        # Remote code cannot require accelerate, and nothing is truncated unless it has been imported.
        state = sys.modules.get("accelerate.state")
        if self.training or state is None:
            return
        dataloader = state.GradientState().active_dataloader
        if dataloader is not None and dataloader.end_of_dataloader and state.PartialState().num_processes == 1:
            dataloader.remainder = 0

    def create_zero_loss(self) -> Tensor:
        """Return the loss of a batch without words: a zero on which `backward` can be called."""
        return self.letter_embedding.weight.sum().float() * 0

    def should_output_hidden_states(self, output_hidden_states: bool | None) -> bool:
        """Return the `output_hidden_states` argument of `forward`, or the config's value if it is None.

        Args:
            output_hidden_states: The caller's value, or None.

        Returns:
            Whether the output includes hidden states.
        """
        return bool(self.config.output_hidden_states if output_hidden_states is None else output_hidden_states)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: PathName | None, *args: Any, **kwargs: Any) -> Any:
        """Load a model as `PreTrainedModel.from_pretrained` does, after verifying any stored checksums.

        Args:
            pretrained_model_name_or_path: A model's directory or Hub repository.
            **kwargs: Passed to `PreTrainedModel.from_pretrained`, as are further positional arguments.

        Returns:
            The model.

        Raises:
            ValueError: A weight file does not match its checksum.
        """
        options = select_download_options(kwargs)
        if pretrained_model_name_or_path is not None:
            verify_stored_files(pretrained_model_name_or_path, CONFIG_NAME, options)
        loaded: Any = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if kwargs.get("output_loading_info") else loaded
        model.download_options = {name: value for name, value in options.items() if name != "token"}
        return loaded

    def save_pretrained(self, save_directory: PathName, is_main_process: bool = True, **kwargs: Any) -> None:  # type: ignore[override]
        """Save the model as `PreTrainedModel.save_pretrained` does, with checksums of its weights in config.json.

        Args:
            save_directory: The output directory.
            is_main_process: Whether this is the process that writes in a distributed run.
            **kwargs: Passed to `PreTrainedModel.save_pretrained`.
        """
        super().save_pretrained(save_directory, is_main_process, **kwargs)
        if self.should_save_on_this_rank(is_main_process):
            write_checksums(Path(save_directory, CONFIG_NAME), _WEIGHT_FILE_PATTERN)

    def _upload_modified_files(self, working_dir: PathName, repo_id: str, *args: Any, **kwargs: Any) -> Any:
        # Every push ends here, and `save_pretrained(push_to_hub=True)` does so before it returns.
        write_checksums(Path(working_dir, CONFIG_NAME), _WEIGHT_FILE_PATTERN)
        write_pipeline_tag(working_dir, repo_id, TASKS[self.config.model_type], kwargs.get("token"))
        return super()._upload_modified_files(working_dir, repo_id, *args, **kwargs)
