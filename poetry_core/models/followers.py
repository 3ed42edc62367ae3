"""The aid that saves the most training: counts of which character followed which.

Gradient descent needs many passes to learn that 蜓 follows 蜻; counting needs one, and is a hundred
times quicker. So the counts give each candidate a bonus, and the network learns only what they miss
(tones, rhyme, parallelism, sense) and how far to trust them at each step.

A second table counts what came two characters later, so that 白 favours 飞 whether 云, 鸟 or 鹭 is
between them.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from poetry_core.models.batch import Batch
from poetry_core.models.ngram import tally
from poetry_core.models.places import PLACES
from poetry_core.models.vocabulary import BLANK, Integers

COUNTED = 6000  # only ids below this are counted
_DISCOUNT = 0.75
_STEPS = 20  # the table holds a bonus in twentieths of a nat, to fit in a byte
_MOST = torch.iinfo(torch.int16).max


def count_followers(tokens: Tensor, line_starts: Integers, gaps: int = 1) -> tuple[Tensor, Tensor]:
    """Sorted keys and their counts, for pairs with a gap of 0 characters between them, then of 1,
    and so on. A key is (gap * COUNTED + first) * COUNTED + second. Before a line there are blanks."""
    first = second = tokens.numpy()
    is_known = (second < COUNTED) & (second != BLANK)
    tallies = []
    for gap in range(gaps):
        first = np.roll(first, 1)
        first[line_starts] = BLANK
        keys = (gap * COUNTED + first) * COUNTED + second
        tallies.append(tally(torch.from_numpy(keys[is_known & (first < COUNTED)])))
    all_keys, all_counts = zip(*tallies, strict=True)
    return torch.cat(all_keys), torch.cat(all_counts)


def _packed(gain: Tensor) -> Tensor:
    """The table's entry for a pair that is 1 + `gain` times as likely as if it were never seen."""
    return (_STEPS * gain.clamp(min=0).log1p()).round().clamp(max=255).byte()


class Followers(nn.Module):
    """The table has a row for each gap and first character, and a column for each second one."""

    keys: Tensor
    counts: Tensor
    shares: Tensor  # [ids]: each character's share of the distinct adjacent pairs, as their second
    spare: Tensor  # [gaps * ids]: what each row's pairs gave up to the discount
    table: Tensor  # [gaps * ids, ids]: each pair's bonus

    def __init__(self, hidden: int, size: int, gaps: int = 1) -> None:
        super().__init__()
        self.ids = min(size, COUNTED) + 1  # the last stands for all that are not counted
        self.gaps = gaps
        self.trust = nn.Linear(hidden, gaps)
        self.place_trust = nn.Parameter(torch.zeros(PLACES, gaps))
        nn.init.zeros_(self.trust.weight)
        nn.init.constant_(self.trust.bias[:1], 0.8)
        nn.init.constant_(self.trust.bias[1:], 0.4)
        for name in ("keys", "counts", "shares", "spare", "table"):
            self.register_buffer(name, torch.zeros(0), persistent=name in ("keys", "counts"))

    def set_counts(self, keys: Tensor, counts: Tensor) -> None:
        self.keys, self.counts = keys.int(), counts.clamp(max=_MOST).short()
        gap, first = np.divmod(self.keys.numpy() // COUNTED, COUNTED)
        row = torch.from_numpy(gap * self.ids + first)
        second = torch.from_numpy(self.keys.numpy() % COUNTED)
        adjacent = second[: np.count_nonzero(gap == 0)]
        self.shares = (torch.bincount(adjacent, minlength=self.ids) + 0.5) / len(adjacent)
        self.spare = _DISCOUNT * torch.bincount(row, minlength=self.gaps * self.ids) + 1
        self.table = torch.zeros(self.gaps * self.ids, self.ids, dtype=torch.uint8)
        self.table[row, second] = _packed((self.counts - _DISCOUNT) / self._share(row, second))

    def _share(self, row: Tensor, second: Tensor) -> Tensor:
        """The count that Kneser-Ney (ngram.py) grants a pair even if it has never been seen."""
        return self.spare[row] * self.shares[second]

    def _bonus_less_one(self, row: Tensor, second: Tensor) -> Tensor:
        gain = (self.table[row, second] / _STEPS).expm1()
        return _packed(gain - 1 / self._share(row, second))

    def _bonuses(self, rows: Tensor, ids: Tensor) -> Tensor:
        """[rows, ids]. Copying the table's long rows is most of the work."""
        if len(ids) == self.ids - 1 == int(ids[-1]) + 1:  # the whole vocabulary
            return self.table.index_select(0, rows)[:, :-1]
        distinct, row = rows.unique(return_inverse=True)
        bonuses = self.table.index_select(0, distinct).gather(1, ids.expand(len(distinct), -1))
        return bonuses.index_select(0, row)

    def forward(
        self, logits: Tensor, hidden: Tensor, batch: Batch, span: slice, ids: Tensor, by_place: bool
    ) -> None:
        """Adds to `logits` [poems * steps, characters] in place. `ids` are those characters'."""
        ids, layout = ids.clamp(max=self.ids - 1), batch.layout.at(span)
        trust = self.trust(hidden)
        if by_place:
            trust = trust + F.embedding(layout.rows, self.place_trust).sum(2)
        trust = (trust.flatten(0, 1) / _STEPS).to(logits.dtype)
        for gap in range(self.gaps):
            first = ids[batch.earlier(gap + 1)[:, span] * (layout.column > gap)].flatten()
            rows = gap * self.ids + first
            bonus = self._bonuses(rows, ids)
            if self.training:
                # The pair to be predicted is in its own count. Left there, it would teach the
                # network to trust every pair that was seen once.
                target = batch.tokens[:, span].flatten()
                bonus.scatter_(1, target[:, None], self._bonus_less_one(rows, ids[target])[:, None])
            logits.addcmul_(trust[:, gap, None], bonus.to(logits.dtype))
