"""A poem of an anthology, and the paragraphs in which it is set out."""

import re
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from poetry_core.poem.record import Poem, punctuate
from poetry_core.poem.script import tidy, typed
from poetry_core.prosody.tunes import find_tune, tune_in

_UNTITLED = "※"
_SHORTEST_METRE = 4
_UNPRINTABLE = re.compile("[\ud800-\udfff\ufffe\uffff]")


class Part(Enum):
    """Each has the label by which the reader knows it, so that no dedication is taken for verse."""

    TITLE = "题目："
    AUTHOR = "作者："
    DEDICATION = "题记："
    VERSE = ""
    DATE = "日期："


class Paragraph(NamedTuple):
    part: Part
    text: str

    @property
    def label(self) -> str:
        return "" if self.text == _UNTITLED else self.part.value


def _one_line(text: str) -> str:
    return " ".join(tidy(_UNPRINTABLE.sub("", text)).split())


def _verse(poem: Poem) -> str:
    """Verse in one metre has a couplet on each row, a 对联 one of its halves, and other verse a stanza."""
    in_metre = len(set(poem.shape)) == 1 and poem.shape[0] >= _SHORTEST_METRE
    step = 2 if in_metre else len(poem.lines)
    if poem.form == "对联":
        step = max(len(poem.lines) // 2, 1)
    stanzas = []
    for start, stop in pairwise((0, *poem.breaks, len(poem.lines))):
        lines, marks = poem.shown[start:stop], poem.marks[start:stop]
        rows = [slice(at, at + step) for at in range(0, len(lines), step)]
        stanzas.append("\n".join(punctuate(lines[row], marks[row]) for row in rows))
    return "\n\n".join(stanzas)


class Piece(NamedTuple):
    poem: Poem
    dedication: str = ""
    date: str = ""

    @property
    def heading(self) -> str:
        """A ci is headed by its tune, and then by any title: 如梦令·春思."""
        title, tune = _one_line(self.poem.title), self.poem.tune
        if not find_tune(tune) or tune_in(title):
            return title
        return f"{tune}·{title}" if title else tune

    def paragraphs(self) -> list[Paragraph]:
        texts = {
            Part.TITLE: self.heading or _UNTITLED,
            Part.AUTHOR: _one_line(self.poem.author),
            Part.DEDICATION: _one_line(self.dedication),
            Part.VERSE: _verse(self.poem),
            Part.DATE: _one_line(self.date),
        }
        return [Paragraph(part, text) for part, text in texts.items() if text]

    def matches(self, query: str) -> bool:
        """Whether every word of the query is somewhere in the piece, in either script."""
        texts = [paragraph.text for paragraph in self.paragraphs()]
        searched = " ".join([*texts, *map(typed, texts), *self.poem.lines]).casefold()
        words = re.findall(r"[\w-]+", tidy(query).casefold())
        return all(word in searched or typed(word) in searched for word in words)

    def __str__(self) -> str:
        return "\n".join(paragraph.label + paragraph.text for paragraph in self.paragraphs())
