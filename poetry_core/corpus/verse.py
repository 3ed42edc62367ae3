"""From the raw text of one poem to its lines, or to the reason why it cannot be trusted."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from poetry_core.poem.record import FORMS, LOST, couplet_stops
from poetry_core.poem.script import HAN, tidy
from poetry_core.text import Text

LONGEST_LINE = 14
METRES = (4, 5, 7)
STOPS = "，。？！、；：,.?!;:﹐﹒﹔﹖﹗﹑．｡､"


class Flaw(Enum):
    LOST = Text("a character is lost or unreadable", "有缺字或无法识读的字")
    PROSE = Text("prose or notes, not verse", "是散文或注释，不是诗句")
    FRAGMENT = Text("only one line", "只有一句")
    DUPLICATE = Text("repeats an earlier poem", "与前面的诗重复")


class Verse(NamedTuple):
    lines: tuple[str, ...]
    stops: str
    flaw: Flaw | None = None


_CLEAN = re.compile(f"(?:[\u3400-\u9fff\U00020000-\U0002ebef]{{1,{LONGEST_LINE}}}[，。！、；]\n?)+")
_COUPLETS = re.compile("|".join(f"(?:[一-鿿]{{{n}}}，[一-鿿]{{{n}}}。\n?)++" for n in METRES[::-1]))
_CLEAN_STOP = re.compile("[，。！、；]\n?")
_NOTE = re.compile(r"\([^()]*\)|〔[^〔〕]*〕|【[^【】]*】|〖[^〖〗]*〗")
_UNCLOSED_NOTE = re.compile(r"\(.*", re.DOTALL)
_MARKS = re.compile(
    r"[①-⓿❶-➓㈠-㈩㊀-㊉¹²³⁰-⁹†‡]|<sup>.{0,20}?</sup>|</?(?:p|b|i|em|span|div|strong)\b[^<>]{0,200}>"
    r"|\*\*|__"
)
_BREAKS = re.compile(r"<br\s*/?>|\\r\\n|\\n|&nbsp;|_x000D_")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_NOTE_CONTENT = re.compile(
    f"(?s).{{8,}}|[一二三四五六七八九十]+|注.*|.*(?:一作|通).+|.*[^{HAN}].*|"
)
_QUOTES = re.compile("[\"'`“”‘’「」『』《》〈〉﹁﹂﹃﹄]")
_GAP = r"\s,.?!;:。、|/\\·—―~"
_PIECE = re.compile(f"([^{_GAP}]+)([{_GAP}]*)")
_SPREAD = re.compile(rf"(?<![{HAN}])[{HAN}](?: [{HAN}](?![{HAN}])){{2,}}")
_NOT_HAN = re.compile(f"[^{HAN}]")
_ANY_HAN = re.compile(f"[{HAN}]")
_ELLIPSIS = re.compile(r"\.{3,}")
_TOUCHING_QUERY = re.compile(r"(?:^|[,.;:。、?\n])\s{0,4}\?|\?[,.;:。、]")
_FOOTNOTE_DIGITS = re.compile(r"[0-9*]+")
_WIDE = dict(zip(",.?!;:。、", "，。？！；，。、", strict=True))
_MODERN = re.compile(
    "(?<!的)的(?![的皪])|[们們呢吗嗎]|这[首是本些一]|這[首是本些一]|作者|本[书書]|全[诗詩]|此[诗詩词詞]|表[达達现現]|描[写寫绘繪]"
    "|[读讀]者|作品|[唐宋]代|著名|出版|版[权權]|收[录錄]"
)
_PARTICLES = re.compile("[之也矣曰者而其乎以於于]")


def metre(lines: Sequence[str]) -> int:
    """4, 5 or 7 when every line has that length, else 0."""
    lengths = set(map(len, lines))
    length = lengths.pop() if len(lengths) == 1 else 0
    return length if length in METRES else 0


def usual_length(lines: Sequence[str]) -> tuple[int, int]:
    lengths = list(map(len, lines))
    usual = max(dict.fromkeys(lengths), key=lengths.count)
    return usual, lengths.count(usual)


def is_prose(lines: Sequence[str]) -> bool:
    text = "".join(lines)
    if text.count("平") + text.count("仄") > 0.6 * len(text):  # a tone pattern
        return True
    length, count = usual_length(lines)
    if length in METRES and count > 1 and count >= 0.75 * len(lines):
        return max(map(len, lines)) > 2 * LONGEST_LINE
    if max(map(len, lines)) > LONGEST_LINE:
        return True
    if len(_MODERN.findall(text)) > (max(0.03 * len(text), 1) if len(text) > 24 else 0):
        return True
    if len(text) < 30 or 2 * count >= len(lines) > 3:
        return False
    particles = _PARTICLES.findall(text)
    return "兮" not in text and len(particles) > 0.1 * len(text) and len(set(particles)) > 2


def closed_up(text: str) -> str:
    """Without the spaces of text that was typed 一 个 字 一 个 字."""
    return _SPREAD.sub(lambda found: found[0].replace(" ", ""), text) if " " in text else text


def _without_notes(text: str) -> str:
    for _ in range(8):  # notes nest
        text, count = _NOTE.subn("", text)
        if not count:
            break
    return _UNCLOSED_NOTE.sub("", text)


def _split(text: str) -> tuple[list[str], str]:
    pieces = _PIECE.findall(text)
    lines = [line for line, _ in pieces]
    marks = [next((_WIDE[mark] for mark in gap if mark in _WIDE), "") for _, gap in pieces]
    if not lines:
        return [], ""
    # Couplets or whole poems typed with no punctuation at all.
    runs = {10: 5, 14: 7} | {sum(shape): shape[0] for shape in FORMS.values()}
    size = len(lines[0])
    if size in runs and not any(marks[:-1]) and all(len(line) == size for line in lines):
        whole, step = "".join(lines), runs[size]
        if not _MODERN.search(whole) and (len(lines) > 1 or not marks[0]):
            lines = [whole[start : start + step] for start in range(0, len(whole), step)]
            marks = [""] * len(lines)
    usual = couplet_stops(len(lines))
    return lines, "".join(mark or stop for mark, stop in zip(marks, usual, strict=True))


def _lines_if_queries_are_lost(text: str, lines: Sequence[str]) -> list[str] | None:
    """The poem with □ for each `?` that stands for a character, if that makes it regular."""
    for length in METRES:
        line = (
            f"([^{_GAP.replace('?', '')}]{{{length}}})(?:[{_GAP}]+?(?=[^{_GAP}]|\\?[^{_GAP}]|$)|$)"
        )
        found, end = [], 0
        for match in re.finditer(line, text):
            if match.start() != end:
                break
            found.append(match[1].replace("?", LOST))
            end = match.end()
        if end == len(text) and len(found) > 1 and list(lines) != found:
            return found
    return None


def _has_a_short_line(lines: Sequence[str]) -> bool:
    length, count = usual_length(lines)
    odd = [len(line) for line in lines if len(line) != length]
    return length in METRES and count >= 3 and len(odd) == 1 and length - 2 <= odd[0] < length


def _clean(raw: str) -> Verse:
    text = _BREAKS.sub("\n", _MARKS.sub("", tidy(raw)))
    text = _QUOTES.sub("", unicodedata.normalize("NFKC", text))
    text = re.sub(r"\{[^{}]*\}|[⿰-⿻][^\s,.。]{2}", LOST, text)
    text = re.sub(f"([{HAN}])々", r"\1\1", _ELLIPSIS.sub(LOST, text))
    text = closed_up(text)
    bare = _without_notes(text)
    # Square brackets hold a footnote mark or a restored character; the metre tells which.
    readings = [
        _BRACKETED.sub(lambda found: "" if _NOTE_CONTENT.fullmatch(found[1]) else found[1], bare),
        _BRACKETED.sub(r"\1", bare),
        _BRACKETED.sub("", bare),
    ]
    readings += [_FOOTNOTE_DIGITS.sub("", reading) for reading in readings]
    splits = [(reading, *_split(reading)) for reading in dict.fromkeys(readings)]
    reading, lines, stops = next((split for split in splits if metre(split[1])), splits[0])
    if not lines or not _ANY_HAN.search(reading):
        return Verse((), "", Flaw.PROSE)
    lost = False
    if not metre(lines):
        if "?" in reading and (mended := _lines_if_queries_are_lost(reading.strip(), lines)):
            lines, stops = mended, couplet_stops(len(mended))
        lost = bool(_TOUCHING_QUERY.search(reading.strip()))
        lost |= reading != text and _has_a_short_line(lines)
    marked = tuple(_NOT_HAN.sub(LOST, line) for line in lines)
    if is_prose(lines):
        return Verse(marked, stops, Flaw.PROSE)
    return Verse(marked, stops, Flaw.LOST if lost or LOST in "".join(marked) else None)


def is_plain_couplets(raw: str) -> bool:
    """Most poems are clean couplets of one metre, and need no reading at all."""
    return _COUPLETS.fullmatch(raw) is not None and "仄平" not in raw


def read_verse(raw: str) -> Verse:
    """Split one poem's text into lines, without notes or marks. The script is left as it is."""
    if _CLEAN.fullmatch(raw):
        lines = tuple(_CLEAN_STOP.split(raw)[:-1])
        stops = "".join(_CLEAN_STOP.findall(raw)).replace("\n", "")
        verse = Verse(lines, stops, Flaw.PROSE if is_prose(lines) else None)
    else:
        verse = _clean(raw)
    if len(verse.lines) == 1 and not verse.flaw:
        return verse._replace(flaw=Flaw.FRAGMENT)
    return verse


def verse_likeness(raw: str) -> float:
    """From 0 to 1: how sure we are that a table cell or JSON value is a poem."""
    verse = read_verse(raw[:2000])
    if verse.flaw is Flaw.PROSE or len(verse.lines) < 2:
        return 0.0
    if "".join(verse.lines).count(LOST) > len(verse.lines):
        return 0.0
    if metre(verse.lines):
        return 1.0 if len(verse.lines) >= 4 else 0.6
    return 0.6 if len(verse.lines) >= 4 and sum(map(len, verse.lines)) >= 14 else 0.1
