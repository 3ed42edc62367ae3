"""Keeping a poem to its subject. A small model soon forgets its title, and slips into whatever
usually comes next. So it reads each poem twice, with the title and without, and the characters that
the title makes likelier are made likelier still (classifier-free guidance)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from poetry_core.modelfile.model import Model
from poetry_core.models.base import log_probabilities
from poetry_core.models.batch import Batch, Prompt
from poetry_core.poem.record import Shape
from poetry_core.writing.decoder import Hypotheses

_STRENGTH = 0.7
# In nats. Unbounded, the poem would echo the title's own characters.
_LEAST_GAIN, _MOST_GAIN = -2.0, 1.5
_USUAL_GAIN = 0.5  # taken off, so that the result stays on the scale of log probabilities


class Emphasised(Hypotheses):
    """For a model that reads titles. Its outlook is the emphasised one."""

    @torch.no_grad()
    def __init__(
        self, model: Model, shape: Shape, fixed: dict[int, str], prompts: Sequence[Prompt]
    ) -> None:
        super().__init__(model, shape, fixed, prompts)
        self._untold_state = model.network.start(self._untold_batch())

    def _untold_batch(self) -> Batch:
        hints = self.batch.hints
        assert hints is not None
        nothing = hints.topic[:, :0]
        return self.batch._replace(hints=hints._replace(topic=nothing, roles=nothing))

    def _predict(self, span: slice) -> Tensor:
        told, network = super()._predict(span), self.model.network
        logits, self._untold_state = network.steps(self._untold_batch(), span, self._untold_state)
        gain = (told - log_probabilities(logits)).nan_to_num_().clamp_(_LEAST_GAIN, _MOST_GAIN)
        return told + _STRENGTH * (gain - _USUAL_GAIN)

    def select(self, rows: Tensor) -> None:
        super().select(rows)
        self._untold_state = self.model.network.select(self._untold_state, rows)
