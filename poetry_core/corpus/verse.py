"""From the raw text of one poem to its lines, or to the reason why it cannot be trusted."""

import html
import re
import unicodedata
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from poetry_core.corpus.evidence import LONGEST_LINE, METRES, MODERN, is_prose, metre, usual_length
from poetry_core.poem.record import FORMS, LOST, couplet_stops
from poetry_core.poem.script import HAN, tidy
from poetry_core.text import Text

STOPS = "，。？！、；：,.?!;:﹐﹒﹔﹖﹗﹑．｡､"
STANZA = "\n\n"
HAS_HAN = re.compile(f"[{HAN}]")


class Flaw(Enum):
    LOST = Text("a character is lost or unreadable", "有缺字或无法识读的字")
    PROSE = Text("prose or notes, not verse", "是散文或注释，不是诗句")
    FRAGMENT = Text("only one line", "只有一句")
    DUPLICATE = Text("repeats an earlier poem", "与前面的诗重复")


class Verse(NamedTuple):
    lines: tuple[str, ...] = ()
    stops: str = ""
    flaw: Flaw | None = None
    breaks: tuple[int, ...] = ()


_CLEAN = re.compile(f"(?:[\u3400-\u9fff\U00020000-\U0002ebef]{{1,{LONGEST_LINE}}}[，。！、；]\n?)+")
_COUPLETS = re.compile("|".join(f"(?:[一-鿿]{{{n}}}，[一-鿿]{{{n}}}。\n?)++" for n in METRES[::-1]))
_ONE_LINE = re.compile("[一-鿿]{1,9}")
_CLEAN_STOP = re.compile("[，。！、；]\n?")
_NOTE = re.compile(r"\([^()]*\)|〔[^〔〕]*〕|【[^【】]*】|〖[^〖〗]*〗")
_UNCLOSED_NOTE = re.compile(r"\(.*", re.DOTALL)
_MARKS = re.compile(
    r"[①-⓿❶-➓㈠-㈩㊀-㊉¹²³⁰-⁹†‡]|<(sup|rt|rp)>.{0,20}?</\1>|\*\*|__"
    r"|</?(?:a|b|i|u|em|span|font|strong|ruby|rb)\b[^<>]{0,200}>"
)
_BREAKS = re.compile(r"(?:</?[a-zA-Z|][^<>]{0,200}>|\\r\\n|\\n|_x000D_)\s*")
_ORNAMENT = re.compile(r"(?<=[。.?!])\s{0,4}[○〇◎●◇◆※☆★△▲§¶]\s*")
_RESTORED = re.compile(f"〔([{HAN}]{{1,2}})〕")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_NOTE_CONTENT = re.compile(
    f"(?s).{{8,}}|[一二三四五六七八九十]+|注.*|.*(?:一作|通).+|.*[^{HAN}].*|"
)
_QUOTES = re.compile("[\"'`“”‘’「」『』《》〈〉﹁﹂﹃﹄]")
_GAP = r"\s,.?!;:。、|/\\·—―~"
_PIECE = re.compile(f"([^{_GAP}]+)([{_GAP}]*)")
_SPREAD = re.compile(rf"(?<![{HAN}])[{HAN}](?: [{HAN}{STOPS}](?![{HAN}])){{2,}}")
_NOT_HAN = re.compile(f"[^{HAN}]")
_ELLIPSIS = re.compile(r"\.{3,}")
_TOUCHING_QUERY = re.compile(r"(?:^|[,.;:。、?\n])\s{0,4}\?|\?[,.;:。、]")
_FOOTNOTE_DIGITS = re.compile(r"[0-9*]+")
_WIDE = dict(zip(",.?!;:。、", "，。？！；，。、", strict=True))
# Couplets and whole poems typed with no punctuation at all: their length, and that of a line.
_RUNS = {10: 5, 14: 7} | {sum(shape): shape[0] for shape in FORMS.values()}


def closed_up(text: str) -> str:
    """Without the spaces of text that was typed 一 个 字 一 个 字."""
    return _SPREAD.sub(lambda found: found[0].replace(" ", ""), text) if " " in text else text


def _without_notes(text: str) -> str:
    for _ in range(8):  # notes nest
        text, count = _NOTE.subn("", text)
        if not count:
            break
    return _UNCLOSED_NOTE.sub("", text)


def _split(text: str) -> Verse:
    pieces = _PIECE.findall(text)
    if not pieces:
        return Verse()
    lines = [line for line, _ in pieces]
    marks = [next((_WIDE[mark] for mark in gap if mark in _WIDE), "") for _, gap in pieces]
    breaks = [number for number, (_, gap) in enumerate(pieces[:-1], 1) if STANZA in gap]
    size = len(lines[0])
    if size in _RUNS and not any(marks[:-1]) and all(len(line) == size for line in lines):
        whole, step = "".join(lines), _RUNS[size]
        if not MODERN.search(whole) and (len(lines) > 1 or not marks[0]):
            lines = [whole[start : start + step] for start in range(0, len(whole), step)]
            marks, breaks = [""] * len(lines), []
    usual = couplet_stops(len(lines))
    stops = "".join(mark or stop for mark, stop in zip(marks, usual, strict=True))
    return Verse(tuple(lines), stops, None, tuple(breaks))


def _lines_if_queries_are_lost(text: str, lines: Sequence[str]) -> tuple[str, ...]:
    """The poem with □ for each `?` that stands for a character, if that makes it regular."""
    if metre(lines[:-1]) == 4 and text.endswith("?"):
        return ()  # four-character verse may end in a short question
    for length in METRES:
        line = (
            f"([^{_GAP.replace('?', '')}]{{{length}}})(?:[{_GAP}]+?(?=[^{_GAP}]|\\?[^{_GAP}]|$)|$)"
        )
        found, end = [], 0
        while match := re.compile(line).match(text, end):
            found.append(match[1].replace("?", LOST))
            end = match.end()
        if end == len(text) and len(found) > 1 and list(lines) != found:
            return tuple(found)
    return ()


def _has_a_short_line(lines: Sequence[str]) -> bool:
    length, count = usual_length(lines)
    odd = [len(line) for line in lines if len(line) != length]
    return length in METRES and count >= 3 and len(odd) == 1 and length - 2 <= odd[0] < length


def _readings(text: str) -> list[str]:
    """Brackets hold a note or a restored character, and digits may be footnote marks."""
    found = []
    for bare in map(_without_notes, dict.fromkeys([text, _RESTORED.sub(r"\1", text)])):
        bare = _ORNAMENT.sub(STANZA, bare)
        likeliest = _BRACKETED.sub(lambda it: "" if _NOTE_CONTENT.fullmatch(it[1]) else it[1], bare)
        found += [likeliest, _BRACKETED.sub(r"\1", bare), _BRACKETED.sub("", bare)]
    return list(dict.fromkeys(found + [_FOOTNOTE_DIGITS.sub("", reading) for reading in found]))


def _clean(raw: str) -> Verse:
    text = html.unescape(_BREAKS.sub("\n", _MARKS.sub("", tidy(raw))))
    text = _QUOTES.sub("", unicodedata.normalize("NFKC", text))
    text = re.sub(r"\{[^{}]*\}|[⿰-⿻][^\s,.。]{2}", LOST, text)
    text = closed_up(re.sub(f"([{HAN}])々", r"\1\1", _ELLIPSIS.sub(LOST, text)))
    splits = [(reading, _split(reading)) for reading in _readings(text)]
    reading, verse = next((split for split in splits if metre(split[1].lines)), splits[0])
    lines, stops = verse.lines, verse.stops
    if not lines:
        return Verse(flaw=Flaw.PROSE)
    lost = False
    if not metre(lines):
        if "?" in reading and (mended := _lines_if_queries_are_lost(reading.strip(), lines)):
            lines, stops = mended, couplet_stops(len(mended))
        lost = bool(_TOUCHING_QUERY.search(reading.strip()))
        lost |= reading != text and _has_a_short_line(lines)
    marked = tuple(_NOT_HAN.sub(LOST, line) for line in lines)
    if not HAS_HAN.search(reading) or is_prose(lines):
        return Verse(marked, stops, Flaw.PROSE, verse.breaks)
    return Verse(
        marked, stops, Flaw.LOST if lost or LOST in "".join(marked) else None, verse.breaks
    )


def plain_couplets(raw: str) -> str:
    """The lines with commas between them, if they are clean couplets of one metre, as most are."""
    if not _COUPLETS.fullmatch(raw) or "仄平" in raw:
        return ""
    return raw.replace("\n", "").replace("。", "，")[:-1]


def read_verse(raw: str) -> Verse:
    """Split one poem's text into lines, without notes or marks. The script is left as it is."""
    if _ONE_LINE.fullmatch(raw):
        raw += "。"
    if _CLEAN.fullmatch(raw):
        lines = tuple(_CLEAN_STOP.split(raw)[:-1])
        stops = "".join(_CLEAN_STOP.findall(raw)).replace("\n", "")
        verse = Verse(lines, stops, Flaw.PROSE if is_prose(lines) else None)
    else:
        verse = _clean(raw)
    if len(verse.lines) == 1 and not verse.flaw:
        return verse._replace(flaw=Flaw.FRAGMENT)
    return verse
