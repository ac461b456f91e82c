"""Save a trained model in the form that is distributed."""

import shutil
from pathlib import Path

from transformers import PreTrainedModel, ProcessorMixin
from transformers.utils import CONFIG_NAME, SAFE_WEIGHTS_NAME


def export_model(model: PreTrainedModel, processor: ProcessorMixin, directory: Path) -> None:
    """Save a model with float16 weights, which still load and run in the model's own dtype.

    Args:
        model: The trained model.
        processor: Its processor.
        directory: The output directory.
    """
    state_dict = {name: tensor.cpu().half() for name, tensor in model.state_dict().items()}
    model.save_pretrained(directory, state_dict=state_dict)
    processor.save_pretrained(directory)
    # safetensors writes a file that only its owner can read.
    shutil.copymode(directory / CONFIG_NAME, directory / SAFE_WEIGHTS_NAME)
