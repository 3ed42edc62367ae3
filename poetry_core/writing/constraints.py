"""Which characters may come next, for poems written side by side under one rulebook.

A rule keeps no state: it answers from the tokens so far, so hypotheses can be copied or dropped
freely. The rules look ahead: a tone is allowed only while some pattern still wants it, and a rhyme
is opened only if the vocabulary has enough characters to finish it.
"""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor

from poetry_core.models.vocabulary import BLANK, Vocabulary
from poetry_core.poem.script import is_rare
from poetry_core.prosody.books import Book, nearest_sound
from poetry_core.prosody.forms import LEVEL, OBLIQUE
from poetry_core.writing.rulebook import RhymeSet, Rulebook

_SPARE_RHYMES = 4  # a group this much larger than the poem needs leaves real choices at the end
_OBLIQUE, _LEVEL = 0, 1  # along a dimension of tones


class Sounds(NamedTuple):
    """A vocabulary's usual readings."""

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


def _unless_empty(narrower: Tensor, wider: Tensor) -> Tensor:
    """Row by row, the narrower choice if it leaves anything."""
    is_empty = narrower.view(torch.uint8).amax(1, keepdim=True) == 0
    return torch.where(is_empty, wider, narrower) if is_empty.any() else narrower


class ToneRule:
    def __init__(self, rules: Rulebook, sounds: Sounds) -> None:
        self.sounds = sounds
        self.free = torch.tensor([rules.is_free(at) for at in range(sum(rules.form.shape))])
        self.opening = next((r.opening for r in rules.rhymes if r.opening is not None), None)
        # [patterns, length, 2]: whether that pattern insists on that tone there
        self.demands = torch.tensor(
            [[(tone == OBLIQUE, tone == LEVEL) for tone in row] for row in rules.patterns]
        )
        oblique, level = sounds.tones
        # By what the live patterns accept: 仄, 平, one or the other, or 中.
        self.by_tone = torch.stack((oblique, level, oblique | level, sounds.printable))

    def live_patterns(self, tokens: Tensor, position: int) -> Tensor:
        """[poems, patterns]: those that best fit what was written before `position`."""
        has = self.sounds.tones.T[tokens[:, :position]]  # [poems, position, 2]
        if self.opening is not None and self.opening < position:
            rhymes = self.opens_the_rhyme(tokens)
            has[:, self.opening] = torch.stack((~rhymes, rhymes), 1)
        lacks = ~has & self.free[:position, None]
        misfits = lacks.flatten(1).float() @ self.demands[:, :position].flatten(1).float().T
        return misfits == misfits.amin(1, keepdim=True)

    def may_take(self, tokens: Tensor, position: int) -> Tensor:
        """[poems, 3]: whether a live pattern accepts 仄 at `position`, 平, or anything at all."""
        takes = ~self.demands[:, position].flip(1)
        takes = torch.cat((takes, takes.all(1, keepdim=True)), 1)
        return (self.live_patterns(tokens, position)[:, :, None] & takes).any(1)

    def opens_the_rhyme(self, tokens: Tensor) -> Tensor:
        """[poems]: a first line rhymes unless its end can be read as oblique."""
        assert self.opening is not None
        is_oblique = self.sounds.tones[_OBLIQUE, tokens[:, self.opening]]
        return ~(is_oblique & self.may_take(tokens, self.opening)[:, _OBLIQUE])

    def allowed(self, tokens: Tensor, position: int) -> Tensor:
        oblique, level, anything = self.may_take(tokens, position).T
        return self.by_tone[oblique + 2 * level + anything - 1]


class RhymeRule:
    def __init__(self, rules: Rulebook, sounds: Sounds, tones: ToneRule) -> None:
        self.rules, self.sounds, self.tones = rules, sounds, tones
        self.set_at = {at: rhyme for rhyme in rules.rhymes for at in rhyme.places}
        self.viable = {rhyme: self._viable(rhyme) for rhyme in rules.rhymes}

    def _tone_at(self, position: int) -> int:
        is_opening = position == self.set_at[position].opening
        return _LEVEL if is_opening or self.rules.patterns[0][position] == LEVEL else _OBLIQUE

    def _viable(self, rhyme: RhymeSet) -> Tensor:
        """[groups]: those asked for that have characters to spare."""
        asked = torch.tensor(
            [rhyme.groups is None or group in rhyme.groups for group in self.sounds.groups]
        )
        spare = torch.full((len(asked),), 10**6)
        for tone in {self._tone_at(at) for at in rhyme.positions if self.rules.is_free(at)}:
            needed = sum(self._tone_at(at) == tone for at in rhyme.places)
            spare = spare.minimum(self.sounds.members[tone].sum(1).long() - needed)
        return asked & (spare >= min(_SPARE_RHYMES, int(spare[asked].max())))

    def _written(self, rhyme: RhymeSet, position: int) -> list[int]:
        return [at for at in rhyme.places if at < position and self.rules.is_free(at)]

    def _is_settled(self, rhyme: RhymeSet, position: int) -> bool:
        return rhyme.groups is not None or bool(self._written(rhyme, position))

    def open_groups(self, tokens: Tensor, rhyme: RhymeSet, position: int) -> Tensor:
        """[poems, groups]: those in which all of the set's ends before `position` rhyme."""
        groups = self.viable[rhyme].expand(len(tokens), -1)
        for at in self._written(rhyme, position):
            shared = groups & (self.sounds.members[self._tone_at(at)][:, tokens[:, at]].T > 0)
            if at == rhyme.opening:
                shared &= self.tones.opens_the_rhyme(tokens)[:, None]
            groups = _unless_empty(shared, groups)
        return groups

    def allowed(self, tokens: Tensor, position: int) -> Tensor | None:
        rhyme = self.set_at.get(position)
        if rhyme is None:
            return None
        groups = self.open_groups(tokens, rhyme, position)
        if not self._is_settled(rhyme, position):  # a change of rhyme should be heard as one
            for other in self.rules.rhymes:
                if self._is_settled(other, position):
                    taken = self.open_groups(tokens, other, position)
                    groups = _unless_empty(groups & ~taken, groups)
        allowed = groups.float() @ self.sounds.members[self._tone_at(position)] > 0
        allowed.scatter_(1, tokens[:, [at for at in rhyme.places if at != position]], False)
        if position == rhyme.opening:
            oblique, level, _ = self.tones.may_take(tokens, position).split(1, 1)
            allowed = (allowed & level) | (self.sounds.tones[_OBLIQUE] & oblique)
        return allowed

    def sound_ahead(self, tokens: Tensor, position: int, end: int) -> Tensor:
        """[poems]: the number of the sound that `end` must have, or 0 while that is open."""
        numbers = torch.zeros(len(tokens), dtype=torch.long)
        rhyme = self.set_at.get(end)
        if rhyme is None or end == rhyme.opening:
            return numbers
        groups, level = self.open_groups(tokens, rhyme, position), self._tone_at(end) == _LEVEL
        decided = groups & (groups.sum(1, keepdim=True) == 1)
        for group in decided.any(0).nonzero()[:, 0].tolist():
            sound = (self.sounds.groups[group], level)
            numbers[decided[:, group]] = nearest_sound(self.rules.book, sound)
        return numbers


class Mask:
    """The rules together."""

    def __init__(self, rules: Rulebook, vocabulary: Vocabulary) -> None:
        self.rules, sounds = rules, sounds_of(vocabulary, rules.book)
        self.tones = ToneRule(rules, sounds)
        self.rhymes = RhymeRule(rules, sounds, self.tones)
        self.anything = torch.arange(vocabulary.size) != BLANK
        self.line_starts = {0, *(end + 1 for end in rules.form.ends)}

    def repeats(self, tokens: Tensor, position: int) -> Tensor:
        """[poems, length]: the tokens that would be a repeat. Doubling the character just written
        (叠字) is no repeat, unless it was already doubled."""
        used = tokens.clone()
        if position not in self.line_starts:
            used[:, position - 1] = BLANK
        return used

    def allowed(self, tokens: Tensor, position: int) -> Tensor:
        """[poems, vocabulary]. Where a small vocabulary cannot keep every rule, it gives up the
        ban on repeats, then the rhyme, then the tone; the checker then reports what was lost."""
        allowed = _unless_empty(self.tones.allowed(tokens, position), self.anything)
        if (rhyming := self.rhymes.allowed(tokens, position)) is not None:
            allowed = _unless_empty(allowed & rhyming, allowed)
        if self.rules.tidy:
            fresh = allowed.scatter(1, self.repeats(tokens, position), False)
            allowed = _unless_empty(fresh, allowed)
        return allowed

    def misread(self, tokens: Tensor, position: int) -> Tensor:
        """[poems]: whether what is written before `position` fits no tone pattern."""
        has = self.tones.sounds.tones.T[tokens[:, :position]]
        lacks = ~has & self.tones.free[:position, None]
        demands = self.tones.demands[:, :position]
        return (lacks.flatten(1).float() @ demands.flatten(1).float().T).amin(1) > 0
