"""A poem being revised: what is locked, what is selected, and how to take a change back."""

from dataclasses import dataclass, replace

from poetry_core.modelfile.model import Model
from poetry_core.poem.record import Poem
from poetry_core.poem.script import is_han, typed
from poetry_core.text import InputError, Text
from poetry_core.writing.frame import template_of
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

    @classmethod
    def of(cls, poem: Written, request: Request, before: "Desk | None" = None) -> "Desk":
        desk = cls(Draft(poem.poem, request.rules, request.book), request, poem.copied, poem.notes)
        return before.then(desk) if before else desk

    @property
    def poem(self) -> Poem:
        tune = self.draft.verdict().form.tune
        return self.draft.poem._replace(tune=tune.name if tune else "")

    def then(self, changed: "Desk") -> "Desk":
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
        character = typed(character)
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
        start = sum(map(len, self.draft.lines[:number]))
        return self.toggle_lock(
            range(start, start + len("".join(self.draft.lines[number : number + 1])))
        )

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

    def rewrite(self, model: Model, request: Request) -> "Desk":
        poem = min(write(model, request), key=lambda poem: poem.poem.text == self.draft.text)
        return replace(Desk.of(poem, request, self), locked=self.locked)
