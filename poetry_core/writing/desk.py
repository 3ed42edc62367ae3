"""A poem being revised: what is locked, what is selected, and how to take a change back."""

from dataclasses import dataclass, replace

from poetry_core.modelfile.model import Model
from poetry_core.poem.record import Poem
from poetry_core.poem.script import is_han, tidy
from poetry_core.text import InputError, Text
from poetry_core.writing.frame import frame, template_of
from poetry_core.writing.request import Request
from poetry_core.writing.revision import Choices, Draft, choices
from poetry_core.writing.writer import Written, write

_UNDO_STEPS = 50


@dataclass(frozen=True)
class Desk:
    draft: Draft
    request: Request  # rewriting keeps its topic, rhyme, manner and sampling
    copied: tuple[bool, ...] = ()
    notes: tuple[Text, ...] = ()
    locked: frozenset[int] = frozenset()
    selected: int | None = None
    choices: Choices | None = None
    past: tuple["Desk", ...] = ()
    source: str = ""  # the model that wrote it, as its caller names it; empty for a person's poem

    @classmethod
    def of(cls, written: Written, request: Request, source: str = "") -> "Desk":
        """The characters that were asked for start out locked."""
        draft = Draft(written.poem, request.rules, request.book)
        asked_for = frozenset(frame(request).fixed)
        return cls(draft, request, written.copied, written.notes, asked_for, source=source)

    @classmethod
    def holding(cls, draft: Draft) -> "Desk":
        """For a poem that a person typed or kept."""
        return cls(draft, Request(rules=draft.rules, book=draft.book))

    @property
    def poem(self) -> Poem:
        """With the name of its tune, if it has one."""
        form = self.draft.verdict().form
        return self.draft.poem._replace(tune=form.name) if form.tune else self.draft.poem

    def then(self, changed: "Desk") -> "Desk":
        """`changed`, with this desk one Undo away."""
        kept = replace(self, selected=None, choices=None, past=())
        return replace(changed, selected=None, choices=None, past=(*self.past, kept)[-_UNDO_STEPS:])

    def undo(self) -> "Desk":
        return replace(self.past[-1], past=self.past[:-1]) if self.past else self

    def select(self, model: Model, position: int) -> "Desk":
        if position == self.selected:
            return replace(self, selected=None, choices=None)
        return replace(self, selected=position, choices=choices(model, self.draft, position))

    def put(self, model: Model, character: str) -> "Desk":
        """Set the selected place to a character, offered or the person's own."""
        character = tidy(character).strip()
        if self.selected is None or not is_han(character):
            raise InputError(
                "Select a place, then give one Chinese character.",
                "请先选一个位置，再输入一个汉字。",
            )
        draft = self.draft.replaced(self.draft.twins(self.selected), character)
        copied = tuple(model.copies(draft.lines)) if self.copied else ()
        return self.then(replace(self, draft=draft, copied=copied, notes=()))

    def toggle_lock(self, positions: range) -> "Desk":
        places = frozenset(positions) & frozenset(range(len(self.draft.text)))
        return replace(
            self, locked=self.locked - places if places <= self.locked else self.locked | places
        )

    def lock_line(self, number: int) -> "Desk":
        shape = self.draft.poem.shape
        return self.toggle_lock(range(sum(shape[:number]), sum(shape[: number + 1])))

    def rewriting(self) -> Request:
        """The request for a poem that keeps what is locked and what was asked for at the start."""
        form = self.draft.verdict().form
        template = template_of(form.split(self.draft.text), set(self.locked))
        return replace(
            self.request,
            form=form.name if form.tune else "",
            template=template,
            start="",
            acrostic="",
            n=2,
            seed=None,
            temperature=max(self.request.temperature, 0.5),
        )

    def rewrite(self, model: Model, request: Request, source: str = "") -> "Desk":
        """Only unlocked characters change: the title, the stops and a person's spelling stay."""
        written = min(write(model, request), key=lambda other: other.poem.text == self.draft.text)
        fresh = Desk.of(written, request, source)
        if written.poem.shape != self.draft.poem.shape:  # the nearest request had another form
            return self.then(fresh)
        draft = replace(self.draft, rules=request.rules, book=request.book)
        for position, character in enumerate("".join(written.poem.shown)):
            if position not in self.locked or position not in fresh.locked:
                draft = draft.replaced([position], character)
        return self.then(replace(fresh, draft=draft, locked=self.locked & fresh.locked))
