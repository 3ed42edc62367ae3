"""The network of every tutorial: look up the last character, run the core, score the next one.

Read this one first. network.py is the same idea with the help that makes it learn fast.
"""

import torch
from torch import Tensor, nn

from poetry_core.models.base import EVERYWHERE, LanguageModel
from poetry_core.models.batch import Batch
from poetry_core.models.config import NetworkConfig
from poetry_core.models.cores import State, make_core
from poetry_core.models.vocabulary import BLANK


class TextbookNetwork(LanguageModel):
    openings: Tensor

    def __init__(self, config: NetworkConfig, size: int) -> None:
        super().__init__(config)
        self.embedding = nn.Embedding(size, config.embedding)
        self.core = make_core(config)
        self.output = nn.Linear(config.hidden, size)
        # Nothing comes before a poem's first character, so that one is drawn from counts.
        self.register_buffer("openings", torch.zeros(size))

    def forward(
        self, batch: Batch, span: slice = EVERYWHERE, state: State = None
    ) -> tuple[Tensor, State]:
        start, stop, _ = span.indices(batch.tokens.shape[1])
        previous = batch.tokens[:, max(start - 1, 0) : stop - 1]
        parts = [self.openings.expand(len(previous), 1, -1)] if start == 0 else []
        if previous.shape[1]:
            hidden, state = self.core(self.embedding(previous), state)  # [poems, steps, hidden]
            parts.append(self.output(hidden))
        logits = torch.cat(parts, 1)
        logits[..., BLANK] = -torch.inf
        return logits, state

    def core_inputs(self, batch: Batch) -> Tensor:
        inputs: Tensor = self.embedding(batch.tokens[:, :-1])
        return inputs

    def vectors(self) -> Tensor:
        return self.embedding.weight.detach()
