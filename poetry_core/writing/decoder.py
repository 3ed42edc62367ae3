"""The one way that a network is driven a character at a time. Writing, revising and the Inside tab
all go through it."""

from collections.abc import Sequence

import torch
from torch import Tensor

from poetry_core.modelfile.model import Model
from poetry_core.models.base import log_probabilities
from poetry_core.models.batch import Batch, Prompt, make_batch, make_hints
from poetry_core.models.vocabulary import BLANK
from poetry_core.poem.record import LOST, Shape, split_like


class Hypotheses:
    """Poems of one shape, being written side by side. `position` is the next place to fill."""

    @torch.no_grad()
    def __init__(
        self,
        model: Model,
        shape: Shape,
        fixed: dict[int, str],
        prompts: Sequence[Prompt] | None = None,
    ) -> None:
        """One hypothesis for each prompt, and a guided model is told what is fixed ahead. With no
        prompts there is one hypothesis, and the model is told nothing."""
        self.model, self.shape, self.fixed = model, shape, fixed
        lines = split_like("".join(fixed.get(at, LOST) for at in range(sum(shape))), shape)
        batch = make_batch([lines] * (len(prompts) if prompts else 1), model.vocabulary)
        if prompts and model.config.guided:
            batch = batch._replace(hints=make_hints(prompts, batch.tokens, model.vocabulary))
        self.batch: Batch = batch
        self.position = 0
        self.origins = torch.arange(len(self))  # the prompt that each one began with
        self.logprobs = torch.zeros(batch.tokens.shape)  # the model's own, of what is written
        self._state = model.network.start(batch)
        self._outlook: Tensor | None = None

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def tokens(self) -> Tensor:
        """[hypotheses, length]: blank where nothing is written or fixed."""
        return self.batch.tokens

    def spell(self, tokens: Tensor, start: int = 0) -> list[str]:
        """Rows of tokens from position `start` on, as text. A fixed character is spelt even if the
        model does not know it."""
        codes = self.model.vocabulary.codes[tokens.numpy()]
        for position, character in self.fixed.items():
            if 0 <= position - start < codes.shape[1]:
                codes[:, position - start] = ord(character)
        texts: list[str] = codes.view(f"U{codes.shape[1]}")[:, 0].tolist()
        return texts

    def texts(self) -> list[str]:
        return self.spell(self.tokens)

    def _predict(self, span: slice) -> Tensor:
        """[hypotheses, steps, vocabulary]. The network's state moves on past the span."""
        logits, self._state = self.model.network.steps(self.batch, span, self._state)
        return log_probabilities(logits)

    @torch.no_grad()
    def outlook(self) -> Tensor:
        """[hypotheses, vocabulary]: the log probability of each character at `position`."""
        if self._outlook is None:
            self._outlook = self._predict(slice(self.position, self.position + 1))[:, 0]
        return self._outlook

    def write(self, tokens: Tensor) -> None:
        """Fill `position` with a token for each hypothesis, and move on."""
        logprobs = self.outlook().gather(1, tokens[:, None])[:, 0]
        self.logprobs[:, self.position] = logprobs.masked_fill(tokens == BLANK, 0)
        self.tokens[:, self.position] = tokens
        self.position, self._outlook = self.position + 1, None

    @torch.no_grad()
    def read_to(self, position: int) -> None:
        """Pass over the characters that are already in place, all at once."""
        if self.position < position and self._outlook is not None:
            self.write(self.tokens[:, self.position].clone())
        if self.position < position:
            span = slice(self.position, position)
            tokens = self.tokens[:, span]
            logprobs = self._predict(span).gather(2, tokens[..., None])[..., 0]
            self.logprobs[:, span] = logprobs.masked_fill(tokens == BLANK, 0)
            self.position = position

    def select(self, rows: Tensor) -> None:
        """Keep these hypotheses. One that is named twice goes on as two."""
        self.batch = self.batch.map(lambda part: part[rows])
        self.origins, self.logprobs = self.origins[rows], self.logprobs[rows]
        self._state = self.model.network.select(self._state, rows)
        if self._outlook is not None:
            self._outlook = self._outlook[rows]

    def tell_rhyme(self, sounds: Tensor, stop: int) -> None:
        """Tell a guided model the sound [hypotheses] on which the line up to `stop` must end."""
        if self.batch.hints:
            self.batch.hints.rhyme[:, self.position : stop] = sounds[:, None]
