"""The forward pass of the transliterator and the tagger in ONNX Runtime, which is faster on a CPU than torch.

The steps are those of `LetterGruModel`: `encode_characters`, `encode_words` and `classify`. A test compares the logits.
Shapes use L for steps and B for sequences, which are padded in buckets of similar length.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..modeling.task_base import ModelOutputs
from ..modeling.utils_arrays import Array, ModelInputs, compute_offsets, expand_spans
from ..modeling.utils_formats import TAGGER
from .onnx_graph import FLOAT, INT64, Session
from .onnx_layers import Activations, LayerGraph, is_quantized
from .spelling_cache import SpellingCache

# These limits keep the intermediate values of a call in the processor's caches.
_MAX_BUCKET_SEQUENCES = 128
_MAX_BUCKET_STEPS = 16_000
_LETTERS_PER_CALL = 1024
# A bucket may have this many padding steps, which cost about as much as one more call, plus a share of its own.
_FREE_PADDING_STEPS = 100
_MAX_PADDING_RATIO = 0.08
# An int8 loop has more overhead for each step, so a shorter window runs in float32. The rule ignores the batch.
_MIN_INT8_WINDOW_WORDS = 128
_NEIGHBOUR_HINT_SLOTS = 2


class _Bucket(NamedTuple):
    """Sequences that are padded to one length."""

    indices: Array  # [B], among all sequences
    lengths: Array  # [B]
    steps: Array  # [L, B]: the index within the sequence, which at padding repeats the last one

    def get_inputs(self) -> ModelInputs:
        return {"lengths": self.lengths, "shape": np.array([*self.steps.shape, -1])}

    def find_valid_rows(self) -> Array:
        """Return the indices of the rows of [L * B] that are not padding, sequence by sequence."""
        step_count, sequence_count = self.steps.shape
        if sequence_count == 1:
            return self.steps.ravel()
        sequences, steps = (np.arange(step_count) < self.lengths[:, None]).nonzero()
        return steps * sequence_count + sequences


def _split_buckets(indices: Array, lengths: Array) -> Iterator[_Bucket]:
    """Group the sequences at `indices` by their entries in `lengths`."""
    if len(indices) > 1:
        indices = indices[(-lengths[indices]).argsort(kind="stable")]
    while len(indices):
        max_length = int(lengths[indices[0]])
        bucket_lengths = lengths[indices[: min(_MAX_BUCKET_SEQUENCES, _MAX_BUCKET_STEPS // max_length + 1)]]
        if max_length * (len(bucket_lengths) - 1) > _FREE_PADDING_STEPS:
            excess_padding = (max_length - (1 + _MAX_PADDING_RATIO) * bucket_lengths).cumsum()
            bucket_lengths = bucket_lengths[excess_padding <= _FREE_PADDING_STEPS]
        size = len(bucket_lengths)
        yield _Bucket(indices[:size], bucket_lengths, np.minimum(np.arange(max_length)[:, None], bucket_lengths - 1))
        indices = indices[size:]


def _get_segment_keys(inputs: ModelInputs) -> list[bytes]:
    """Return all that the letter GRU reads of each segment, as bytes."""
    letters = np.concatenate([inputs["input_ids"][:, None], inputs["letter_hints"]], axis=1, dtype=np.int16)
    features = inputs["segment_features"]
    letter_bytes = letters.tobytes()
    feature_bytes = features.tobytes()
    letter_bounds = pairwise([0, *(inputs["segment_lengths"].cumsum() * (letters.nbytes // len(letters))).tolist()])
    feature_bounds = pairwise(range(0, len(feature_bytes) + 1, len(feature_bytes) // len(features)))
    return [
        letter_bytes[letter_start:letter_stop] + feature_bytes[feature_start:feature_stop]
        for (letter_start, letter_stop), (feature_start, feature_stop) in zip(
            letter_bounds, feature_bounds, strict=True
        )
    ]


class OnnxBackend:
    """The `Backend` of a `LetterGruModel`. Several threads may call it at once.

    Args:
        config: The model's configuration. With `cpu_quantization="int8"`, most matrix products are quantized.
        weights: Its `state_dict`, which is not copied and must not change afterwards.
    """

    uses_one_core = True

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Array]) -> None:
        self.config = config
        self._weights = weights
        self._use_int8 = is_quantized(config)
        self._is_tagger = config["model_type"] == TAGGER
        self._has_context = config["context_layers"] > 0
        self._repeats = 1 if self._is_tagger else config["letter_repeats"]
        self._head_name = "mark_head" if self._is_tagger else "ctc_head"
        self._state_size = 2 * config["hidden_size"]
        if self._has_context:
            self._hint_vocab_size = len(weights["neighbour_embedding.weight"]) // _NEIGHBOUR_HINT_SLOTS
            # An entry has a row for each letter, and then one for the word's share of `word_input`.
            self._row_size = max(config["output_size"], config["word_size"])
            self._cache = SpellingCache(self._row_size)
            self._head_session = self._build_head_session()
        self._character_session = self._build_character_session()

    def _build_character_session(self) -> Session:
        graph = LayerGraph(self._weights, self._use_int8)
        lengths = graph.add_input("lengths", INT64, 1)
        shape = graph.add_input("shape", INT64, 1)
        valid_rows = graph.add_input("valid_rows", INT64, 1)
        letters = graph.embed("letter_embedding", graph.add_input("input_ids", INT64, 1))
        if self._has_context:
            slot_offsets = np.arange(0, len(self._weights["hint_embedding.weight"]), self._hint_vocab_size)
            hint_ids = graph("Add", graph.add_input("letter_hints", INT64, 2), slot_offsets)
            hints = graph("ReduceSum", graph.embed("hint_embedding", hint_ids), [1], keepdims=0)
            segments = graph.apply_linear("segment_input", graph.add_input("segment_features", FLOAT, 2))
            padded_letters = graph("Add", graph("Reshape", graph("Add", letters, hints), shape), segments)
            letters = graph("Flatten", padded_letters, axis=2)
        states = graph.apply_gru("letter_gru", self.config["num_hidden_layers"], letters, lengths, shape)
        states = states._replace(name=graph("Gather", states.name, valid_rows))
        if not self._has_context:
            return graph.compile(graph.apply_linear(self._head_name, states))

        state_weight, letter_weight = np.hsplit(self._weights["letter_output.weight"], [self._state_size])
        letter_bias = self._weights["letter_output.bias"]
        letter_outputs = graph.project(graph("Gather", letters, valid_rows), letter_weight, letter_bias)
        letter_outputs = graph.project(states, state_weight, letter_outputs)

        hidden_size = self.config["hidden_size"]
        stops = graph("CumSum", lengths, np.array(0))
        forward_ends = graph("Slice", graph("Gather", states.name, graph("Sub", stops, [1])), [0], [hidden_size], [1])
        first_states = graph("Gather", states.name, graph("Sub", stops, lengths))
        backward_ends = graph("Slice", first_states, [hidden_size], [self._state_size], [1])
        ends = Activations(graph("Concat", forward_ends, backward_ends, axis=1), states.is_quantized)
        end_weight = self._weights["word_input.weight"][:, : self._state_size]
        return graph.compile(letter_outputs, graph.project(ends, end_weight, self._weights["word_input.bias"]))

    def _build_word_session(self, use_int8: bool) -> Session:
        graph = LayerGraph(self._weights, use_int8)
        lengths = graph.add_input("lengths", INT64, 1)
        shape = graph.add_input("shape", INT64, 1)
        feature_weight = self._weights["word_input.weight"][:, self._state_size :]
        word_inputs = graph.project(
            graph.add_input("word_features", FLOAT, 2), feature_weight, graph.add_input("spelling_vectors", FLOAT, 2)
        )
        words = graph.quantize(graph("Tanh", word_inputs))
        states = graph.apply_gru("word_gru", self.config["context_layers"], words, lengths, shape)
        states = graph.concatenate(states, words)
        if self._is_tagger:
            return graph.compile(graph.apply_linear("word_output", states))
        context_weight, language_weight = np.split(self._weights["word_output.weight"], 2)
        context_bias, language_bias = np.split(self._weights["word_output.bias"], 2)
        language_states = graph("Relu", graph.project(states, language_weight, language_bias))
        hebrew_logits = graph.apply_linear("hebrew_head", language_states)
        return graph.compile(graph.project(states, context_weight, context_bias), hebrew_logits)

    # A short text needs only the first of these two, and a long one often only the second.
    @cached_property
    def _float_word_session(self) -> Session:
        return self._build_word_session(use_int8=False)

    @cached_property
    def _int8_word_session(self) -> Session:
        return self._build_word_session(use_int8=True)

    def _build_head_session(self) -> Session:
        graph = LayerGraph(self._weights, use_int8=False)
        states = graph("Gather", graph.add_input("letter_states", FLOAT, 2), graph.add_input("letter_rows", INT64, 1))
        if self._row_size > self.config["output_size"]:
            states = graph("Slice", states, [0], [self.config["output_size"]], [1])
        contexts = graph("Gather", graph.add_input("contexts", FLOAT, 2), graph.add_input("context_rows", INT64, 1))
        states = graph("Add", states, contexts)
        hints = graph.add_input("neighbour_hints", INT64, 2)
        for slot, table in enumerate(np.split(self._weights["neighbour_embedding.weight"], _NEIGHBOUR_HINT_SLOTS)):
            states = graph("Add", states, graph("Gather", table, graph("Gather", hints, np.array(slot), axis=1)))
        return graph.compile(graph.apply_linear(self._head_name, graph("Relu", states)))

    def _run_letter_gru(self, inputs: ModelInputs, segment_indices: Array, outputs: Array, offsets: Array) -> None:
        """Write the rows of the segments at `segment_indices` to `outputs`, each from its entry in `offsets`."""
        starts = compute_offsets(inputs["segment_lengths"])[segment_indices]
        lengths = inputs["segment_lengths"][segment_indices] * self._repeats
        for bucket in _split_buckets(np.arange(len(lengths)), lengths):
            rows = (starts[bucket.indices] + bucket.steps // self._repeats).ravel()
            feeds = bucket.get_inputs() | {
                "valid_rows": bucket.find_valid_rows(),
                "input_ids": inputs["input_ids"][rows],
            }
            bucket_offsets = offsets[bucket.indices]
            if self._has_context:
                feeds["letter_hints"] = inputs["letter_hints"][rows]
                feeds["segment_features"] = inputs["segment_features"][segment_indices[bucket.indices]]
                letter_outputs, spelling_vectors = self._character_session(**feeds)
                outputs[bucket_offsets + bucket.lengths, : spelling_vectors.shape[1]] = spelling_vectors
            else:
                [letter_outputs] = self._character_session(**feeds)
            outputs[expand_spans(bucket_offsets, bucket.lengths), : letter_outputs.shape[1]] = letter_outputs

    def encode_characters(self, inputs: ModelInputs) -> tuple[Array, Array]:
        """Run the letter GRU on each segment that is not cached.

        Args:
            inputs: The feature encoder's arrays.

        Returns:
            An array with a row for each letter, and the index of each word's first row, [words]. Without context
            layers the rows are logits. With them, a word's rows are followed by one that `encode_words` reads.
        """
        lengths = inputs["segment_lengths"] * self._repeats
        if not self._has_context:
            logits = np.empty((lengths.sum(), len(self._weights[f"{self._head_name}.bias"])), np.float32)
            self._run_letter_gru(inputs, np.arange(len(lengths)), logits, compute_offsets(lengths))
            return logits, inputs["word_starts"] * self._repeats
        compute = partial(self._run_letter_gru, inputs)
        letter_states, offsets = self._cache.get_or_compute(_get_segment_keys(inputs), lengths + 1, compute)
        # With context layers, each segment is one word.
        return letter_states, offsets[compute_offsets(inputs["segment_lengths"]).searchsorted(inputs["word_starts"])]

    def encode_words(self, inputs: ModelInputs, letter_states: Array, first_rows: Array) -> tuple[list[Array], Array]:
        """Run the word GRU on each window.

        Args:
            inputs: The feature encoder's arrays.
            letter_states: The first result of `encode_characters`.
            first_rows: Its second result.

        Returns:
            The contexts [rows, output size] and, for the transliterator, the Hebrew logits [rows, 1]; and the row
            of each word in those, [words].
        """
        spelling_rows = first_rows + inputs["word_lengths"] * self._repeats
        embeddings = self._weights["word_embedding.weight"][inputs["word_ids"]].reshape(len(first_rows), -1)
        features = np.concatenate([embeddings, inputs["word_features"]], axis=1, dtype=np.float32)
        lengths = inputs["window_lengths"]
        starts = compute_offsets(lengths)
        is_int8 = (lengths >= _MIN_INT8_WINDOW_WORDS) & self._use_int8

        bucket_outputs = []
        word_rows = np.empty(len(first_rows), np.int64)
        row_count = 0
        for use_int8 in set(is_int8.tolist()):
            session = self._int8_word_session if use_int8 else self._float_word_session
            for bucket in _split_buckets((is_int8 == use_int8).nonzero()[0], lengths):
                words = (starts[bucket.indices] + bucket.steps).ravel()
                spelling_vectors = letter_states[spelling_rows[words], : self.config["word_size"]]
                feeds = bucket.get_inputs() | {"word_features": features[words], "spelling_vectors": spelling_vectors}
                bucket_outputs.append(session(**feeds))
                valid_rows = bucket.find_valid_rows()
                word_rows[words[valid_rows]] = row_count + valid_rows
                row_count += len(words)
        if len(bucket_outputs) == 1:
            return bucket_outputs[0], word_rows
        return list(map(np.concatenate, zip(*bucket_outputs, strict=True))), word_rows

    def classify(
        self, inputs: ModelInputs, letter_states: Array, first_rows: Array, contexts: Array, word_rows: Array
    ) -> Array:
        """Apply the head to each letter in its context.

        Args:
            inputs: The feature encoder's arrays.
            letter_states: The first result of `encode_characters`.
            first_rows: Its second result.
            contexts: The contexts from `encode_words`.
            word_rows: The row of each word in `contexts`.

        Returns:
            The logits, [letters of all words * repeats, head size].
        """
        lengths = inputs["word_lengths"] * self._repeats
        letter_rows = expand_spans(first_rows, lengths)
        context_rows = word_rows.repeat(lengths)
        hints = inputs["neighbour_hints"].repeat(self._repeats, axis=0)
        logits = []
        for start in range(0, len(letter_rows), _LETTERS_PER_CALL):
            part = slice(start, start + _LETTERS_PER_CALL)
            logits += self._head_session(
                letter_states=letter_states,
                letter_rows=letter_rows[part],
                contexts=contexts,
                context_rows=context_rows[part],
                neighbour_hints=hints[part],
            )
        return np.concatenate(logits)

    def __call__(self, inputs: ModelInputs) -> ModelOutputs:
        """Return the arrays that the model's `forward` returns for `inputs`, by name."""
        outputs = {}
        letter_states, first_rows = self.encode_characters(inputs)
        if self._has_context:
            (contexts, *hebrew_logits), word_rows = self.encode_words(inputs, letter_states, first_rows)
            logits = self.classify(inputs, letter_states, first_rows, contexts, word_rows)
            if hebrew_logits:
                outputs["hebrew_logits"] = hebrew_logits[0][word_rows, 0]
        else:
            logits = letter_states[expand_spans(first_rows, inputs["word_lengths"] * self._repeats)]
        if not self._is_tagger:
            frame_count = self._repeats * self.config["frames_per_state"]
            logits = logits.reshape(-1, frame_count, self.config["target_vocab_size"])
        return {"logits": logits} | outputs
