"""推敲 itself: weighing one character against the others that could stand in its place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from poetry_core.modelfile.model import Model
from poetry_core.models.batch import Prompt
from poetry_core.models.config import LONGEST
from poetry_core.poem.record import LOST, Poem, split_like
from poetry_core.poem.script import is_rare, simplified
from poetry_core.prosody.books import book
from poetry_core.prosody.checker import Verdict, check
from poetry_core.text import Text, require_range
from poetry_core.writing.decoder import Hypotheses

_WEIGHED = 56  # characters that are read in place; the text before alone shortlists them
_READ_ON = 15  # characters after the place: enough to reach the one that answers it


@dataclass(frozen=True)
class Draft:
    """A poem on the desk, and the rules that it is held to."""

    poem: Poem
    rules: str = "strict"
    book: str = "pingshui"

    @property
    def lines(self) -> tuple[str, ...]:
        return self.poem.lines

    @property
    def text(self) -> str:
        return self.poem.text

    def verdict(self, written: Sequence[int] = ()) -> Verdict:
        return check(self.lines, hint=self.poem.tune, book=self.book, written=written)

    def twins(self, position: int) -> list[int]:
        """The position, with any that the tune requires to be the same character."""
        tune = self.verdict().form.tune if self.rules != "off" else None
        repeats = dict(tune.repeats) if tune else {}
        first = repeats.get(position, position)
        return [first, *(later for later, earlier in repeats.items() if earlier == first)]

    def replaced(self, positions: Sequence[int], character: str) -> "Draft":
        """`character` is as a person typed it."""

        def put(lines: tuple[str, ...], new: str) -> tuple[str, ...]:
            text = "".join(new if at in positions else old for at, old in enumerate("".join(lines)))
            return split_like(text, self.poem.shape)

        poem = self.poem._replace(lines=put(self.lines, simplified(character)))
        return replace(self, poem=poem.shown_as(put(self.poem.shown, character)))


class Choice(NamedTuple):
    character: str
    share: float  # of the probability among the choices shown, given the text on both sides
    before: float  # its log probability given the text before it
    after: float  # how much better the text after it reads than with the present character, in nats


class Choices(NamedTuple):
    present: Choice
    others: list[Choice]
    mends: bool  # False when no one character can put right the fault at this place


def _faults(draft: Draft, written: Sequence[int]) -> list[int | None]:
    faults = draft.verdict(written).faults if draft.rules != "off" else []
    if draft.rules == "rhyme":
        faults = [fault for fault in faults if fault.rule in ("出韵", "重韵", "叠句")]
    return [fault.position for fault in faults]


def _lawful(
    model: Model, draft: Draft, places: list[int], order: list[int], mend: bool
) -> list[str]:
    """The first characters in `order` that add no fault and, if `mend`, leave none in their place."""
    most = sum(not (mend and at in places) for at in _faults(draft, ()))
    text, found = draft.text, []
    rhymes, loose = book(draft.verdict().book), book("cilin")
    at_end = any(
        at in draft.verdict().rhyme_positions or at + 1 == len(draft.lines[0]) for at in places
    )
    beside = {
        text[at]
        for at in (places[0] - 1, places[0] + 1)
        if 0 <= at < len(text) and text.count(text[at]) == 1
    }
    by_sound: dict[object, bool] = {}
    for character in map(model.vocabulary.character, order):
        if (
            character == text[places[0]]
            or is_rare(character)
            or (draft.rules != "off" and character in text and character not in beside)
        ):
            continue
        sound = (
            (rhymes.readings(character), loose.readings(character))
            if at_end
            else frozenset(rhymes.tones(character, True))
        )
        if sound not in by_sound:
            faults = _faults(draft.replaced(places, character), places)
            by_sound[sound] = len(faults) <= most and not (mend and set(faults) & set(places))
        if by_sound[sound]:
            found.append(character)
            if len(found) == _WEIGHED:
                break
    return found


def _shortlist_order(model: Model, draft: Draft, position: int, before: Tensor) -> list[int]:
    """Likely characters first. A guided model is also asked what would lead into the next one."""
    scores = before
    if model.config.guided:
        told = Hypotheses(
            model,
            draft.poem.shape,
            {position + 1: draft.text[position + 1 :][:1] or LOST},
            [Prompt()],
        )
        for token in model.vocabulary.encode(draft.text[:position]):
            told.write(torch.tensor([token], dtype=torch.long))
        scores = torch.maximum(before - 0.7, told.outlook()[0])
    order: list[int] = scores.argsort(descending=True)[:-1].tolist()
    return order


def choices(model: Model, draft: Draft, position: int, count: int = 12) -> Choices:
    text = draft.text
    require_range(Text("A poem's length", "全诗字数"), len(text), 2, LONGEST)
    require_range(Text("The position", "位置"), position, 0, len(text) - 1)
    places = draft.twins(position)
    position = places[0]
    trials = Hypotheses(model, draft.poem.shape, dict(enumerate(text)))
    trials.read_to(position)
    before = trials.outlook()[0]
    order = _shortlist_order(model, draft, position, before)
    mending = _lawful(model, draft, places, order, mend=True)
    characters = [text[position], *(mending or _lawful(model, draft, places, order, mend=False))]

    tokens = torch.from_numpy(model.vocabulary.encode("".join(characters))).long()
    trials.select(torch.zeros_like(tokens))
    trials.tokens[:, places] = tokens[:, None]
    trials.read_to(min(position + 1 + _READ_ON, len(text)))
    after = trials.logprobs[:, position + 1 :].sum(1)
    own = before[tokens].clamp(min=-30)
    total = own + after
    shown = [0, *(total[1:].argsort(descending=True)[:count] + 1).tolist()]
    present, *others = (
        Choice(characters[index], share, float(own[index]), float(after[index] - after[0]))
        for index, share in zip(shown, total[shown].softmax(0).tolist(), strict=True)
    )
    return Choices(present, others, bool(mending))
