"""What a single line of a text file is: verse, a heading, a label, a rule or the start of notes."""

import re
from enum import Enum, auto
from typing import NamedTuple

from poetry_core.corpus.records import role_of
from poetry_core.corpus.verse import STOPS, Flaw, Verse, closed_up, metre, read_verse
from poetry_core.poem.script import HAN, simplified
from poetry_core.prosody.tunes import tune_in


class Kind(Enum):
    BLANK = auto()
    RULE = auto()
    TITLE = auto()
    AUTHOR = auto()
    ASIDE = auto()  # one line that is not verse
    NOTES = auto()  # opens a section that is not verse
    BARE = auto()  # no punctuation: a heading or a line of verse, as its neighbours decide
    VERSE = auto()


class Line(NamedTuple):
    place: int
    kind: Kind
    text: str = ""
    verse: Verse = Verse((), "")
    title: str = ""  # given on the same line as the verse
    author: str = ""
    opens: bool = False  # it has its own title or number, so it starts a poem


_DYNASTY = "(?:先秦|[两兩东東西]?[汉漢晋晉]|魏[晋晉]?|南北朝|隋|[初盛中晚南]?唐|五代|[南北]?宋|金|元|明|清|[近现現当當]代)[代朝]?"
_NAME = f"[{HAN}]{{2,5}}"
_AUTHOR = re.compile(
    rf"[〔\[【（(]{_DYNASTY}[〕\]】）)][\s·]*({_NAME})|{_DYNASTY}\s*[·•・.．：:\s]\s*([{HAN}]{{2,4}})"
    rf"|({_NAME})\s*[〔\[【（(]{_DYNASTY}[〕\]】）)]|(?:[—―]+|--+)\s*(?:{_DYNASTY}[·\s])?({_NAME})(?:\s*《.*》)?"
)
_NOTE_WORDS = (
    "[注註][释釋解]?|[译譯]文|[韵韻今白][译譯]|白[话話]\\w{0,2}|翻[译譯]|[赏賞评評简簡][析介]|[鉴鑑][赏賞]|[点點][评評]"
    "|作者[简簡]介|[创創]作背景|背景|前言|序言|自序|序|跋|[后後][记記]|目[录錄]|[说說]明|[题題]解|[内內]容[简簡]介"
    "|[译譯]文及[注註][释釋]|[Cc]ontents|[Pp]reface|[Nn]otes"
)
_NOTES = re.compile(rf"[【\[〔]\s*({_NOTE_WORDS})\s*[】\]〕].*|({_NOTE_WORDS})\s*(?:[:：].*)?")
_LABEL = re.compile(r"[【\[]\s*(\w{1,10})\s*[】\]]\s*[:：]?\s*(.*)|(\w{1,10})\s*[:：=]\s*(.*)")
_NUMERAL = "[一二三四五六七八九十百千〇零]+"
_NUMBER = re.compile(
    rf"(?:卷?\d+(?:[_-]\d+)?(?:[.．、)）:：,]\s*|\s+|(?=[{HAN}《【])|$)|[（(\[【](?:\d+|其?{_NUMERAL})[）)\]】]\s*"
    rf"|(?:其{_NUMERAL}|第(?:{_NUMERAL}|\d+)[首卷章篇]|卷{_NUMERAL})(?:[\s:：.、]+|$)|{_NUMERAL}[、.．]\s*"
    r"(?=[^，。]*$|.{20})|[①-⑳]\s*)"
)
_RULE = re.compile(r"[-=_*~#+—―─━═·•※☆★◆◇●.\s]+|<\|?\w+\|?>")
_MARKUP = re.compile(r"^(?:>\s*|[-*+•]\s+)+|\\$")
_WIDE_GAP = re.compile(r"(\s{3})\s+")
_STOP = re.compile(f"[{STOPS}]")
_HAS_HAN = re.compile(f"[{HAN}]")
_BRACKETED_TITLE = re.compile(r"([^，。]{0,12}?)[《〈【](.+)[》〉】]([^，。]{0,16})")
_NUMBERED_NOTE = re.compile(r"(?:\[\^?\d+\]|[①-⒇]|〔\d+〕).{0,12}[:：].*")
# A lead is what stands before the verse on a line: a title, an author, a number.
_LEADS = (
    re.compile(r"(.*)[:\t]\s*(?=.*[，。])"),
    re.compile(r"([^，。,？！?!；;]*)(?:[:：\t|]|——|--)\s*"),
    re.compile(r"([^，。,？！?!；;]*(?:[》】]|\s))\s*"),
    re.compile(r"([^。：]*)：\s*"),
)
_FIRST_BRACKET = re.compile("[（(〔]")
_LEAD_PARTS = re.compile(r"[:：\t|《》【】\s]+|——|--")
_FAMILY_NAMES = (
    "李王张刘陈杨黄赵周吴徐孙朱马胡郭林何高梁郑罗宋谢唐韩曹许邓萧冯曾程蔡彭潘袁于董余苏叶吕魏蒋田杜丁沈姜范江傅钟卢"
    "汪戴崔任陆姚方金邱夏谭韦贾邹石熊孟秦阎薛侯白段郝孔邵史毛常顾贺严钱施柳温晏辛欧纳岳元岑陶文司皇佚无"
)


def looks_like_a_name(text: str) -> bool:
    return 2 <= len(text) <= 4 and simplified(text)[0] in _FAMILY_NAMES


def _author(text: str) -> str:
    found = _AUTHOR.fullmatch(text.strip())
    return next(filter(None, found.groups())) if found else ""


def split_heading(text: str) -> tuple[str, str]:
    """The title and the author in `春晓 孟浩然`, `孟浩然：春晓`, `《春晓》唐·孟浩然` and their kin."""
    if found := _BRACKETED_TITLE.fullmatch(text):
        around = (found[3] or found[1]).strip(" 　:：\t").removeprefix("作者：")
        return found[2], _author(around) or (around if re.fullmatch(_NAME, around) else "")
    parts = [
        part
        for part in _LEAD_PARTS.split(text)
        if part and not re.fullmatch(rf"\d+|{_DYNASTY}", part)
    ]
    if len(parts) >= 2:
        if author := _author(parts[-1]) or (parts[-1] if looks_like_a_name(parts[-1]) else ""):
            return " ".join(parts[:-1]), author
        if looks_like_a_name(parts[0]) and not tune_in(parts[0]):
            return " ".join(parts[1:]), parts[0]
    return " ".join(parts), ""


def _lead(text: str, whole: Verse) -> tuple[str, str] | None:
    """Split `title:author:verse` into its lead and its verse."""
    for pattern in _LEADS:
        found = pattern.match(text)
        if not found or not found[1].strip():
            continue
        lead, rest = found[1], text[found.end() :]
        verse = read_verse(rest)
        in_note = len(_FIRST_BRACKET.findall(lead)) > len(re.findall("[）)〕]", lead))
        if len(verse.lines) < 2 or verse.flaw is Flaw.PROSE or in_note:
            continue
        spaced = (
            found[0][len(lead.rstrip()) :].strip(" 　") == "" and lead.rstrip()[-1] not in "》】"
        )
        if spaced and not _STOP.search(rest):
            # Only spaces divide this line, so its metre must say where the verse begins.
            break
        if metre(whole.lines) and len(whole.lines) % 2 == 0 and len(verse.lines) % 2:
            continue
        if "，" not in lead or metre(verse.lines) or pattern is _LEADS[0]:
            return lead.strip(), rest
    if not _STOP.search(text) and len(parts := text.split()) > 4:
        for count in (1, 2, 3):
            if metre(parts[count:]) and (len(parts) - count) % 2 == 0 and len(parts) - count >= 4:
                plain = metre(parts) and len(parts) % 2 == 0
                return None if plain else (" ".join(parts[:count]), " ".join(parts[count:]))
    return None


def _labelled(place: int, text: str) -> Line | None:
    if found := _NOTES.fullmatch(text):
        inline = (found[1] or found[2]) == "序" and len(text) > 4
        return Line(place, Kind.ASIDE if inline else Kind.NOTES, text)
    found = _LABEL.fullmatch(text)
    role = role_of(found[1] or found[3]) if found else ""
    if not found or not role:
        return None
    value = found[2] or found[4] or ""
    if role == "verse":
        return _verse_line(place, value) if value else Line(place, Kind.ASIDE)
    if role == "author":
        return Line(place, Kind.AUTHOR, _author(value) or value)
    if role in ("title", "tune"):
        return Line(place, Kind.TITLE, value.strip("《》"))
    return Line(place, Kind.ASIDE)


def _opens_verse(text: str, end: int) -> bool:
    """Whether what looks like a number, such as [千], is the verse's own first character."""
    whole, rest = read_verse(text).lines, read_verse(text[end:]).lines
    return len(whole) > 1 and bool(metre(whole)) and not metre(rest)


def _verse_line(place: int, text: str) -> Line:
    verse = read_verse(text)
    bare = (len(verse.lines) < 2 and not _STOP.search(text)) or not verse.lines
    return Line(place, Kind.BARE if bare else Kind.VERSE, text, verse)


_PLAIN = re.compile(f"[{HAN}]{{3,7}}[，。][{HAN}，。]*")


def classify(place: int, raw: str) -> Line:
    text = raw.strip()
    if not text:
        return Line(place, Kind.BLANK)
    if _PLAIN.fullmatch(text):
        return Line(place, Kind.VERSE, text, read_verse(text))
    if _RULE.fullmatch(text):
        return Line(place, Kind.RULE)
    text = closed_up(_MARKUP.sub("", _WIDE_GAP.sub(r"\1", text)))
    marked = text.startswith("#") or bool(re.fullmatch(r"\*\*[^，。]+\*\*", text))
    text = text.lstrip("#").strip().removeprefix("**").removesuffix("**").strip()
    text = re.sub(r"^\*([^*]+)\*$", r"\1", text)
    if labelled := _labelled(place, text.replace("**", "")):
        return labelled
    if _NUMBERED_NOTE.fullmatch(text):
        return Line(place, Kind.ASIDE, text)
    if author := _author(text):
        return Line(place, Kind.AUTHOR, author)
    number = _NUMBER.match(text)
    if number and _opens_verse(text, number.end()):
        number = None
    text = text[number.end() :] if number else text
    if not text:
        return Line(place, Kind.TITLE if number else Kind.BLANK)
    line = _verse_line(place, text)
    if not _HAS_HAN.search(text):
        return Line(place, Kind.VERSE if "□" in text or not text.strip(STOPS) else Kind.RULE, text)
    if not marked and len(text) < 5000 and (lead := _lead(text, line.verse)):
        title, author = split_heading(lead[0])
        return _verse_line(place, lead[1])._replace(title=title, author=author, opens=True)
    is_verse = len(line.verse.lines) >= 2 and (bool(metre(line.verse.lines)) or "，" in text)
    titled = _BRACKETED_TITLE.fullmatch(text) and (text[0] in "《〈【" or text[-1] in "》〉】")
    dotted = re.search("[·•・]", text) and "，" not in text
    unfinished = not is_verse and text[-1] not in STOPS
    if marked or ((titled or dotted) and text[-1] not in STOPS) or (number and unfinished):
        title, author = split_heading(text)
        return Line(place, Kind.TITLE, title, author=author)
    return line._replace(opens=bool(number))
