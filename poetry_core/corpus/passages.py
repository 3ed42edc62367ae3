"""From the parts of a text (structure.py) to its passages: the verse under each heading."""

import re
from dataclasses import dataclass
from itertools import permutations

from poetry_core.corpus.evidence import has_a_form, metre, stands_alone, wording
from poetry_core.corpus.headings import DASHES, name_points, role_of, title_and_author
from poetry_core.corpus.rows import SURE, Row, lines_of
from poetry_core.corpus.seams import runs_on
from poetry_core.corpus.structure import Kind, Part
from poetry_core.corpus.verse import split_verse
from poetry_core.poem.record import FORM_OF_SHAPE, ends_of, shape_of
from poetry_core.prosody.tunes import patterns_called, tune_in


@dataclass
class Passage:
    pieces: list[list[Row]]  # its verse, cut wherever the evidence would cut it
    headings: list[Row]
    title: str = ""
    author: str = ""

    @property
    def rows(self) -> list[Row]:
        return [row for piece in self.pieces for row in piece]

    def fills_its_tune(self, rows: list[Row]) -> bool:
        return len("".join(lines_of(rows))) in rows[0].tune_lengths and bool(tune_in(self.title))

    def goes_on(self, between: list[Part], piece: list[Row]) -> bool:
        """Whether the piece belongs to it: it follows at once, or past a note or a page number."""
        if piece[0].opens or not between:
            return not piece[0].opens
        if not self.headings or len(between) > 2 or piece[0].gap > 1:
            return False
        if all(part.kind is Kind.PROSE for part in between):
            return not has_a_form(lines_of(self.pieces[-1]))
        is_page = between[-1].rows[0].text.isdecimal() and not self.headings[-1].text.isdecimal()
        return is_page and runs_on(self.pieces[-1][-1], lines_of(piece)[:2]) > 0

    def take_signature(self, below: list[Row]) -> int:
        """How many of these rows hang from its foot, and so are not the next poem's heading."""
        count = next((index for index, row in enumerate(below) if row.gap), 0)
        if below[0].text.startswith(DASHES):
            title, author = title_and_author((below[0].text,))
            self.title, self.author = self.title or (title if author else ""), self.author or author
            return max(count, 1)
        if count and not self.author and name_points(below[0].text) > 0:
            self.author = below[0].text
        return 0 if count > 3 or below[0].heading > SURE else count

    def take_subtitle(self) -> None:
        """春游 in 浣溪沙·春游十里长堤草色新，…: what the first line has over its tune."""
        first, ends = self.rows[0], ends_of(shape_of(lines_of(self.rows)))
        for tune in patterns_called(self.title):
            extra = ends[-1] - tune.ends[-1]
            if 0 <= extra < ends[0] and {end - extra for end in ends} <= set(tune.ends):
                self.title, first.text = self.title + first.text[:extra], first.text[extra:]
                first.lines = split_verse(first.text).lines
                break
        self.title = self.title.rstrip("·")

    def drop_remark(self) -> None:
        """A few words out of metre, beside a whole poem under one title, are a preface or a note."""
        for poem, other in permutations(self.pieces) if len(self.pieces) == 2 else ():
            lines, remark = lines_of(poem), lines_of(other)
            is_verse = has_a_form(remark) or metre(remark) > 4 or metre(lines) in shape_of(remark)
            is_preface = other is self.pieces[0] and self.fills_its_tune(poem)
            is_note = len(remark) < 4 and (self.fills_its_tune(poem) or stands_alone(lines))
            if self.title and (is_preface or is_note) and not is_verse:
                self.pieces = [poem]
                return


def _named(headings: list[Row], previous: str) -> tuple[str, str]:
    """The title and the author. A label that says which it is comes first."""
    labelled = {role_of(row.label): row.text.strip("《》") for row in headings}
    plain = tuple(row.text for row in headings[-4:] if not row.label)
    unknown = tuple(row.text or row.label for row in headings if not role_of(row.label))
    title, author = title_and_author(plain or unknown[:1])
    title = "·".join(filter(None, map(labelled.get, ("tune", "title")))) or title
    if title in ("又", "前调", "前調"):
        title = re.split(r"[·\s]", previous)[0]
    elif not title and any(row.opens for row in headings):  # 其二
        title = previous
    return title, labelled.get("author") or author


def _take_glued_title(poem: list[Row]) -> list[Part]:
    """Take off what stands before the first line with no clear mark between, if the rest has a form."""
    first, lines = poem[0], lines_of(poem)
    if len(first.lines) < 2 or len(lines[0]) == len(lines[1]) > 4 or has_a_form(lines):
        return []
    head = re.split(r"[，。？！,\s]", first.text[:40])[0]
    rest = lines[len(re.findall(r"\w+", head)) :]
    choices = [(head[:-length], [head[-length:], *rest]) for length in (7, 5, 6, 4, 3)]
    if shape_of(first.lines[1:]) in FORM_OF_SHAPE and not first.metre:
        choices.append((lines[0], lines[1:]))
    for title, verse in choices:
        if len(title) > 1 and title[0].isalpha() and verse[0].isalpha() and has_a_form(verse):
            words = wording(re.findall(r"\w+", title))
            if tune_in(title) or (metre(verse) > 4 and max(words.title, words.name) > -2):
                heading = Row(title, heading=2 * SURE, gap=first.gap)
                first.text, first.gap = first.text.removeprefix(title), 0
                first.lines = split_verse(first.text).lines
                return [Part(Kind.HEADING, [heading])]
    return []


def passages_of(parts: list[Part]) -> list[Passage]:
    passages: list[Passage] = []
    between: list[Part] = []  # since the last verse
    for part in parts:
        if part.kind is not Kind.POEM:
            between.append(part)
            continue
        rows = part.rows
        if rows[0].gap or rows[0].opens or not passages or len(rows[0].lines) >= 4:
            between += _take_glued_title(rows)
        if passages and passages[-1].goes_on(between, rows):
            passages[-1].pieces.append(rows)
        else:
            below = [*(part.rows[0] for part in between), rows[0]]
            signed = passages[-1].take_signature(below) if passages else 0
            headings = [part.rows[0] for part in between[signed:] if part.kind is Kind.HEADING]
            previous = passages[-1].title if passages else ""
            title, author = _named(headings, previous)
            own = "" if role_of(rows[0].label) else rows[0].label  # 无题：…, again and again
            passages.append(Passage([rows], headings, title or own, author))
        between = []
    if passages:
        passages[-1].take_signature([*(part.rows[0] for part in between), Row("", gap=1)])
    for passage in passages:
        if passage.title.endswith("·"):
            passage.take_subtitle()
        passage.drop_remark()
    return passages
