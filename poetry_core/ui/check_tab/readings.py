"""A character's readings and rhyme mates, in each book."""

from poetry_core.poem.script import han_only, is_rare, typed
from poetry_core.prosody.books import BOOKS, book
from poetry_core.prosody.forms import TONE_NAMES
from poetry_core.text import InputError, Text
from poetry_core.ui.controls import Updates
from poetry_core.ui.markup import Child, html, t, table, tag
from poetry_core.ui.panel import Page, Panel
from poetry_core.ui.view import parts, view
from poetry_core.ui.visit import Visit
from poetry_core.ui.widgets import one_line

_MATES = 60


def _rows(character: str) -> list[list[Child]]:
    rows: list[list[Child]] = []
    for name, label in BOOKS.items():
        for reading in book(name).readings(character):
            tone = TONE_NAMES[reading.tone]
            rarity = None if reading.usual else Text(" (rare)", "（少用）")
            mates = book(name).mates(reading.rhyme) if reading.usual else ""
            common = [mate for mate in mates if not is_rare(mate)][:_MATES]
            rows.append([label, html(reading.group, " ", tone, rarity), tag("span.mates", common)])
    return rows


class Readings:
    def __init__(self, page: Page) -> None:
        self.character = one_line(
            "look-up",
            t("Look up a character's readings and rhyme mates", "查一个字的读音与同韵字"),
            "看",
        )
        self.found = view("readings")
        Panel(page, self.draw, [self.found], [self.character])

    def draw(self, visit: Visit) -> Updates:
        character = han_only(typed(visit[self.character][:20]))[:1]
        if not (rows := _rows(character)):
            raise InputError(
                "Type a Chinese character that the rhyme books list.", "请输入一个韵书收录的汉字。"
            )
        header = (
            Text("Book", "韵书"),
            Text(f"Reading of {character}", f"“{character}”的韵部"),
            Text("Rhyme mates, commonest first", "同韵字（常用在前）"),
        )
        return {self.found: parts(table(header, rows))}
