"""The one interface behind every architecture."""

from torch import Tensor, nn

from poetry_core.models.batch import Batch
from poetry_core.models.config import NetworkConfig
from poetry_core.models.cores import State

EVERYWHERE = slice(0, None)


class LanguageModel(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config

    def forward(
        self, batch: Batch, span: slice = EVERYWHERE, state: State = None
    ) -> tuple[Tensor, State]:
        """Logits [poems, steps, vocabulary] for the positions in `span`, each from the characters
        before it. `state` is what the call for the previous span returned."""
        raise NotImplementedError

    def vectors(self) -> Tensor:
        """[vocabulary, embedding]: what the model takes each character to mean."""
        raise NotImplementedError
