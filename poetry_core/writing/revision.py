"""推敲 itself: weighing one character against the others that could stand in its place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from poetry_core.corpus.poem import shape_of
from poetry_core.corpus.script import is_rare
from poetry_core.models.batch import Batch, Hints, announce, make_batch
from poetry_core.models.config import LONGEST
from poetry_core.models.cores import repeat_state
from poetry_core.models.model import Model
from poetry_core.prosody.books import book
from poetry_core.prosody.checker import Verdict, check
from poetry_core.prosody.forms import Form
from poetry_core.text import Text, require_range

_WEIGHED = 56  # characters that are read in place; the text before alone shortlists them
_READ_ON = 15  # characters after the place: enough to reach the one that answers it


@dataclass(frozen=True)
class Draft:
    """A poem on the desk, and the rules that it is held to."""

    lines: tuple[str, ...]
    form: str = ""  # a tune's name; other forms are known by their shape
    rules: str = "strict"
    book: str = "pingshui"

    @property
    def text(self) -> str:
        return "".join(self.lines)

    def verdict(self, written: Sequence[int] = ()) -> Verdict:
        return check(self.lines, hint=self.form, book=self.book, written=written)

    def twins(self, position: int) -> list[int]:
        """The position, with any that the tune requires to be the same character."""
        tune = self.verdict().form.tune if self.rules != "off" else None
        repeats = dict(tune.repeats) if tune else {}
        first = repeats.get(position, position)
        return [first, *(later for later, earlier in repeats.items() if earlier == first)]

    def replaced(self, positions: Sequence[int], character: str) -> "Draft":
        text = "".join(character if at in positions else old for at, old in enumerate(self.text))
        return Draft(Form("", shape_of(self.lines)).split(text), self.form, self.rules, self.book)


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


def _shortlist_order(model: Model, batch: Batch, position: int, before: Tensor) -> list[int]:
    """Likely characters first. A guided model is also asked what would lead into the next one."""
    scores = before
    if model.config.guided:
        fixed, none = (
            batch.tokens * (torch.arange(batch.tokens.shape[1]) == position + 1),
            torch.zeros_like(batch.tokens),
        )
        hints = Hints(none, *announce(fixed), none[:, :1], none[:, 0])
        logits, _ = model.network(batch._replace(hints=hints), slice(0, position + 1))
        scores = torch.maximum(before - 0.7, logits[0, -1].log_softmax(0))
    order: list[int] = scores.argsort(descending=True)[:-1].tolist()
    return order


@torch.no_grad()
def choices(model: Model, draft: Draft, position: int, count: int = 12) -> Choices:
    text = draft.text
    require_range(Text("A poem's length", "全诗字数"), len(text), 2, LONGEST)
    require_range(Text("The position", "位置"), position, 0, len(text) - 1)
    places = draft.twins(position)
    position = places[0]
    batch = make_batch([draft.lines], model.vocabulary)
    logits, state = model.network(batch, slice(0, position + 1))
    before = logits[0, -1].log_softmax(0)
    order = _shortlist_order(model, batch, position, before)
    mending = _lawful(model, draft, places, order, mend=True)
    characters = [text[position], *(mending or _lawful(model, draft, places, order, mend=False))]

    tokens = batch.tokens.repeat(len(characters), 1)
    tokens[:, places] = torch.from_numpy(model.vocabulary.encode("".join(characters))).long()[
        :, None
    ]
    after, span = torch.zeros(len(characters)), slice(position + 1, position + 1 + _READ_ON)
    if position + 1 < len(text):
        trials = Batch(tokens, batch.layout.expand(len(tokens), -1, -1))
        logits, _ = model.network(trials, span, repeat_state(state, len(tokens)))
        read = logits.log_softmax(2).gather(2, tokens[:, span, None])[..., 0]
        after = read.masked_fill(tokens[:, span] == 0, 0).sum(1)
    own = before[tokens[:, position]].clamp(min=-30)
    total = own + after
    shown = [0, *(total[1:].argsort(descending=True)[:count] + 1).tolist()]
    present, *others = (
        Choice(characters[index], share, float(own[index]), float(after[index] - after[0]))
        for index, share in zip(shown, total[shown].softmax(0).tolist(), strict=True)
    )
    return Choices(present, others, bool(mending))
