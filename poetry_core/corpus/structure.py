"""From the rows of a text to its passages: the verse under each heading.

A row that is unclear by itself is settled by its neighbours, and by what the file repeats.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, product

from poetry_core.corpus.evidence import has_a_form, metre, points, rhyme
from poetry_core.corpus.headings import DATED, FORM_NAME, looks_like_a_name, role_of, split_heading
from poetry_core.corpus.rows import Kind, Row, classify
from poetry_core.corpus.verse import HAS_HAN, STOPS
from poetry_core.poem.record import shape_of
from poetry_core.prosody.tunes import tune_in

AFTER_PROSE = 9  # the gap that a paragraph of prose counts as
_CLAUSE = re.compile(f"[^{STOPS}\\s]+")


@dataclass
class Passage:
    rows: list[Row] = field(default_factory=list)
    title: str = ""
    author: str = ""
    headed: bool = False  # a heading, a number or a rule stands above it


def lines_of(rows: Sequence[Row]) -> list[str]:
    return [line for row in rows for line in row.lines]


def points_of(rows: Sequence[Row]) -> float:
    return points(lines_of(rows), "".join(row.verse.stops for row in rows))


def _joined(rows: list[str], width: int) -> Iterator[tuple[int, str]]:
    """Each row and its number. One that fills the width and ends in no stop goes on below."""
    held: list[str] = []
    for place, row in enumerate([*rows, ""], 1):
        held.append(row.strip())
        if not row or abs(len(row) - width) > width // 15 or not HAS_HAN.match(row[-1]):
            yield place + 1 - len(held), "".join(held)
            if len(held) > 1 and not row:
                yield place, ""
            held = []


def _wrapping(rows: list[str]) -> int:
    """The width at which the file was wrapped, if joining its rows there gains metre; else 0."""

    def in_metre(width: int) -> int:
        lengths = map(len, _CLAUSE.findall("\n".join(row for _, row in _joined(rows, width))))
        return sum(length * (1 + (length in (5, 7))) for length in lengths if 3 <= length <= 7)

    widths = Counter(len(row) for row in rows if re.search("[，。]", row))
    if not any("。" in row for row in rows):
        return 0
    width = max(widths, key=lambda width: width * widths[width], default=0)
    wider = sum(count for size, count in widths.items() if size > width * 1.07)
    return width if 10 * wider < widths.total() and in_metre(width) > in_metre(0) else 0


def read_rows(text: str) -> list[Row]:
    rows, gap = [], 0
    raws = [raw.rstrip() for raw in text.split("\n")]
    for place, raw in _joined(raws, _wrapping(raws[:1000])):
        if not raw:
            gap += 1
        else:
            row = classify(raw)
            row.place, row.gap, gap = place, gap, 0
            rows.append(row)
    if sum(row.gap > 0 for row in rows[1:]) > 0.8 * (len(rows) - 1):  # double-spaced
        usual = Counter(row.gap for row in rows[1:]).most_common(1)[0][0]
        for row in rows:
            row.gap = max(row.gap - usual, 0)
    _follow_labels(rows)
    return rows


def _follow_labels(rows: list[Row]) -> None:
    """A label that the file repeats heads verse or it does not, whatever it is called."""
    counts = Counter(row.label for row in rows if row.label)
    labels = {
        one for one in counts if counts[one] > 1 and not (looks_like_a_name(one) or tune_in(one))
    }
    balance: Counter[str] = Counter()  # characters of verse under each label, less those of prose
    above = ""
    for row in rows:
        if row.label in labels or row.kind in (Kind.HEADING, Kind.NOTES, Kind.UNSURE):
            above = row.label
        balance[above] += len(row.text) * {Kind.VERSE: 1, Kind.PROSE: -2}.get(row.kind, 0)
    best = max(sorted(labels), key=balance.__getitem__, default="")
    others = sum(row.kind in (Kind.HEADING, Kind.UNSURE) for row in rows)
    is_form = balance[best] > balance[""] and others >= counts[best]  # one label has the poems
    for row in rows:
        if role_of(row.label):
            continue
        if row.label not in labels:
            row.label = ""
        elif row.kind is Kind.UNSURE and (value := row.text.partition(row.label)[2].strip(":：= ")):
            row.kind, row.title, row.text = Kind.HEADING, value, ""
        elif row.kind is Kind.HEADING and row.title != row.label:
            row.text = ""  # its title is a last resort
        elif balance[row.label] < 0 or (
            is_form and row.label != best and row.kind is not Kind.HEADING
        ):
            row.kind = Kind.NOTES


def _heading_points(row: Row, first: bool) -> float:
    title, author = split_heading(row.text)
    if (author and len(row.lines) < 4) or tune_in(title) or FORM_NAME.match(title):
        return 3 * len(row.lines)
    odd_length = len(row.lines) == 1 and not 2 < len(title) < 10
    if odd_length or DATED.search(row.text) or re.search("[:：].", row.text):
        return 3
    if metre(row.lines) > 4 or row.has_comma:
        return (-0.5 if first else -3) * len(row.lines)
    return 0.5 if first else 1.5 if looks_like_a_name(title) else -0.5


def _outside_metre(block: Sequence[Row]) -> set[int]:
    """The rows that are no part of an even run in one metre."""
    found: set[int] = set()
    for length, group in groupby(range(len(block)), lambda index: metre(block[index].lines)):
        run = list(group)
        choices = [run]
        if length and len(lines_of(block[run[0] : run[-1] + 1])) >= 4:
            choices = [[], run[:1], run[-1:], [run[0], run[-1]], run[::5], run[::9]]
        found.update(max(choices, key=lambda chosen: _score(block, run, set(chosen), 0)))
    return found


def _score(block: Sequence[Row], span: Sequence[int], headings: set[int], lean: float) -> float:
    """Points for taking these rows as headings, and the rest of the span as verse."""
    total = 0.0
    for is_heading, group in groupby(span, headings.__contains__):
        rows = [block[index] for index in group]
        if not is_heading:
            lines = lines_of(rows)
            in_metre = metre(lines) > 0 and len(lines) % 2 == 0
            total += points_of(rows) + (lean + 0.5 * in_metre) * len(lines)
        elif any(row.kind is Kind.VERSE for row in rows):
            return float("-inf")
        else:
            total += sum(_heading_points(row, row is block[0]) for row in rows)
    return total


def _settle_block(block: list[Row], punctuated: bool, may_hold_many: bool) -> None:
    """Rows with few stops or none: try a few choices of headings, and take the best."""
    span, lines = range(len(block)), lines_of(block)
    choices = [{*span[:top]} for top in range(4)]
    for top, foot in product(range(4), (1, 2)):
        if has_a_form(lines_of(block[top:-foot])):
            choices.append({*span[:top], *span[-foot:]})
    spaced_title = (
        len(block) > 4 and len(block) < len(lines) == len(block[0].lines) + len(block) - 1
    )
    if may_hold_many:
        choices.append(_outside_metre(block))
    if spaced_title and not block[0].has_comma:
        choices = [chosen | {0} for chosen in choices]  # only the title has a space in it
    elif metre(lines) and len(block) in (4, 6, 8) and not DATED.search(block[-1].text):
        choices = [set()]
    if punctuated or len(block) < 3:
        choices.append({index for index in span if block[index].kind is Kind.UNSURE})
    best = max(choices, key=lambda chosen: _score(block, span, chosen, 0.2 if punctuated else 1))
    for index, row in enumerate(block):
        if index in best:
            row.make_heading()
        else:
            row.kind = Kind.VERSE


def _goes_on(above: Row | None, row: Row, below: Row | None, punctuated: bool) -> bool:
    """Whether a lone row with no final stop is verse."""
    if _heading_points(row, True) >= 3:
        return False
    below = below if below and not below.gap and below.kind is not Kind.HEADING else None
    clauses = row.has_comma or (len(row.text.split()) > 1 and not punctuated)
    clauses &= not (below and below.is_in_metre)
    if not above or above.kind is not Kind.VERSE or row.gap:
        return clauses and (below is not None or not punctuated)
    if below:  # the first half of a couplet?
        fits = below.last_mark == "。" and shape_of(below.lines) == shape_of(row.lines)
    else:
        fits = len(row.lines[-1]) > 4 and any(rhyme(one, row.lines[-1]) for one in above.lines[-2:])
    return above.last_mark in tuple("，,、；") or clauses or fits


def settle(rows: list[Row], one_poem: bool) -> None:
    """Decide of each unsure row whether it is a heading or verse."""
    if one_poem:
        _find_couplet(rows)
    _find_titles_with_commas(rows)
    _keep_plain_spoken_rows(rows)
    size: Counter[Kind] = Counter()
    blocks: list[list[Row]] = [[]]
    for row in rows:
        size[row.kind] += len(row.text)
        loose = row.kind in (Kind.UNSURE, Kind.VERSE) and (len(row.lines) == 1 or not row.last_mark)
        if blocks[-1] and (row.gap or not loose):
            blocks.append([])
        if loose:
            blocks[-1].append(row)
    punctuated = size[Kind.VERSE] > size[Kind.UNSURE] / 2
    for block in blocks:
        unsure = any(row.kind is Kind.UNSURE for row in block)
        stopped = sum(bool(row.last_mark) for row in block)
        if unsure and 2 * stopped <= len(block) and len(lines_of(block)) >= 4:
            _settle_block(block, punctuated, len(blocks) < 4 or len(block) > 60)
    for before, row, below in zip([None, *rows], rows, [*rows[1:], None], strict=False):
        if row.kind is Kind.UNSURE:
            if _goes_on(before, row, below, punctuated):
                row.kind = Kind.VERSE
            else:
                row.make_heading()
    if one_poem and not any(row.kind is Kind.VERSE for row in rows):
        candidates = [row for row in rows if HAS_HAN.search("".join(row.lines))]
        longest = max((len(row.text) for row in candidates), default=0)
        for row in candidates:
            if len(row.text) > 0.6 * longest:
                row.kind = Kind.VERSE


def _find_titles_with_commas(rows: Sequence[Row]) -> None:
    """Where nearly all verse ends in a stop, an opening row that ends in none is a title."""
    marks = [bool(row.last_mark) for row in rows if row.kind is Kind.VERSE]
    if len(marks) <= 10 or sum(marks) <= 0.9 * len(marks):
        return
    for above, row, below in zip(rows, rows[1:], rows[2:], strict=False):
        starts = row.gap or row.opens or above.kind is not Kind.VERSE
        unstopped = row.kind is Kind.VERSE and len(row.lines) < 4 and not row.last_mark
        like_the_next = not below.gap and shape_of(row.lines) == shape_of(below.lines)
        if starts and unstopped and not (row.label or like_the_next):
            row.make_heading()


def _keep_plain_spoken_rows(rows: Sequence[Row]) -> None:
    """Where prose is rare, a short row of it in the middle of a poem is part of the poem."""
    if sum(row.kind is Kind.PROSE for row in rows) > max(1, len(rows) / 20):
        return
    for above, row, below in zip(rows, rows[1:], rows[2:], strict=False):
        inside = above.kind is below.kind is Kind.VERSE and not (row.gap or below.gap)
        if inside and row.kind is Kind.PROSE and row.lines and len(row.text) < 40:
            row.kind = Kind.PROSE if DATED.search(row.text) else Kind.VERSE


def _find_couplet(rows: Sequence[Row]) -> None:
    """Two rows of one shape with no verse beside them are a 对联, whatever their wording."""
    texts = [row for row in rows if row.kind in (Kind.VERSE, Kind.UNSURE, Kind.PROSE)]
    for upper, lower in pairwise(texts if len(texts) <= 5 else ()):
        others = [row for row in texts if row is not upper and row is not lower]
        alone = all(row.kind is Kind.UNSURE and len(row.text) < len(upper.text) for row in others)
        if alone and shape_of(upper.lines) == shape_of(lower.lines):
            upper.kind = lower.kind = Kind.VERSE


def _name(passage: Passage, above: list[Row], previous: str) -> None:
    """Give a passage its title and author, from the headings above it."""
    first = passage.rows[0]
    passage.headed = bool(above) or first.opens
    passage.author = next((row.author for row in [first, *above[::-1]] if row.author), "")
    titles = [row.title for row in above if row.title and row.text][-3:]
    if len(titles) > 1 and not passage.author:
        passage.author = next(filter(looks_like_a_name, titles[:0:-1]), "")
    titles = [title for title in titles if title != passage.author]
    titles = [title for title in titles if not DATED.search(title)] or titles
    if len(titles) > 1 and tune_in(titles[-2]) and not tune_in(titles[-1]):
        titles.append(f"{titles[-2]}·{titles[-1]}")
    labelled = [row.title for row in above if row.title and not row.text]
    named = "·".join(row.title for row in above[-6:] if row.title and role_of(row.label))
    own = "" if first.label and (titles or labelled) else first.title
    passage.title = own or named or (titles or labelled[:1] or [""])[-1]
    if passage.title in ("又", "前调", "前調"):
        passage.title = re.split(r"[·\s]", previous)[0]


def passages(rows: Sequence[Row]) -> list[Passage]:
    """Verse in a section of notes becomes prose."""
    found: list[Passage] = []
    above: list[Row] = []  # the headings since the last verse
    in_notes, before, gap = False, Row(Kind.ASIDE), 0
    for row in rows:
        if row.gap and above and found and _signs(found[-1], above):
            above = []
        if row.kind in (Kind.NOTES, Kind.HEADING):
            in_notes = row.kind is Kind.NOTES
        elif row.kind is Kind.VERSE and in_notes:
            resumes = (row.gap and before.kind is not Kind.NOTES) or row.title
            labelled = row.label and (row.opens or role_of(row.label))
            in_notes = not (labelled or (resumes and row.is_in_metre))
            row.kind = Kind.PROSE if in_notes else row.kind
        gap = max(gap, row.gap, AFTER_PROSE * (row.kind in (Kind.PROSE, Kind.NOTES)))
        if row.kind is Kind.HEADING:
            above.append(row)
        elif row.kind is Kind.VERSE:
            row.gap, gap = gap, 0
            if found and _is_page_break(found[-1], above, row):
                above = []
            if above or row.opens or not found or found[-1].rows[-1].author:
                found.append(Passage([row]))
                _name(found[-1], above, found[-2].title if len(found) > 1 else "")
            else:
                found[-1].rows.append(row)
            above = []
        before = row
    if found and above:
        _signs(found[-1], above)
    return found


def _is_page_break(passage: Passage, between: list[Row], row: Row) -> bool:
    """A bare number inside a titled poem, whose rhyme goes on below it, numbers a page."""
    numbered = len(between) == 1 and between[0].text.isdecimal() and not between[0].title
    return numbered and bool(passage.title) and rhyme(passage.rows[-1].lines[-1], row.lines[-1])


def _signs(passage: Passage, below: list[Row]) -> bool:
    """Whether these headings hang from the foot of the passage, as a signature or a date does."""
    first = below[0]
    credited = first.text[:1] in tuple("—―-")
    attached = not first.gap and first.place - passage.rows[-1].place <= 2
    signed = looks_like_a_name(first.text) or DATED.search(first.text) or not first.title
    if not credited and not (attached and signed and HAS_HAN.search(first.text)):
        return False
    name = first.text if looks_like_a_name(first.text) else first.author
    passage.author = passage.author or name
    passage.title = passage.title or (first.title if credited else "")
    return True
