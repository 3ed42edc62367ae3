"""Which characters may come next, for a batch of poems written side by side under one rulebook.

It looks ahead: a tone is allowed only while some pattern still wants it, and a rhyme is opened only
if the vocabulary has enough characters to finish it.
"""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor

from poetry_core.corpus.script import is_rare
from poetry_core.models.vocabulary import BLANK, Vocabulary
from poetry_core.prosody.books import Book
from poetry_core.prosody.forms import LEVEL, OBLIQUE
from poetry_core.writing.rulebook import RhymeSet, Rulebook

_SPARE_RHYMES = 4  # a group this much larger than the poem needs leaves real choices at the end


class Sounds(NamedTuple):
    """A vocabulary's usual readings. Index 0 is oblique and 1 is level."""

    groups: list[str]
    tones: Tensor  # [2, vocabulary]
    members: Tensor  # [2, groups, vocabulary], as 0.0 and 1.0
    printable: Tensor  # [vocabulary]: common fonts have it


@lru_cache(maxsize=4)
def sounds_of(vocabulary: Vocabulary, book: Book) -> Sounds:
    groups = sorted({group for group, _ in book.rhymes})
    number = {group: index for index, group in enumerate(groups)}
    members = torch.zeros(2, len(groups), vocabulary.size)
    cells = [
        (int(reading.level), number[reading.group], token)
        for token, character in enumerate(vocabulary.characters, 1)
        for reading in book.readings(character, usual_only=True)
    ]
    members[torch.tensor(cells, dtype=torch.long).view(-1, 3).unbind(1)] = 1.0
    printable = torch.tensor(
        [False, *(not is_rare(character) for character in vocabulary.characters)]
    )
    members *= printable
    return Sounds(groups, members.amax(1) > 0, members, printable)


class Mask:
    """Call `allowed` and then `advance` for each position in turn."""

    def __init__(self, rules: Rulebook, vocabulary: Vocabulary, poems: int) -> None:
        self.rules, self.sounds = rules, sounds_of(vocabulary, rules.book)
        length = sum(rules.form.shape)
        self.tokens = torch.zeros(poems, length, dtype=torch.long)
        for position, character in rules.fixed.items():
            self.tokens[:, position] = vocabulary.id(character)
        # takes[pattern, position, tone]: whether that pattern accepts that tone there
        self.takes = torch.tensor(
            [[(tone != LEVEL, tone != OBLIQUE) for tone in row] for row in rules.patterns]
        )
        self.alive = torch.ones(poems, len(rules.patterns), dtype=torch.bool)
        oblique, level = self.sounds.tones
        anything = torch.arange(vocabulary.size) != BLANK
        # By what the live patterns accept: nothing, 仄, 平, one or the other, or 中.
        self.by_tone = torch.stack(
            (anything, oblique, level, oblique | level, self.sounds.printable)
        )
        self.open = [
            self._viable(rhyme).repeat(poems, 1) for rhyme in rules.rhymes
        ]  # [poems, groups]
        self.set_at = {
            at: index
            for index, rhyme in enumerate(rules.rhymes)
            for at in (*rhyme.positions, rhyme.opening)
        }
        self.settled = [rhyme.groups is not None for rhyme in rules.rhymes]
        self.line_starts = {0, *(end + 1 for end in rules.form.ends)}

    def _level_at(self, position: int) -> int:
        return int(self.rules.patterns[0][position] == LEVEL)

    def _viable(self, rhyme: RhymeSet) -> Tensor:
        free = [
            at
            for at in rhyme.positions
            if at not in self.rules.fixed and at not in self.rules.repeats
        ]
        asked = torch.tensor(
            [rhyme.groups is None or group in rhyme.groups for group in self.sounds.groups]
        )
        spare = torch.full((len(asked),), 10**6)
        for level in {self._level_at(position) for position in free}:
            needed = sum(self._level_at(at) == level for at in rhyme.positions) + (
                rhyme.opening is not None
            )
            spare = spare.minimum(self.sounds.members[level].sum(1).long() - needed)
        return asked & (spare >= min(_SPARE_RHYMES, int(spare[asked].max())))

    def is_free(self, position: int) -> bool:
        return position not in self.rules.fixed and position not in self.rules.repeats

    def tone_rule(self, position: int) -> Tensor:
        """[poems, vocabulary]"""
        takes = self.takes[:, position]
        oblique, level, either = (
            (self.alive[:, :, None] & torch.cat((takes, takes.all(1, keepdim=True)), 1)).any(1).T
        )
        return self.by_tone[oblique + 2 * level + either]

    def rhyme_rule(self, position: int) -> Tensor | None:
        if position not in self.set_at:
            return None
        index = self.set_at[position]
        rhyme, open_groups = self.rules.rhymes[index], self.open[index]
        if not self.settled[index]:  # a change of rhyme should be heard as one
            for other, taken in enumerate(self.open):
                if self.settled[other]:
                    fresh = open_groups & ~taken
                    open_groups = torch.where(fresh.any(1, keepdim=True), fresh, open_groups)
        level = 1 if position == rhyme.opening else self._level_at(position)
        allowed = open_groups.float() @ self.sounds.members[level] > 0
        used = [at for at in (*rhyme.positions, rhyme.opening) if at is not None and at != position]
        allowed.scatter_(1, self.tokens[:, used], False)
        if position == rhyme.opening:
            allowed &= (self.alive & self.takes[:, position, 1]).any(1, keepdim=True)
            allowed |= self.sounds.tones[0] & (self.alive & self.takes[:, position, 0]).any(
                1, keepdim=True
            )
        return allowed

    def stutter(self, position: int) -> Tensor:
        """[poems, length]: the tokens that would be a repeat. Doubling the character just written
        (叠字) is no repeat, unless it was already doubled."""
        used = self.tokens.clone()
        if position not in self.line_starts:
            used[:, position - 1] = BLANK
        return used

    def allowed(self, position: int) -> Tensor:
        """[poems, vocabulary]. Where a small vocabulary cannot keep every rule, it gives up the
        ban on repeats, then the rhyme, then the tone; the checker then reports what was lost."""
        tone, rhyme = self.tone_rule(position), self.rhyme_rule(position)
        strict = tone.clone() if rhyme is None else tone & rhyme
        best = strict.scatter(1, self.stutter(position), False) if self.rules.tidy else strict
        for fallback in (strict, tone, self.by_tone[0]):
            stuck = best.view(torch.uint8).amax(1, keepdim=True) == 0
            if not stuck.any():
                break
            best = torch.where(stuck, fallback, best)
        return best

    def advance(self, position: int, tokens: Tensor | None = None) -> None:
        """Record the tokens chosen at a free position, or pass over one that is not free."""
        if tokens is None:
            if position in self.rules.repeats:
                self.tokens[:, position] = self.tokens[:, self.rules.repeats[position]]
            return
        self.tokens[:, position] = tokens
        has = self.sounds.tones[:, tokens].T  # [poems, 2]
        index = self.set_at.get(position)
        rhymed = torch.ones(len(tokens), dtype=torch.bool)
        if index is not None and position == self.rules.rhymes[index].opening:
            rhymed = ~(has[:, 0] & (self.alive & self.takes[:, position, 0]).any(1))
            has = torch.stack((~rhymed, rhymed), 1)
        takes = self.takes[:, position]
        fits = self.alive & ((has[:, None] & takes).any(2) | takes.all(1))
        self.alive = torch.where(fits.any(1, keepdim=True), fits, self.alive)
        if index is not None:
            opening = position == self.rules.rhymes[index].opening
            kept = self.open[index] & (
                self.sounds.members[1 if opening else self._level_at(position)][:, tokens].T > 0
            )
            self.open[index] = torch.where(
                kept.any(1, keepdim=True) & rhymed[:, None], kept, self.open[index]
            )
            self.settled[index] = True
