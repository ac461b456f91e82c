"""The default diacritizer, which predicts one class of marks for each letter."""

from typing import Any

from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import TokenClassifierOutput
from transformers.utils import can_return_tuple

from .configuration_diacritizers import TaggerConfig
from .modeling_letter_gru import LetterGruModel
from .text_arabic import MARK_CLASSES


class TaggerForDiacritization(LetterGruModel):
    """`LetterGruModel` with a head that classifies each letter's marks. `config.id2label` names the classes."""

    config: TaggerConfig
    config_class = TaggerConfig

    def __init__(self, config: TaggerConfig) -> None:
        super().__init__(config)
        self.mark_head = nn.Linear(self.head_input_size, len(MARK_CLASSES))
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
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> TokenClassifierOutput:
        """Classify the marks of every letter. `PackedInputs` describes the first ten arguments, and T, N and M.

        Args:
            labels: The class of each letter, or -100 for none, [M].
            output_hidden_states: Also return `hidden_states`. The default is the config's.
            **kwargs: `return_dict`. transformers' other common arguments have no effect.

        Returns:
            `logits`, [M, classes]; with `labels`, `loss`, the cross-entropy per word; and on request `hidden_states`:
            the input and output of the letter GRU, [T, size], and the input of the head, [M, size].
        """
        self.disable_last_batch_truncation()
        text = input_ids, segment_lengths, word_starts, word_lengths, window_lengths
        inputs = self.pack_inputs(*text, letter_hints, segment_features, word_ids, word_features, neighbour_hints)
        if not len(input_ids):
            logits = self.mark_head.weight.new_zeros(0, len(MARK_CLASSES))
            return TokenClassifierOutput(loss=None if labels is None else self.create_zero_loss(), logits=logits)

        characters = self.encode_characters(inputs)
        contexts = self.encode_words(inputs, characters)
        logits, head_inputs = self.classify(inputs, characters, contexts, self.mark_head)
        loss = None
        if labels is not None:
            loss = functional.cross_entropy(logits, labels, reduction="sum") / len(inputs.word_lengths)
        hidden_states = (*characters, head_inputs) if self.should_output_hidden_states(output_hidden_states) else None
        return TokenClassifierOutput(loss=loss, logits=logits, hidden_states=hidden_states)
