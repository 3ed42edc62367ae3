"""Drawing poems from a model, many at a time, under a mask."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.modelfile.fingerprint import SHORTEST
from poetry_core.modelfile.model import Model
from poetry_core.models.batch import Prompt
from poetry_core.poem.record import split_like
from poetry_core.writing.constraints import Mask
from poetry_core.writing.decoder import Hypotheses
from poetry_core.writing.request import Request
from poetry_core.writing.rulebook import Rulebook
from poetry_core.writing.topic import closeness

_COLDEST = 1e-3  # below this, sampling is greedy
_TOPIC_PULL = 7.0  # for a model that takes no hints: logits added for each unit of cosine
_BLOCK = 64
_REDRAWS = 30


def probabilities(
    logits: Tensor, temperature: float, top_k: int, top_p: float
) -> tuple[Tensor, Tensor | None]:
    """The chances to draw from, and the tokens that they belong to (None for the whole vocabulary
    in order). Forbidden characters must already be at minus infinity."""
    tokens = None
    if temperature < _COLDEST:
        temperature, top_k = 1.0, 1
    if top_k or top_p < 1:
        logits, tokens = logits.topk(min(top_k or logits.shape[1], logits.shape[1]))
    chances = (logits / temperature).softmax(1)
    if top_p < 1:
        beyond = chances.cumsum(1) - chances >= max(top_p, 1e-9)
        chances = chances.masked_fill(beyond, 0)
        chances /= chances.sum(1, keepdim=True)
    return chances, tokens


def _spin(chances: Tensor, random: torch.Generator) -> Tensor:
    """For each row, a column drawn in proportion to its chance."""
    running = chances.cumsum(1)
    target = (1 - torch.rand(len(chances), 1, generator=random)) * running[:, -1:]
    return torch.searchsorted(running, target)[:, 0]


def draw(logits: Tensor, request: Request, random: torch.Generator) -> Tensor:
    """A block of the vocabulary and then a character in it: a running sum over the whole
    vocabulary would cost as much as the network does."""
    chances, tokens = probabilities(logits, request.temperature, request.top_k, request.top_p)
    rows = torch.arange(len(chances))
    blocks = F.pad(chances, (0, -chances.shape[1] % _BLOCK)).view(len(rows), -1, _BLOCK)
    block = _spin(blocks.sum(2), random)
    column = block * _BLOCK + _spin(blocks[rows, block], random)
    return column if tokens is None else tokens[rows, column]


class Steering(NamedTuple):
    topic: str = ""  # characters that the model knows
    manner: int = 0
    subjects: tuple[str, ...] = ()  # in place of a topic: one for each candidate


class Candidates(NamedTuple):
    texts: list[str]
    logprobs: Tensor  # [candidates, length]: the model's own, before the rules; 0 where fixed


def _avoid_copies(
    poems: Hypotheses, logits: Tensor, chosen: Tensor, line: int, again: Callable[[Tensor], Tensor]
) -> None:
    """`chosen` fills the line's last free place. Redraw wherever it completes a training line."""
    model, column = poems.model, poems.position - sum(poems.shape[:line])
    drafts = [split_like(text, poems.shape)[line] for text in poems.texts()]
    rows = torch.arange(len(chosen))
    for _ in range(_REDRAWS):
        lines = [
            drafts[row][:column] + model.vocabulary.character(token) + drafts[row][column + 1 :]
            for row, token in zip(rows.tolist(), chosen[rows].tolist(), strict=True)
        ]
        rows = rows[torch.tensor(model.copies(lines))]
        logits[rows, chosen[rows]] = -torch.inf
        rows = rows[logits[rows].amax(1).isfinite()] if len(rows) else rows
        if not len(rows):
            return
        chosen[rows] = again(logits[rows])


def sample_candidates(
    model: Model,
    rules: Rulebook,
    request: Request,
    count: int,
    random: torch.Generator,
    steering: Steering,
    skip: int = 0,
) -> Candidates:
    """Draw `count` candidates. Greedy writing would make them all alike, so there the
    k-th candidate opens with the k-th best character, counting from `skip`."""
    mask, topics = Mask(rules, model.vocabulary), steering.subjects or [steering.topic] * count
    prompts = [Prompt(topic, manner=steering.manner) for topic in topics]
    poems = Hypotheses(model, rules.form.shape, rules.fixed, prompts)
    pull = torch.zeros(())
    if steering.topic and not model.config.guided:
        pull = _TOPIC_PULL * (closeness(model, steering.topic).amax(0) - 0.3).clamp(0, 0.45)
    fan_out = request.temperature < _COLDEST

    def again(logits: Tensor) -> Tensor:
        return draw(logits, request, random)

    for line, end in enumerate(rules.form.ends):
        places = range(poems.position, end + 1)
        free = [position for position in places if rules.is_free(position)]
        poems.tell_rhyme(mask.rhymes.sound_ahead(poems.tokens, poems.position, end), end + 1)
        for position in places:
            if position not in free:
                poems.write(poems.tokens[:, rules.repeats.get(position, position)].clone())
                continue
            allowed = mask.allowed(poems.tokens, position)
            logits = torch.where(allowed, poems.outlook() + pull, -torch.inf)
            if fan_out:
                options = logits[0].argsort(descending=True)[: int(logits[0].isfinite().sum())]
                chosen, fan_out = options[(skip + torch.arange(count)) % len(options)], False
            else:
                chosen = again(logits)
            if rules.tidy and position == free[-1] and len(places) >= SHORTEST:
                _avoid_copies(poems, logits, chosen, line, again)
            poems.write(chosen)
    return Candidates(poems.texts(), poems.logprobs * mask.tones.free)


def sample(
    model: Model,
    rules: Rulebook,
    request: Request,
    count: int,
    random: torch.Generator,
    skip: int = 0,
) -> list[str]:
    """Texts straight from the model and the mask, with nothing ranked."""
    return sample_candidates(model, rules, request, count, random, Steering(), skip).texts
