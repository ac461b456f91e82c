"""The GRU-CTC transliterator of Terner, Bar and Dershowitz (2020), with optional word context and a language head."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.utils import ModelOutput, can_return_tuple

from .configuration_gru_ctc import GruCtcConfig
from .modeling_letter_gru import LetterGruModel, pad_spans

# Keeps the logarithm finite for a class that was merged into another.
_MIN_PROBABILITY = 1e-12


@dataclass
class GruCtcOutput(ModelOutput):
    """The output of `GruCtcForTransliteration`. `PackedInputs` defines T, N and M.

    Attributes:
        loss: The sum of the losses for which labels were given.
        logits: The CTC logits, [M, frames per character, target vocabulary].
        hebrew_logits: The log odds that each word is Hebrew, [N]. None for a model without a word GRU.
        hidden_states: The input and output of the letter GRU, [T * repeats, size], and the input of the CTC head,
            [M * repeats, size].
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    hebrew_logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None


class GruCtcForTransliteration(LetterGruModel):
    """`LetterGruModel` with a CTC head over Arabic characters, and a head that detects Hebrew words."""

    config: GruCtcConfig
    config_class = GruCtcConfig
    context_vector_count = 2  # the second is for the language head

    def __init__(self, config: GruCtcConfig) -> None:
        super().__init__(config, config.letter_repeats)
        if config.context_layers:
            self.hebrew_head = nn.Linear(config.output_size, 1)
        self.ctc_head = nn.Linear(self.head_input_size, config.frames_per_state * config.target_vocab_size)
        self.post_init()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        segment_lengths: Tensor | None = None,
        word_starts: Tensor | None = None,
        word_lengths: Tensor | None = None,
        window_lengths: Tensor | None = None,
        letter_hints: Tensor | None = None,
        segment_features: Tensor | None = None,
        word_ids: Tensor | None = None,
        word_features: Tensor | None = None,
        neighbour_hints: Tensor | None = None,
        labels: Tensor | None = None,
        label_classes: Tensor | None = None,
        hebrew_labels: Tensor | None = None,
        # Trainer reports no evaluation loss unless every parameter whose name contains "label" is given.
        letter_targets: Tensor | None = None,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> GruCtcOutput:
        """Compute the CTC logits of every word. `PackedInputs` describes the first ten arguments.

        Args:
            labels: Each word's reading, padded with blanks, [N, max length]. A row of blanks is no label.
            label_classes: For each word, the class that its label writes for each output class,
                [N, target vocabulary]. The default is the identity.
            hebrew_labels: 1 for a Hebrew word, 0 for another, and negative for no label, [N].
            letter_targets: One class for each character, for the paper's single-letter pretraining, [M].
            output_hidden_states: Also return `hidden_states`. The default is the config's.
            **kwargs: `return_dict`. transformers' other common arguments have no effect.

        Returns:
            A `GruCtcOutput`.
        """
        config = self.config
        frame_count = config.letter_repeats * config.frames_per_state
        self.disable_last_batch_truncation()
        text = input_ids, segment_lengths, word_starts, word_lengths, window_lengths
        inputs = self.pack_inputs(*text, letter_hints, segment_features, word_ids, word_features, neighbour_hints)
        if not len(input_ids):
            logits = self.ctc_head.weight.new_zeros(0, frame_count, config.target_vocab_size)
            return GruCtcOutput(loss=None if labels is None else self.create_zero_loss(), logits=logits)

        characters = self.encode_characters(inputs)
        contexts = self.encode_words(inputs, characters)
        logits, head_inputs = self.classify(inputs, characters, contexts, self.ctc_head)
        logits = logits.view(-1, frame_count, config.target_vocab_size)
        hebrew_logits = self.hebrew_head(contexts[1].relu()).squeeze(1).float() if contexts else None

        frame_logits = logits.flatten(0, 1)
        losses = []
        if letter_targets is not None:
            losses.append(functional.cross_entropy(frame_logits, letter_targets.repeat_interleave(frame_count)))
        if labels is not None:
            losses.append(compute_ctc_loss(frame_logits, inputs.word_lengths * frame_count, labels, label_classes))
        if hebrew_labels is not None and hebrew_logits is not None:
            weights = (hebrew_labels >= 0).float()
            loss = functional.binary_cross_entropy_with_logits(hebrew_logits, hebrew_labels * weights, weights)
            losses.append(config.hebrew_loss_weight * loss)
        return GruCtcOutput(
            loss=torch.stack(losses).sum() if losses else None,
            logits=logits,
            hebrew_logits=hebrew_logits,
            hidden_states=(*characters, head_inputs)
            if self.should_output_hidden_states(output_hidden_states)
            else None,
        )


def compute_ctc_loss(logits: Tensor, frame_counts: Tensor, labels: Tensor, label_classes: Tensor | None) -> Tensor:
    """Compute the CTC loss of each labelled word over its own frames.

    Args:
        logits: The frames of all words, [frames, target vocabulary].
        frame_counts: The number of frames of each word, [N].
        labels: Each word's reading, padded with blanks or negative values, [N, max length].
        label_classes: For each word, the class that its label writes for each output class, [N, target vocabulary].

    Returns:
        The sum of the losses, divided by N.
    """
    label_lengths = (labels > 0).sum(dim=1)
    is_labelled = label_lengths > 0
    if not is_labelled.any():
        return logits.sum() * 0
    frame_starts = (frame_counts.cumsum(0) - frame_counts)[is_labelled]
    frame_counts = frame_counts[is_labelled]
    indices, mask = pad_spans(frame_starts, frame_counts)
    probabilities = logits.index_select(0, indices[mask]).softmax(dim=1)
    if label_classes is not None:
        # A label without shadda says nothing about shadda, so that class is added to the blank. Hamza likewise.
        classes = label_classes[is_labelled].repeat_interleave(frame_counts, dim=0)
        probabilities = torch.zeros_like(probabilities).scatter_add(1, classes, probabilities)
    log_probabilities = probabilities.new_zeros(*mask.shape, logits.shape[1])
    log_probabilities[mask] = (probabilities + _MIN_PROBABILITY).log()
    loss = functional.ctc_loss(
        log_probabilities.transpose(0, 1),
        labels[is_labelled],
        frame_counts,
        label_lengths[is_labelled],
        reduction="sum",
        zero_infinity=True,
    )
    return loss / len(labels)
