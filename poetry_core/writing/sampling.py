"""Drawing poems from a model, many at a time, under a mask."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.models.batch import Batch, Hints, announce
from poetry_core.models.fingerprint import SHORTEST
from poetry_core.models.model import Model
from poetry_core.models.places import layout
from poetry_core.prosody.books import nearest_sound
from poetry_core.writing.mask import Mask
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


def blank_batch(model: Model, mask: Mask, steering: Steering) -> Batch:
    """The batch that a poem is written into, with whatever hints the model can take."""
    poems = len(mask.tokens)
    places = torch.from_numpy(layout(mask.rules.form.shape)).long().expand(poems, -1, -1)
    if not model.config.guided:
        return Batch(mask.tokens, places)
    topics = steering.subjects or [steering.topic] * poems
    width = max(*map(len, topics), 1)
    characters = model.vocabulary.encode("".join(topic.ljust(width) for topic in topics))
    topic = torch.from_numpy(characters).long().view(poems, width)
    manner = torch.full((poems,), steering.manner)
    return Batch(
        mask.tokens,
        places,
        Hints(torch.zeros_like(mask.tokens), *announce(mask.tokens), topic, manner),
    )


def tell_rhyme(hints: Hints, mask: Mask, start: int, end: int) -> None:
    """Tell the model, for each poem whose rhyme is decided, the sound that this line must end on."""
    rules, index = mask.rules, mask.set_at.get(end)
    if index is None or end == rules.rhymes[index].opening:
        return
    level = rules.patterns[0][end] == "平"
    open_groups = mask.open[index]
    for group in open_groups[open_groups.sum(1) == 1].any(0).nonzero()[:, 0].tolist():
        decided = open_groups[:, group] & (open_groups.sum(1) == 1)
        hints.rhyme[decided, start : end + 1] = nearest_sound(
            rules.book, (mask.sounds.groups[group], level)
        )


def _texts(model: Model, rules: Rulebook, tokens: Tensor, start: int = 0) -> list[str]:
    character = model.vocabulary.character
    return [
        "".join(rules.fixed.get(at) or character(token) for at, token in enumerate(row, start))
        for row in tokens.tolist()
    ]


def _avoid_copies(
    model: Model,
    mask: Mask,
    logits: Tensor,
    chosen: Tensor,
    position: int,
    line: slice,
    again: Callable[[Tensor], Tensor],
) -> None:
    """`position` is the line's last free one. Redraw wherever it completes a training line."""
    rows = torch.arange(len(chosen))
    for _ in range(_REDRAWS):
        lines = mask.tokens[rows, line]
        lines[:, position - line.start] = chosen[rows]
        rows = rows[torch.tensor(model.copies(_texts(model, mask.rules, lines, line.start)))]
        logits[rows, chosen[rows]] = -torch.inf
        rows = rows[logits[rows].amax(1).isfinite()] if len(rows) else rows
        if not len(rows):
            return
        chosen[rows] = again(logits[rows])


@torch.no_grad()
def sample(
    model: Model,
    rules: Rulebook,
    request: Request,
    poems: int,
    random: torch.Generator,
    steering: Steering,
    skip: int = 0,
) -> Candidates:
    """Draw `poems` candidates. Greedy writing would make them all alike, so there the
    k-th candidate opens with the k-th best character, counting from `skip`."""
    mask = Mask(rules, model.vocabulary, poems)
    batch = blank_batch(model, mask, steering)
    pull = None
    if steering.topic and not model.config.guided:
        pull = _TOPIC_PULL * (closeness(model, steering.topic).amax(0) - 0.3).clamp(0, 0.45)
    logprobs = torch.zeros(mask.tokens.shape)
    state, read, fan_out = None, 0, request.temperature < _COLDEST

    def again(logits: Tensor) -> Tensor:
        return draw(logits, request, random)

    for end, size in zip(rules.form.ends, rules.form.shape, strict=True):
        line = slice(end + 1 - size, end + 1)
        free = [position for position in range(line.start, line.stop) if mask.is_free(position)]
        if batch.hints:
            tell_rhyme(batch.hints, mask, line.start, end)
        for position in range(line.start, line.stop):
            if position not in free:
                mask.advance(position)
                continue
            logits, state = model.network(batch, slice(read, position + 1), state)
            read, logits = position + 1, logits[:, -1].log_softmax(1)
            believed = logits
            logits = torch.where(
                mask.allowed(position), logits if pull is None else logits + pull, -torch.inf
            )
            if fan_out:
                options = logits[0].argsort(descending=True)[: int(logits[0].isfinite().sum())]
                chosen, fan_out = options[(skip + torch.arange(poems)) % len(options)], False
            else:
                chosen = again(logits)
            if rules.tidy and position == free[-1] and size >= SHORTEST:
                _avoid_copies(model, mask, logits, chosen, position, line, again)
            mask.advance(position, chosen)
            logprobs[:, position] = believed.gather(1, chosen[:, None])[:, 0]
    return Candidates(_texts(model, rules, mask.tokens), logprobs)
