"""The diacritizer of Alnajjar et al. (2020): an LSTM encoder-decoder with the general attention of Luong et al.

Shapes use B for chunks, S for source characters and L for target tokens. A mark's token id is its class.
"""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import TokenClassifierOutput
from transformers.utils import can_return_tuple

from .configuration_diacritizers import LstmAttentionConfig
from .modeling_base import IGNORE_INDEX, WarraqModel
from .text_arabic import MARK_CLASSES, SHADDA_BIT, VOWEL_BITS
from .tokenization_characters import FIRST_ARABIC_LETTER_ID

_BUCKET_LENGTH_RATIO = 1.5
_MIN_BUCKET_LENGTH = 40  # padding a shorter chunk to this length costs less than another pass
_MASKED_SCORE = -1e4  # finite, so that the alignment loss is too
_MAX_TOKENS_PER_CHARACTER = 3  # the character, shadda and a vowel


class _EncoderOutput(NamedTuple):
    values: Tensor  # [B, S, hidden]
    keys: Tensor  # [B, S, hidden]
    is_padding: Tensor  # [B, 1, S]


class _DecoderState(NamedTuple):
    hidden: Tensor  # [layers, B, hidden]
    cell: Tensor  # [layers, B, hidden]
    attention_output: Tensor  # [1, B, hidden]


def _select_state(condition: Tensor, if_true: _DecoderState, if_false: _DecoderState) -> _DecoderState:
    """Choose between two states for each chunk, by `condition` of shape [B]."""
    pairs = zip(if_true, if_false, strict=True)
    return _DecoderState(*(torch.where(condition[:, None], first, second) for first, second in pairs))


class _PaddedBiLstm(nn.Module):
    """Reverses each sequence within its own length, so that padding has no effect and the fused kernels still run."""

    def __init__(self, input_size: int, output_size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(input_size, output_size // 2, batch_first=True)
        self.backwards = nn.LSTM(input_size, output_size // 2, batch_first=True)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        batch_size, max_length, _ = inputs.shape
        steps = torch.arange(max_length, device=inputs.device)
        reversed_steps = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
        row_offsets = max_length * torch.arange(batch_size, device=inputs.device)[:, None]
        indices = (reversed_steps + row_offsets).flatten()

        def reverse_sequences(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, indices).view(states.shape)

        forward_states, _ = self.forwards(inputs)
        backward_states, _ = self.backwards(reverse_sequences(inputs))
        return torch.cat([forward_states, reverse_sequences(backward_states)], dim=2)


class LstmAttentionForDiacritization(WarraqModel):
    """An encoder-decoder that reads a chunk of bare words and writes it with marks."""

    config: LstmAttentionConfig
    config_class = LstmAttentionConfig

    def __init__(self, config: LstmAttentionConfig) -> None:
        super().__init__(config)
        hidden_size = config.hidden_size
        self.letter_embedding = nn.Embedding(config.vocab_size, config.embedding_size)
        self.target_embedding = nn.Embedding(config.vocab_size, config.embedding_size)
        self.encoder = nn.ModuleList(
            _PaddedBiLstm(hidden_size if layer_index else config.embedding_size, hidden_size)
            for layer_index in range(config.encoder_layers)
        )
        decoder_input_size = config.embedding_size + (hidden_size if config.input_feeding else 0)
        self.decoder = nn.LSTM(decoder_input_size, hidden_size, config.decoder_layers, batch_first=True)
        self.attention_keys = nn.Linear(hidden_size, hidden_size, bias=False)
        self.attention_output = nn.Linear(2 * hidden_size, hidden_size, bias=False)
        self.token_head = nn.Linear(hidden_size, config.vocab_size)
        self.dropout = nn.Dropout(config.dropout)
        self.post_init()

    def _replace_unknown_ids(self, token_ids: Tensor) -> Tensor:
        """Replace -100 and the tokenizer's unknown token, which have no embedding, with the blank."""
        return token_ids.masked_fill((token_ids < 0) | (token_ids >= self.config.vocab_size), 0)

    def _complete_inputs(
        self,
        input_ids: Tensor,
        lengths: Tensor | None,
        is_letter: Tensor | None,
        attention_mask: Tensor | None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return `input_ids`, `lengths` and `is_letter`, deriving the last two if a tokenizer made the inputs."""
        if lengths is None:
            if attention_mask is None:
                attention_mask = torch.ones_like(input_ids)
            if (attention_mask[:, 1:] > attention_mask[:, :-1]).any():
                raise ValueError('attention_mask must mark padding on the right; use padding_side="right"')
            lengths = attention_mask.sum(dim=1)
            input_ids = self._replace_unknown_ids(input_ids) * attention_mask
        if is_letter is None:
            is_letter = input_ids >= FIRST_ARABIC_LETTER_ID
        return input_ids, lengths, is_letter

    def _compute_encoder_states(self, input_ids: Tensor, lengths: Tensor) -> list[Tensor]:
        """Return the embeddings and the output of each encoder layer, [B, S, size]."""
        states = [self.letter_embedding(input_ids)]
        for layer in self.encoder:
            states.append(self.dropout(layer(states[-1], lengths)))
        return states

    def _encode(self, input_ids: Tensor, lengths: Tensor) -> tuple[_EncoderOutput, _DecoderState]:
        values = self._compute_encoder_states(input_ids, lengths)[-1]
        is_padding = torch.arange(input_ids.shape[1], device=lengths.device) >= lengths[:, None, None]
        zeros = self.token_head.weight.new_zeros(self.config.decoder_layers, len(values), self.config.hidden_size)
        return _EncoderOutput(values, self.attention_keys(values), is_padding), _DecoderState(zeros, zeros, zeros[:1])

    def _decode(
        self, tokens: Tensor, encoded: _EncoderOutput, state: _DecoderState
    ) -> tuple[Tensor, Tensor, _DecoderState]:
        """Read `tokens`, [B, L]. Return next-token logits, [B, L, vocabulary], log attention, [B, L, S], and state."""
        outputs = []
        log_attentions = []
        embeddings = self.target_embedding(tokens)
        for inputs in embeddings.split(1, dim=1) if self.config.input_feeding else [embeddings]:
            if self.config.input_feeding:
                inputs = torch.cat([inputs, state.attention_output.transpose(0, 1)], dim=2)
            queries, (hidden, cell) = self.decoder(inputs, (state.hidden, state.cell))
            scores = (queries @ encoded.keys.mT).float().masked_fill(encoded.is_padding, _MASKED_SCORE)
            log_attention = scores.log_softmax(dim=2)
            context = log_attention.exp().to(encoded.values.dtype) @ encoded.values
            output = self.dropout(self.attention_output(torch.cat([context, queries], dim=2)).tanh())
            state = _DecoderState(hidden, cell, output[None, :, -1])
            outputs.append(output)
            log_attentions.append(log_attention)
        return self.token_head(torch.cat(outputs, dim=1)).float(), torch.cat(log_attentions, dim=1), state

    def _decode_step(
        self, tokens: Tensor, encoded: _EncoderOutput, state: _DecoderState
    ) -> tuple[Tensor, _DecoderState]:
        """Read `tokens`, [B]. Return the log probabilities of no mark, each vowel and shadda, [B, 9], and state."""
        logits, _, state = self._decode(tokens[:, None], encoded, state)
        log_probabilities = logits[:, 0].log_softmax(dim=1)
        non_marks = torch.cat([log_probabilities[:, :1], log_probabilities[:, SHADDA_BIT + 1 :]], dim=1)
        marks = log_probabilities[:, 1 : SHADDA_BIT + 1]
        return torch.cat([non_marks.logsumexp(dim=1, keepdim=True), marks], dim=1), state

    def _decode_constrained(self, input_ids: Tensor, lengths: Tensor, allowed_marks: Tensor) -> Tensor:
        """Feed the decoder the source's characters, and let it choose only their marks. Return [B, S, classes]."""
        encoded, state = self._encode(input_ids, lengths)
        step_logits = []
        for characters, is_allowed in zip(input_ids.T, allowed_marks.transpose(0, 1), strict=True):
            after_letter, state = self._decode_step(characters, encoded, state)
            after_shadda, shadda_state = self._decode_step(torch.full_like(characters, SHADDA_BIT), encoded, state)
            with_shadda = after_letter[:, SHADDA_BIT:] + after_shadda[:, :SHADDA_BIT]
            logits = torch.cat([after_letter[:, :SHADDA_BIT], with_shadda], dim=1).masked_fill(~is_allowed, -torch.inf)
            step_logits.append(logits)

            marks = logits.argmax(dim=1)
            vowels = marks & VOWEL_BITS
            state = _select_state(marks >= SHADDA_BIT, shadda_state, state)
            _, vowel_state = self._decode_step(vowels, encoded, state)
            state = _select_state(vowels > 0, vowel_state, state)
        return torch.stack(step_logits, dim=1)

    def _compute_mark_logits(
        self, input_ids: Tensor, lengths: Tensor, is_letter: Tensor, allowed_marks: Tensor | None
    ) -> Tensor:
        """Return [B, S, classes]. Chunks are bucketed by length, since attention is quadratic in the padded length."""
        if allowed_marks is None:
            allowed_marks = is_letter[:, :, None].repeat(1, 1, len(MARK_CLASSES))
            allowed_marks[:, :, 0] = True
        logits = torch.zeros_like(allowed_marks, dtype=torch.float)
        buckets = (lengths.clamp(min=_MIN_BUCKET_LENGTH).log() / math.log(_BUCKET_LENGTH_RATIO)).ceil()
        for bucket in buckets[lengths > 0].unique():
            rows = buckets == bucket
            columns = slice(int(lengths[rows].max()))
            logits[rows, columns] = self._decode_constrained(
                input_ids[rows, columns], lengths[rows], allowed_marks[rows, columns]
            )
        return logits

    def _compute_loss(self, input_ids: Tensor, lengths: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Return the loss under teacher forcing, and the next-token logits, [B, L, vocabulary]."""
        labels = self._replace_unknown_ids(labels)
        is_padding = labels == 0
        logits, log_attention, _ = self._decode(labels, *self._encode(input_ids, lengths))
        next_tokens = functional.pad(labels[:, 1:], (0, 1)).masked_fill(is_padding, IGNORE_INDEX)
        loss = functional.cross_entropy(logits.flatten(0, 1), next_tokens.flatten())
        if self.config.alignment_loss_weight:
            is_character = labels > SHADDA_BIT
            source_indices = (is_character.cumsum(dim=1) - 1).masked_fill(is_padding, IGNORE_INDEX)
            alignment_loss = functional.nll_loss(log_attention.flatten(0, 1), source_indices.flatten())
            loss = loss + self.config.alignment_loss_weight * alignment_loss
        return loss, logits

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        lengths: Tensor | None = None,
        is_letter: Tensor | None = None,
        allowed_marks: Tensor | None = None,
        labels: Tensor | None = None,
        attention_mask: Tensor | None = None,
        output_hidden_states: bool | None = None,
        **kwargs: Any,
    ) -> TokenClassifierOutput:
        """Predict the marks of every letter, or compute the training loss.

        Args:
            input_ids: The bare chunks, padded on the right, [B, S].
            lengths: The length of each chunk, [B]. The default comes from `attention_mask`.
            is_letter: Which characters are letters, [B, S]. The default comes from `input_ids`.
            allowed_marks: The classes that each character may get, [B, S, classes]. The default is any, on a letter.
            labels: The chunks with their marks, [B, L], padded with blanks or -100. The first blank ends a chunk.
            attention_mask: 0 for padding, [B, S]. It is not used if `lengths` is given.
            output_hidden_states: Also return `hidden_states`. The default is the config's.
            **kwargs: `return_dict`. transformers' other common arguments have no effect.

        Returns:
            Without `labels`, the `logits` of the mark classes, [letters, classes]. With them, `loss` and the `logits`
            of the next token, [B, L, vocabulary]. `hidden_states` are the embeddings and each encoder layer's output.
        """
        self.disable_last_batch_truncation()
        if not input_ids.numel():
            logits = self.token_head.weight.new_zeros(0, len(MARK_CLASSES))
            return TokenClassifierOutput(loss=None if labels is None else self.create_zero_loss(), logits=logits)

        input_ids, lengths, is_letter = self._complete_inputs(input_ids, lengths, is_letter, attention_mask)
        if labels is None:
            loss = None
            logits = self._compute_mark_logits(input_ids, lengths, is_letter, allowed_marks)[is_letter]
        else:
            loss, logits = self._compute_loss(input_ids, lengths, labels)
        hidden_states = None
        if self.should_output_hidden_states(output_hidden_states):
            hidden_states = tuple(self._compute_encoder_states(input_ids, lengths))
        return TokenClassifierOutput(loss=loss, logits=logits, hidden_states=hidden_states)

    @torch.no_grad()
    def generate(
        self,
        input_ids: Tensor,
        lengths: Tensor | None = None,
        is_letter: Tensor | None = None,
        allowed_marks: Tensor | None = None,
        constrained: bool = True,
        attention_mask: Tensor | None = None,
    ) -> Tensor:
        """Decode greedily. `forward` describes the tensors.

        Args:
            constrained: Choose only marks. Otherwise decode freely, as the paper does, which can change letters.

        Returns:
            The token ids of each chunk, among blanks, [B, L].
        """
        input_ids, lengths, is_letter = self._complete_inputs(input_ids, lengths, is_letter, attention_mask)
        if constrained:
            marks = self._compute_mark_logits(input_ids, lengths, is_letter, allowed_marks).argmax(dim=2)
            return torch.stack([input_ids, marks & SHADDA_BIT, marks & VOWEL_BITS], dim=2).flatten(1)
        encoded, state = self._encode(input_ids, lengths)
        max_lengths = _MAX_TOKENS_PER_CHARACTER * lengths[:, None]
        tokens = [input_ids[:, :1]]
        while tokens[-1].any():
            logits, _, state = self._decode(tokens[-1], encoded, state)
            is_unfinished = (tokens[-1] > 0) & (len(tokens) < max_lengths)
            tokens.append(logits.argmax(dim=2) * is_unfinished)
        return torch.cat(tokens, dim=1)
