"""What people ask for, and the words that a poet would use for it: the table in data/subjects.tsv,
and the titles of the Tang and Song poems for whatever that lacks."""

import csv
import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from poetry_core.corpus.words import keywords
from poetry_core.paths import DATA
from poetry_core.poem.script import HAN

# A request's subjects are taken in this order when a short poem has no room for them all.
KINDS = "occasion festival figure place animal plant modern person age activity thing word scene feeling mood".split()
NOUNS = ("figure", "place", "animal", "plant", "person", "thing", "word")
_LONGEST_KEY = 10  # characters, or English words
_PARTICLES = re.compile("[的了是在我你他她它们这那个和与很也都就把被吗呢吧啊呀首诗些着写给请]")
_ASIDES = re.compile("(?<!不)了|一?个(?!人)")  # they may stand inside a key: 生了个儿子
_MODIFIERS = "小大老黑白红黄绿青蓝金银橘花野山江海湖秋春夏冬夜晚晨寒冷孤残新古飞落流细微香清独养看赏听咏画观捉采种下"
_ENGLISH_FILLER = frozenset(
    "a an the of in on at by to for from with and or about my our your his her their its me i we you he she it"
    " they is are was were be been am has have had do does will would can please write compose make give want"
    " poem poetry verse chinese classical something some this that who which when while after before over"
    " under into up out very so just s t as but not no don like style short little new first last say saying said feel feeling today really one day".split()
)


@dataclass(frozen=True)
class Subject:
    kind: str
    title: str
    names: tuple[str, ...]  # any one of these tells a reader that the poem is about it
    images: tuple[str, ...] = ()  # words that go with it
    frame: str = ""  # its title when another subject fills the slot: 送{person}, 登{place}
    mood: str = ""
    time: str = ""  # a season, an hour or both: 秋夜


class Mention(NamedTuple):
    subject: Subject
    start: int
    text: str  # as the request has it


class Found(NamedTuple):
    mentions: list[Mention]  # in the request's order
    others: list[str]  # its other words that may mean something


def plain(text: str) -> str:
    """Simplified text, as keys are matched in it."""
    return _ASIDES.sub("", text.lower())


def _stem(word: str) -> str:
    """Crude, but the keys go through it too."""
    word = re.sub("(?<=..)ies$", "y", word)
    word = re.sub("(?<=...)(ing|ed)$|(?<=..[^s])s$", "", word)
    return re.sub(r"(?<=..)(.)\1$", r"\1", word.removesuffix("e") if len(word) > 4 else word)


def _english_words(text: str) -> list[re.Match[str]]:
    return list(re.finditer("[a-z0-9]*[a-z][a-z0-9]*", text.lower()))


@cache
def _table() -> tuple[dict[str, Subject], dict[str, Subject]]:
    """By Chinese key, and by stemmed English key."""
    chinese: dict[str, Subject] = {}
    english: dict[str, Subject] = {}
    with (DATA / "subjects.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            names, images = tuple(row["names"].split()), tuple(row["images"].split())
            subject = Subject(
                row["kind"], row["title"], names, images, row["frame"], row["mood"], row["season"]
            )
            chinese |= dict.fromkeys(plain(row["chinese"]).split(), subject)
            for key in row["english"].split(","):
                english[" ".join(_stem(word[0]) for word in _english_words(key))] = subject
    return chinese, english


@cache
def title_words() -> dict[str, tuple[str, ...]]:
    """Each word that old titles use, with the words typical of the poems so titled."""
    rows = (DATA / "titles.tsv").read_text(encoding="utf-8").splitlines()
    return {word: tuple(images.split()) for word, images in (row.split("\t") for row in rows)}


def word_subject(word: str) -> Subject:
    """A subject that the table lacks. It is kept whole, and the old titles may know its images."""
    names = (word,) if len(word) <= 3 else (word[:2], word[-2:])  # a line has no room for more
    return Subject("word", word, names, title_words().get(word, ()))


def _best_cover(units: list[str], joint: str, table: dict[str, Subject]) -> list[range]:
    """Runs of units that are keys, covering the most with the longest keys."""
    best: list[tuple[float, list[range]]] = [(0.0, [])]
    for stop in range(1, len(units) + 1):
        options = [best[-1]]
        for start in range(max(stop - _LONGEST_KEY, 0), stop):
            key = joint.join(units[start:stop])
            if len(key) > 1 and key in table:
                worth, runs = best[start]
                options.append((worth + (stop - start) ** 1.2, [*runs, range(start, stop)]))
        best.append(max(options, key=lambda option: option[0]))
    return best[-1][1]


def _in_english(text: str) -> Found:
    table, words = _table()[1], _english_words(text)
    runs = _best_cover([_stem(word[0]) for word in words], " ", table)
    mentions = []
    for run in runs:
        key = " ".join(_stem(words[at][0]) for at in run)
        start, stop = words[run.start].start(), words[run.stop - 1].end()
        mentions.append(Mention(table[key], start, text[start:stop]))
    covered = {at for run in runs for at in run}
    others = [word[0] for at, word in enumerate(words) if at not in covered]
    return Found(mentions, [word for word in others if word not in _ENGLISH_FILLER])


def _in_leftover(piece: str, start: int) -> Found:
    """A key of one character counts only alone or behind a modifier: 橘猫 is a cat, 榴莲 no lotus."""
    table, found = _table()[0], Found([], [])
    bare = _PARTICLES.sub("", piece)
    words = keywords(piece) if len(bare) > 1 else list(bare)  # a lone character needs no jieba
    for word in words:
        head = word[-1]
        if head in table and not word[:-1].strip(_MODIFIERS):
            found.mentions.append(Mention(table[head], start + piece.index(word), word))
        elif not _PARTICLES.fullmatch(word):
            found.others.append(word)
    return found


def find_subjects(text: str) -> Found:
    table, text = _table()[0], plain(text)
    runs = _best_cover(list(text), "", table)
    runs = [run for run in runs if not text[run.start : run.stop].isascii()]
    mentions, rest = [], list(text)
    for run in runs:
        key = text[run.start : run.stop]
        mentions.append(Mention(table[key], run.start, key))
        rest[run.start : run.stop] = " " * len(run)
    leftover = "".join(rest)
    parts = [_in_leftover(piece[0], piece.start()) for piece in re.finditer(f"[{HAN}]+", leftover)]
    parts.append(_in_english(leftover))
    mentions += [mention for part in parts for mention in part.mentions]
    others = list(dict.fromkeys(word for part in parts for word in part.others))
    return Found(sorted(mentions, key=lambda mention: mention.start), others)
