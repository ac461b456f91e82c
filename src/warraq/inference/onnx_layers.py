"""The layers of the models as ONNX subgraphs, in float32 or int8.

Only inputs in [-1, 1] are quantized: the outputs of tanh and of recurrent layers. Their scale is therefore a constant,
which needs no calibration, and a result does not depend on the rest of its batch.

Shapes use L for steps and B for sequences. Outside a recurrent layer, padded sequences are flattened to L * B rows.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..modeling.utils_arrays import Array
from .onnx_graph import FLOAT, INT32, RUNTIME_DOMAIN, UINT8, Graph, Operand

INT8 = "int8"

_ACTIVATION_SCALE = np.array(1 / 127)
_ACTIVATION_ZERO_POINT = np.array(128, np.uint8)
# Without VNNI, x86 adds pairs of products in 16 bits, which would saturate with larger weights.
_MAX_QUANTIZED_WEIGHT = 64

_DIRECTION_SUFFIXES = ("", "_reverse")
_PARAMETER_NAMES = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


def is_quantized(config: Mapping[str, Any]) -> bool:
    """Return whether a model's `config` opts in to int8 on a CPU.

    Args:
        config: The content of `config.json`.

    Returns:
        True if `cpu_quantization` is "int8".
    """
    quantization = config.get("cpu_quantization")
    if quantization not in (None, INT8):
        raise ValueError(f"cpu_quantization must be null or {INT8!r}, got {quantization!r}")
    return quantization == INT8


class Activations(NamedTuple):
    """A value in [-1, 1], as float32 or quantized to uint8."""

    name: str
    is_quantized: bool = False


class LayerGraph(Graph):
    """A graph with methods that add a model's layers.

    Args:
        weights: The model's `state_dict`.
        use_int8: Whether `quantize` quantizes, and with that every layer that reads its result.
        parent: The enclosing graph, if this is the body of a loop.
    """

    def __init__(self, weights: Mapping[str, Array], use_int8: bool, parent: Graph | None = None) -> None:
        super().__init__(parent)
        self.weights = weights
        self.use_int8 = use_int8

    def quantize(self, value: str) -> Activations:
        """Mark a float32 `value` as bounded by 1, and quantize it if this graph uses int8.

        Args:
            value: The name of a tensor with values in [-1, 1].

        Returns:
            The input for `project`.
        """
        if not self.use_int8:
            return Activations(value)
        return Activations(self("QuantizeLinear", value, _ACTIVATION_SCALE, _ACTIVATION_ZERO_POINT), True)

    def concatenate(self, *parts: Activations) -> Activations:
        """Concatenate `parts` of the same type along their last axis."""
        return Activations(self("Concat", *(part.name for part in parts), axis=-1), parts[0].is_quantized)

    def project(self, inputs: str | Activations, weight: Array, addend: Operand | None = None) -> str:
        """Apply a linear map.

        Args:
            inputs: [rows, input size].
            weight: [output size, input size], as torch stores it.
            addend: A bias [output size], or a value [rows, output size].

        Returns:
            `inputs @ weight.T + addend`, in float32.
        """
        if not (isinstance(inputs, Activations) and inputs.is_quantized):
            name = inputs.name if isinstance(inputs, Activations) else inputs
            return self("Gemm", name, weight, "" if addend is None else addend, transB=1)
        weight = weight.astype(np.float32)
        scales = np.maximum(np.abs(weight).max(axis=1), np.finfo(np.float16).tiny) / _MAX_QUANTIZED_WEIGHT
        quantized_weight = np.rint(weight / scales[:, None]).astype(np.int8).T
        bias = addend if isinstance(addend, np.ndarray) else ""
        operands = inputs.name, quantized_weight, _ACTIVATION_SCALE, scales, _ACTIVATION_ZERO_POINT, "", bias
        product = self("MatMulIntegerToFloat", *operands, domain=RUNTIME_DOMAIN)
        return self("Add", product, addend) if isinstance(addend, str) else product

    def apply_linear(self, name: str, inputs: str | Activations) -> str:
        """Apply the `nn.Linear` called `name` to `inputs` [rows, input size].

        Args:
            name: The module's name in the state dict.
            inputs: The name of a float32 tensor, or a result of `quantize`.

        Returns:
            The name of the output, [rows, output size].
        """
        return self.project(inputs, self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias"))

    def embed(self, name: str, ids: str) -> str:
        """Apply the `nn.Embedding` called `name` to `ids`.

        Args:
            name: The module's name in the state dict.
            ids: The name of an integer tensor.

        Returns:
            The name of the embeddings, with one more dimension than `ids`.
        """
        return self("Gather", self.weights[f"{name}.weight"], ids)

    def reverse_sequences(self, sequences: str, lengths: str) -> str:
        """Reverse each of `sequences` [L, B, ...] within its entry in `lengths` [B].

        Args:
            sequences: The name of a time-major tensor.
            lengths: The name of an int64 tensor.

        Returns:
            The name of a tensor of the same shape.
        """
        return self("ReverseSequence", sequences, lengths, time_axis=0, batch_axis=1)

    def apply_gru(
        self, name: str, layer_count: int, inputs: str | Activations, lengths: str, shape: str
    ) -> Activations:
        """Apply a bidirectional `nn.GRU`.

        Args:
            name: The module's name.
            layer_count: The number of its layers.
            inputs: [L * B, input size]. If it is not `Activations`, the first layer stays in float32.
            lengths: The length of each sequence, [B].
            shape: The vector (L, B, -1).

        Returns:
            The last layer's states in both directions, [L * B, 2 * hidden size]. Those at padding are undefined.
        """
        states = inputs if isinstance(inputs, Activations) else Activations(inputs)
        states = states._replace(name=self("Reshape", states.name, shape))
        for layer in range(layer_count):
            parameters = [
                [self.weights[f"{name}.{parameter}_l{layer}{suffix}"] for parameter in _PARAMETER_NAMES]
                for suffix in _DIRECTION_SUFFIXES
            ]
            if states.is_quantized:
                states = self._apply_int8_gru_layer(parameters, states.name, lengths)
            else:
                states = self.quantize(self._apply_float_gru_layer(parameters, states.name, lengths))
        return states._replace(name=self("Flatten", states.name, axis=2))

    def _apply_float_gru_layer(self, parameters: list[list[Array]], inputs: str, lengths: str) -> str:
        input_weight, state_weight, input_bias, state_bias = map(np.stack, zip(*parameters, strict=True))
        hidden_size = state_weight.shape[2]
        # torch orders the gates as reset, update, new, and ONNX as update, reset, new.
        gates = np.arange(3 * hidden_size).reshape(3, hidden_size)[[1, 0, 2]].ravel()
        states = self(
            "GRU",
            inputs,
            input_weight[:, gates],
            state_weight[:, gates],
            np.hstack([input_bias[:, gates], state_bias[:, gates]]),
            self("Cast", lengths, to=INT32),
            hidden_size=hidden_size,
            direction="bidirectional",
            linear_before_reset=1,
        )  # [L, 2, B, hidden size]
        return self("Reshape", self("Transpose", states, perm=[0, 2, 1, 3]), [0, 0, -1])

    def _apply_int8_gru_layer(self, parameters: list[list[Array]], inputs: str, lengths: str) -> Activations:
        forward_states = self._scan_int8_gru(parameters[0], inputs, lengths)
        backward_states = self._scan_int8_gru(parameters[1], self.reverse_sequences(inputs, lengths), lengths)
        backward_states = self.reverse_sequences(backward_states, lengths)
        return Activations(self("Concat", forward_states, backward_states, axis=2), True)

    def _scan_int8_gru(self, parameters: list[Array], inputs: str, lengths: str) -> str:
        """Run one direction as a loop, since ONNX Runtime has no quantized GRU. The state itself stays in float32."""
        input_weights, state_weights, input_biases, state_biases = (
            np.split(parameter.astype(np.float32), 3) for parameter in parameters
        )
        step = LayerGraph(self.weights, use_int8=True, parent=self)
        state = step.add_input(step.create_name("state"), FLOAT, 2)
        step_input = Activations(step.add_input(step.create_name("input"), UINT8, 2), True)
        quantized_state = step.quantize(state)
        gate_input = step.concatenate(step_input, quantized_state)

        def compute_gate(index: int) -> str:
            weight = np.hstack([input_weights[index], state_weights[index]])
            return step("Sigmoid", step.project(gate_input, weight, input_biases[index] + state_biases[index]))

        reset_state = step("Mul", compute_gate(0), step.project(quantized_state, state_weights[2], state_biases[2]))
        candidate = step("Tanh", step("Add", reset_state, step.project(step_input, input_weights[2], input_biases[2])))
        next_state = step("Add", step("Mul", step("Sub", state, candidate), compute_gate(1)), candidate)
        body = step.build(next_state, step.quantize(next_state).name)

        state_shape = self("Concat", self("Shape", lengths), [len(state_biases[0])], axis=0)
        _, states = self.add_node(
            "Scan", [self("ConstantOfShape", state_shape), inputs], 2, body=body, num_scan_inputs=1
        )
        return states
