"""Which characters may come next, for poems written side by side under one rulebook.

A rule keeps no state: it answers from the tokens so far, so hypotheses can be copied or dropped
freely. The rules look ahead: a tone is allowed only while some pattern still wants it, a rhyme is
opened only if the vocabulary can finish it, and no character may make its neighbour be misread.
"""

from operator import itemgetter

import torch
from torch import Tensor

from poetry_core.models.vocabulary import BLANK, Vocabulary
from poetry_core.prosody.books import nearest_sound
from poetry_core.prosody.forms import COUPLET, EITHER, LEVEL, OBLIQUE
from poetry_core.prosody.rhyme import RhymeSet
from poetry_core.writing.hearing import Ear, Sounds, sounds_of
from poetry_core.writing.rulebook import Rulebook

_SPARE_RHYMES = 4  # a group this much larger than the poem needs leaves real choices at the end
_ONLY = {OBLIQUE: torch.tensor([[True, False]]), LEVEL: torch.tensor([[False, True]])}


def _is_empty(choices: Tensor) -> Tensor:
    """[rows, 1]. This is much quicker than `any`."""
    return choices.view(torch.uint8).amax(1, keepdim=True) == 0


def _unless_empty(narrower: Tensor, wider: Tensor) -> Tensor:
    """Row by row, the narrower choice if it leaves anything."""
    is_empty = _is_empty(narrower)
    return torch.where(is_empty, wider, narrower) if is_empty.any() else narrower


class ToneRule:
    def __init__(self, rules: Rulebook, sounds: Sounds, ear: Ear) -> None:
        self.rules, self.sounds, self.ear = rules, sounds, ear
        self.opening = next((r.opening for r in rules.rhymes if r.opening is not None), None)
        # [patterns, length, 2]: whether that pattern insists on an oblique tone there, or a level one
        self.demands = torch.tensor(
            [[(tone == OBLIQUE, tone == LEVEL) for tone in row] for row in rules.patterns]
        ).float()

    def _misfits(self, lacks: Tensor) -> Tensor:
        """[poems, patterns], from the tones that each place lacks: [poems, places, 2]."""
        return lacks.flatten(1).float() @ self.demands[:, : lacks.shape[1]].flatten(1).T

    def _lacks(self, tokens: Tensor, position: int) -> Tensor:
        before = torch.arange(position)
        has = self.ear.heard(self.sounds.tones, tokens, before)
        return ~has & self.ear.is_open(tokens, before)[:, :, None]

    def opens_the_rhyme(self, tokens: Tensor) -> Tensor:
        """[poems]: a first line rhymes unless it can be read as ending oblique."""
        assert self.opening is not None
        misfits = self._misfits(self._lacks(tokens, self.opening + 1))
        ends_oblique = self.demands[:, self.opening, 0] > 0
        return ~((misfits == misfits.amin(1, keepdim=True)) & ends_oblique).any(1)

    def misfits(self, tokens: Tensor, position: int) -> Tensor:
        """[poems, patterns]: how many tones before `position` are not that pattern's."""
        lacks = self._lacks(tokens, position)
        if self.opening is not None and self.opening < position:
            lacks[:, self.opening, 1] |= ~self.opens_the_rhyme(tokens)
        return self._misfits(lacks)

    def _live_demands(self, tokens: Tensor, position: int, places: list[int]) -> dict[str, Tensor]:
        """Each thing that the patterns ask of these places, and [poems]: whether one of the
        patterns that best fit a poem so far asks it."""
        misfits = self.misfits(tokens, position)
        is_live = misfits == misfits.amin(1, keepdim=True)
        tones_at = itemgetter(*places)
        numbers: dict[str, list[int]] = {}
        for number in is_live.any(0).nonzero()[:, 0].tolist():
            numbers.setdefault("".join(tones_at(self.rules.patterns[number])), []).append(number)
        return {tones: is_live[:, some].any(1) for tones, some in numbers.items()}

    def polyphones_beside(self, tokens: Tensor, position: int) -> list[int]:
        line = self.rules.form.positions(self.rules.form.locate(position)[0])
        beside = [at for at in (position - 1, position + 1) if at in line]
        return [at for at in beside if self.ear.slots(tokens, torch.tensor([at])).any()]

    def allowed(
        self,
        tokens: Tensor,
        position: int,
        senses: Tensor,
        rhyming: Tensor | None,
        neighbours: list[int],
    ) -> Tensor:
        """[poems, vocabulary]: the characters that have a right tone, are among the `rhyming` ones
        unless they end a first line oblique, and keep the tones of the `neighbours` right."""
        table = self.sounds.tones
        having = {EITHER: self.sounds.printable}
        spoiling = {}
        allowed = torch.zeros(len(tokens), len(table.plain), dtype=torch.bool)
        demands = self._live_demands(tokens, position, [position, *neighbours])
        for tones, is_live in demands.items():
            tone, tones_beside = tones[0], tones[1:]
            if tone not in having:
                having[tone] = self.ear.having(table, _ONLY[tone], senses)
            # Multiplying bytes is several times quicker than `&` across a broadcast.
            fitting = (having[tone].view(torch.uint8) * is_live.byte()[:, None]).view(torch.bool)
            if rhyming is not None and not (position == self.opening and tone == OBLIQUE):
                fitting &= rhyming
            for at, wanted in zip(neighbours, tones_beside, strict=True):
                if wanted == EITHER:
                    continue
                if (at, wanted) not in spoiling:
                    only = _ONLY[wanted]
                    spoiling[at, wanted] = self.ear.spoiling(table, only, tokens, position, at)
                rows, spoils = spoiling[at, wanted]
                fitting[rows] &= ~spoils
            allowed |= fitting
        return allowed


class RhymeRule:
    """The tensor form of prosody/rhyme.py, without the liberties that are left to people."""

    def __init__(self, rules: Rulebook, sounds: Sounds, tones: ToneRule) -> None:
        self.rules, self.table, self.tones, self.ear = rules, sounds.rhymes, tones, tones.ear
        self.groups = sorted({group for group, _ in rules.book.rhymes})
        # For each tone, [groups, rhymes]: 1 where the rhyme is that group in that tone.
        self.rhyme_of = {
            level: torch.zeros(len(self.groups), len(rules.book.rhymes)) for level in (False, True)
        }
        for number, (group, level) in enumerate(rules.book.rhymes):
            self.rhyme_of[level][self.groups.index(group), number] = 1
        self.sizes = self.table.plain.sum(0).float()  # [rhymes]
        self.set_at = {at: rhyme for rhyme in rules.rhymes for at in rhyme.places}
        self.viable = {rhyme: self._viable(rhyme) for rhyme in rules.rhymes}

    def _is_level(self, position: int) -> bool:
        is_opening = position == self.set_at[position].opening
        return is_opening or self.rules.patterns[0][position] == LEVEL

    def _viable(self, rhyme: RhymeSet) -> Tensor:
        """[groups]: those asked for that have characters to spare."""
        asked = torch.tensor([rhyme.groups is None or g in rhyme.groups for g in self.groups])
        spare = torch.full((len(asked),), float(_SPARE_RHYMES))
        for level in {self._is_level(at) for at in rhyme.positions if self.rules.is_free(at)}:
            needed = sum(self._is_level(at) == level for at in rhyme.places)
            spare = spare.minimum(self.rhyme_of[level] @ self.sizes - needed)
        return asked & (spare == spare[asked].max())

    def _is_settled(self, rhyme: RhymeSet, position: int) -> bool:
        return rhyme.groups is not None or any(at < position for at in rhyme.places)

    def _follow(self, tokens: Tensor, rhyme: RhymeSet, position: int) -> tuple[Tensor, Tensor]:
        """[poems, groups]: those in which all of the set's ends before `position` rhyme; and
        [poems]: whether an end was in none of them."""
        groups = self.viable[rhyme].expand(len(tokens), -1)
        is_broken = torch.zeros(len(tokens), dtype=torch.bool)
        ends = torch.tensor([at for at in rhyme.places if at < position], dtype=torch.long)
        if not len(ends):
            return groups, is_broken
        heard, counts = self.ear.heard(self.table, tokens, ends), self.ear.is_open(tokens, ends)
        for index, end in enumerate(ends.tolist()):
            if end == rhyme.opening:
                counts[:, index] &= self.tones.opens_the_rhyme(tokens)
            own = heard[:, index].float() @ self.rhyme_of[self._is_level(end)].T > 0
            shared = groups & (own | ~counts[:, index, None])
            is_broken |= ~shared.any(1)
            groups = _unless_empty(shared, groups)
        return groups, is_broken

    def _wanted(self, tokens: Tensor, position: int, end: int) -> Tensor:
        """[poems, rhymes]: those that `end` may have, given what is written before `position`."""
        rhyme = self.set_at[end]
        groups, _ = self._follow(tokens, rhyme, position)
        if not self._is_settled(rhyme, position):  # a change of rhyme should be heard as one
            for other in self.rules.rhymes:
                if self._is_settled(other, position):
                    taken, _ = self._follow(tokens, other, position)
                    groups = _unless_empty(groups & ~taken, groups)
        return groups.float() @ self.rhyme_of[self._is_level(end)] > 0

    def allowed(self, tokens: Tensor, position: int, senses: Tensor) -> Tensor | None:
        """[poems, vocabulary], or None where the rhyme asks nothing."""
        if rhyme := self.set_at.get(position):
            allowed = self.ear.having(self.table, self._wanted(tokens, position, position), senses)
            used = tokens[:, [at for at in rhyme.places if at != position]]
            return allowed.scatter_(1, used, False)
        end = position + 1
        if end in self.set_at and end in self.rules.fixed and position not in self.rules.form.ends:
            wanted = self._wanted(tokens, position, end)
            rows, spoils = self.ear.spoiling(self.table, wanted, tokens, position, end)
            allowed = torch.ones(len(tokens), len(self.table.plain), dtype=torch.bool)
            allowed[rows] = ~spoils
            return allowed
        return None

    def is_broken(self, tokens: Tensor, position: int) -> Tensor:
        """[poems]"""
        is_broken = torch.zeros(len(tokens), dtype=torch.bool)
        for rhyme in self.rules.rhymes:
            is_broken |= self._follow(tokens, rhyme, position)[1]
        return is_broken

    def sound_ahead(self, tokens: Tensor, position: int, end: int) -> Tensor:
        """[poems]: the number of the sound that `end` must have, or 0 while that is open."""
        numbers = torch.zeros(len(tokens), dtype=torch.long)
        rhyme = self.set_at.get(end)
        if rhyme is None or end == rhyme.opening:
            return numbers
        groups, _ = self._follow(tokens, rhyme, position)
        decided = groups & (groups.sum(1, keepdim=True) == 1)
        for group in decided.any(0).nonzero()[:, 0].tolist():
            sound = (self.groups[group], self._is_level(end))
            numbers[decided[:, group]] = nearest_sound(self.rules.book, sound)
        return numbers


class Mask:
    """The rules together."""

    def __init__(self, rules: Rulebook, vocabulary: Vocabulary) -> None:
        self.rules, sounds = rules, sounds_of(vocabulary, rules.book)
        self.ear = Ear(rules, sounds)
        self.tones = ToneRule(rules, sounds, self.ear)
        self.rhymes = RhymeRule(rules, sounds, self.tones)
        self.anything = torch.arange(vocabulary.size) != BLANK

    def _barred(self, tokens: Tensor, position: int) -> Tensor:
        """[poems, length]: the tokens that would be a repeat. Doubling the character just written
        (叠字) is no repeat, unless it was already doubled or a couplet would have to mirror it."""
        used = tokens.clone()
        starts_line = self.rules.form.locate(position)[1] == 0
        if not starts_line and self.rules.form.name != COUPLET:
            used[:, position - 1] = BLANK
        return used

    def allowed(self, tokens: Tensor, position: int) -> Tensor:
        """[poems, vocabulary]. Where a small vocabulary cannot keep every rule, it gives up the
        ban on repeats, then the rhyme, then the tone; the checker then reports what was lost."""
        senses = self.ear.usual_senses(tokens, position)
        rhyming = self.rhymes.allowed(tokens, position, senses)
        neighbours = self.tones.polyphones_beside(tokens, position)
        allowed = self.tones.allowed(tokens, position, senses, rhyming, neighbours)
        if _is_empty(allowed).any():
            for rhymes_kept in (rhyming, None):
                wider = self.tones.allowed(tokens, position, senses, rhymes_kept, neighbours=[])
                allowed = _unless_empty(allowed, wider)
            allowed = _unless_empty(allowed, self.anything)
        if position in self.rules.repeats.values():  # new neighbours might change its reading
            allowed = _unless_empty(allowed & (self.ear.scores.slot_of == 0), allowed)
        if self.rules.tidy:
            fresh = allowed.scatter(1, self._barred(tokens, position), False)
            allowed = _unless_empty(fresh, allowed)
        return allowed

    def misread(self, tokens: Tensor, position: int) -> Tensor:
        """[poems]: whether what is written before `position` breaks a tone or a rhyme, once each
        character is read in its context."""
        has_wrong_tone = self.tones.misfits(tokens, position).amin(1) > 0
        return has_wrong_tone | self.rhymes.is_broken(tokens, position)
