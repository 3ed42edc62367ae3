"""The readings of prosody/senses.py as tensors, so that the mask can hear a whole vocabulary at once."""

from functools import lru_cache
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.models.vocabulary import BLANK, Vocabulary
from poetry_core.poem.clues import PLACES, REACH, Context, clues_for, place_of
from poetry_core.poem.script import is_rare
from poetry_core.prosody.books import Book
from poetry_core.prosody.senses import (
    POSSIBLE,
    READING_CLUES,
    USUAL,
    is_interchangeable,
    polyphones,
    readings_in,
    readings_of,
    senses_of,
)
from poetry_core.writing.rulebook import Rulebook

_NO_SUCH_SENSE = -1000  # a score


class Scores:
    """A vocabulary's clues. Each polyphone has a slot; slot 0 is for all other characters."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        weighed = [c for c in vocabulary.characters if c in polyphones()]
        self.characters = [c for c in weighed if not is_interchangeable(c)]
        self.tokens = torch.tensor([BLANK, *map(vocabulary.id, self.characters)])  # [slots]
        self.slot_of = torch.zeros(vocabulary.size, dtype=torch.long)
        self.slot_of[self.tokens] = torch.arange(len(self.tokens))
        self.senses = max((len(senses_of(c)) for c in self.characters), default=1)

        shape = self.senses, len(self.tokens)
        self.by_place = torch.full((len(PLACES), *shape), _NO_SUCH_SENSE, dtype=torch.int16)
        self.left = torch.zeros((vocabulary.size, *shape), dtype=torch.int8)
        self.right = torch.zeros_like(self.left)
        by_place, left, right = self.by_place.numpy(), self.left.numpy(), self.right.numpy()
        for slot, character in enumerate(self.characters, 1):
            for sense, clues in enumerate(clues_for(READING_CLUES, character).values()):
                by_place[:, sense, slot] = clues.by_place
                for table, weights in ((left, clues.left), (right, clues.right)):
                    table[vocabulary.encode("".join(weights)), sense, slot] = list(weights.values())
        self.left[BLANK] = self.right[BLANK] = 0
        self.of_neighbours = lru_cache(maxsize=256)(self._of_neighbours)

    def _of_neighbours(self, slot: int, side: int) -> Tensor:
        """[senses, vocabulary]: the weights of one polyphone's left (0) or right (1) neighbours."""
        return (self.left, self.right)[side][:, :, slot].T.short().contiguous()


class Table(NamedTuple):
    """Which characters have each of some sounds: the two tones, or all the rhymes."""

    plain: Tensor  # [vocabulary, sounds]: the usual readings of those that have no slot
    by_sense: Tensor  # [2, senses, slots, sounds]: a sense's usual readings, then all of them


class Sounds(NamedTuple):
    scores: Scores
    tones: Table  # oblique, then level
    rhymes: Table  # in the order of the book's rhymes
    printable: Tensor  # [vocabulary]: common fonts have it


_scores_of = lru_cache(maxsize=2)(Scores)


@lru_cache(maxsize=4)
def sounds_of(vocabulary: Vocabulary, book: Book) -> Sounds:
    scores = _scores_of(vocabulary)
    number = {rhyme: index for index, rhyme in enumerate(book.rhymes)}
    plain = torch.zeros(vocabulary.size, len(number), dtype=torch.bool).numpy()
    for token, character in enumerate(vocabulary.characters, 1):
        readings = book.readings(character)
        if character in polyphones():  # of these, only the interchangeable ones stay in this table
            readings = readings_in(book, character, Context("", "", PLACES[0]))
        for reading in readings:
            plain[token, number[reading.rhyme]] = reading.usual and not is_rare(character)
    plain[scores.tokens.numpy()] = False

    by_sense = torch.zeros(2, *scores.by_place.shape[1:], len(number), dtype=torch.bool).numpy()
    for slot, character in enumerate(scores.characters, 1):
        for index, sense in enumerate(senses_of(character)):
            for reading in readings_of(character, sense, book):
                by_sense[:, index, slot, number[reading.rhyme]] = reading.usual, True

    rhymes = Table(torch.from_numpy(plain), torch.from_numpy(by_sense))
    tone_of_rhyme = F.one_hot(torch.tensor([int(level) for _, level in book.rhymes])).float()
    tones = Table(*(part.float() @ tone_of_rhyme > 0 for part in rhymes))
    printable = torch.tensor([False, *(not is_rare(c) for c in vocabulary.characters)])
    return Sounds(scores, tones, rhymes, printable)


def _near_the_best(scores: Tensor, margin: Tensor | int) -> Tensor:
    """Senses are along dimension 1."""
    return scores >= scores.amax(1, keepdim=True) - margin


class Ear:
    """Hears poems of one form. What the model writes must be a usual reading in its context; what a
    person fixed need only be a possible one."""

    def __init__(self, rules: Rulebook, sounds: Sounds) -> None:
        self.rules, self.scores = rules, sounds.scores
        spots = [(column, size) for size in rules.form.shape for column in range(size)]
        self.places = torch.tensor([place_of(column, size) for column, size in spots])
        self.reach = torch.tensor(REACH, dtype=torch.int16)[self.places]  # [length, 2]
        self.reach[[column == 0 for column, _ in spots], 0] = 0
        self.is_fixed = torch.tensor([at in rules.fixed for at in range(len(spots))])
        self.margin = torch.where(self.is_fixed, POSSIBLE, USUAL).short()
        self.is_settled = torch.zeros_like(self.is_fixed)  # by its spelling, whatever is beside it
        for at, character in rules.fixed.items():
            spelling = rules.typed.get(at)
            self.is_settled[at] = any(spelling in sense.words for sense in senses_of(character))

    def slots(self, tokens: Tensor, positions: Tensor) -> Tensor:
        """[poems, positions]: 0 where the neighbours cannot change the reading."""
        return (
            self.scores.slot_of.take(tokens.index_select(1, positions))
            * ~self.is_settled[positions]
        )

    def is_open(self, tokens: Tensor, positions: Tensor) -> Tensor:
        """[poems, positions]: whether the rulebook has left it to the mask to get this place right."""
        is_written = ~self.is_fixed[positions] & (tokens[:, positions] != BLANK)
        return is_written | (self.slots(tokens, positions) > 0)

    def _scores(self, tokens: Tensor, positions: Tensor) -> Tensor:
        """[poems, senses, positions]. A neighbour that is still blank says nothing."""
        padded, slots = F.pad(tokens, (1, 1), value=BLANK), self.slots(tokens, positions)
        left = self.scores.left[padded[:, positions], :, slots]
        right = self.scores.right[padded[:, positions + 2], :, slots]
        scores = self.scores.by_place[self.places[positions], :, slots]
        scores += self.reach[positions, :1] * left + self.reach[positions, 1:] * right
        return scores.transpose(1, 2)

    def heard(self, table: Table, tokens: Tensor, positions: Tensor) -> Tensor:
        """[poems, positions, sounds]: those that the characters there may have."""
        near = _near_the_best(self._scores(tokens, positions), self.margin[positions])
        slots, is_fixed = self.slots(tokens, positions), self.is_fixed[positions].long()
        heard = table.plain[tokens[:, positions]]
        for sense in range(self.scores.senses):
            heard |= near[:, sense, :, None] & table.by_sense[is_fixed, sense, slots]
        return heard

    def usual_senses(self, tokens: Tensor, position: int) -> Tensor:
        """[poems, senses, slots]: those that each polyphone could be written in at `position`."""
        padded = F.pad(tokens, (1, 1), value=BLANK)
        left, right = (
            self.scores.left[padded[:, position]],
            self.scores.right[padded[:, position + 2]],
        )
        left_reach, right_reach = self.reach[position].tolist()
        scores = self.scores.by_place[self.places[position]] + left_reach * left.short()
        return _near_the_best(scores + right_reach * right.short(), USUAL)

    def having(self, table: Table, wanted: Tensor, usual_senses: Tensor) -> Tensor:
        """[poems, vocabulary]: the characters that would have one of the `wanted` sounds, which are
        [poems, sounds], or [1, sounds] for all poems alike."""
        having = wanted.float() @ table.plain.T.float() > 0
        having = having.expand(len(usual_senses), -1).clone()
        suits = torch.einsum("pk,snk->psn", wanted.float(), table.by_sense[0].float()) > 0
        having[:, self.scores.tokens] = (usual_senses & suits).view(torch.uint8).amax(1).bool()
        return having

    def spoiling(
        self, table: Table, wanted: Tensor, tokens: Tensor, position: int, neighbour: int
    ) -> tuple[Tensor, Tensor]:
        """The poems that have a polyphone at `neighbour`, and [those poems, vocabulary]: the
        characters which, put at `position`, would leave it none of the `wanted` sounds."""
        at = torch.tensor([neighbour])
        rows = self.slots(tokens, at)[:, 0].nonzero()[:, 0]
        if not len(rows):
            return rows, torch.zeros(0, len(table.plain), dtype=torch.bool)
        poems = tokens[rows].index_fill(1, torch.tensor([position]), BLANK)
        slots, side = self.slots(poems, at)[:, 0], int(position > neighbour)
        weights = torch.stack([self.scores.of_neighbours(slot, side) for slot in slots.tolist()])
        scores = int(self.reach[neighbour, side]) * weights + self._scores(poems, at)
        sounds = table.by_sense[int(self.is_fixed[neighbour])][:, slots].transpose(0, 1)
        suits = (sounds & wanted.expand(len(tokens), -1)[rows, None]).any(2, keepdim=True)
        kept = _near_the_best(scores, int(self.margin[neighbour])).view(torch.uint8)
        return rows, (kept * suits.byte()).amax(1) == 0
