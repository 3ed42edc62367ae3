"""The aid that saves the most training: counts of which character followed which.

Gradient descent needs many passes to learn that 蜓 follows 蜻; counting needs one, and is a hundred
times quicker. So the counts give each candidate a bonus, and the network learns only what they miss
(tones, rhyme, parallelism, sense) and how far to trust them at each step.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from poetry_core.models.batch import Batch
from poetry_core.models.ngram import tally
from poetry_core.models.places import PLACES
from poetry_core.models.vocabulary import BLANK, Integers

COUNTED = 6000  # only ids below this are counted; a pair's key is first * COUNTED + second
_DISCOUNT = 0.75
_STEPS = 20  # the table holds a bonus in twentieths of a nat, to fit in a byte
_MOST = torch.iinfo(torch.int16).max


def count_followers(tokens: Tensor, line_starts: Integers) -> tuple[Tensor, Tensor]:
    """Sorted keys and their counts. A line's first character follows the blank."""
    second = tokens.numpy()
    keys = np.roll(second, 1)  # each pair's first character; it becomes the pair's key in place
    keys[line_starts] = BLANK
    counted = (keys < COUNTED) & (second < COUNTED) & (second != BLANK)
    keys *= COUNTED
    keys += second
    return tally(torch.from_numpy(keys[counted]))


def _packed(gain: Tensor) -> Tensor:
    """The table's entry for a pair that is 1 + `gain` times as likely as if it were never seen."""
    return (_STEPS * gain.clamp(min=0).log1p()).round().clamp(max=255).byte()


class Followers(nn.Module):
    keys: Tensor
    counts: Tensor
    shares: Tensor  # [ids]: each character's share of the distinct pairs, as their second
    spare: Tensor  # [ids]: what each first character's pairs gave up to the discount
    table: Tensor  # [ids, ids]: each pair's bonus

    def __init__(self, hidden: int, size: int) -> None:
        super().__init__()
        self.ids = min(size, COUNTED) + 1  # the last stands for all that are not counted
        self.trust = nn.Linear(hidden, 1)
        self.place_trust = nn.Parameter(torch.zeros(PLACES, 1))
        nn.init.zeros_(self.trust.weight)
        nn.init.constant_(self.trust.bias, 0.8)
        for name in ("keys", "counts", "shares", "spare", "table"):
            self.register_buffer(name, torch.zeros(0), persistent=name in ("keys", "counts"))

    def set_counts(self, keys: Tensor, counts: Tensor) -> None:
        self.keys, self.counts = keys.int(), counts.clamp(max=_MOST).short()
        first, second = keys.long() // COUNTED, keys.long() % COUNTED
        self.shares = (torch.bincount(second, minlength=self.ids) + 0.5) / len(keys)
        self.spare = _DISCOUNT * torch.bincount(first, minlength=self.ids) + 1
        self.table = torch.zeros(self.ids, self.ids, dtype=torch.uint8)
        self.table[first, second] = _packed((self.counts - _DISCOUNT) / self._share(first, second))

    def _share(self, first: Tensor, second: Tensor) -> Tensor:
        """The count that Kneser-Ney (ngram.py) grants a pair even if it has never been seen."""
        return self.spare[first] * self.shares[second]

    def _bonus_less_one(self, first: Tensor, second: Tensor) -> Tensor:
        gain = (self.table[first, second] / _STEPS).expm1()
        return _packed(gain - 1 / self._share(first, second))

    def _bonuses(self, previous: Tensor, ids: Tensor) -> Tensor:
        """[previous, ids]. Copying the table's long rows is most of the work."""
        if len(ids) == self.ids - 1 == int(ids[-1]) + 1:  # the whole vocabulary
            return self.table.index_select(0, previous)[:, :-1]
        distinct, row = previous.unique(return_inverse=True)
        bonuses = self.table.index_select(0, distinct).gather(1, ids.expand(len(distinct), -1))
        return bonuses.index_select(0, row)

    def forward(
        self, logits: Tensor, hidden: Tensor, batch: Batch, span: slice, ids: Tensor, by_place: bool
    ) -> None:
        """Adds to `logits` [poems * steps, characters] in place. `ids` are those characters'."""
        ids, layout = ids.clamp(max=self.ids - 1), batch.layout.at(span)
        previous = ids[batch.earlier()[:, span] * (layout.column > 0)].flatten()
        bonus = self._bonuses(previous, ids)
        if self.training:
            # The pair to be predicted is in its own count. Left there, it would teach the network
            # to trust every pair that was seen once.
            target = batch.tokens[:, span].flatten()
            bonus.scatter_(1, target[:, None], self._bonus_less_one(previous, ids[target])[:, None])
        trust = self.trust(hidden)
        if by_place:
            trust = trust + F.embedding(layout.rows, self.place_trust).sum(2)
        logits.addcmul_((trust.flatten(0, 1) / _STEPS).to(logits.dtype), bonus.to(logits.dtype))
