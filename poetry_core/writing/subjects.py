"""What people ask for, and the words that a poet would use for it: the table in data/subjects.tsv,
and the titles of the Tang and Song poems for whatever that lacks."""

import csv
import re
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from poetry_core.corpus import phrases
from poetry_core.paths import DATA
from poetry_core.poem.script import HAN

# A request's subjects are taken in this order. A place has a proper name, and land has none; a
# companion is mostly the poem's addressee; a detail (窗) joins another subject, and an aside (工作)
# counts only where there is no other.
KINDS = (
    "occasion festival longing figure animal plant place modern person age feeling activity thing"
    " scene land companion time word detail aside mood".split()
)
VISIBLE = ("animal", "plant", "thing", "scene", "land")
NO_SUBJECT = "none"  # the kind of the keys that only look like a subject: 大家, last night
CALM = "calm"  # the mood of a subject that sorrow does not darken: peace after a hard year
_GAP = "…"  # in a key that other words may part: 送…上学, put … down
_OWN_NAME = "*"  # before a key that is narrower than its row: 日月潭 is not just 台湾
_SEEN_IN_VERSE = 12  # times

# These may stand inside a key: 生了个儿子, 心情特别好.
_ASIDES = re.compile("(?<![不知])了|一?个(?![人月])|特别|非常|十分(?!钟)|真的|实在|超级(?!英雄)")
_SIMILE = re.compile(
    f"(?<=[{HAN}])(?<![画雕佛头图影录摄肖遗好偶想要愿能])像[{HAN}]{{1,6}}?(?:一样|似的|$)"
)
_SIBLINGS = "[哥姐弟妹]{1,2}家?的?"
_FRIENDS = "(?:朋友|好友|同事|同学|闺蜜|邻居|领导|老板|老师|客户|战友|亲戚)家?的?"
# Words whose sense depends on their neighbours, and the key that says the same outright.
_OUTRIGHT = {
    "想念": re.compile("想(?=我?的?(?:[爸妈爷奶姥儿女姐哥弟妹孩]|外[公婆]|老[公婆]))"),  # 想爸爸
    "去世": re.compile(  # 狗昨天走了
        "(?<=[狗猫咪爷奶姥婆公爸妈亲父母])(?:[昨前今去上][天晚年周月]|已经?|还是|突然|永远)?(?:走|没|离开)了(?![家校]|[很好]?[远久]|.{1,2}[里步路])"
    ),
    "花 落花": re.compile("花(?:儿?都|已经?|快要?|又)?(?:[落谢凋]了|凋[谢零落]|飘落)"),  # 樱花落了
    "身故": re.compile(
        "(?<=[狗猫咪鱼鸟兔鼠龟花草树物爷奶姥婆公爸妈亲友他她它天经])死了"
    ),  # not 忙死了
    "离世": re.compile("不在了"),  # this and the next two say something else without their 了
    "不再爱": re.compile("不爱了"),
    "辞职": re.compile("不干了"),
    "变老": re.compile("(?<![变养衰])老了"),
    "临产": re.compile("[快要]生了"),
    "丧亲": re.compile("(?<=[友事学蜜])的(?:[父母]亲|[爸妈爷奶]{1,2}|外[公婆])[去过]世"),  # 同事的
    # What somebody's child does is the child's doing: 哥哥的孩子满月了.
    "侄子": re.compile(f"{_SIBLINGS}(?:儿子|孩子|小孩|宝宝)"),
    "侄女": re.compile(f"{_SIBLINGS}女儿"),
    "令郎": re.compile(f"{_FRIENDS}儿子"),
    "令爱": re.compile(f"{_FRIENDS}女儿"),
    "孩子": re.compile(f"{_FRIENDS}(?:孩子|小孩|宝宝)"),
    "birthday ": re.compile(r"\b[Tt]urn(?:s|ed|ing)? (?=\d)"),
    # An age that is no round number tells only the time of life: 二十五岁 is not twenty.
    " 高龄 ": re.compile(
        r"(?:[六七八九]十[一二三四五六七八九]|(?<!\d)[6-9][1-9])(?:周?岁|st|nd|rd|th)"
    ),
    " 年岁 ": re.compile(r"(?:[二三四五]十[一二三四五六七八九]|(?<!\d)[2-5][1-9])周?岁"),
}
# Keys leave out articles and possessives. In "I love her", her is neither.
_ENGLISH_WORD = re.compile(
    r"\b(?!(?:an?|the|my|y?our|his|their|its|s|her(?= \w))\b)[a-z0-9]+", re.ASCII
)


@dataclass(frozen=True)
class Subject:
    kind: str
    title: str
    names: tuple[str, ...]  # any one of these tells a reader that the poem is about it
    images: tuple[str, ...] = ()  # words that go with it
    signs: tuple[str, ...] = ()  # where a name leaves doubt, one of these ends it: 白衣 at a 病榻
    frames: tuple[str, ...] = ()  # its titles when another subject fills the slot: 登{place}
    mood: str = ""
    time: str = ""  # a season, an hour or both: 秋夜
    row: int = 0  # its place in the table


class Pair(NamedTuple):
    """Two subjects that make one. Each is given as its title or its kind."""

    first: str
    second: str
    keeps_second: bool  # 生日 and 祖父 make 祝寿, and it is still the grandfather's


class Table(NamedTuple):
    chinese: dict[str, Subject]
    english: dict[str, Subject]  # by each key, and by its stem
    pairs: dict[Pair, Subject]
    parted: dict[re.Pattern[str], Subject]  # by the keys that have a gap


def plain(text: str) -> str:
    """Simplified text, as keys are matched in it."""
    for key, words in _OUTRIGHT.items():
        text = words.sub(key, text)
    text = _SIMILE.sub("", text)  # 云像棉花糖 is about a cloud
    return _ASIDES.sub("", text.lower())


def stem(word: str) -> str:
    """Crude, but the keys go through it too."""
    word = re.sub("(?<=..)ies?$", "y", word)
    word = re.sub("(?<=...)(ing|ed)$|(?<=..[^s])s$", "", word)
    return re.sub(r"(?<=..)(.)\1$", r"\1", word.removesuffix("e") if len(word) > 4 else word)


def english_words(text: str) -> list[re.Match[str]]:
    return list(_ENGLISH_WORD.finditer(text.lower()))


def _parted_key(key: str) -> re.Pattern[str]:
    """Its two halves as groups, with a few characters or English words between them."""
    first, second = map(str.strip, key.split(_GAP))
    if first.isascii():
        return re.compile(rf"\b({first}) (?:[\w']+ ){{0,3}}?({second})\b")
    return re.compile(f"({first})[{HAN}]{{0,5}}?({second})")


def _pairs(written: str) -> list[Pair]:
    """生日+(母|父) is two pairs, and the brackets keep the second of each."""
    first, seconds = written.split("+")
    return [Pair(first, second, "(" in seconds) for second in seconds.strip("()").split("|")]


def _subject(row: dict[str, str], number: int) -> Subject:
    lists = (tuple(row[column].split()) for column in ("names", "images", "signs", "frames"))
    names, images, signs, frames = lists
    mood, time = row["mood"], row["time"]
    return Subject(row["kind"], row["title"], names, images, signs, frames, mood, time, number)


@cache
def table() -> Table:
    chinese, english, parted = {}, {}, {}
    pairs: dict[Pair, Subject] = {}
    stemmed: dict[str, Subject] = {}
    with (DATA / "subjects.tsv").open(encoding="utf-8", newline="") as file:
        for number, row in enumerate(csv.DictReader(file, delimiter="\t")):
            subject = _subject(row, number)
            for key in (*plain(row["chinese"]).split(), *filter(None, row["english"].split(","))):
                if _GAP in key:
                    parted[_parted_key(key)] = subject
                elif key.isascii():
                    words = [word[0] for word in english_words(key)]
                    english[" ".join(words)] = subject
                    stemmed.setdefault(" ".join(map(stem, words)), subject)
                elif key.startswith(_OWN_NAME):
                    name = key.removeprefix(_OWN_NAME)
                    chinese[name] = replace(subject, names=(name,))
                else:
                    chinese[key] = subject
            for written in row["pairs"].split():
                pairs |= dict.fromkeys(_pairs(written), subject)
    return Table(chinese, stemmed | english, pairs, parted)


@cache
def title_words() -> dict[str, tuple[str, ...]]:
    """Each word that old titles use, with the words typical of the poems so titled."""
    rows = (DATA / "titles.tsv").read_text(encoding="utf-8").splitlines()
    return {word: tuple(images.split()) for word, images in (row.split("\t") for row in rows)}


def is_classical(word: str) -> bool:
    """Whether old titles or old verse use the word, or each half of a longer one."""
    if word in title_words():
        return True
    halves = (word[:2], word[-2:]) if len(word) > 2 else (word,)
    return all(phrases.count(half) >= _SEEN_IN_VERSE for half in halves)


def word_subject(word: str) -> Subject:
    """A subject that the table lacks. It is kept whole, and the old titles may know its images."""
    names = (word,) if len(word) <= 3 else (word[:2], word[-2:])  # a line has no room for more
    return Subject("word", word, names, title_words().get(word, ()))
