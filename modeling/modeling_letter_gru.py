"""The network that the transliterator and the tagger share: a GRU over letters, and a GRU over words.

Inputs are packed, not padded: sequences lie end to end, with a tensor of their lengths. A segment is what the letter
GRU reads as one sequence: each distinct spelling once, or a chunk of text in the model of Terner et al.

Shapes use T for the characters of all segments, N for words, and M for the characters of all words.
"""

from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence

from .configuration_base import LetterGruConfig
from .modeling_base import WarraqModel

_NEIGHBOUR_COUNT = 2


def pad_spans(starts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Lay out spans of a packed tensor as padded rows.

    Args:
        starts: The first index of each span, [spans].
        lengths: The length of each span, [spans].

    Returns:
        The indices, [spans, max length], which are 0 in padding; and a mask of that shape, false in padding.
    """
    steps = torch.arange(int(lengths.max()), device=lengths.device)
    mask = steps < lengths[:, None]
    return (starts[:, None] + steps) * mask, mask


def _repeat_rows(rows: Tensor, repeats: int) -> Tensor:
    return rows.repeat_interleave(repeats, dim=0) if repeats > 1 else rows


class FlatGru(nn.GRU):
    """A GRU over packed sequences. The result for one sequence does not depend on the others."""

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:  # type: ignore[override]
        """Run the GRU.

        Args:
            inputs: The sequences end to end, [steps, input size].
            lengths: The length of each sequence, [sequences].

        Returns:
            The last layer's states in the same order, [steps, directions * hidden size].
        """
        indices, _ = pad_spans(lengths.cumsum(0) - lengths, lengths)
        order = pack_padded_sequence(indices, lengths.cpu(), batch_first=True, enforce_sorted=False)
        states, _ = super().forward(PackedSequence(inputs.index_select(0, order.data), order.batch_sizes))
        return states.data.index_select(0, order.data.argsort())


class HintEmbedding(nn.Embedding):
    """Embeds a letter's lexicon hints as the sum of one vector for each slot.

    Args:
        slot_count: The number of hints for each letter.
        vocab_size: The number of values that a hint can take.
        embedding_size: The size of the result.
    """

    def __init__(self, slot_count: int, vocab_size: int, embedding_size: int) -> None:
        super().__init__(slot_count * vocab_size, embedding_size)
        self.vocab_size = vocab_size

    def forward(self, hints: Tensor) -> Tensor:
        """Embed `hints` of shape [letters, slots] as [letters, embedding size].

        Args:
            hints: The hint id in each slot, [letters, slots].

        Returns:
            The embeddings, [letters, embedding size].
        """
        offsets = torch.arange(hints.shape[1], device=hints.device) * self.vocab_size
        return functional.embedding_bag(hints + offsets, self.weight, mode="sum")


class PackedInputs(NamedTuple):
    """The tensors that a processor makes. The last five are None for a model without a lexicon.

    Attributes:
        input_ids: The characters of all segments, [T].
        segment_lengths: The length of each segment, [segments].
        word_starts: The index in `input_ids` of each word's first character, [N].
        word_lengths: The length of each word, [N].
        window_lengths: The number of words in each window, [windows].
        letter_hints: The lexicon's readings of each character, [T, hint slots].
        segment_features: The lexicon features of each spelling, [segments, spelling features].
        word_ids: The word embeddings to use, [N] or [N, ids].
        word_features: The features of each word in its context, [N, word features].
        neighbour_hints: The reading of each character that the previous and the next word favour, [M, 2].
    """

    input_ids: Tensor
    segment_lengths: Tensor
    word_starts: Tensor
    word_lengths: Tensor
    window_lengths: Tensor
    letter_hints: Tensor
    segment_features: Tensor
    word_ids: Tensor
    word_features: Tensor
    neighbour_hints: Tensor


_TEXT_INPUT_NAMES = PackedInputs._fields[: PackedInputs._fields.index("letter_hints")]


class CharacterStates(NamedTuple):
    """The input, [T * repeats, embedding size], and output, [T * repeats, 2 * hidden size], of the letter GRU."""

    embeddings: Tensor
    states: Tensor


class LetterGruModel(WarraqModel):
    """The shared network. A subclass adds the heads, and calls `encode_characters`, `encode_words` and `classify`."""

    config: LetterGruConfig
    # The number of vectors that `encode_words` makes for a word. The first is for its letters.
    context_vector_count: ClassVar[int] = 1

    def __init__(self, config: LetterGruConfig, letter_repeats: int = 1) -> None:
        super().__init__(config)
        self.letter_repeats = letter_repeats
        self.letter_embedding = nn.Embedding(config.vocab_size, config.embedding_size)
        self.letter_gru = FlatGru(
            config.embedding_size, config.hidden_size, config.num_hidden_layers, bidirectional=True
        )
        self.dropout = nn.Dropout(config.dropout)
        letter_state_size = 2 * config.hidden_size
        self.head_input_size = config.output_size if config.context_layers else letter_state_size
        if not config.context_layers:
            return

        sizes = config.get_feature_sizes()
        self.hint_embedding = HintEmbedding(sizes.hint_slot_count, sizes.hint_vocab_size, config.embedding_size)
        self.segment_input = nn.Linear(sizes.spelling_feature_count, config.embedding_size)
        self.word_embedding = nn.Embedding(config.word_vocab_size, config.word_embedding_size)
        embedded_size = sizes.word_id_count * config.word_embedding_size
        self.word_input = nn.Linear(letter_state_size + embedded_size + sizes.word_feature_count, config.word_size)
        self.word_gru = FlatGru(config.word_size, config.context_size, config.context_layers, bidirectional=True)
        self.letter_output = nn.Linear(letter_state_size + config.embedding_size, config.output_size)
        self.word_output = nn.Linear(
            2 * config.context_size + config.word_size, self.context_vector_count * config.output_size
        )
        self.neighbour_embedding = HintEmbedding(_NEIGHBOUR_COUNT, sizes.hint_vocab_size, config.output_size)

    def pack_inputs(self, *tensors: Tensor | None) -> PackedInputs:
        """Check that no input is missing.

        Args:
            *tensors: The arguments of `forward`, in the order of the fields of `PackedInputs`.

        Returns:
            The same tensors, by name.

        Raises:
            ValueError: A required input is None, as when the inputs come from the tokenizer alone.
        """
        inputs = PackedInputs._make(tensors)
        required = PackedInputs._fields if self.config.context_layers else _TEXT_INPUT_NAMES
        if missing := [name for name in required if getattr(inputs, name) is None]:
            raise ValueError(
                f"{type(self).__name__} requires {', '.join(missing)}, which a tokenizer does not make; "
                "call model(**processor(text)) with the processor from AutoProcessor.from_pretrained"
            )
        return inputs

    def encode_characters(self, inputs: PackedInputs) -> CharacterStates:
        """Run the letter GRU over each segment of `inputs`, and return its input and output.

        Args:
            inputs: The packed batch.

        Returns:
            The embeddings and the GRU's states.
        """
        embeddings = self.letter_embedding(inputs.input_ids)
        if self.config.context_layers:
            segments = self.segment_input(inputs.segment_features.to(self.dtype))
            segments = segments.repeat_interleave(inputs.segment_lengths, dim=0)
            embeddings = embeddings + self.hint_embedding(inputs.letter_hints) + segments
        embeddings = _repeat_rows(embeddings, self.letter_repeats)
        return CharacterStates(embeddings, self.letter_gru(embeddings, inputs.segment_lengths * self.letter_repeats))

    def encode_words(self, inputs: PackedInputs, characters: CharacterStates) -> tuple[Tensor, ...]:
        """Run the word GRU over each window.

        Args:
            inputs: The model's inputs.
            characters: The result of `encode_characters`.

        Returns:
            `context_vector_count` tensors of shape [N, output size], or none if the model has no word GRU.
        """
        if not self.config.context_layers:
            return ()
        first_indices = inputs.word_starts * self.letter_repeats
        last_indices = first_indices + inputs.word_lengths * self.letter_repeats - 1
        forward_states, backward_states = characters.states.chunk(2, dim=1)
        features = [
            forward_states.index_select(0, last_indices),
            backward_states.index_select(0, first_indices),
            self.dropout(self.word_embedding(inputs.word_ids).flatten(1)),
            inputs.word_features.to(self.dtype),
        ]
        words = self.word_input(torch.cat(features, dim=1)).tanh()
        word_states = self.word_gru(self.dropout(words), inputs.window_lengths)
        contexts = self.word_output(self.dropout(torch.cat([word_states, words], dim=1)))
        return contexts.chunk(self.context_vector_count, dim=1)

    def classify(
        self, inputs: PackedInputs, characters: CharacterStates, contexts: tuple[Tensor, ...], head: nn.Linear
    ) -> tuple[Tensor, Tensor]:
        """Combine each character's state with its word's context, and apply a head.

        Args:
            inputs: The model's inputs.
            characters: The result of `encode_characters`.
            contexts: The result of `encode_words`.
            head: The output layer.

        Returns:
            The logits in float32, [M * repeats, head size], and the head's input, [M * repeats, `head_input_size`].
        """
        lengths = inputs.word_lengths * self.letter_repeats
        padded_indices, mask = pad_spans(inputs.word_starts * self.letter_repeats, lengths)
        indices = padded_indices[mask]
        if contexts:
            states = self.letter_output(self.dropout(torch.cat([characters.states, characters.embeddings], dim=1)))
            # In place, because these are the largest tensors of a batch.
            states = states.index_select(0, indices).add_(contexts[0].repeat_interleave(lengths, dim=0))
            neighbours = self.neighbour_embedding(inputs.neighbour_hints).to(states.dtype)
            states = states.add_(_repeat_rows(neighbours, self.letter_repeats)).relu_()
        else:
            states = self.dropout(characters.states.index_select(0, indices))
        return head(states).float(), states
