"""The part of a network that remembers. Each core takes its state and returns the new one, so one
model can serve many writers at once."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from poetry_core.models.config import LONGEST, NetworkConfig

State = (
    Any  # a tensor (RNN, GRU), a pair (LSTM) or keys and values (Transformer); None at the start
)
Memory = tuple[Tensor, Tensor]  # keys and values, each [poems, heads, steps so far, head width]


class Block(nn.Module):
    """Attention gathers from earlier positions; a small network then works on each position."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width = config.hidden
        self.heads = config.heads
        self.attention_norm, self.work_norm = nn.RMSNorm(width), nn.RMSNorm(width)
        self.queries_keys_values = nn.Linear(width, 3 * width, bias=False)
        self.merge = nn.Linear(width, width, bias=False)
        self.widen = nn.Linear(width, 2 * width, bias=False)
        self.narrow = nn.Linear(2 * width, width, bias=False)
        self.dropout = nn.Dropout(config.dropout)

    def project(self, stream: Tensor) -> tuple[Tensor, ...]:
        """[poems, steps, width] to queries, keys and values of [poems, heads, steps, head width]."""
        together = self.queries_keys_values(self.attention_norm(stream))
        return tuple(together.unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind())

    def forward(self, stream: Tensor, memory: Memory | None) -> tuple[Tensor, Memory]:
        queries, keys, values = self.project(stream)
        visible = None
        if memory is not None:
            keys, values = torch.cat((memory[0], keys), 2), torch.cat((memory[1], values), 2)
            visible = stream.new_ones(queries.shape[2], keys.shape[2], dtype=torch.bool)
            visible = visible.tril(memory[0].shape[2])
        gathered = F.scaled_dot_product_attention(
            queries, keys, values, visible, is_causal=memory is None
        )
        stream = stream + self.dropout(self.merge(gathered.transpose(1, 2).flatten(2)))
        stream = stream + self.dropout(self.narrow(F.relu(self.widen(self.work_norm(stream)))))
        return stream, (keys, values)


class Transformer(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.enter = nn.Linear(config.embedding, config.hidden, bias=False)
        self.positions = nn.Parameter(torch.zeros(LONGEST, config.hidden))
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        self.norm = nn.RMSNorm(config.hidden)
        nn.init.constant_(self.norm.weight, 0.3)  # about the size of an LSTM's output

    def forward(self, inputs: Tensor, state: State = None) -> tuple[Tensor, State]:
        done = state[0][0].shape[2] if state else 0
        stream = self.enter(inputs) + self.positions[done : done + inputs.shape[1]]
        memories = []
        for index, block in enumerate(self.blocks):
            stream, memory = block(stream, state[index] if state else None)
            memories.append(memory)
        return self.norm(stream), memories


def repeat_state(state: State, poems: int) -> State:
    """The state of one poem, for `poems` copies of it."""
    if isinstance(state, list):  # a Transformer's memories have the batch first
        return [tuple(part.expand(poems, -1, -1, -1) for part in memory) for memory in state]
    if isinstance(state, tuple):
        return tuple(repeat_state(part, poems) for part in state)
    return None if state is None else state.repeat(1, poems, 1)


def make_core(config: NetworkConfig) -> nn.Module:
    """A module from ([poems, steps, embedding], state) to ([poems, steps, hidden], state)."""
    if config.arch == "transformer":
        return Transformer(config)
    kind = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}[config.arch]
    between_layers = config.dropout if config.layers > 1 else 0.0
    core: nn.Module = kind(
        config.embedding, config.hidden, config.layers, batch_first=True, dropout=between_layers
    )
    return core
