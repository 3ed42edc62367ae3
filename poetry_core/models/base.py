"""The one interface behind every architecture."""

from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from poetry_core.models.batch import Batch
from poetry_core.models.config import NetworkConfig
from poetry_core.models.vocabulary import BLANK

State = Any  # whatever a model remembers of the poems so far


def log_probabilities(logits: Tensor) -> Tensor:
    """Over the last dimension. The blank is never predicted, so its logit is overwritten."""
    logits[..., BLANK] = -torch.inf
    return logits.log_softmax(-1)


class LanguageModel(nn.Module):
    """Training calls `forward` on whole poems. Writing calls `start`, then `step` for each position.

    A model takes its state and returns the new one, so it can serve many writers at once. Only
    `forward` is required: the other methods have slow defaults that work for any model.
    """

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config

    def forward(self, batch: Batch) -> Tensor:
        """Logits [poems, length, vocabulary], each from the characters before its position."""
        raise NotImplementedError

    def start(self, batch: Batch) -> State:
        """The state before the first character."""
        return None

    def step(self, batch: Batch, position: int, state: State) -> tuple[Tensor, State]:
        """Logits [poems, vocabulary] for one position, and the state to pass for the next."""
        return self.forward(batch)[:, position], state

    def steps(self, batch: Batch, span: slice, state: State) -> tuple[Tensor, State]:
        """The same for several positions that are already written: [poems, steps, vocabulary]."""
        each = []
        for position in range(span.start, span.stop):
            logits, state = self.step(batch, position, state)
            each.append(logits)
        return torch.stack(each, 1), state

    def select(self, state: State, rows: Tensor) -> State:
        """The state of some of the poems. A row may be taken more than once."""
        return state

    def vectors(self) -> Tensor:
        """[vocabulary, embedding]: what the model takes each character to mean."""
        table = next(part for part in self.modules() if isinstance(part, nn.Embedding))
        return table.weight.detach()

    @property
    def device(self) -> torch.device:
        return next(chain(self.parameters(), self.buffers())).device
