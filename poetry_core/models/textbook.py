"""The network of every tutorial: look up each character, run the core, score the next one.

Read this one first. network.py is the same idea with the aids that make it learn fast.
"""

import torch
from torch import Tensor, nn

from poetry_core.models.base import LanguageModel, State
from poetry_core.models.batch import Batch
from poetry_core.models.config import NetworkConfig
from poetry_core.models.cores import make_core, select_rows


class TextbookNetwork(LanguageModel):
    openings: Tensor

    def __init__(self, config: NetworkConfig, size: int) -> None:
        super().__init__(config)
        self.embedding = nn.Embedding(size, config.embedding)
        self.core = make_core(config)  # an RNN, a GRU, an LSTM or a Transformer
        self.dropout = nn.Dropout(config.dropout)
        self.output = nn.Linear(config.hidden, size)
        # Nothing comes before a poem's first character, so its logits come from counts.
        self.register_buffer("openings", torch.zeros(size))

    def predict_next(self, tokens: Tensor, state: State = None) -> tuple[Tensor, State]:
        vectors = self.embedding(tokens)  # [poems, steps, embedding]
        hidden, state = self.core(vectors, state)  # [poems, steps, hidden]
        return self.output(self.dropout(hidden)), state  # [poems, steps, vocabulary]

    def forward(self, batch: Batch) -> Tensor:
        first = self.openings.expand(len(batch.tokens), 1, -1)
        following, _ = self.predict_next(batch.tokens)
        return torch.cat((first, following[:, :-1]), 1)

    def step(self, batch: Batch, position: int, state: State) -> tuple[Tensor, State]:
        if position == 0:
            return self.openings.repeat(len(batch.tokens), 1), state
        logits, state = self.predict_next(batch.tokens[:, position - 1, None], state)
        return logits[:, 0], state

    def select(self, state: State, rows: Tensor) -> State:
        return select_rows(state, rows)
