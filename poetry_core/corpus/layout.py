"""From the parts of a plain text (structure.py) to its poems, with their titles and authors."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, permutations

from poetry_core.corpus.evidence import has_a_form, keeps_tones, metre, stands_alone, wording
from poetry_core.corpus.headings import name_points, poems_promised, role_of, title_and_author
from poetry_core.corpus.parsed import Alternative, Entry, Parsed, count_chinese
from poetry_core.corpus.rows import LONGEST_POEM, SURE, Row, a_row_a_line, lines_of, read_rows
from poetry_core.corpus.structure import Kind, Part, parts_of, runs_on, without_scraps
from poetry_core.corpus.verse import STANZA, split_verse
from poetry_core.poem.record import FORM_OF_SHAPE, FORMS, punctuate, shape_of
from poetry_core.prosody.tunes import tune_in

Poems = list[list[Row]]

# For the layouts that a person can choose: whether a row starts a new poem after these rows.
_STARTS: dict[str, Callable[[list[Row], Row], bool]] = {
    "blocks": lambda poem, row: row.gap > 0,
    "gaps": lambda poem, row: row.gap > 1,
    "lines": lambda poem, row: poem[-1].mark not in tuple("，,、；;") or len(poem[-1].lines) >= 4,
    "four": lambda poem, row: len(poem) == 4,
    "eight": lambda poem, row: len(poem) == 8,
    "pairs": lambda poem, row: len(poem) == 2,
}


@dataclass
class Passage:
    """The verse under one heading, cut wherever the evidence would cut it."""

    pieces: Poems
    headings: list[Row]
    title: str = ""
    author: str = ""

    @property
    def rows(self) -> list[Row]:
        return [row for piece in self.pieces for row in piece]

    @property
    def promised(self) -> int:
        """The poems that its title counts, unless it is one of them, under a number of its own."""
        return poems_promised(self.title) if self.headings and self.headings[-1].text else 0

    def cut(self, layout: str) -> Poems:
        if layout not in _STARTS:
            return self.pieces if layout == "rhyme" else [self.rows]
        poems: Poems = []
        for row in a_row_a_line(self.rows) if layout in ("four", "eight") else self.rows:
            if not poems or _STARTS[layout](poems[-1], row):
                poems.append([])
            poems[-1].append(row)
        return poems

    def goes_on(self, between: list[Part], piece: list[Row]) -> bool:
        """Whether the piece belongs to it: it follows at once, or past a note or a page number."""
        if piece[0].opens or not between:
            return not piece[0].opens
        if not self.headings or len(between) > 2 or piece[0].gap > 1:
            return False
        if all(part.kind is Kind.PROSE for part in between):
            return not has_a_form(lines_of(self.pieces[-1]))
        is_page = all(part.rows[0].text.isdecimal() for part in between) and self.headings[-1].lines
        return bool(is_page) and runs_on(self.pieces[-1][-1], lines_of(piece)[:2]) > 0

    def take_signature(self, below: list[Row]) -> int:
        """How many of these rows hang from its foot, and so are not the next poem's heading."""
        count = next((index for index, row in enumerate(below) if row.gap), 0)
        if below[0].text.startswith(("—", "―", "--")):
            self.title, self.author = title_and_author([below[0].text])
            return max(count, 1)
        if count and name_points(below[0].text) > 0:
            self.author = below[0].text
        return 0 if count > 3 or below[0].heading > SURE else count

    def take_name(self, previous: str) -> None:
        labelled = {role_of(row.label): row.text.strip("《》") for row in self.headings}
        plain = [row.text for row in self.headings[-4:] if not row.label]
        unknown = [row.text or row.label for row in self.headings if not role_of(row.label)]
        title, author = title_and_author(plain or unknown[:1])
        named = "·".join(filter(None, map(labelled.get, ("tune", "title"))))
        self.title = named or title or self.title
        self.author = labelled.get("author") or author or self.author
        if self.title in ("又", "前调", "前調"):
            self.title = re.split(r"[·\s]", previous)[0]
        elif not self.title and any(row.opens for row in self.headings):  # 其二
            self.title = previous

    def fills_its_tune(self, rows: list[Row]) -> bool:
        return len("".join(lines_of(rows))) in rows[0].tune_lengths and bool(tune_in(self.title))

    def drop_remark(self) -> None:
        """A few words out of metre, beside a whole poem under one title, are a preface or a note."""
        for poem, other in permutations(self.pieces) if len(self.pieces) == 2 else ():
            lines, remark = lines_of(poem), lines_of(other)
            in_metre = metre(remark) > 4 or metre(lines) in shape_of(remark)
            if self.fills_its_tune(poem):
                is_remark = len(remark) < 4 or other is self.pieces[0]
            else:
                is_remark = len(remark) < 4 and stands_alone(lines)
            if self.title and is_remark and not (in_metre or has_a_form(remark)):
                self.pieces = [poem]
                return

    def share_alone(self) -> float:
        """The share of its pieces that are poems by themselves. With no gap, tones must show it."""
        count = 0
        for above, piece in pairwise([[], *self.pieces]):
            lines = lines_of(piece)
            is_set_off = not above or piece[0].gap > 0
            if above and runs_on(above[-1], lines) > 2 and (len(lines) == 4 or not is_set_off):
                continue  # the rest of a 律诗 or 排律
            is_sure = is_set_off or (metre(lines) > 4 and keeps_tones(lines))
            count += self.fills_its_tune(piece) or (is_sure and stands_alone(lines))
        return count / len(self.pieces)

    def layout(self, few_headings: bool) -> str:
        """A title names one poem, unless it counts several, heads a section, or they stand alone."""
        promised, count = self.promised, len(lines_of(self.rows))
        if promised not in (0, len(self.pieces)) and 8 < count in (4 * promised, 8 * promised):
            return "four" if count == 4 * promised else "eight"
        if len(self.pieces) in (1, promised) or not self.headings or self.title in FORMS:
            return "rhyme"
        if self.fills_its_tune(self.rows):
            return "headings"
        long = [lines for lines in map(lines_of, self.pieces) if len(lines) > 4]
        is_section = few_headings and (len(long) > 12 or sum(map(stands_alone, long)) > 2)
        is_set = self.share_alone() > (0.5 if promised or few_headings else 0.7)
        return "rhyme" if is_section or is_set or count > LONGEST_POEM else "headings"

    def is_doubtful(self, layout: str) -> bool:
        if len(self.pieces) == 1 or self.promised:
            return False
        if layout == "headings":
            return self.share_alone() > 0.5
        unmarked = sum(not piece[0].gap and len(piece[0].lines) < 4 for piece in self.pieces[1:])
        return 2 * unmarked >= len(self.pieces) and self.share_alone() < 0.7


def _glued_title(poem: list[Row]) -> str:
    """What stands before the first line with nothing between, if only the rest has a form."""
    lines, head = lines_of(poem), re.split(r"[，。？！,\s]", poem[0].text[:40])[0]
    rest = lines[len(re.findall(r"\w+", head)) :]
    for size in (7, 5, 6, 4, 3) if len(head) > 6 and len(rest) > 2 else ():
        title, verse = head[:-size], [head[-size:], *rest]
        if len(title) > 1 and verse[0].isalpha() and has_a_form(verse) and not has_a_form(lines):
            words = wording(re.findall(r"\w+", title))
            if tune_in(title) or (metre(verse) > 4 and max(words.title, words.name) > -2):
                return title
    return ""


def _passages(parts: list[Part]) -> list[Passage]:
    passages: list[Passage] = []
    between: list[Part] = []
    for part in [*parts, Part(Kind.POEM, [Row("", opens=True, gap=1)])]:
        if part.kind is not Kind.POEM:
            between.append(part)
            continue
        first = part.rows[0]
        may_be_glued = first.gap or first.opens or not passages or len(first.lines) >= 4
        if may_be_glued and (title := _glued_title(part.rows)):
            between.append(Part(Kind.HEADING, [Row(title, heading=2 * SURE, gap=first.gap)]))
            first.text, first.gap = first.text.removeprefix(title), 0
            first.lines = split_verse(first.text).lines
        if passages and passages[-1].goes_on(between, part.rows):
            passages[-1].pieces.append(part.rows)
        else:
            below = [one.rows[0] for one in [*between, part]]
            signed = passages[-1].take_signature(below) if passages else 0
            headings = [one.rows[0] for one in between[signed:] if one.kind is Kind.HEADING]
            passages.append(Passage([part.rows], headings))
        between = []
    for above, passage in pairwise([passages[-1], *passages[:-1]]):
        passage.take_name(above.title)
        passage.drop_remark()
    return passages[:-1]


def _entry(poem: list[Row], title: str, author: str) -> Entry:
    lines = lines_of(poem)
    a_stanza_a_row = metre(lines) < 5 and all(len(row.lines) > 2 for row in poem)
    spacing = min(row.gap for row in poem[1:] or poem) if len(poem[0].lines) < 3 else 0
    text = poem[0].text
    for row in poem[1:]:
        text += (STANZA if row.gap > spacing or a_stanza_a_row else "\n") + row.text
    # Regulated verse may bear a tune's name: 浪淘沙.
    tune = tune_in(title) if title and shape_of(lines) not in FORM_OF_SHAPE else ""
    return Entry(text, poem[0].place, title, author, tune)


def _alternatives(passages: list[Passage], taken: int) -> tuple[Alternative, ...]:
    found: dict[int, Alternative] = {}
    for layout in ("headings", "blocks", "rhyme"):
        poems = [poem for passage in passages for poem in passage.cut(layout)]
        first = punctuate(lines_of(poems[0]))[:64]
        found.setdefault(len(poems), Alternative(layout, "", len(poems), first))
    return tuple(other for other in found.values() if other.poems != taken)


def _the_one_poem(rows: list[Row], passages: list[Passage]) -> list[Passage]:
    """All the verse. If there is none, the longest rows will do: one line, or a 对联 in prose."""
    longest = max((count_chinese("".join(row.lines)) for row in rows), default=0)
    verse = [row for passage in passages for row in passage.rows]
    verse = verse or [row for row in rows if count_chinese("".join(row.lines)) > 0.6 * longest]
    first = passages[0] if passages else Passage([], [])
    return [Passage([verse], [], first.title, first.author)] if verse else []


def read_text(text: str, layout: str) -> Parsed:
    """`layout` is "auto", or the one that the user chose."""
    rows = read_rows(text)
    for row in rows[1:] if layout == "one" else ():  # a faulty line is what a checker is for
        row.heading, row.prose = row.heading - 2, row.prose - 2
    parts = parts_of(rows) if layout == "one" else without_scraps(parts_of(rows))
    passages = _the_one_poem(rows, _passages(parts)) if layout == "one" else _passages(parts)
    few_headings = len(lines_of(rows)) > 60 * len(passages)
    entries, doubtful = [], 0
    for passage in passages:
        chosen = passage.layout(few_headings) if layout == "auto" else layout
        doubtful += len(passage.rows) * (layout == "auto" and passage.is_doubtful(chosen))
        poems = passage.cut(chosen)
        shared = len(poems) < 6 or passage.promised or tune_in(passage.title)
        entries += [_entry(poem, passage.title if shared else "", passage.author) for poem in poems]
    others = _alternatives(passages, len(entries)) if doubtful > 0.2 * len(rows) else ()
    headings = [part.rows[0] for part in parts if part.kind is Kind.HEADING]
    taken = {*headings, *(row for passage in passages for row in passage.rows)}
    notes = [row for row in rows if row.text and row not in taken]
    entries += [Entry(row.text, row.place, is_note=True) for row in notes]
    entries.sort(key=lambda entry: entry.place)
    in_headings = count_chinese("".join(row.text for row in headings))
    return Parsed(entries, layout, count_chinese(text), in_headings, others)
