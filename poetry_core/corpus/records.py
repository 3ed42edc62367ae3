"""Poems held in records: JSON objects, XML elements and table rows. Content says what a field is."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

from poetry_core.corpus.evidence import fits_a_tune, has_a_form, metre, prose_points, rhyme, wording
from poetry_core.corpus.headings import name_points, role_of
from poetry_core.corpus.layout import read_text
from poetry_core.corpus.parsed import Alternative, Entry, Parsed, count_chinese
from poetry_core.corpus.verse import HAS_HAN, STANZA, Flaw, plain_couplets, read_verse
from poetry_core.poem.record import LOST
from poetry_core.text import InputError

Record = dict[str, str]

_LABELS = ("title", "author", "tune", "stops")
_SAMPLE = 30
_MOST_FIELDS = 50
_MOST_TYPED = 5000  # rows; a larger table was made by a program
_STOP = re.compile("[，。,.？！；]")


def is_whole_poem(text: str) -> bool:
    return len(text) >= 16 and len(read_verse(text[:2000]).lines) >= 4


def verse_likeness(raw: str) -> float:
    """From 0 to 1: how sure we are that a value is a poem."""
    verse = read_verse(raw[:2000])
    lines = verse.lines
    if verse.flaw is Flaw.PROSE or len(lines) < 2 or "".join(lines).count(LOST) > len(lines):
        return 0.0
    if has_a_form(lines):
        return 1.0
    if metre(lines):
        return 0.8 if len(lines) >= 4 else 0.6
    is_clear = prose_points(lines, verse.stops, wording(lines)) < -len(lines)
    return 0.6 if is_clear and len(lines) >= 4 and len(raw) >= 14 else 0.1


def _verse_fields(samples: dict[str, list[str]]) -> dict[str, float]:
    """The fields that hold verse, likeliest first. A usual name only adds to the evidence."""
    possible = [name for name in samples if role_of(name) in ("", "verse")]
    if [role_of(name) for name in possible] == ["verse"]:
        return {possible[0]: 1}
    scores = {}
    for name in possible:
        likeness, named = fmean(map(verse_likeness, samples[name])), role_of(name) == "verse"
        if likeness >= 0.25 or (named and likeness > 0):
            scores[name] = likeness + 0.3 * named
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def _roles(samples: dict[str, list[str]]) -> dict[str, str]:
    """Where no field is named as the author or the title, one that looks like it serves."""
    roles = {name: role_of(name) for name in samples}
    for name, values in samples.items():
        if roles[name] or not all(HAS_HAN.search(value) and "。" not in value for value in values):
            continue
        is_names = fmean(name_points(one) > 0 for one in values) > 0.7
        role = "author" if is_names else "title" if 2 * len(set(values)) > len(values) else ""
        roles[name] = "" if role in roles.values() else role
    return roles


def _join_fragments(entries: list[Entry]) -> list[Entry]:
    """Tables with a row for each verse or couplet repeat the title, or leave it blank."""
    if not entries or not entries[0].title or any(is_whole_poem(e.text) for e in entries[:_SAMPLE]):
        return entries
    groups: list[list[Entry]] = []
    for entry in entries:
        first = groups[-1][0] if groups else None
        if first and entry.title in ("", first.title) and entry.author in ("", first.author):
            groups[-1].append(entry)
        else:
            groups.append([entry])
    return [group[0]._replace(text="\n".join(entry.text for entry in group)) for group in groups]


def _has_more(entry: Entry) -> bool:
    """Whether a value holds punctuated verse and also a row that is not, such as its title."""
    return len({bool(_STOP.search(row)) for row in entry.text.split("\n") if row}) > 1


def _verse_alone(entry: Entry) -> list[Entry]:
    """People type a title, a date or a note into the same cell as the poem."""
    if "\n" not in entry.text or plain_couplets(entry.text):
        return [entry]
    return [
        entry._replace(text=part.text, title=entry.title or part.title, flaw=part.flaw)
        for part in read_text(entry.text, "one").entries
    ]


def _column(records: Sequence[Record], names: Sequence[str]) -> list[str]:
    """For each record, the first of these fields that it has."""
    values = [""] * len(records)
    for name in reversed(names):
        values = [record.get(name, value) for record, value in zip(records, values, strict=True)]
    return values


def read_records(records: list[Record], places: Sequence[int], layout: str, field: str) -> Parsed:
    fields = tuple(dict.fromkeys(name for record in records for name in record))
    if field and field not in fields:
        names = ", ".join(fields[:20])
        raise InputError(
            f"it has no field named {field} (it has {names})",
            f"没有名为 {field} 的字段（现有：{names}）",
        )
    columns = {name: list(filter(None, _column(records, [name]))) for name in fields[:_MOST_FIELDS]}
    samples = {name: full[:: len(full) // _SAMPLE + 1] for name, full in columns.items() if full}
    scores = {field: 1.0} if field else _verse_fields(samples)
    # Some tables give each line of a poem a column, or a row.
    line_fields = [
        name
        for name, values in samples.items()
        if role_of(name) in ("", "verse") and {*map(count_chinese, values)} <= {5, 7}
    ]
    if not field and line_fields and (len(line_fields) >= 4 or not scores):
        used, chosen = line_fields, "+".join(line_fields)
        texts = ["\n".join(record.get(name, "") for name in used) for record in records]
        rivals = []
    else:
        chosen = next(iter(scores), "")
        beside = {name for record in records if chosen in record for name in record} - {chosen}
        used = [name for name in scores if name not in beside]  # records may be of several kinds
        texts = _column(records, used)
        rivals = [name for name in scores if name in beside and scores[name] > scores[chosen] - 0.2]
    roles = _roles({name: values for name, values in samples.items() if name not in used})
    labels = [_column(records, [name for name in roles if roles[name] == role]) for role in _LABELS]
    entries = [entry for entry in map(Entry, texts, places, *labels) if entry.text.strip()]
    is_typed = layout == "table" and len(entries) < _MOST_TYPED
    if is_typed or 2 * sum(map(_has_more, entries[:_SAMPLE])) > len(entries[:_SAMPLE]):
        entries = [part for entry in entries for part in _verse_alone(entry)]
    sizes = {name: count_chinese("".join(values)) for name, values in columns.items()}
    return Parsed(
        _join_fragments(entries),
        layout,
        sum(sizes.values()),
        sum(sizes[name] for name in roles if roles[name] in _LABELS),
        tuple(Alternative("auto", one, len(columns[one]), columns[one][0][:64]) for one in rivals),
        chosen,
        fields[:_MOST_FIELDS],
    )


def _as_text(value: Any) -> str | None:
    """A string, a list of lines, or a list of stanzas, as one text."""
    if isinstance(value, str):
        return value
    if not isinstance(value, list):
        return None
    try:
        return "\n".join(value)
    except TypeError:
        stanzas = [_as_text(item) if isinstance(item, list) else None for item in value]
        return None if None in stanzas else STANZA.join(map(str, stanzas))


def _lists_poems(items: list[Any]) -> bool:
    """Whether a list holds several poems and not the parts of one."""
    return bool(items) and all(is_whole_poem(_as_text(item) or "") for item in items[:5])


def _lists_quotations(items: list[Any]) -> bool:
    """Whether its items are a couplet or more each, and no rhyme or tune holds them together."""
    quoted = [read_verse(_as_text(item) or "").lines for item in items[:_SAMPLE]]
    if len(quoted) < 2 or fmean(map(len, quoted)) < 1.8 or not all(quoted):
        return False
    rhymed = fmean(rhyme(above[-1], below[-1]) for above, below in pairwise(quoted))
    lines = [line for quotation in quoted for line in quotation]
    return rhymed < 0.4 and not (len(lines) == 4 if metre(lines) else fits_a_tune(lines))


def _parts_of_one(value: Any) -> str:
    """The Chinese of a field that is given in parts, such as a line and its pinyin at a time."""
    if isinstance(value, dict) and len(value) == 1:
        value = next(iter(value.values()))
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(one, dict) and {*map(role_of, one)}.isdisjoint(_LABELS) for one in parts):
        return ""
    texts = [next(filter(HAS_HAN.search, map(str, part.values())), "") for part in parts]
    nested = any(isinstance(item, dict | list) for part in parts for item in part.values())
    return "" if nested or (len(texts) > 1 and _lists_poems(texts)) else "\n".join(texts)


def _list_records(items: list[Any], inherited: Record) -> Iterator[Record]:
    """A list of strings is the lines of one poem, unless it holds whole poems."""
    text = _as_text(items) if items and isinstance(items[0], str) else None
    if text is None:
        for item in items:
            yield from _records(item, inherited)
        return
    has_a_poem = any(map(is_whole_poem, items))  # or a stanza as long as one
    has_titles = not all(map(_STOP.search, items))
    is_many = has_a_poem and (has_titles or _lists_poems(items) or _lists_quotations(items))
    for each in items if is_many else [text]:
        yield inherited | {"text": each}


def _object_records(node: dict[str, Any], inherited: Record) -> Iterator[Record]:
    """Its own record, then those inside it, which inherit its title and author."""
    roles = set(map(role_of, node))
    record = {key: value for key, value in inherited.items() if role_of(key) not in roles}
    children = {}
    for key, value in node.items():
        may_list = isinstance(value, list) and (key == "poems" or roles.isdisjoint(_LABELS))
        if (text := _as_text(value)) is not None and not (may_list and _lists_poems(value)):
            record[key] = text
        elif role_of(key) in ("verse", *_LABELS) and (parts := _parts_of_one(value)):
            record[key] = parts
        elif role_of(key) != "note":
            children[key] = value
    yield record
    for key, child in children.items():
        labels = {name: record[name] for name in record if role_of(name) in ("author", "title")}
        if isinstance(child, dict) and any(map(role_of, child)) and HAS_HAN.search(key):
            labels["title"] = key
        yield from _records(child, labels)


def _records(node: Any, inherited: Record) -> Iterator[Record]:
    """Every record in a tree."""
    if isinstance(node, str | list):
        yield from _list_records(node if isinstance(node, list) else [node], inherited)
    elif isinstance(node, dict):
        has_titles = all(HAS_HAN.search(key) and not role_of(key) for key in node)
        if has_titles and _lists_poems([*node.values()]):  # an index: {"春晓": "春眠…"}
            for title, value in node.items():
                yield from _records(value, inherited | {"title": title})
        else:
            yield from _object_records(node, inherited)


def read_tree(tree: Any, layout: str, field: str) -> Parsed:
    core = tree  # what is left inside wrappers such as {"quotes": […]}
    while isinstance(core, list | dict) and len(core) == 1:
        core = next(iter(core.values() if isinstance(core, dict) else core))
    is_strings = isinstance(core, list) and all(isinstance(item, str) for item in core)
    if is_strings and not field and _lists_quotations(core):
        tree = [{"text": item} for item in core]
    records = list(_records(tree, {}))
    return read_records(records, range(1, len(records) + 1), layout, field)


_FILLER = r"(?:[\s,\ufeff\u200b]|(?:```|//)[^\r\n]*)*+"  # JSON pasted from a chat has fences, and some has comments
_JSON_START = re.compile(_FILLER + r'(?:\{\s*["\'}]|\[\s*(?:[{"\'\]]|\[\s*[\[{"]|\[*$))')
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
        return read_tree(values, "json", field)
    except json.JSONDecodeError as error:
        raise InputError(
            f"the JSON is broken at line {error.lineno}, column {error.colno} ({error.msg})",
            f"JSON 在第 {error.lineno} 行第 {error.colno} 列损坏（{error.msg}）",
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(
            "the JSON is nested too deeply or holds an enormous number",
            "JSON 嵌套过深或含有过大的数字",
        ) from None
