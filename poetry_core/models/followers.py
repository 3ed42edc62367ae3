"""The aid that saves the most training: counts of which character followed which.

Gradient descent needs many passes to learn that 蜓 follows 蜻; counting needs one, and is a hundred
times quicker. So the counts give each candidate a bonus, and the network learns only what they miss
(tones, rhyme, parallelism, sense) and how far to trust them at each step.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from poetry_core.models.batch import Batch
from poetry_core.models.ngram import tally
from poetry_core.models.places import PLACES
from poetry_core.models.vocabulary import BLANK

COUNTED = 6000  # only ids below this are counted; a pair's key is first * COUNTED + second
_DISCOUNT = 0.75
_STEPS = 20  # the table holds a bonus in twentieths of a nat, to fit in a byte
_MOST = torch.iinfo(torch.int16).max


def count_followers(tokens: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
    """Sorted keys and their counts. A line's first character follows the blank."""
    previous = F.pad(tokens, (1, 0))[:-1] * (columns > 0)
    keys = previous * COUNTED + tokens
    return tally(keys[(tokens != BLANK) & (torch.maximum(previous, tokens) < COUNTED)])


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
        self.table[first, second] = self._bonus(first, second, self.counts)

    def _bonus(self, first: Tensor, second: Tensor, count: Tensor) -> Tensor:
        """How much likelier Kneser-Ney (ngram.py) finds the pair than if it had never been seen."""
        gain = (count - _DISCOUNT).clamp(min=0) / (self.spare[first] * self.shares[second])
        return (_STEPS * gain.log1p()).round().clamp(max=255).byte()

    def _bonus_less_one(self, first: Tensor, second: Tensor) -> Tensor:
        key = (first * COUNTED + second).int()
        row = torch.searchsorted(self.keys, key).clamp(max=len(self.keys) - 1)
        return self._bonus(first, second, (self.counts[row] - 1) * (self.table[first, second] > 0))

    def forward(
        self, logits: Tensor, hidden: Tensor, batch: Batch, span: slice, ids: Tensor, by_place: bool
    ) -> None:
        """Adds to `logits` [poems * steps, characters] in place. `ids` are those characters'."""
        is_whole_vocabulary = len(ids) == self.ids - 1 == int(ids[-1]) + 1
        ids, layout = ids.clamp(max=self.ids - 1), batch.layout.at(span)
        previous = ids[batch.earlier()[:, span] * (layout.column > 0)].flatten()
        rows = self.table.index_select(0, previous)  # [poems * steps, self.ids]
        bonus = rows[:, :-1] if is_whole_vocabulary else rows.gather(1, ids.expand(len(rows), -1))
        if self.training:
            # The pair to be predicted is in its own count. Left there, it would teach the network
            # to trust every pair that was seen once.
            target = batch.tokens[:, span].flatten()
            bonus.scatter_(1, target[:, None], self._bonus_less_one(previous, ids[target])[:, None])
        trust = self.trust(hidden)
        if by_place:
            trust = trust + F.embedding(layout.rows, self.place_trust).sum(2)
        logits.addcmul_((trust.flatten(0, 1) / _STEPS).to(logits.dtype), bonus.to(logits.dtype))
