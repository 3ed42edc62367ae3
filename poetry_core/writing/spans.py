"""A few characters of a draft, opened up for rewriting: the rules that hold there, and whether a
word put there keeps them."""

from collections.abc import Collection
from dataclasses import replace

from poetry_core.poem.record import LOST, split_like
from poetry_core.poem.script import is_han, simplified, tidy
from poetry_core.prosody.forms import COUPLET, OLD_QUATRAIN
from poetry_core.text import InputError, Text, require_range
from poetry_core.writing.frame import template_of
from poetry_core.writing.request import MOST_CHARACTERS, Request
from poetry_core.writing.revision import Draft
from poetry_core.writing.rulebook import ConflictError, Rulebook, compile_request


def line_span(draft: Draft, number: int) -> range:
    """The positions of a line, whose number is from 0."""
    require_range(Text("The line", "句"), number + 1, 1, len(draft.lines))
    start = sum(draft.poem.shape[:number])
    return range(start, start + draft.poem.shape[number])


def line_around(draft: Draft, span: range) -> range:
    for number in range(len(draft.lines)):
        line = line_span(draft, number)
        if span and span[0] in line and span[-1] in line:
            return line
    raise InputError("Select characters that lie within one line.", "请在同一句之内选字。")


def _faults(draft: Draft) -> list[int | None]:
    """The positions of those that count under the draft's rules."""
    if draft.rules == "off":
        return []
    verdict = draft.verdict()
    faults = verdict.faults
    if draft.rules == "rhyme":
        faults = [f for f in faults if f.position in verdict.rhyme_positions and f.rule != "平仄"]
    return [fault.position for fault in faults]


class Opening:
    """`span` is positions in the draft's text. Those in `locked` keep their characters."""

    def __init__(self, draft: Draft, span: range, locked: Collection[int] = ()) -> None:
        require_range(Text("A poem's length", "全诗字数"), len(draft.text), 2, MOST_CHARACTERS)
        if len(draft.lines) < 2:
            raise InputError("Give a poem of at least two lines.", "请给出至少两句诗。")
        self.draft, self.span, self.line = draft, span, line_around(draft, span)
        twins = {position: draft.twins(position) for position in span}
        self.twins = {at: places for at, places in twins.items() if set(places).isdisjoint(locked)}
        self.places = sorted({place for places in self.twins.values() for place in places})
        if not self.places:
            raise InputError("Those characters are locked.", "这些字已锁定。")
        self._faults = _faults(draft)

    def word_in(self, text: str) -> str:
        return text[self.span.start : self.span.stop]

    def filled(self, word: str) -> Draft:
        """The draft with a word, offered or the person's own, in the span."""
        word = "".join(c for c in tidy(word) if is_han(c) or c == LOST)
        if len(word) != len(self.span):
            raise InputError(
                f"This place takes {len(self.span)} Chinese characters.",
                f"此处应填 {len(self.span)} 个汉字。",
            )
        poem = self.draft.poem
        lines = self._with(poem.text, simplified(word))
        shown = self._with("".join(poem.shown), word)
        poem = poem._replace(lines=lines).shown_as(shown)
        return self.draft.changed_at(self.places, poem)

    def _with(self, text: str, word: str) -> tuple[str, ...]:
        characters = list(text)
        for position, places in self.twins.items():
            for place in places:
                characters[place] = word[position - self.span.start]
        return split_like("".join(characters), self.draft.poem.shape)

    def faults_left(self, word: str) -> int | None:
        """How many faults lie in the span with this word in it; None if the word adds a fault."""
        faults = _faults(self.filled(word))
        inside = sum(position in self.places for position in faults)
        is_new = any(at not in self._faults and at not in self.places for at in faults)
        return None if is_new or len(faults) > len(self._faults) else inside

    def rules(self) -> Rulebook:
        """The draft may break rules elsewhere. Those characters are left out while the rules are
        worked out, so that the rest of the poem decides what belongs in the span."""
        draft, form = self.draft, self.draft.verdict().form
        fixed = {at: c for at, c in enumerate(draft.text) if at not in self.places}
        # A longer couplet's rules count positions in the order of writing, which `fixed` does not.
        is_short_couplet = form.name == COUPLET and len(form.shape) == 2
        is_named = form.tune or is_short_couplet or form.name == OLD_QUATRAIN
        for kept in (set(fixed), set(fixed) - set(self._faults), set(fixed) & set(self.line)):
            request = Request(
                form=form.name if is_named else "",
                template=template_of(form.split(draft.text), kept),
                rules=draft.rules,
                book=draft.book,
            )
            try:
                return replace(compile_request(request), fixed=fixed)
            except ConflictError:
                continue
        return replace(compile_request(replace(request, rules="off")), fixed=fixed)
