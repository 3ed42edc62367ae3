"""The poem on its paper, with a button for each character."""

from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from poetry_core.poem.record import Poem, split_like
from poetry_core.poem.script import traditional
from poetry_core.printing.pieces import Piece
from poetry_core.prosody.books import BOOKS
from poetry_core.prosody.checker import UNKNOWN, Verdict
from poetry_core.prosody.forms import EITHER, LEVEL, OBLIQUE
from poetry_core.prosody.pinyin import readings
from poetry_core.text import Text
from poetry_core.ui.markup import button, flag, html, joined, pressed, source_line, tag
from poetry_core.ui.menus import label_of
from poetry_core.workspace.refs import Ref
from poetry_core.writing.desk import Desk

MARKS = {
    LEVEL: ("○", Text("level", "平")),
    OBLIQUE: ("●", Text("oblique", "仄")),
    EITHER: ("◐", Text("several readings", "多音")),
    UNKNOWN: ("?", Text("unknown", "未收")),
}
WRONG = Text("wrong", "出律")
_FITTED = 11  # characters; the type shrinks until a line this long fits, and a longer one wraps


def in_script(poem: Poem, is_traditional: bool) -> Poem:
    if not is_traditional:
        return poem
    title, author, tune = map(traditional, (poem.title, poem.author, poem.tune))
    lines = list(map(traditional, poem.shown))
    return poem._replace(title=title, author=author, tune=tune).shown_as(lines)


@dataclass(frozen=True)
class Sheet:
    """A desk, and how the person wants to see it."""

    desk: Desk
    traditional: bool
    pinyin: bool
    tones: bool

    @cached_property
    def verdict(self) -> Verdict:
        return self.desk.draft.verdict()

    @cached_property
    def poem(self) -> Poem:
        return in_script(self.desk.poem, self.traditional)

    @cached_property
    def sounds(self) -> list[list[str]]:
        if not self.pinyin:
            return []
        patterns = split_like(self.verdict.pattern, self.poem.shape)
        return list(map(readings, self.poem.lines, patterns))

    @property
    def shows_faults(self) -> bool:
        return self.tones or self.desk.draft.rules == "strict"

    def _character(self, position: int, character: str, sound: str) -> Markup:
        verdict = self.verdict
        sign, tone = MARKS[verdict.tones[position]]
        wrong = self.shows_faults and any(fault.position == position for fault in verdict.faults)
        states = {
            "character": True,
            "locked": position in self.desk.locked,
            "wrong": wrong,
            "rhyme": position in verdict.rhyme_positions,
        }
        mark = tag("small.tone", sign, "✗" if wrong else None, aria_hidden="true")
        body = html(
            tag("small.sound", sound) if self.pinyin else None,
            tag("b", character),
            mark if self.tones else None,
        )
        return button(
            body,
            "select",
            position,
            ".".join(state for state, holds in states.items() if holds),
            title=joined(tone, WRONG) if wrong else tone,
            aria_pressed=pressed(position == self.desk.selected),
        )

    def _line(self, number: int) -> Markup:
        poem, copied = self.poem, self.desk.copied
        line, start = poem.shown[number], sum(poem.shape[:number])
        positions = range(start, start + len(line))
        sounds = self.sounds[number] if self.pinyin else [""] * len(line)
        lock = button(
            Text("lock", "锁"),
            "lock-line",
            number,
            "line-lock",
            aria_pressed=pressed(self.desk.locked.issuperset(positions)),
            title=Text("Lock this line", "锁定这一句"),
        )
        is_copied = number < len(copied) and copied[number]
        return tag(
            "div.line.stanza" if number in poem.breaks else "div.line",
            lock,
            tag(
                "span.characters",
                map(self._character, positions, line, sounds),
                tag("span.stop", poem.marks[number]),
            ),
            tag("span.copied", Text("copied", "照抄")) if is_copied else None,
        )

    def _caption(self) -> Markup:
        verdict, faults = self.verdict, len(self.verdict.faults)
        standing = Text(f"✗ {faults} to mend", f"✗ {faults} 处不合")
        return tag(
            "p.caption",
            tag("b", verdict.form.name or Text("free form", "古体")),
            tag("span", " ".join(dict.fromkeys(verdict.rhymes))),
            tag("span.standing", standing if faults else Text("✓ keeps the rules", "✓ 合律")),
        )

    def _source(self) -> Markup:
        rhyme_book = BOOKS[self.verdict.book]
        if not self.desk.source:
            return source_line(rhyme_book)
        model = label_of(Ref.parse(self.desk.source))
        return source_line(Text(f"By {model.en}", f"{model.zh} 作"), rhyme_book)

    def paper(self, reveal: bool) -> Markup:
        poem, count = self.poem, len(self.poem.lines)
        byline = tag("p.byline", tag("b", Piece(poem).heading), " ", poem.author)
        size = "long" if count > 8 else "middle" if count > 4 else "short"
        lines = tag(
            f"div.poem.{size}",
            map(self._line, range(count)),
            lang="zh-Hant" if self.traditional else "zh-Hans",
            style=f"--longest:{min(max(poem.shape), _FITTED)}",
        )
        top = html(self._caption(), byline if poem.title or poem.author else None)
        return tag("div.paper", top, lines, self._source(), data_reveal=flag(reveal))
