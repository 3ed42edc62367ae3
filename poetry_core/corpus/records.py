"""Poems held in records: table rows and JSON objects. The verse field is found by its content."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from poetry_core.corpus.verse import metre, read_verse, verse_likeness
from poetry_core.poem.script import han_only, typed
from poetry_core.text import InputError


class Entry(NamedTuple):
    """One poem as the file gives it, before cleaning."""

    text: str
    place: int  # its line, row or record, from 1
    title: str = ""
    author: str = ""
    tune: str = ""
    is_note: bool = False


class Parsed(NamedTuple):
    entries: list[Entry]
    layout: str
    field: str = ""
    fields: tuple[str, ...] = ()


Record = tuple[int, dict[str, str]]

_NAMES = {
    "title": "title name chapter heading 题目 标题 诗题 诗名 题名 篇名 名称 题 词题 作品名",
    "author": "author poet writer 作者 诗人 词人 作家 姓名",
    "tune": "tune rhythmic cipai 词牌 词牌名 曲牌",
    "verse": "content contents text paragraphs para poem poems body line lines sentence 句子 verse verses 内容 正文"
    " 诗 诗句 诗文 诗词 原文 全文 诗歌 词",
    "note": "notes note desc description short_description abstract translation comment comments"
    " prologue preface strains tags bio biography appreciation 注释 译文 翻译 赏析 简介 序 备注",
    "other": "id dynasty 朝代 序号 编号 年代 体裁",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_LABELS = ("title", "author", "tune")
_SAMPLE = 30
_MOST_FIELDS = 20  # that may hold verse, in records of different kinds
_CELL_LIMIT = 2**30


def role_of(name: str) -> str:
    return _ROLES.get(typed(name).lower(), "") if len(name) < 30 else ""


def _is_whole_poem(text: str) -> bool:
    return len(text) >= 16 and len(read_verse(text).lines) >= 4


def _rank_fields(records: Sequence[Record], fields: Iterable[str]) -> list[str]:
    """The fields that hold verse, likeliest first."""
    samples: dict[str, list[str]] = {name: [] for name in fields if role_of(name) in ("", "verse")}
    if [role_of(name) for name in samples] == ["verse"]:
        return list(samples)
    stride = max(1, len(records) // (3 * _SAMPLE))
    for _, record in records[::stride]:
        for name, value in record.items():
            if value and name in samples and len(samples[name]) < _SAMPLE:
                samples[name].append(value)
    scores = {}
    for name, values in samples.items():
        role = role_of(name)
        if values:
            likeness = sum(map(verse_likeness, values)) / len(values)
            if likeness >= 0.25 or (role == "verse" and likeness > 0):
                scores[name] = likeness + 0.3 * (role == "verse")
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _join_fragments(entries: list[Entry]) -> list[Entry]:
    """Tables with a row for each verse or couplet repeat the title, or leave it blank."""
    if (
        not entries
        or not entries[0].title
        or any(_is_whole_poem(e.text) for e in entries[:_SAMPLE])
    ):
        return entries
    groups: list[list[Entry]] = []
    for entry in entries:
        first = groups[-1][0] if groups else None
        if first and entry.title in ("", first.title) and entry.author in ("", first.author):
            groups[-1].append(entry)
        else:
            groups.append([entry])
    return [group[0]._replace(text="\n".join(entry.text for entry in group)) for group in groups]


def _line_fields(records: Sequence[Record], fields: Sequence[str]) -> list[str]:
    """The fields of a table that gives each line of a poem a column, or holds one line a row."""
    sample = [record for _, record in records[:_SAMPLE]]
    found = []
    for name in fields:
        cells = [han_only(record[name]) for record in sample if record.get(name)]
        if cells and all(len(cell) in (5, 7) for cell in cells):
            found.append(name)
    return found if len(found) >= 2 or (found and role_of(found[0]) == "verse") else []


def _entries(records: Sequence[Record], layout: str, field: str) -> Parsed:
    fields = tuple(dict.fromkeys(name for _, record in records for name in record))
    if field and field not in fields:
        names = ", ".join(fields[:20])
        raise InputError(
            f"it has no field named {field} (it has {names})",
            f"没有名为 {field} 的字段（现有：{names}）",
        )
    ranked = [field] if field else _rank_fields(records, fields)
    possible = [name for name in fields if role_of(name) in ("", "verse")][:_MOST_FIELDS]
    columns = [] if field or (ranked and len(possible) < 4) else _line_fields(records, possible)
    if len(columns) < 4 and ranked:
        columns = []
    named = {name: role_of(name) for name in fields if name not in ranked[:1]}
    labels = [[name for name in named if named[name] == role] for role in _LABELS]

    def column(names: list[str]) -> list[str]:
        """For each record, the first of these fields that it has."""
        values = [""] * len(records)
        for name in names[::-1]:
            values = [
                record.get(name, value) for (_, record), value in zip(records, values, strict=True)
            ]
        return values

    texts = (
        map("\n".join, zip(*(column([name]) for name in columns), strict=True))
        if columns
        else column(ranked[:_MOST_FIELDS])
    )
    found = map(Entry, texts, (place for place, _ in records), *map(column, labels))
    entries = [entry for entry in found if entry.text.strip()]
    chosen = "+".join(columns) or next(iter(ranked), "")
    return Parsed(_join_fragments(entries), layout, chosen, fields[:50])


def _header_row(rows: Sequence[Sequence[str]]) -> int | None:
    for index, row in enumerate(rows[:20]):
        if any(map(role_of, row)) and not any(map(verse_likeness, row)):
            return index
        if any(map(_is_whole_poem, row)):
            break
    return None


def read_rows(rows: Sequence[tuple[int, Sequence[str]]], layout: str, field: str) -> Parsed:
    """`rows` pairs each row's line number with its cells."""
    rows = [(place, row) for place, row in rows if any(cell.strip() for cell in row)]
    header = _header_row([row for _, row in rows[:20]])
    names = [name.strip() for name in rows[header][1]] if header is not None else []
    names = [
        name if name and names.index(name) == index else str(index + 1)
        for index, name in enumerate(names)
    ]
    verse = next((index for index, name in enumerate(names) if role_of(name) == "verse"), None)
    records = []
    for place, row in rows[0 if header is None else header + 1 :]:
        cells = list(row)
        if verse is not None and (extra := len(cells) - len(names)) > 0:
            # The poem's own commas, unquoted, were taken for separators.
            cells[verse : verse + extra + 1] = [",".join(cells[verse : verse + extra + 1])]
        keys = names + [str(index + 1) for index in range(len(names), len(cells))]
        if cells != names:
            records.append((place, dict(zip(keys, cells, strict=False))))
    return _entries(records, layout, field)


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
    poems = [row for row in rows if len(row) > 1 and sum(map(_is_whole_poem, row)) >= 1]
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
        score = _table_score(rows) if rows else 0
        has_stops = separator in "，；" or (separator in ",;" and "，" not in head)
        scores[separator] = 0 if has_stops and score <= 1 and '"' not in head else score
    separator = max(scores, key=scores.__getitem__)
    if not scores[separator]:
        if not insist:
            return None
        separator = max("\t,;|", key=head.count)
    return read_rows(list(_rows(text, separator)), "table", field)


def _strings(value: Any) -> list[str] | None:
    """A list of strings, or of lists of strings (stanzas), flattened."""
    if not isinstance(value, list):
        return None
    if all(isinstance(item, str) for item in value):
        return value
    if all(isinstance(item, list) and all(isinstance(s, str) for s in item) for item in value):
        return [line for item in value for line in item]
    return None


def _flat_records(items: list[Any]) -> list[dict[str, str]] | None:
    """The usual case, quickly: titled objects that hold only strings and lists of strings."""
    try:
        keys = {key for item in items for key in item.keys()}  # noqa: SIM118 - only objects have it
        if "poems" in keys or not any(
            role_of(key) in _LABELS for key in set(items[0]).intersection(*items)
        ):
            return None
        return [
            {
                key: value if type(value) is str else "\n".join(list.__iter__(value))
                for key, value in item.items()
            }
            for item in items
        ]
    except (AttributeError, TypeError, IndexError):
        return None


def _walk(node: Any, inherited: dict[str, str], roles: dict[str, str]) -> Iterator[dict[str, str]]:
    if isinstance(node, str):
        yield inherited | {"text": node}
    elif isinstance(node, list):
        if node and all(isinstance(item, str) for item in node):
            whole = [item for item in node if _is_whole_poem(item)]
            if whole or not verse_likeness("\n".join(node)):
                yield from (inherited | {"text": item} for item in whole)
            else:
                yield inherited | {"text": "\n".join(node)}
        elif flat := _flat_records(node):
            yield from (inherited | record for record in flat) if inherited else flat
        else:
            for item in node:
                yield from _walk(item, inherited, roles)
    elif isinstance(node, dict):
        for key in node.keys() - roles.keys():
            roles[key] = role_of(key)
        is_record = any(roles[key] in _LABELS for key in node)
        if not is_record and not any(roles[key] for key in node) and han_only("".join(node)):
            for key, value in node.items():  # an index: {"春晓": "春眠…"}
                yield from _walk(value, inherited | {"title": key}, roles)
            return
        record, children = dict(inherited), []
        for key, value in node.items():
            items = _strings(value)
            if isinstance(value, str):
                record[key] = value
            elif items is None:
                if roles[key] != "note":
                    children.append(value)
            elif roles[key] != "note" and _lists_poems(key, value, is_record):
                children.append(value)
            else:
                record[key] = "\n".join(items)
        yield record
        kept = {
            key: value for key, value in record.items() if roles.get(key) in ("author", "title")
        }
        for child in children:
            yield from _walk(child, kept, roles)


def _lists_poems(key: str, items: list[Any], is_record: bool) -> bool:
    """Whether a list holds several poems and not the parts of one."""
    if is_record and key != "poems":
        return False
    texts = [item if isinstance(item, str) else "\n".join(item) for item in items[:5]]
    return bool(texts) and all(map(_is_whole_poem, texts))


_FILLER = r"(?:[\s,\ufeff\u200b]|(?:```|//)[^\r\n]*)*+"  # JSON pasted from a chat has fences, and some has comments
_JSON_START = re.compile(_FILLER + r'(?:\{\s*["\'}]|\[\s*(?:[{\["\'\]]|$))')
_BETWEEN_VALUES = re.compile(_FILLER)


def read_json(text: str, field: str) -> Parsed | None:
    """Read JSON, or JSON values one after another; return None if the text is neither."""
    if not _JSON_START.match(text):
        return None
    decoder, values, end = json.JSONDecoder(strict=False), [], 0
    try:
        while (end := _BETWEEN_VALUES.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = decoder.raw_decode(text, end)
            values.append(value)
        records = list(enumerate(_walk(values, {}, {}), 1))
    except json.JSONDecodeError as error:
        raise InputError(
            f"the JSON is broken at line {error.lineno}, column {error.colno} ({error.msg})",
            f"JSON 在第 {error.lineno} 行第 {error.colno} 列损坏（{error.msg}）",
        ) from None
    except (RecursionError, ValueError):
        raise InputError(
            "the JSON is nested too deeply or holds an enormous number",
            "JSON 嵌套过深或含有过大的数字",
        ) from None
    return _entries(records, "json", field)
