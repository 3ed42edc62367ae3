"""Tables: which separator makes one of a text, and which row is its header."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice

from poetry_core.corpus.evidence import metre
from poetry_core.corpus.headings import role_of
from poetry_core.corpus.parsed import Parsed
from poetry_core.corpus.records import is_whole_poem, read_records, verse_likeness
from poetry_core.corpus.verse import read_verse

_CELL_LIMIT = 2**30


def _header_row(rows: Sequence[Sequence[str]]) -> int | None:
    for index, row in enumerate(rows[:20]):
        if any(map(role_of, row)) and not any(map(verse_likeness, row)):
            return index
        if any(map(is_whole_poem, row)):
            break
    return None


def read_rows(rows: Sequence[tuple[int, Sequence[str]]], field: str) -> Parsed:
    """`rows` pairs each row's line number with its cells."""
    rows = [(place, row) for place, row in rows if any(cell.strip() for cell in row)]
    header = _header_row([row for _, row in rows[:20]])
    names = [name.strip() for name in rows[header][1]] if header is not None else []
    names = [
        name if name and names.index(name) == index else str(index + 1)
        for index, name in enumerate(names)
    ]
    verse = next((index for index, name in enumerate(names) if role_of(name) == "verse"), None)
    records = {}
    for place, row in rows[0 if header is None else header + 1 :]:
        cells = list(row)
        if verse is not None and (extra := len(cells) - len(names)) > 0:
            # The poem's own commas, unquoted, were taken for separators.
            cells[verse : verse + extra + 1] = [",".join(cells[verse : verse + extra + 1])]
        keys = names + [str(index + 1) for index in range(len(names), len(cells))]
        if cells != names:
            records[place] = dict(zip(keys, cells, strict=False))
    return read_records(list(records.values()), list(records), "table", field)


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(_CELL_LIMIT)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    place = 1
    for row in reader:
        yield place, row
        place = reader.line_num + 1


def _table_score(rows: list[list[str]]) -> float:
    header = _header_row(rows)
    if header is not None:
        named = sum(bool(role_of(cell)) for cell in rows[header])
        alone = len(rows[header]) == 1 and header == 0 and role_of(rows[0][0]) == "verse"
        body = rows[header + 1 :]
        quoted = any("\n" in row[0] for row in body)
        fits = 2 * sum(len(row) >= len(rows[header]) for row in body) > len(body)
        # 标题|春晓 is a labelled line, not a header: the rows below would start with labels too.
        labelled = sum(bool(role_of(row[0])) for row in body) > len(body) / 2
        if (len(rows[header]) > 1 and fits and not labelled) or (alone and quoted):
            return 1 + named + len(rows[header]) / 100
    poems = [row for row in rows if len(row) > 1 and sum(map(is_whole_poem, row)) >= 1]
    labelled_poems = [row for row in poems if sum(verse_likeness(cell) >= 0.6 for cell in row) == 1]
    # A cell of the poem's own metre beside it is one of its lines, cut off by a half-width stop.
    tabular = [row for row in labelled_poems if not metre(read_verse("\n".join(row)).lines)]
    widths = {len(row) for row in tabular}
    return len(tabular) / len(rows) if len(widths) == 1 and 2 * len(tabular) >= len(rows) else 0


def read_table(text: str, field: str, insist: bool) -> Parsed | None:
    """Read delimited text, or return None if it is not a table."""
    head = text[:30_000]
    scores = {}
    for separator in "\t,;|，；":
        rows = [row for _, row in islice(_rows(head, separator), 40) if any(map(str.strip, row))]
        score = _table_score(rows) if rows and f"<{separator}" not in head else 0
        has_stops = separator in "，；" or (separator in ",;" and "，" not in head)
        scores[separator] = 0 if has_stops and score <= 1 and '"' not in head else score
    separator = max(scores, key=scores.__getitem__)
    if not scores[separator]:
        if not insist:
            return None
        separator = max("\t,;|", key=head.count)
    return read_rows(list(_rows(text, separator)), field)
