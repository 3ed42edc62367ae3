"""How a network takes hints. Training withholds each one at random, so all are optional."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from poetry_core.models.aids import Bonus
from poetry_core.models.batch import REACH, ROLES, Batch, Hints
from poetry_core.models.config import SOUNDS, NetworkConfig
from poetry_core.poem.mood import MOODS


class Guide(nn.Module):
    """Turns the rhyme, the manner, the next fixed character and the topic into vectors."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width = config.embedding
        self.rhymes = nn.Parameter(torch.zeros(SOUNDS, width))
        self.manners = nn.Parameter(torch.zeros(len(config.manners) + 1, width))
        self.distances = nn.Parameter(torch.zeros(REACH + 1, width))
        fading = [[(1 - distance / REACH) ** 4] * width for distance in range(REACH + 1)]
        self.nearness = nn.Parameter(torch.tensor(fading))
        self.topic = nn.Parameter(torch.zeros(width, width).fill_diagonal_(0.5))

    def told(self, hints: Hints, span: slice) -> Tensor:
        """[poems, steps, width], to add to the core's input."""
        rhyme = F.embedding(hints.rhyme[:, span], self.rhymes)
        distance = F.embedding(hints.distance[:, span], self.distances)
        return rhyme + distance + self.manners[hints.manner, None]

    def goal(self, hints: Hints, span: slice, ahead: Tensor, topic: Tensor) -> Tensor:
        """[poems, steps, width]: the meaning that the poem is heading for. `ahead` and `topic` are
        the embeddings of those hints' characters."""
        distance = hints.distance[:, span]
        coming = ahead * F.embedding(distance, self.nearness) * (distance > 0)[..., None]
        given = (hints.topic > 0)[..., None]
        gist = (topic * given).sum(1) / given.sum(1).clamp(min=1).sqrt()
        return coming + (gist @ self.topic)[:, None]


class Pointer(nn.Module):
    """Lets a titled network copy from its prompt. The core reads the prompt before the poem and
    leaves a key at each character; at each step, a query says which of them to write now."""

    WIDTH = 32

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.roles = nn.Parameter(torch.zeros(ROLES, config.embedding))
        nn.init.normal_(self.roles, std=0.5)
        self.moods = nn.Parameter(torch.zeros(len(MOODS) + 1, config.embedding))
        self.key = nn.Linear(config.hidden, self.WIDTH, bias=False)
        self.query = nn.Linear(config.hidden, self.WIDTH)
        # By role: how much to favour a character at all, and just after its own neighbour.
        self.liking = nn.Parameter(torch.full((ROLES, 2), 0.2))

    def forward(self, hidden: Tensor, keys: Tensor, batch: Batch, span: slice) -> Bonus:
        """`hidden` is [poems, steps, hidden] and `keys` is [poems, prompt length, WIDTH]."""
        assert batch.hints is not None
        topic, previous = batch.hints.topic, batch.earlier()
        at_all, in_order = (10 * self.liking[batch.hints.roles][:, None]).unbind(3)
        neighbour = F.pad(topic, (1, 0))[:, None, :-1]  # [poems, 1, prompt length]
        follows = (previous[:, span, None] == neighbour) & (neighbour > 0)
        amounts = self.query(hidden) @ keys.mT + at_all + in_order * follows
        used = (previous[..., None] == topic[:, None]).cumsum(1)[:, span] > 0
        return Bonus(topic, amounts * ~used)
