"""The part of a network that remembers: torch's RNN, GRU or LSTM, or the Transformer below."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from poetry_core.models.base import State
from poetry_core.models.config import LONGEST, NetworkConfig

_FARTHEST = 40  # positions further back than this are all alike to a modern block


class Past(NamedTuple):
    """What one block keeps of the positions so far, each [poems, heads, steps, head width]."""

    keys: Tensor
    values: Tensor


class Block(nn.Module):
    """Attention gathers from earlier positions; a small network then works on each position.

    A modern block learns how much each head likes each distance back, so it needs no table of
    positions and a title of any length can come first. Its small network is wider, and squared.
    """

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width, self.heads, self.modern = config.hidden, config.heads, config.modern
        wide = (3 if self.modern else 2) * width
        self.attention_norm, self.work_norm = nn.RMSNorm(width), nn.RMSNorm(width)
        self.queries_keys_values = nn.Linear(width, 3 * width, bias=False)
        self.merge = nn.Linear(width, width, bias=False)
        self.widen = nn.Linear(width, wide, bias=False)
        self.narrow = nn.Linear(wide, width, bias=False)
        self.dropout = nn.Dropout(config.dropout)
        if self.modern:
            # The first head starts out looking close by, and each next one further.
            slopes = [-0.2 / 4**head for head in range(self.heads)]
            liking = [[slope * back for back in range(_FARTHEST + 1)] for slope in slopes]
            self.distances = nn.Parameter(torch.tensor(liking))
            nn.init.zeros_(self.merge.weight)  # so the block starts as a plain wire
            nn.init.zeros_(self.narrow.weight)

    def attend(self, stream: Tensor, past: Past | None) -> tuple[Tensor, Past]:
        """Attention weights [poems, heads, steps, all steps so far], and the longer past."""
        together = self.queries_keys_values(self.attention_norm(stream))
        by_head = together.unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        queries, keys, values = by_head  # each [poems, heads, steps, head width]
        if past is not None:
            keys, values = torch.cat((past.keys, keys), 2), torch.cat((past.values, values), 2)
        positions = torch.arange(keys.shape[2], device=stream.device)
        back = positions[-stream.shape[1] :, None] - positions  # [steps, all steps]
        liking = torch.where(back < 0, -torch.inf, 0.0)  # nothing may look ahead
        if self.modern:
            liking = liking + 3 * self.distances[:, back.clamp(0, _FARTHEST)]
        scores = queries @ keys.mT / queries.shape[3] ** 0.5 + liking
        return scores.softmax(3), Past(keys, values)

    def forward(self, stream: Tensor, past: Past | None) -> tuple[Tensor, Past]:
        weights, past = self.attend(stream, past)
        gathered = (weights @ past.values).transpose(1, 2).flatten(2)  # [poems, steps, width]
        stream = stream + self.dropout(self.merge(gathered))
        active = F.relu(self.widen(self.work_norm(stream)))
        if self.modern:
            active = active * active
        return stream + self.dropout(self.narrow(active)), past


class Transformer(nn.Module):
    """Its state is a list with a Past for each block."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.enter = nn.Linear(config.embedding, config.hidden, bias=False)
        self.positions = None
        if not config.modern:
            self.positions = nn.Parameter(torch.zeros(LONGEST, config.hidden))
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        self.norm = nn.RMSNorm(config.hidden)
        nn.init.constant_(self.norm.weight, 0.3)  # about the size of an LSTM's output

    def stream_of(self, inputs: Tensor, done: int = 0) -> Tensor:
        stream: Tensor = self.enter(inputs).float()  # blocks add to it, so never in bfloat16
        if self.positions is None:
            return stream
        positions = torch.arange(done, done + inputs.shape[1], device=inputs.device)
        return stream + self.positions[positions.clamp(max=LONGEST - 1)]  # all later ones are alike

    def forward(self, inputs: Tensor, state: State = None) -> tuple[Tensor, State]:
        stream = self.stream_of(inputs, done=state[0].keys.shape[2] if state else 0)
        pasts = []
        for index, block in enumerate(self.blocks):
            stream, past = block(stream, state[index] if state else None)
            pasts.append(past)
        return self.norm(stream), pasts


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


def select_rows(state: State, rows: Tensor) -> State:
    """A core's state for some of its poems."""
    if isinstance(state, list):
        return [Past(past.keys[rows], past.values[rows]) for past in state]
    if isinstance(state, tuple):  # an LSTM's hidden state and cell
        return tuple(select_rows(part, rows) for part in state)
    return None if state is None else state[:, rows]  # [layers, poems, hidden]
