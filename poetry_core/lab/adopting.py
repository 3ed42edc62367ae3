"""Writing poems with any torch module that predicts the next character."""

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
from poetry_core.text import InputError
from poetry_core.training.data import Data


class Adopted(LanguageModel):
    def __init__(self, module: nn.Module, size: int) -> None:
        super().__init__(NetworkConfig(plain=True))
        self.module, self.size = module, size

    def forward(self, batch: Batch) -> Tensor:
        logits: Tensor = self.module(batch.earlier())
        return logits

    def vectors(self) -> Tensor:
        tables = (part.weight for part in self.modules() if isinstance(part, nn.Embedding))
        table = next((table for table in tables if len(table) == self.size), None)
        return torch.zeros(self.size, 2) if table is None else table.detach()


def adopt(module: nn.Module, vocabulary: Vocabulary, poems: Sequence[Poem]) -> Model:
    network = Adopted(module, vocabulary.size).cpu().eval()
    with torch.no_grad():
        logits = module(torch.zeros(2, 3, dtype=torch.long))
    if not isinstance(logits, Tensor) or logits.shape != (2, 3, vocabulary.size):
        raise InputError(
            f"The module must turn tokens [poems, length] into logits [poems, length, {vocabulary.size}].",
            f"模块须把 [诗数, 长度] 的编号变成 [诗数, 长度, {vocabulary.size}] 的 logits。",
        )
    data = Data(poems, vocabulary, held_out=())
    openings = "".join(filter(vocabulary.spells, data.openings))
    counts = data.counts[: vocabulary.size]
    return Model(network, vocabulary, counts, openings, [make_fingerprint(data.lines)])
