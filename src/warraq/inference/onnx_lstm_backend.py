"""Constrained decoding of `LstmAttentionForDiacritization` in ONNX Runtime. A test compares the logits with torch's.

torch runs three decoder steps for every character of a padded batch. Here a step runs only on the chunks that need it.
Shapes use B for chunks, S for their padded length and H for the hidden size.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..modeling.task_base import ModelOutputs
from ..modeling.text_arabic import MARK_CLASSES, SHADDA_BIT, VOWEL_BITS
from ..modeling.utils_arrays import Array, ModelInputs
from .onnx_graph import BOOL, FLOAT, INT64, RUNTIME_DOMAIN, UINT8, Session
from .onnx_layers import Activations, LayerGraph, is_quantized

# A chunk's padded length depends only on its own length, so that no sum depends on the batch.
_LENGTH_MULTIPLE = 8
_MAX_BUCKET_CHARACTERS = 5000
_MASKED_SCORE = np.array(-1e4)
# With lower odds than this against the best class without shadda, no class with shadda is chosen or listed.
_MIN_SHADDA_LOG_ODDS = np.log(5e-4)


def _apply_lstm_cell(graph: LayerGraph, gates: str, cell: str) -> tuple[str, str]:
    """Return the next hidden state and cell, given the pre-activation `gates` [B, 4 * size] in torch's order."""
    input_gate, forget_gate, candidate, output_gate = graph.add_node("Split", [gates], 4, axis=1, num_outputs=4)
    update = graph("Mul", graph("Sigmoid", input_gate), graph("Tanh", candidate))
    cell = graph("Add", graph("Mul", graph("Sigmoid", forget_gate), cell), update)
    return graph("Mul", graph("Sigmoid", output_gate), graph("Tanh", cell)), cell


def _project_gates(
    graph: LayerGraph, module: str, layer: int, token_ids: str | None, embedding: str, inputs: list[Activations]
) -> str:
    """Compute the gates of one layer of an `nn.LSTM`.

    Args:
        graph: The graph to extend.
        module: The module's name.
        layer: The layer's index.
        token_ids: The ids [B] whose embeddings are the layer's first inputs, or None.
        embedding: The name of that embedding.
        inputs: The layer's other inputs, and then its hidden state.

    Returns:
        The pre-activation gates, [B, 4 * size].
    """
    input_weight, state_weight, input_bias, state_bias = (
        graph.weights[f"{module}.{name}_l{layer}"].astype(np.float32)
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    weight = np.hstack([input_weight, state_weight])
    if token_ids is None:
        return graph.project(graph.concatenate(*inputs), weight, input_bias + state_bias)
    # The vocabulary is small, so each token's contribution is computed in advance.
    embeddings = graph.weights[f"{embedding}.weight"].astype(np.float32)
    token_weight, weight = np.hsplit(weight, [embeddings.shape[1]])
    token_gates = graph("Gather", embeddings @ token_weight.T + input_bias + state_bias, token_ids)
    return graph.project(graph.concatenate(*inputs), weight, token_gates)


class OnnxLstmBackend:
    """The `Backend` of the encoder-decoder. Several threads may call it at once.

    Args:
        config: The model's configuration. With `cpu_quantization="int8"`, most matrix products are quantized.
        weights: Its `state_dict`.
    """

    uses_one_core = True

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Array]) -> None:
        self.config = config
        self._weights = weights
        self._use_int8 = is_quantized(config)
        # A state holds each layer's hidden state and cell, and with input feeding the last attention output.
        self._state_part_count = 2 * config["decoder_layers"] + config["input_feeding"]
        self._encoder_session = self._build_encoder_session()
        self._step_session = self._build_step_session(predicts=True)
        # The output after a vowel is never read, unless it is fed back.
        self._vowel_session = None if config["input_feeding"] else self._build_step_session(predicts=False)

    def _scan_encoder_direction(self, graph: LayerGraph, module: str, inputs: str, is_first_layer: bool) -> str:
        """Run one `nn.LSTM` of the encoder over `inputs`: ids [S, B] in the first layer, and then states."""
        step = LayerGraph(self._weights, self._use_int8, parent=graph)
        hidden = step.add_input(step.create_name("hidden"), FLOAT, 2)
        cell = step.add_input(step.create_name("cell"), FLOAT, 2)
        if is_first_layer:
            token_ids = step.add_input(step.create_name("ids"), INT64, 1)
            gates = _project_gates(step, module, 0, token_ids, "letter_embedding", [step.quantize(hidden)])
        else:
            name = step.add_input(step.create_name("input"), UINT8 if self._use_int8 else FLOAT, 2)
            gates = _project_gates(
                step, module, 0, None, "", [Activations(name, self._use_int8), step.quantize(hidden)]
            )
        hidden, cell = _apply_lstm_cell(step, gates, cell)
        body = step.build(hidden, cell, step("Identity", hidden))
        state_shape = graph("Concat", graph("Shape", "lengths"), [self.config["hidden_size"] // 2], axis=0)
        zeros = graph("ConstantOfShape", state_shape)
        return graph.add_node("Scan", [zeros, zeros, inputs], 3, body=body, num_scan_inputs=1)[-1]

    def _build_encoder_session(self) -> Session:
        graph = LayerGraph(self._weights, self._use_int8)
        lengths = graph.add_input("lengths", INT64, 1)
        inputs = graph("Transpose", graph.add_input("input_ids", INT64, 2))
        for layer in range(self.config["encoder_layers"]):
            reversed_inputs = graph.reverse_sequences(inputs, lengths)
            forward_states = self._scan_encoder_direction(graph, f"encoder.{layer}.forwards", inputs, layer == 0)
            backward_states = self._scan_encoder_direction(
                graph, f"encoder.{layer}.backwards", reversed_inputs, layer == 0
            )
            states = graph("Concat", forward_states, graph.reverse_sequences(backward_states, lengths), axis=2)
            if layer + 1 < self.config["encoder_layers"]:
                inputs = graph.quantize(states).name
        return graph.compile(graph("Transpose", states, perm=[1, 0, 2]))

    def _build_step_session(self, predicts: bool) -> Session:
        graph = LayerGraph(self._weights, self._use_int8)
        token_ids = graph.add_input("token_ids", INT64, 1)
        part_count = self._state_part_count
        parts = graph.add_node(
            "Split", [graph.add_input("state", FLOAT, 2)], part_count, axis=1, num_outputs=part_count
        )
        inputs = [graph.quantize(parts[-1])] if self.config["input_feeding"] else []
        next_parts = []
        for layer in range(self.config["decoder_layers"]):
            hidden, cell = parts[2 * layer : 2 * layer + 2]
            layer_ids = token_ids if layer == 0 else None
            gates = _project_gates(
                graph, "decoder", layer, layer_ids, "target_embedding", [*inputs, graph.quantize(hidden)]
            )
            hidden, cell = _apply_lstm_cell(graph, gates, cell)
            next_parts += [hidden, cell]
            inputs = [graph.quantize(hidden)]
        if not predicts:
            return graph.compile(graph("Concat", *next_parts, axis=1))

        # The query is projected instead of the keys, so that each step reads only one array of the source's size.
        values = graph.add_input("values", FLOAT, 3)
        query = graph("Unsqueeze", graph.project(inputs[0], self._weights["attention_keys.weight"].T), [1])
        scores = graph("FusedMatMul", query, values, transB=1, domain=RUNTIME_DOMAIN)  # [B, 1, S]
        attention = graph("Softmax", graph("Where", graph.add_input("is_padding", BOOL, 3), _MASKED_SCORE, scores))
        context = graph.quantize(graph("Squeeze", graph("MatMul", attention, values), [1]))
        output = graph("Tanh", graph.apply_linear("attention_output", graph.concatenate(context, inputs[0])))
        if self.config["input_feeding"]:
            next_parts.append(output)
        probabilities = graph("Softmax", graph.apply_linear("token_head", output))
        # The first column sums all tokens that are not marks. Each mark's token id is its class.
        grouping = np.zeros((SHADDA_BIT + 1, len(self._weights["token_head.bias"])))
        grouping[:, : SHADDA_BIT + 1] = np.eye(SHADDA_BIT + 1)
        grouping[0, SHADDA_BIT + 1 :] = 1
        mark_probabilities = graph("Max", graph.project(probabilities, grouping), np.array(np.finfo(np.float32).tiny))
        return graph.compile(graph("Concat", *next_parts, axis=1), graph("Log", mark_probabilities))

    def _decode_bucket(self, input_ids: Array, lengths: Array, allowed_marks: Array) -> Array:
        """Return the logits [B, S, classes] of chunks that are in descending order of `lengths`."""
        [values] = self._encoder_session(input_ids=input_ids, lengths=lengths)
        is_padding = np.arange(input_ids.shape[1]) >= lengths[:, None, None]
        state = np.zeros((len(lengths), self._state_part_count * self.config["hidden_size"]), np.float32)
        logits = np.where(allowed_marks, np.float32(0), np.float32(-np.inf))

        def run_step(rows: slice | Array, token_ids: Array) -> list[Array]:
            feeds = {"state": state[rows], "values": values[rows], "is_padding": is_padding[rows]}
            return self._step_session(token_ids=token_ids, **feeds)

        for position in range(lengths[0]):
            active = slice(np.count_nonzero(lengths > position))
            state, after_letter = run_step(active, input_ids[active, position])
            step_logits = logits[active, position]
            without_shadda = step_logits[:, :SHADDA_BIT]
            with_shadda = step_logits[:, SHADDA_BIT:]
            without_shadda += after_letter[:, :SHADDA_BIT]
            with_shadda += after_letter[:, SHADDA_BIT:]

            is_possible = with_shadda.max(axis=1) > without_shadda.max(axis=1) + _MIN_SHADDA_LOG_ODDS
            with_shadda[~is_possible] = -np.inf
            if len(rows := is_possible.nonzero()[0]):
                shadda_state, after_shadda = run_step(rows, np.full(len(rows), SHADDA_BIT))
                with_shadda[rows] += after_shadda[:, :SHADDA_BIT]
                has_shadda = step_logits[rows].argmax(axis=1) >= SHADDA_BIT
                state[rows[has_shadda]] = shadda_state[has_shadda]

            vowels = step_logits.argmax(axis=1) & VOWEL_BITS
            if len(rows := vowels.nonzero()[0]):
                if self._vowel_session:
                    state[rows] = self._vowel_session(token_ids=vowels[rows], state=state[rows])[0]
                else:
                    state[rows] = run_step(rows, vowels[rows])[0]
        return logits

    def __call__(self, inputs: ModelInputs) -> ModelOutputs:
        """Return `logits`, [letters, mark classes], as `forward` does. Negligible classes with shadda are -inf."""
        lengths = inputs["lengths"]
        padded_lengths = lengths + -lengths % _LENGTH_MULTIPLE
        padding = (0, 0), (0, padded_lengths.max() - inputs["input_ids"].shape[1])
        input_ids = np.pad(inputs["input_ids"], padding)
        allowed_marks = np.pad(inputs["allowed_marks"], (*padding, (0, 0)))
        logits = np.empty((*input_ids.shape, len(MARK_CLASSES)), np.float32)
        order = (-lengths).argsort()
        for padded_length in np.unique(padded_lengths):
            indices = order[padded_lengths[order] == padded_length]
            bucket_count = min(math.ceil(len(indices) * padded_length / _MAX_BUCKET_CHARACTERS), len(indices))
            for rows in np.array_split(indices, bucket_count):
                bucket = rows, slice(padded_length)
                logits[bucket] = self._decode_bucket(input_ids[bucket], lengths[rows], allowed_marks[bucket])
        return {"logits": logits[np.pad(inputs["is_letter"], padding)]}
