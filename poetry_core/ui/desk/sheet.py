"""The poem on its paper, with a button for each character."""

from dataclasses import dataclass, replace
from functools import cached_property

from markupsafe import Markup

from poetry_core.poem.glosses import gloss
from poetry_core.poem.record import Poem
from poetry_core.poem.script import traditional
from poetry_core.printing.pieces import Piece
from poetry_core.prosody.books import BOOKS
from poetry_core.prosody.verdict import Verdict
from poetry_core.text import Text
from poetry_core.ui.desk.patterns import MARKS
from poetry_core.ui.markup import (
    button,
    field,
    flag,
    fold,
    form,
    html,
    joined,
    pressed,
    source_line,
    tag,
)
from poetry_core.ui.meanings import first_sense
from poetry_core.ui.menus import label_of
from poetry_core.workspace.refs import Ref
from poetry_core.writing.desk import Desk

WRONG = Text("wrong", "出律")
NAMES = {"title": Text("Title", "题目"), "author": Text("Author", "作者")}
_FITTED = 11  # characters; the type shrinks until a line this long fits, and a longer one wraps


def _standing(verdict: Verdict) -> Text:
    if verdict.regulated:
        return Text("✓ keeps the rules", "✓ 合律")
    if count := sum(fault.rule != "体裁" for fault in verdict.faults):
        return Text(f"✗ {count} to mend", f"✗ {count} 处不合")
    return Text("not regulated verse", "不是近体诗")


@dataclass(frozen=True)
class Sheet:
    """A desk, and how the person wants to see it."""

    desk: Desk
    traditional: bool
    pinyin: bool
    tones: bool
    glosses: bool

    @cached_property
    def verdict(self) -> Verdict:
        return self.desk.draft.verdict()

    @cached_property
    def poem(self) -> Poem:
        if not self.traditional:
            return self.desk.poem
        poem = replace(self.desk.draft, poem=self.desk.poem).in_traditional()
        heading = Piece(poem).heading.replace(poem.tune, traditional(poem.tune), 1)
        return poem._replace(title=heading, tune="")

    @property
    def sounds(self) -> list[list[str]]:
        return self.verdict.pinyin if self.pinyin else []

    def shown(self, span: range) -> str:
        return "".join(self.poem.shown)[span.start : span.stop]

    def spelled(self, offer: str) -> str:
        """An offer, in the poem's script."""
        return traditional(offer) if self.traditional or self.desk.draft.is_traditional else offer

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
            tag("small.gloss.en", first_sense(character)) if self.glosses else None,
        )
        heard = joined(tone, WRONG if wrong else "")
        about = Text(joined(gloss(character), heard).en, heard.zh)  # the gloss is for English alone
        return button(
            body,
            "select",
            position,
            ".".join(state for state, holds in states.items() if holds),
            title=about,
            aria_pressed=pressed(position in self.desk.span),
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
        verdict = self.verdict
        name = verdict.name or Text("free form", "古体")
        return tag(
            "p.caption",
            tag("b", Text("nearest: ", "最接近：") if verdict.nearest else None, name),
            tag("span", " ".join(dict.fromkeys(verdict.rhymes))),
            tag("span.standing", _standing(verdict)),
        )

    def _source(self) -> Markup:
        rhyme_book = BOOKS[self.verdict.book]
        if not self.desk.source:
            return source_line(rhyme_book)
        model = label_of(Ref.parse(self.desk.source))
        return source_line(Text(f"By {model.en}", f"{model.zh} 作"), rhyme_book)

    def _byline(self) -> Markup:
        """A click on it opens the title and the author for editing."""
        poem, kept = self.poem, self.desk.draft.poem
        title = Piece(poem).heading
        shown = html(
            tag("b", title) if title else tag("span.hint", Text("Add a title", "加个题目")),
            tag("span", poem.author) if poem.author else None,
            tag("span.pen", "✎", title=Text("Edit the title and author", "改题目与作者")),
        )
        editor = form(
            "name",
            Text("Save", "保存"),
            field("title", NAMES["title"], kept.title),
            field("author", NAMES["author"], kept.author),
        )
        return fold("byline", shown, editor, style="byline")

    def paper(self, reveal: bool) -> Markup:
        poem, count = self.poem, len(self.poem.lines)
        size = "long" if count > 8 else "middle" if count > 4 else "short"
        lines = tag(
            f"div.poem.{size}",
            map(self._line, range(count)),
            lang="zh-Hant" if self.traditional else "zh-Hans",
            style=f"--longest:{min(max(poem.shape), _FITTED)}",
        )
        top = html(self._caption(), self._byline())
        return tag("div.paper", top, lines, self._source(), data_reveal=flag(reveal))
