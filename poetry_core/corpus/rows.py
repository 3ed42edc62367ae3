"""A text as rows, each with the evidence that it gives by itself. structure.py adds the context."""

import html
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from poetry_core.corpus.evidence import Lines, metre, prose_points, wording
from poetry_core.corpus.headings import DATED, SAME_TUNE, name_points, role_of
from poetry_core.corpus.verse import HAS_HAN, STOPS, closed_up, plain_couplets, split_verse
from poetry_core.poem.script import HAN
from poetry_core.prosody.tunes import find_tune, patterns_of, tune_in

SURE = 50.0  # points that no other evidence outweighs
LONGEST_POEM = 400  # lines; 离骚 has 373


@dataclass(slots=True, eq=False)
class Row:
    text: str
    lines: Lines = ()
    heading: float = 0  # the points for its being a heading, against verse
    prose: float = 0
    mark: str = ""  # the stop that it ends in
    metre: int = 0
    label: str = ""  # 诗文 in 诗文：…
    opens: bool = False  # it has a number or a label of its own, so no poem runs on into it
    is_marked: bool = False  # as a heading: # 春晓, 《春晓》, or a number alone
    place: int = 0
    gap: int = 0  # blank lines above it
    tune_lengths: Collection[int] = ()  # those of the tune that was last named above it
    alike: float = 0  # the points for its being of the same kind as the row above
    joined: float = -2 * SURE  # the points for its going on with the poem above it
    habit: float = 0  # above 0 if this file seldom parts its poems at such a seam

    @property
    def parted(self) -> float:
        """The points for its starting another poem straight after the one above."""
        return self.alike - max(self.habit, 0)


_LAST_MARK = re.compile(  # the stop that ends a row, before any note or footnote mark
    rf"([{STOPS}])(?!(?<=\d.)\d)(?:[（(][^（()）]*[）)]|[^{HAN}{STOPS}□]){{0,12}}+$"
)
_MARKUP = re.compile(  # of Markdown, HTML and microblogs
    r"^(?:#\w+#|[>#*+•◎●◇◆※☆★△▲§\s]|-\s|<[^<>]*>)+|(?:[\\¶*#\s]|<[/|a-zA-Z][^<>]{0,99}>){1,20}$"
    r"|!\[[^\[\]]*\]\([^()]*\)|\*\*|(?<=\s{3})\s+"
)
_LEVEL = r"(?:#(?!\w+#)|<h\d)(?![#>\s]*\w{5,7}[，,].{5,14}。)"  # unless it only enlarges a couplet
_HEADING = re.compile(rf"[>\s]*(?:{_LEVEL}|[《【][^。]{{1,80}}[》】][^，。]{{0,14}}$)")
_TITLE_SIGN = re.compile(r"[·•・:：]|^[〔\[（(【]|^文/|[（(]\d{4}|--|——")
_LABEL = re.compile(r"[【\[〔]\s*(\w{1,10})\s*[】\]〕][\s:：]*|(\w{1,12})\s*(?:[:：=]\s*|$)")
_TUNE_NAME = re.compile(r"(\w{2,8})(?:\s*[·•・]\s*(?=.*[，。？！,.；]$)|\s+|(?=[（(]))(?=.*[，,])")
_PARAGRAPH = re.compile(r"</p>\s*")
_HALF = re.compile(r"[【（(]?([上下][联聯阕闋片]|[横橫]批)[】）):：\s]+")
_NUMERAL = "[一二三四五六七八九十百千〇零]+"
BARE = re.compile(  # a row with no label, number, lead or signature
    f"(?!{_NUMERAL}、)[{HAN}□]++[，。、？！；][{HAN}□，。、？！；]*+"
)
_NUMBER = re.compile(  # 1. or ① or （一） or 其一 or 一、, but no year or date
    rf"(?!(?:19|20)\d\d[{HAN}])卷?\d++(?:[_-]\d+)?(?![年月/]|[.:-]\d)(?:[.．、)）:：,]\s*|\s+|(?=[{HAN}《【])|$)|[①-⑳]\s*"
    rf"|[（(\[【](?:\d+|其?{_NUMERAL})[）)\]】]\s*|[其之卷第]{_NUMERAL}首?(?:[\s:：.、]+|$)"
    rf"|{_NUMERAL}(?:$|[、.．](?=[^，。]*$|.{{20}}))"
)
_RUN_ON = re.compile(rf"(?:(?:\w{{5}}|\w{{7}})[{STOPS}])++\s*")  # one row, of maybe many poems
_RULE = re.compile(r"(?!>$)[\W\d_]*|<\|\w+\|>")  # ----, a date or a number
_PAGE = re.compile(r"\W*(?:第?\s*\d+\s*[页頁].{0,12}|[-—]\s*\d+\s*[-—])\W*")
_OPEN_NOTE = re.compile(r"[（(〔\[][^）)〕\]]*$")
_CITATION = re.compile(r"\w{1,4}“[^“”]*”。?")  # 两句“…”, after the title that it is from
_SEPARATOR = re.compile(r"(?:[:：|》】\s]|<s\d>|——|--)+")
_SIGNATURE = re.compile(  # ——李白 or 2023.5.1, at the end of a row
    rf"(?:——|―|--|(?<=[{STOPS}])\s?(?:—|\d{{4}}\D))[^。！？]{{1,30}}[^{STOPS}]$"
)


def lines_of(rows: list[Row]) -> list[str]:
    return [line for row in rows for line in row.lines]


def a_row_a_line(rows: list[Row]) -> list[Row]:
    found = []
    for row in rows:
        for line, stop in zip(*split_verse(row.text)[:2], strict=True):
            found.append(Row(line + stop, (line,), -SURE, -SURE, stop, metre([line])))
            found[-1].place = row.place
    return found


@lru_cache(4096)  # headings come again and again
def _evidence(text: str) -> tuple[Lines, float, float, str]:
    """A heading seldom ends in a stop. One bare line is seldom prose."""
    lines, stops, *_ = split_verse(text)
    if not lines or text.count("仄") > 2:  # a note in brackets, or a tone pattern
        return (), 0, SURE, ""
    words, stop = wording(lines), _LAST_MARK.search(text[-1] if text[-1] in STOPS else text[-200:])
    heading = max(words.title, words.name)
    classical = max(words.classical, words.note) if len(lines) > 1 else words.classical - 3
    words = words._replace(classical=classical)
    prose = prose_points(lines, stops if "。" in text else "", words) - 1
    if DATED.search(text):
        heading, prose = heading + 5, prose + 5
    if stop:
        heading = min(heading, 3) - 9
    elif _TITLE_SIGN.search(text) or tune_in(lines[0]):
        heading += 5
    return lines, heading, prose, stop[1] if stop else ""


def _weighed(text: str) -> Row:
    """Clean couplets of five or seven characters, as most rows are, need no weighing."""
    lines = plain_couplets(text).split("，")
    if len(lines[0]) >= 5:
        return Row(text, lines, -6.0 * len(lines), -4.0 * len(lines), "。", len(lines[0]))
    found = _evidence(text)
    return Row(text, *found, metre(found[0]))


def _with_lead_apart(text: str) -> list[Row]:
    """`title:author:verse` as two rows. The lead ends at a separator that the verse does not use."""
    named = _TUNE_NAME.match(text)
    tune = named if named and tune_in(named[1]) else None
    opening = text.partition("。")[0][:150]
    for separator in reversed(list(_SEPARATOR.finditer(opening, tune.end() if tune else 0))):
        lead, rest = text[: separator.end()], text[separator.end() :]
        if len(rest) < 12 or separator[0] in rest.partition("。")[0] or _OPEN_NOTE.search(lead):
            continue
        verse = _weighed(rest)
        is_sure = lead[-1] in ":|\t>" and "，" in rest  # as programs write it
        is_likely = is_sure or (verse.prose < 0 and _weighed(lead.strip(":： ")).heading > -3)
        if is_likely and len(verse.lines) > 1 and not _CITATION.fullmatch(rest):
            return [Row(lead, (), SURE), verse]
    if tune:  # a title or a preface may follow, which leads.py takes off once it has the whole poem
        return [Row(tune[1] + "·", (), SURE), _weighed(text[tune.end() :])]
    return [_weighed(text)]


def _with_signature_apart(text: str) -> tuple[str, list[Row]]:
    """A date or a credit may follow the verse in its row. But a dash may also be in the verse."""
    if (found := _SIGNATURE.search(text)) and re.search("[，,。]", text[: found.start()]):
        verse, signature = text[: found.start()].rstrip(), _weighed(found[0].lstrip())
        if verse[-1] in STOPS or signature.heading > 4:
            return verse, [signature]
    return text, []


def _labelled(text: str, labels: set[str]) -> Row | None:
    """A row such as 作者：李白, whose label is a usual one or one that the file repeats."""
    found = _LABEL.match(text)
    if not found:
        return None
    label, rest = found[1] or found[2], text[found.end() :]
    is_a_title = re.match(r"[^，。]*:.*，", rest)  # 无题:李商隐:相见时难别亦难，…
    if not role_of(label) and (label not in labels or is_a_title):
        return None
    row = _weighed(rest) if rest or role_of(label) == "note" else Row("", (), SURE)
    row.label, row.opens = label, label[0] != "下"  # 下联 and 下阕 go on from 上
    return row


def _paragraphs(raw: str) -> list[str]:
    """The rows in a line that holds several: <p>…</p><p>…</p>, or 上联：… 下联：… outside a note."""
    lead, *halves = _HALF.split(raw)
    if len(halves) > 2 and not re.search("[，。]|[注析评評].?[:：】]", lead):
        return [lead.strip(), *map("{}：{}".format, halves[::2], map(str.strip, halves[1::2]))]
    return _PARAGRAPH.split(raw)


def _parsed(raw: str, labels: set[str]) -> list[Row]:
    """Nothing for a row that says nothing of the poems: a page number, pinyin, English, markup."""
    if BARE.fullmatch(raw):
        return [_weighed(raw)]
    if len(paragraphs := list(filter(None, _paragraphs(raw)))) > 1:
        return [row for paragraph in paragraphs for row in _parsed(paragraph, labels)]
    text = closed_up(_MARKUP.sub("", html.unescape(raw)))
    if not HAS_HAN.search(text) and "□" not in text:
        return [Row(text, (), SURE)] if _RULE.fullmatch(raw) else []
    if labelled := _labelled(text, labels):
        return [labelled]
    if _PAGE.fullmatch(text):
        return []
    number = _NUMBER.match(text)
    if number and not (text[0] == "[" and metre(split_verse(text).lines)):  # [千]山鸟飞绝
        text = text[number.end() :]
    text, signature = _with_signature_apart(text)
    is_marked = not text or _HEADING.match(raw)
    rows = [Row(text, (), 2 * SURE, is_marked=True)] if is_marked else _with_lead_apart(text)
    rows[0].heading += (3 if number else 0) + (4 if raw.startswith("**") else 0)
    rows[0].opens = bool(number)
    return rows + signature


def _joined(raws: list[str], width: int) -> Iterator[tuple[int, str]]:
    """Each row and its number. One that fills the width and ends in no stop goes on below."""
    held: list[str] = []
    for place, raw in enumerate([*raws, ""], 1):
        held.append(raw.strip())
        if not raw or abs(len(raw) - width) > width // 15 or not HAS_HAN.match(raw[-1]):
            yield place + 1 - len(held), "".join(held)
            if len(held) > 1 and not raw:
                yield place, ""
            held = []


def _wrapping(raws: list[str]) -> int:
    """The width at which the file was wrapped, if joining its rows there gains metre; else 0."""

    def in_metre(width: int) -> int:
        text = "\n".join(raw for _, raw in _joined(raws, width))
        lengths = map(len, re.findall(f"[^{STOPS}\\s]+", text))
        return sum(length * (1 + (length in (5, 7))) for length in lengths if 3 <= length <= 7)

    widths = Counter(len(raw) for raw in raws if re.search("[，。]", raw))
    width = max(widths, key=lambda width: width * widths[width], default=0)
    wider = sum(count for size, count in widths.items() if size > width * 1.07)
    is_likely = 10 * wider < widths.total()
    return width if is_likely and in_metre(width) > in_metre(0) else 0


def _repeated_labels(raws: list[str]) -> set[str]:
    found = filter(None, (_LABEL.match(raw.strip()) for raw in raws))
    counts = Counter(one[1] or one[2] for one in found if one[0] != one[2])
    repeated = (label for label, count in counts.items() if count > 1 and len(label) > 1)
    return {label for label in repeated if name_points(label) < 2 and not tune_in(label)}


@lru_cache(4096)
def _lengths_of_tune(heading: str) -> set[int] | None:
    """None for a heading such as 其二 or 又, which leaves the tune as it was."""
    name = re.search(r"[^\W\d]+", heading)
    if not name or name[0] in SAME_TUNE:
        return None
    tune = find_tune(name[0]) if len(name[0]) < 8 else None
    return {pattern.length for pattern in patterns_of(tune)} if tune else set()


def _follow_tunes(rows: list[Row]) -> None:
    """A tune that a heading names holds until the next poem's heading."""
    for above, row in pairwise([Row(""), *rows, Row("")]):
        row.tune_lengths = above.tune_lengths
        if above.heading > 0 and (lengths := _lengths_of_tune(above.text)):
            row.tune_lengths = lengths
        if above.heading < 0 and row.heading > 3 and _lengths_of_tune(row.text) is not None:
            row.tune_lengths = ()


def read_rows(text: str) -> list[Row]:
    raws = [raw.rstrip() for raw in text.split("\n")]
    labels, rows, gap = _repeated_labels(raws), [], 0
    most = 8 if _RUN_ON.fullmatch(text) else LONGEST_POEM
    for place, raw in _joined(raws, _wrapping(raws[:500])):
        gap += not raw
        for row in _parsed(raw, labels) if raw else ():
            row.place, row.gap, gap = place, gap, 0
            is_many = len(row.lines) > most and row.prose < -len(row.text) / 3
            rows += a_row_a_line([row]) if is_many else [row]
    _follow_tunes(rows)
    return rows
