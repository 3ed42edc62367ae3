"""Writing poems with any torch module that predicts the next character."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from poetry_core.modelfile.fingerprint import make_fingerprint
from poetry_core.modelfile.model import Model
from poetry_core.models.base import LanguageModel
from poetry_core.models.batch import Batch
from poetry_core.models.config import NetworkConfig
from poetry_core.models.vocabulary import Vocabulary
from poetry_core.poem.record import Poem
from poetry_core.text import InputError, Text, require_range
from poetry_core.training.data import Data


class Adopted(LanguageModel):
    def __init__(self, module: nn.Module, size: int) -> None:
        super().__init__(NetworkConfig(plain=True))
        self.module, self.size = module, size

    def forward(self, batch: Batch) -> Tensor:
        return self.predict_next(batch.earlier())

    def predict_next(self, tokens: Tensor) -> Tensor:
        """Many modules return their state too, after the logits."""
        result = self.module(tokens)
        logits: Tensor = result[0] if isinstance(result, tuple) else result
        return logits

    def vectors(self) -> Tensor:
        tables = (part.weight for part in self.modules() if isinstance(part, nn.Embedding))
        table = next((table for table in tables if len(table) == self.size), None)
        return torch.zeros(self.size, 2) if table is None else table.detach()


@torch.no_grad()
def _require_a_language_model(network: Adopted) -> None:
    tokens = torch.zeros(2, 3, dtype=torch.long)
    logits = network.predict_next(tokens)
    if not isinstance(logits, Tensor) or logits.shape != (2, 3, network.size):
        raise InputError(
            f"The module must turn tokens [poems, length] into logits [poems, length, {network.size}].",
            f"模块须把 [诗数, 长度] 的编号变成 [诗数, 长度, {network.size}] 的 logits。",
        )
    tokens[0, -1] = 1  # this may change the logits at that one place, and nowhere else
    moved = (network.predict_next(tokens) - logits).abs().amax(2) > 1e-4
    if moved[1].any():
        raise InputError(
            "The module mixes one poem with another. Give its layers batch_first=True.",
            "这个模块把不同的诗混在了一起，请给它的层加上 batch_first=True。",
        )
    if moved[0, :-1].any():
        raise InputError(
            "The module sees the characters that it should predict. Make it read one way only, or give its attention a causal mask.",
            "这个模块能看到它要预测的字。请让它只单向读，或给注意力加上因果掩码。",
        )


def adopt(module: nn.Module, vocabulary: Vocabulary, poems: Sequence[Poem]) -> Model:
    """It takes a copy, so the module stays on its device and in its mode, to be trained further."""
    require_range(Text("The number of poems", "诗数"), len(poems), 1, 10**9)
    network = Adopted(copy.deepcopy(module), vocabulary.size).cpu().eval()
    _require_a_language_model(network)
    data = Data(poems, vocabulary, held_out=())
    openings = "".join(filter(vocabulary.spells, data.openings))
    counts = data.counts[: vocabulary.size]
    return Model(network, vocabulary, counts, openings, [make_fingerprint(data.lines)])
