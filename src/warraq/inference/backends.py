"""Create the ONNX Runtime backend of any architecture."""

from collections.abc import Mapping
from typing import Any

from ..modeling.task_base import Backend
from ..modeling.utils_arrays import Array
from ..modeling.utils_formats import LSTM_ATTENTION
from .onnx_backend import OnnxBackend
from .onnx_lstm_backend import OnnxLstmBackend


def create_onnx_backend(config: Mapping[str, Any], weights: Mapping[str, Array]) -> Backend:
    """Build the graphs of a model.

    Args:
        config: The content of its `config.json`.
        weights: Its `state_dict`, in any floating-point type.

    Returns:
        A function from the model's inputs to its outputs, which runs on the calling thread.
    """
    backend_class = OnnxLstmBackend if config["model_type"] == LSTM_ATTENTION else OnnxBackend
    return backend_class(config, weights)
