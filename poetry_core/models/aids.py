"""What the default network is given, so that it need not spend its training on discovering it.

How far it leans on each aid is learned. Nothing here forces a rule; that is writing/'s job.
Adam moves every weight at about the same speed, so a gain is a learning rate by other means.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from poetry_core.models.batch import Batch
from poetry_core.models.config import SOUNDS
from poetry_core.models.places import HEARD_ENDS, PLACES, Layout

# A cue is a number that the network gives out at each step: how much to favour a set of characters.
RHYME_CUES = 2 * HEARD_ENDS  # each earlier line end, in the strict rhyme book and in the loose one
REPEAT_CUES = 3  # the character just written, the rest of this line, and the lines before
TOPIC_CUES = 1
CUES = RHYME_CUES + REPEAT_CUES + TOPIC_CUES


class Bonus(NamedTuple):
    """Amounts to add to a few characters' logits."""

    tokens: Tensor  # [poems, few]
    amounts: Tensor  # [poems, steps, few]


class Places(nn.Module):
    """An embedding for each place in a form, so the network need not learn to count characters.
    A place also has cues of its own: the end of an even line favours rhyme, whatever came before."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(PLACES, width + CUES))
        nn.init.normal_(self.table[:, :width], std=0.15)

    def forward(self, layout: Layout) -> tuple[Tensor, Tensor]:
        """Vectors [poems, steps, width] and cues [poems, steps, CUES]."""
        summed = F.embedding(layout.rows, self.table).sum(2)
        vectors, cues = summed.split((summed.shape[2] - CUES, CUES), 2)
        return 1.5 * vectors, 5 * cues


class Shortcut(nn.Module):
    """A path from the characters in view straight to the prediction. Word pairs and antitheses
    (明 then 月; 山 below 水) are learned here at once, and the core only decides when they apply."""

    def __init__(self, context: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(context, width, bias=False)
        nn.init.zeros_(self.project.weight)

    def forward(self, context: Tensor, gate: Tensor) -> Tensor:
        """From two of [poems, steps, context] to [poems, steps, width]."""
        projected: Tensor = self.project(context * (1 + gate))
        return 0.2 * projected


class Pairs(nn.Module):
    """An embedding for each common pair of characters. Most words are pairs, and 东 and 风 alone
    do not say that 东风 is the wind of spring."""

    BASE = 2**20  # a pair's key is first * BASE + second
    WIDTH = 32
    keys: Tensor  # [pairs], sorted. Training fills it in.

    def __init__(self, count: int, width: int) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(count, dtype=torch.long))
        self.table = nn.Parameter(torch.zeros(count, self.WIDTH))
        self.project = nn.Linear(self.WIDTH, width, bias=False)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """From tokens [poems, steps] to [poems, steps, width]; zero for a pair that has no row."""
        key = first * self.BASE + second
        row = torch.searchsorted(self.keys, key).clamp(max=len(self.keys) - 1)
        known = self.keys[row] == key
        if self.training:  # or it would learn its poems by heart
            known &= torch.rand(known.shape, device=known.device) > 0.2
        vectors: Tensor = self.project(F.embedding(row, self.table, sparse=True) * known[..., None])
        return vectors


class RhymeBonus(nn.Module):
    """At a line's end, raises or lowers all that rhymes with each of the last few line ends. A rhyme
    is a set of unrelated characters, which no one direction among the embeddings can pick out."""

    def forward(
        self, logits: Tensor, cues: Tensor, batch: Batch, span: slice, sounds: Tensor
    ) -> None:
        """Adds to `logits` [poems * steps, vocabulary] in place. `sounds` is [vocabulary, 2]."""
        ends = batch.layout.ends[:, span]
        poem, step = ends[..., 0].nonzero(as_tuple=True)  # the line ends that follow another
        if not len(poem):
            return
        heard = sounds[batch.pointed_at(ends)[poem, step]].flatten(1).long()  # [ends, RHYME_CUES]
        strengths = (cues[poem, step] * (heard > 0)).to(logits.dtype)
        liking = logits.new_zeros(len(poem), SOUNDS).scatter_add(1, heard, strengths)
        strict, loose = (book.long().expand(len(poem), -1) for book in sounds.T)
        amounts = liking.gather(1, strict) + liking.gather(1, loose)  # [ends, vocabulary]
        logits.index_add_(0, poem * ends.shape[1] + step, amounts)


class RepeatBonus(nn.Module):
    """Raises or lowers the characters already used. Poets double a character (萧萧) but otherwise
    shun repeats, and a core cannot remember fifty characters exactly."""

    JUST_WRITTEN, THIS_LINE, EARLIER_LINES = range(REPEAT_CUES)

    def forward(self, cues: Tensor, batch: Batch, span: slice) -> Bonus:
        line = batch.layout.line
        position = torch.arange(line.shape[1], device=line.device)
        back = position[span, None] - position  # [steps, length]
        in_line = torch.where(back > 1, self.THIS_LINE, self.JUST_WRITTEN)
        kind = torch.where(line[:, span, None] == line[:, None], in_line, self.EARLIER_LINES)
        return Bonus(batch.tokens, cues.gather(2, kind) * (back > 0))
