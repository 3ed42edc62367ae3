"""What one row of a text file seems to be, taken by itself. structure.py adds the context."""

import html
import re
from dataclasses import dataclass
from enum import Enum, auto

from poetry_core.corpus import headings
from poetry_core.corpus.evidence import MODERN, has_a_form, is_spoken, metre
from poetry_core.corpus.verse import (
    HAS_HAN,
    STOPS,
    Flaw,
    Verse,
    closed_up,
    plain_couplets,
    read_verse,
)
from poetry_core.poem.record import LOST, couplet_stops
from poetry_core.poem.script import HAN


class Kind(Enum):
    VERSE = auto()
    HEADING = auto()  # also a rule or a number, which parts poems and names none
    UNSURE = auto()  # it ends in no stop: a heading or verse, as its neighbours decide
    PROSE = auto()
    NOTES = auto()  # opens a section that is not verse
    ASIDE = auto()  # says nothing about the poems: a page marker, pinyin, a line of English


@dataclass(slots=True)
class Row:
    kind: Kind
    text: str = ""
    verse: Verse = Verse()  # noqa: RUF009 - a tuple cannot change
    title: str = ""
    author: str = ""
    label: str = ""  # what stands before a colon
    opens: bool = False  # verse with its own title or number, which starts a poem
    place: int = 0
    gap: int = 0  # blank lines above it
    couplet_end: str = ""  # the second line from its start, which carries the rhyme

    @property
    def lines(self) -> tuple[str, ...]:
        return self.verse.lines

    @property
    def last_mark(self) -> str:
        """The stop that it ends in, or nothing."""
        mark = (self.text if self.text[-1:] in STOPS else _TRAILING.sub("", self.text))[-1:]
        return mark if mark in STOPS else ""

    @property
    def is_in_metre(self) -> bool:
        return len(self.lines) > 1 and metre(self.lines) > 4

    @property
    def has_comma(self) -> bool:
        return "，" in self.text or "," in self.text

    def make_heading(self) -> None:
        self.kind = Kind.HEADING
        self.title, self.author = headings.split_heading(self.text)


_PLAIN = re.compile(f"[{HAN}]{{3,7}}[，。][{HAN}，。？！；、]*[，。？！；]")
_TRAILING = re.compile(rf"(?<=[{STOPS}])(?:[（(][^（()）]*[）)]|[^{HAN}{STOPS}□]){{1,12}}+$")
_RULE = re.compile(r"[-=_*~#+—―─━═·•※☆★◆◇●%.\s]+|<\|?\w+\|?>")
_MARKUP = re.compile(
    r"^(?:>\s*|[-*+•]\s+|[◎●◇◆※☆★△▲§]\s*)+|[\\¶]$|!\[[^\[\]]*\]\([^()]*\)|^<[^<>]*>|</?\w+ ?/?>$"
)
_EMPHASIS = re.compile(r"\*\*[^，。]+\*\*|#.*|<h\d.*")
_LABEL = re.compile(
    r"[【\[〔]\s*(\w{1,10})\s*[】\]〕]\s*[:：]?\s*(.*)|(\w{1,12})\s*(?:[:：=]\s*(.*))?"
)
_GLOSS = re.compile(r"(?:\[\^?\d+\]|[①-⒇]|〔\d+〕).{0,60}[:：].*")
_PAGE = re.compile(r"\W*(?:第?\s*\d+\s*[页頁].{0,12}|[-—]\s*\d+\s*[-—])\W*")
_DATE = r"[（(]?\d{4}[-./年]\d\d?(?:[-./月]\d{0,2}日?)?[）)]?"
_DATED_TITLE = re.compile(rf"{_DATE}\s+([^\W\d于於作写寫]\w*)|([^\W\d]+)(?=[（(]){_DATE}")
_BY_PARTS = re.compile(rf"\[(?![一二三四五六七八九十注])[{HAN}]{{2}}\](?=.*[，。])")  # 欹 as [奇支]
_CREDIT = re.compile(rf"(.*?[{STOPS}”」])?\s*(?:[—―]+|--+)\s*([^，。！？]{{2,30}})")
_WORDS = re.compile(r"[^\W\d]+\W+[^\W\d]")
_FOREIGN = re.compile("[0-9A-Za-zÀ-ỹ]")
# A lead is what stands before the verse in its row: a title, an author, a number.
_LEADS = (
    re.compile(r"(.*)(?:[:\t]|<s\d>)\s*(?=.*[，。])"),
    re.compile(r"([^，。,？！?!；;]*)(?:[:：\t|>]|——|--)\s*"),
    re.compile(r"([^，。,？！?!；;]*(?:[》】]|\s))\s*(?=.*[，。,])"),
    re.compile(r"([^。：]*)：\s*"),
    *(re.compile(rf"((?:[^\s，。]+\s+){{{words}}})(?=[^，。,]*$)") for words in (1, 2, 3)),
)


def _split_lead(text: str, whole: Verse) -> tuple[str, str]:
    """`title:author:verse` as its lead and its verse. Metre says where the verse begins."""
    if metre(whole.lines) and len(whole.lines) % 2 == 0 and not re.search("[:：《]", text[:60]):
        return "", text
    for pattern in _LEADS:
        found = pattern.match(text)
        if not found or not found[1].strip():
            continue
        lead, rest = found[1].strip(), text[found.end() :]
        lines = read_verse(rest).lines
        in_a_note = len(re.findall("[（(〔]", lead)) > len(re.findall("[）)〕]", lead))
        is_speech = lead[-1] in "曰云言道问問" or rest[:1] in "“「『"
        regular = metre(lines) > 0 and len(lines) % 2 == 0
        is_title = len(lines) == 2 and not re.search("[，,\\s]", rest)  # of 10 or 14 characters
        if len(lines) < 2 or is_title or in_a_note or (is_speech and len(lines) < 4):
            continue
        if metre(whole.lines) and len(whole.lines) % 2 == 0 and len(lines) % 2:
            continue
        if pattern in _LEADS[4:]:  # only spaces divide this row
            like_lines = sum(len(word) == metre(lines) for word in lead.split())
            if metre(lines) > 4 and has_a_form(lines) and like_lines <= (len(lines) in (4, 8)):
                return lead, rest
        elif pattern is _LEADS[0] or regular or ("，" not in lead and len(lines) >= 4):
            return lead, rest
    return "", text


def _by_evidence(text: str, verse: Verse) -> Row:
    row = Row(Kind.VERSE, text, verse)
    body = "".join(verse.lines)
    if row.is_in_metre and HAS_HAN.search(body):
        row.kind = Kind.VERSE if row.last_mark or row.has_comma else Kind.UNSURE
    elif not body or 2 * min(body.count(LOST), len(_FOREIGN.findall(text))) > len(body):
        row.kind = Kind.ASIDE
    elif not row.last_mark and len(body) <= 30 and "。" not in text:
        row.kind = Kind.UNSURE
    elif "\ufffd" not in text and _is_prose(text, verse):  # a damaged row stays with its poem
        row.kind = Kind.PROSE
    return row


def _is_prose(text: str, verse: Verse) -> bool:
    """It takes more to condemn a row than a poem, since its loss would shorten a poem."""
    body = "".join(verse.lines)
    if "兮" in body or (len(verse.lines) == 1 and metre(verse.lines) > 4):
        return False
    modern = len(MODERN.findall(body)) > (len(body) < 24)  # a line of ci may have one such word
    if verse.flaw is Flaw.PROSE and (modern or len(body) > 60 or "平仄" in body):
        return True
    cites = "《" in text and len(body) > 16 and not has_a_form(verse.lines)
    dated = len(verse.lines) < 4 and headings.DATED.search(text)
    return bool(cites or dated) or is_spoken(verse.lines) or max(map(len, verse.lines)) > 20


def _labelled(role: str, label: str, value: str) -> Row:
    if role == "verse" and value:
        verse = read_verse(value)
        return Row(Kind.VERSE if verse.lines else Kind.ASIDE, value, verse, label=label)
    if role == "author":
        return Row(Kind.HEADING, value, author=headings.author_in(value) or value)
    if role in ("title", "tune") and value:
        return Row(Kind.HEADING, value, title=value.strip("《》"), label=label)
    if role == "verse":
        return Row(Kind.HEADING)
    return Row(Kind.NOTES if role == "note" else Kind.ASIDE, f"{label} {value}")


def classify(text: str) -> Row:
    if couplets := plain_couplets(text):
        lines = tuple(couplets.split("，"))
        if len(lines[0]) > 4:
            return Row(Kind.VERSE, text, Verse(lines, couplet_stops(len(lines))))
    if _PLAIN.fullmatch(text):
        return _by_evidence(text, read_verse(text))
    if _RULE.fullmatch(text):
        return Row(Kind.HEADING)
    if not HAS_HAN.search(text) and _WORDS.match(text):
        return Row(Kind.ASIDE)
    marked = bool(_EMPHASIS.fullmatch(text.lstrip("> ")))
    text = re.sub(r"(\s{3})\s+", r"\1", html.unescape(text))
    text = closed_up(_MARKUP.sub("", text)).replace("**", "").strip("#* \u3000")
    found = _LABEL.fullmatch(text)
    label, value = (found[1] or found[3], found[2] or found[4] or "") if found else ("", "")
    role = headings.role_of(label)
    if role:
        return _labelled(role, label, value)
    if _GLOSS.fullmatch(text):
        return Row(Kind.PROSE, text)
    if not text or _PAGE.fullmatch(text):
        return Row(Kind.ASIDE, text)
    if text.isdecimal():
        return Row(Kind.HEADING, text)
    if dated := _DATED_TITLE.fullmatch(text):
        text = dated[1] or dated[2]
    number = headings.NUMBER.match(text)
    if number and text[0] == "[" and metre(read_verse(text).lines):
        number = None  # [千]山鸟飞绝 opens with a restored character
    text = text[number.end() :] if number else text
    if not text:
        return Row(Kind.HEADING)
    row = _unlabelled(text, marked, bool(number))
    row.label = label if found and text != label else ""
    return row


def _unlabelled(text: str, marked: bool, numbered: bool) -> Row:
    title = author = ""
    if credit := _CREDIT.fullmatch(text[:2000]):
        title, author = headings.split_heading(credit[2])
        if not author and len(title) <= 4 and "《" not in credit[2]:
            title, author = "", title
        if not credit[1]:
            return Row(Kind.HEADING, text, title=title if author else "", author=author)
        text = credit[1]
    verse = read_verse(text)
    if not metre(verse.lines) and _BY_PARTS.search(text):
        text = _BY_PARTS.sub(LOST, text)
        verse = read_verse(text)
    lead, rest = ("", text) if marked or not 8 < len(text) < 5000 else _split_lead(text, verse)
    if lead:
        title, author = headings.split_heading(lead)
    row = _by_evidence(rest, read_verse(rest) if lead else verse)
    row.title, row.author, row.opens = title, author, bool(lead) or numbered
    if row.kind is Kind.UNSURE and (lead or (len(text.split()) >= 4 and len(text) > 20)):
        row.kind = Kind.VERSE
    elif not lead and not row.last_mark and row.kind is not Kind.VERSE and HAS_HAN.search(text):
        named = headings.is_bracketed(text) or headings.author_in(text) or re.search("[·•・]", text)
        if len(text) < 80 and (named or (numbered and len(text.split()) < 4)):
            marked = True
    if marked:
        row.make_heading()
    return row
