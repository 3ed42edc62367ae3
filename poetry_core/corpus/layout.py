"""Where poems begin and end in plain text.

Lines are classified one by one (headings.py), gathered into runs of verse between headings and
blank lines, and each run is then kept, split into a poem a line, or joined with its neighbours.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby

from poetry_core.corpus.headings import (
    Kind,
    Line,
    classify,
    looks_like_a_name,
    split_heading,
)
from poetry_core.corpus.records import Entry, Parsed
from poetry_core.corpus.verse import STOPS, Flaw, metre, read_verse, usual_length
from poetry_core.poem.record import FORM_OF_SHAPE, shape_of
from poetry_core.prosody.tunes import tune_in

LONGEST_POEM = 400  # rows; 离骚 has 373 lines
_CLOSERS = "”’」』\"'）)]〕】①②③④⑤⑥⑦⑧⑨⑩0123456789[ "
_FULL_STOPS = "。？！.?!．｡"


@dataclass
class _Run:
    lines: list[Line] = field(default_factory=list)
    title: str = ""
    author: str = ""
    headed: bool = False  # a heading, a number or a rule stands above it
    gap: int = 0  # blank lines above it

    @property
    def verses(self) -> list[str]:
        return [verse for line in self.lines for verse in line.verse.lines]


def _last_mark(line: Line) -> str:
    return line.text.rstrip(_CLOSERS)[-1:]


def _ends_in_stop(line: Line) -> bool:
    return _last_mark(line) != "" and _last_mark(line) in STOPS


def _joined(lines: Sequence[Line], glue: str) -> tuple[str, ...]:
    return read_verse(glue.join(line.text for line in lines)).lines


def _bare_headings(lines: Sequence[Line]) -> int:
    """How many of a block's first lines are headings, when none has punctuation."""
    texts = [line.verse.lines[0] if line.verse.lines else line.text for line in lines]
    if len(texts) >= 6 and not metre(texts) and metre(texts[:2]) in (5, 7):
        return 0  # opens with a couplet: a ci such as 菩萨蛮
    for count in range(4):
        rest = texts[count:]
        if len(rest) >= 4 and len(rest) % 2 == 0 and len(set(map(len, rest))) == 1:
            return count
    if tune_in(lines[0].text):
        return 2 if len(texts) > 1 and looks_like_a_name(texts[1]) else 1
    length, count = usual_length(texts)
    if length in (5, 7) and count >= 3:  # regular but for a damaged line or two
        first = next(index for index, text in enumerate(texts) if len(text) == length)
        damaged = len(texts) - first - count
        return first if first <= 3 and damaged <= count / 3 and (len(texts) - first) % 2 == 0 else 0
    return 0


def _is_wrapped_verse(lines: Sequence[Line]) -> bool:
    """Whether the first line, though bare, is the start of verse that was wrapped."""
    enough = next(
        (n for n, size in enumerate(accumulate(len(line.text) for line in lines), 1) if size > 33),
        40,
    )
    verses = _joined(lines[:enough], "")[:4]
    return len(verses) > 1 and bool(metre(verses))


def _resolve_bare(block: list[Line], punctuated: bool) -> Iterator[Line]:
    """Decide, for each line without punctuation, whether it is a heading or verse."""

    def heading(line: Line) -> Line:
        title, author = split_heading(line.text)
        return Line(line.place, Kind.TITLE, title, author=author)

    bare = sum(line.kind is Kind.BARE for line in block)
    stray_stops = bare > max(len(block) / 2, 2) and all(len(line.verse.lines) < 2 for line in block)
    if bare == len(block) or (stray_stops and not _is_wrapped(block)):
        count = _bare_headings(block)
        regular = len(block) - count >= 4 and metre(_joined(block[count:], "\n")) in (5, 7)
        whole = all(len(line.verse.lines) >= 4 for line in block)
        if punctuated and not regular and not whole:
            count = len(block)
        yield from map(heading, block[:count])
        yield from (line._replace(kind=Kind.VERSE) for line in block[count:])
        return
    inside = False  # the line above broke off in the middle of a sentence
    for index, line in enumerate(block):
        if line.kind is Kind.BARE:
            is_verse = inside or _is_wrapped_verse(block[index : index + 40])
        else:
            after = block[index + 1 : index + 5]
            own = metre(line.verse.lines)
            is_verse = (
                inside
                or _ends_in_stop(line)
                or line.opens
                or not after
                or (own > 0 and len(line.verse.lines) > 1)
                or not (after[0].kind is Kind.BARE or metre(_joined(after[:2], "\n")))
                or (len(line.verse.lines) > 2 and not _ends_in_stop(after[-1]))
                or _is_wrapped_verse(block[index : index + 40])
            )
        closed = _last_mark(line) in _FULL_STOPS or (
            line.kind is Kind.VERSE
            and bool(metre(line.verse.lines))
            and len(line.verse.lines) % 2 == 0
            and not (inside or _ends_in_stop(line))
            and not _is_wrapped_verse(block[index : index + 40])
        )
        inside = is_verse and not closed
        yield line._replace(kind=Kind.VERSE) if is_verse else heading(line)


def _resolved(lines: list[Line]) -> Iterator[Line]:
    size = dict.fromkeys(Kind, 0)
    for line in lines:
        size[line.kind] += len(line.text) * (line.verse.flaw is not Flaw.PROSE)
    punctuated = size[Kind.VERSE] > size[Kind.BARE] / 2
    for is_text, group in groupby(lines, lambda line: line.kind in (Kind.BARE, Kind.VERSE)):
        block = list(group)
        yield from _resolve_bare(block, punctuated) if is_text else block


def _runs(lines: list[Line], notes: list[Entry]) -> list[_Run]:
    runs: list[_Run] = []
    run, in_notes, above = _Run(), False, Kind.BLANK

    def close() -> None:
        nonlocal run
        if run.lines:
            runs.append(run)
            run = _Run()

    for line in _resolved(lines):
        if line.kind is Kind.VERSE:
            verses = line.verse.lines
            if in_notes and above is Kind.BLANK and len(verses) >= 2 and metre(verses) in (5, 7):
                in_notes = False
            mid_sentence = bool(run.lines) and not _ends_in_stop(run.lines[-1])
            if in_notes or (
                line.verse.flaw is Flaw.PROSE and len(line.text) > 12 and not mid_sentence
            ):
                notes.append(Entry(line.text, line.place, is_note=True))
            else:
                if line.opens:
                    close()
                    run.title, run.author = line.title or run.title, line.author or run.author
                    run.headed = True
                run.lines.append(line)
        elif line.kind is Kind.AUTHOR and run.lines and not run.author:
            run.author = line.text  # signed below the poem
            close()
        elif line.kind is not Kind.ASIDE:
            close()
            run.gap += line.kind is Kind.BLANK
            run.headed |= line.kind is not Kind.BLANK
            in_notes = line.kind is Kind.NOTES or (in_notes and line.kind is Kind.BLANK)
            is_name = (
                line.kind is Kind.TITLE and above is not Kind.BLANK and looks_like_a_name(line.text)
            )
            if line.kind is Kind.AUTHOR or (is_name and run.title and not run.author):
                run.author = line.text
            elif line.kind is Kind.TITLE and line.text:
                run.title, run.author = (
                    line.text,
                    line.author or (run.author if not run.title else ""),
                )
        above = line.kind
    close()
    return runs


def _is_wrapped(lines: Sequence[Line]) -> bool:
    """Whether line breaks fall inside verses, so that they mean nothing."""
    if len(lines) < 2 or (all(map(_ends_in_stop, lines[:-1])) and lines[-1].verse.lines):
        return False
    if metre([verse for line in lines for verse in line.verse.lines]):
        return False
    verses = _joined(lines[:200], "")
    if metre(verses[:-1] if len(lines) > 200 else verses):
        return True
    complete = sum(len(line.verse.lines) >= 4 and _ends_in_stop(line) for line in lines)
    return _ends_in_stop(lines[-1]) and 2 * complete <= len(lines) and len(lines) <= 200


def _entry(run: _Run, lines: Sequence[Line]) -> Entry:
    text = ("" if _is_wrapped(lines) else "\n").join(line.text for line in lines)
    tune = tune_in(run.title) if run.title else ""
    if tune and shape_of(read_verse(text).lines) in FORM_OF_SHAPE:
        tune = ""  # regulated verse may bear a tune's name: 浪淘沙
    return Entry(text, lines[0].place, run.title, run.author, tune)


def _holds_a_poem_a_line(run: _Run, alone: bool) -> bool:
    lines = [line.verse.lines for line in run.lines]
    if len(lines) < 2 or _is_wrapped(run.lines):
        return False
    whole = [verses for verses in lines if len(verses) >= 4]
    if alone and not run.headed:
        fragments_of_one = not whole and (shape_of(run.verses) in FORM_OF_SHAPE or len(lines) <= 2)
        punctuated = sum(len(line.verse.lines) > 1 or _ends_in_stop(line) for line in run.lines)
        return not fragments_of_one and 2 * punctuated >= len(lines)
    if len(whole) < 0.7 * len(lines):
        return len(lines) > LONGEST_POEM and _ends_in_stop(run.lines[-1])
    if metre(run.verses) and all(len(verses) <= 4 for verses in lines) and not alone:
        # Two couplets a line: one poem, unless the heading is that of a section or a set.
        return len(lines) > 2 and (not run.title or any(word in run.title for word in "绝絕首卷"))
    regular = sum(shape_of(verses) in FORM_OF_SHAPE for verses in lines)
    return len(lines) > 4 or (regular >= 0.6 * len(lines) and not tune_in(run.title))


def _sentences(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Each line by itself, but one that ends in a comma goes on into the next."""
    held: list[Line] = []
    for line in lines:
        held.append(line)
        if _last_mark(line) not in "，,、；;" or len(line.verse.lines) >= 4:
            yield held
            held = []
    if held:
        yield held


def _join_stanzas(runs: list[_Run]) -> list[_Run]:
    """Blank lines may part the stanzas or couplets of a poem whose real edges are marked by
    headings or by wider gaps."""
    usual_gap = min((run.gap for run in runs[1:] if not run.headed), default=0)
    groups: list[list[_Run]] = []
    for run in runs:
        if groups and not run.headed and run.gap == usual_gap:
            groups[-1].append(run)
        else:
            groups.append([run])
    joined = []
    for group in groups:
        if len(group) == 1:
            joined += group
            continue
        shapes = [shape_of(run.verses) for run in group]
        whole = sum(shapes, ())[:9] if len(group) < 9 else ()
        fragments = all(len(shape) < 4 for shape in shapes)
        titled = bool(group[0].title)
        ragged = not any(metre(run.verses) in (5, 7) and len(run.verses) % 2 == 0 for run in group)
        is_ci = (
            titled
            and len(group) <= 4
            and (bool(tune_in(group[0].title)) or (ragged and len(groups) > 1))
        )
        if is_ci or (fragments and (titled or len(groups) > 1 or whole in FORM_OF_SHAPE)):
            group[0].lines = [line for run in group for line in run.lines]
            group = group[:1]
        joined += group
    return joined


def read_text(text: str, layout: str) -> Parsed:
    """`layout` is "auto", or what the user says: "lines", "blocks", "four", "eight" or "one"."""
    lines = [classify(place, raw) for place, raw in enumerate(text.split("\n"), 1)]
    entries: list[Entry] = []
    runs = _runs(lines, entries)
    if layout == "auto":
        runs = _join_stanzas(runs)
    elif layout == "one" and runs:
        runs[0].lines = [line for run in runs for line in run.lines]
        runs = runs[:1]
    split = 0
    for run in runs:
        if layout in ("four", "eight"):
            size = 4 if layout == "four" else 8
            verses = [(line.place, verse) for line in run.lines for verse in line.verse.lines]
            for start in range(0, len(verses), size):
                part = verses[start : start + size]
                entries.append(Entry("\n".join(verse for _, verse in part), part[0][0]))
        elif layout == "lines" or (layout == "auto" and _holds_a_poem_a_line(run, len(runs) == 1)):
            split += len(run.lines)
            # A heading above the run names its section; one on the first line names that poem.
            rest = _Run() if run.lines[0].opens else _Run(author=run.author)
            for line, *more in _sentences(run.lines):
                entries.append(_entry(run if line.opens else rest, [line, *more]))
        else:
            split += len(run.lines) == 1
            entries.append(_entry(run, run.lines))
    found = "lines" if 2 * split > sum(len(run.lines) for run in runs) else "blocks"
    entries.sort(key=lambda entry: entry.place)
    return Parsed(entries, found if layout == "auto" else layout)
