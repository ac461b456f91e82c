"""A GRU with its own backward pass, for training on CPU.

torch has no fused CPU kernel for the GRU, and on packed sequences its backward pass allocates a gradient for the whole
batch at every time step. This implementation uses the same `nn.GRU` weights and computes the same function.
"""

from itertools import pairwise
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..modeling.modeling_letter_gru import FlatGru

# oneDNN compiles a bfloat16 kernel for every shape, so each time step's batch is padded to a multiple of this.
_BFLOAT16_BATCH_MULTIPLE = 32


class _GruRecurrence(torch.autograd.Function):
    """One direction of one layer. Rows are in time-major order; `steps` has one slice for each time step."""

    @staticmethod
    def forward(ctx: Any, projected_inputs: Tensor, weight: Tensor, bias: Tensor, steps: list[slice]) -> Tensor:
        row_count = len(projected_inputs)
        hidden_size = weight.shape[1]
        # Both projections are [rows, 3 * hidden_size]: the reset gate, the update gate and the candidate state.
        projected_states = torch.empty_like(projected_inputs)
        gate_columns = slice(2 * hidden_size)
        candidate_columns = slice(2 * hidden_size, None)
        gates = projected_inputs.new_empty(row_count, 2 * hidden_size)
        previous_states, candidates, states = (projected_inputs.new_empty(row_count, hidden_size) for _ in range(3))
        state = torch.zeros_like(states[steps[0]])
        transposed_weight = weight.T.contiguous()
        for step in steps:
            state = state[: step.stop - step.start]
            previous_states[step] = state
            input_part = projected_inputs[step]
            state_part = torch.addmm(bias, state, transposed_weight, out=projected_states[step])
            torch.add(input_part[:, gate_columns], state_part[:, gate_columns], out=gates[step]).sigmoid_()
            reset, update = gates[step].chunk(2, dim=1)
            candidate = torch.addcmul(
                input_part[:, candidate_columns], reset, state_part[:, candidate_columns], out=candidates[step]
            ).tanh_()
            state = torch.lerp(candidate, state, update, out=states[step])
        ctx.save_for_backward(weight, projected_states, gates, previous_states, candidates)
        ctx.steps = steps
        return states

    @staticmethod
    def backward(ctx: Any, grad_states: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        weight, projected_states, gates, previous_states, candidates = ctx.saved_tensors
        candidate_columns = slice(2 * weight.shape[1], None)
        grad_states = grad_states.clone()
        grad_projection = torch.empty_like(projected_states)
        grad_candidates = torch.empty_like(candidates)
        grad_from_next_step = grad_states[:0]
        for step in reversed(ctx.steps):
            reset, update = gates[step].chunk(2, dim=1)
            candidate = candidates[step]
            grad_state = grad_states[step]
            grad_state[: len(grad_from_next_step)] += grad_from_next_step
            grad_previous = grad_state * update
            grad_new = grad_state - grad_previous
            grad_candidate = torch.ops.aten.tanh_backward(grad_new, candidate)
            grad_candidates[step] = grad_candidate
            grad_reset, grad_update, grad_state_part = grad_projection[step].chunk(3, dim=1)
            torch.mul(grad_candidate, reset, out=grad_state_part)
            torch.mul(grad_state_part * projected_states[step, candidate_columns], 1 - reset, out=grad_reset)
            torch.mul(grad_new, (previous_states[step] - candidate).mul_(update), out=grad_update)
            grad_from_next_step = torch.addmm(grad_previous, grad_projection[step], weight)
        grad_weight = grad_projection.T @ previous_states
        grad_bias = grad_projection.sum(dim=0)
        # The gradient of the input projection differs from that of the state projection only in these columns.
        grad_projection[:, candidate_columns] = grad_candidates
        return grad_projection, grad_weight, grad_bias, None


class _Direction(NamedTuple):
    parameter_suffix: str
    row_positions: Tensor  # [rows]: the input position that each time-major row reads
    position_rows: Tensor  # [positions]: the time-major row that holds each position


def _pack_sequences(lengths: Tensor, batch_multiple: int) -> tuple[list[slice], list[_Direction]]:
    """Return the rows of each time step, and the mapping between rows and positions in both directions."""
    order = lengths.argsort(descending=True, stable=True)
    starts = (lengths.cumsum(0) - lengths)[order]
    lengths = lengths[order]
    is_active = torch.arange(int(lengths[0]))[:, None] < lengths  # [time steps, sequences]
    time_steps, sequences = is_active.nonzero(as_tuple=True)
    batch_sizes = (is_active.sum(dim=1) + batch_multiple - 1) // batch_multiple * batch_multiple
    boundaries = functional.pad(batch_sizes.cumsum(0), (1, 0))
    steps = [slice(start, stop) for start, stop in pairwise(boundaries.tolist())]
    rows = boundaries[time_steps] + sequences

    directions = []
    for suffix, offsets in (("", time_steps), ("_reverse", lengths[sequences] - 1 - time_steps)):
        positions = starts[sequences] + offsets
        row_positions = rows.new_zeros(steps[-1].stop).index_put((rows,), positions)
        directions.append(_Direction(suffix, row_positions, rows.index_put((positions,), rows)))
    return steps, directions


class CpuGru(FlatGru):
    """A bidirectional `FlatGru` that trains faster on CPU. Its state dict is that of the base class."""

    @classmethod
    def from_gru(cls, gru: FlatGru) -> Self:
        """Return a module that shares the parameters of `gru`.

        Args:
            gru: The bidirectional GRU to replace.

        Returns:
            A module with the same sizes.
        """
        # Initializing on the meta device draws no random numbers.
        module = cls(gru.input_size, gru.hidden_size, gru.num_layers, bidirectional=True, device="meta")
        module.load_state_dict(gru.state_dict(keep_vars=True), assign=True)
        return module.train(gru.training)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:  # type: ignore[override]
        """Run the GRU over concatenated sequences.

        Args:
            inputs: The sequences end to end, shape [positions, input_size].
            lengths: The length of each sequence, shape [sequences].

        Returns:
            The last layer's states, shape [positions, 2 * hidden_size].
        """
        if not inputs.is_cpu:
            return super().forward(inputs, lengths)
        dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else inputs.dtype
        steps, directions = _pack_sequences(lengths, _BFLOAT16_BATCH_MULTIPLE if dtype == torch.bfloat16 else 1)
        for layer in range(self.num_layers):
            outputs = []
            for suffix, row_positions, position_rows in directions:
                input_weight, state_weight, input_bias, state_bias = (
                    getattr(self, f"{name}_l{layer}{suffix}").to(dtype)
                    for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
                )
                rows = inputs.to(dtype).index_select(0, row_positions)
                projected_inputs = functional.linear(rows, input_weight, input_bias)
                states = _GruRecurrence.apply(projected_inputs, state_weight, state_bias, steps)
                outputs.append(states.index_select(0, position_rows))
            inputs = torch.cat(outputs, dim=1)
        return inputs


def use_cpu_gru(model: nn.Module) -> None:
    """Replace every `FlatGru` in `model` with a `CpuGru` that shares its parameters.

    Args:
        model: The model, which is changed in place.
    """
    for name, module in list(model.named_modules()):
        if isinstance(module, FlatGru):
            model.set_submodule(name, CpuGru.from_gru(module))
