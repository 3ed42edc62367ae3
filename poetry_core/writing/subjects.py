"""What people ask for, and the words that a poet would use for it: the table in data/subjects.tsv,
and the titles of the Tang and Song poems for whatever that lacks."""

import csv
import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from poetry_core.corpus.words import cut, is_word, keywords, part_of_speech
from poetry_core.paths import DATA
from poetry_core.poem.script import HAN

# A request's subjects are taken in this order. A place has a proper name, and land has none; a
# companion is mostly the poem's addressee; an aside (工作, 窗) counts only where there is no more.
KINDS = (
    "occasion festival longing figure animal plant place modern person age feeling activity thing"
    " word land companion scene aside mood".split()
)
_NO_SUBJECT = "none"  # the kind of the keys that only look like a subject: 大家, last night
_LONGEST_KEY = 10  # characters, or English words
_PARTICLES = re.compile("[的了是在我你他她它们这那个和与很也都就把被吗呢吧啊呀首诗些着写给请]")
# These may stand inside a key: 生了个儿子, 心情特别好.
_ASIDES = re.compile("(?<![不知])了|一?个(?![人月])|特别|非常|十分(?!钟)|真的|实在|超级(?!英雄)")
_SIMILE = re.compile(
    f"(?<=[{HAN}])(?<![画雕佛头图影录摄肖遗好偶想])像[{HAN}]{{1,6}}?(?:一样|似的|$)"
)
_GAP = "…"  # in a key that other words may part: 送…上学, put … down
_SIBLINGS = "[哥姐弟妹]{1,2}家?的?"
_FRIENDS = "(?:朋友|好友|同事|同学|闺蜜|邻居|领导|老板|老师|客户|战友|亲戚)家?的?"
# Words whose sense depends on their neighbours, and the key that says the same outright.
_OUTRIGHT = {
    "想念": re.compile("想(?=我?的?(?:[爸妈爷奶姥儿女姐哥弟妹孩]|外[公婆]|老[公婆]))"),  # 想爸爸
    "去世": re.compile(  # 狗昨天走了
        "(?<=[狗猫咪爷奶姥婆公爸妈亲父母])(?:[昨前今去上][天晚年周月]|已经?|还是|突然|永远)?(?:走|没|离开)了(?![家校]|[很好]?[远久]|.{1,2}[里步路])"
    ),
    "花 落花": re.compile("花(?:儿?都|已经?|快要?|又)?(?:[落谢凋]了|凋[谢零落]|飘落)"),  # 樱花落了
    "变老": re.compile("(?<![变养衰])老了"),
    "临产": re.compile("[快要]生了"),
    "丧亲": re.compile("(?<=[友事学蜜])的(?:[父母]亲|[爸妈爷奶]{1,2}|外[公婆])[去过]世"),  # 同事的
    # What somebody's child does is the child's doing: 哥哥的孩子满月了.
    "侄子": re.compile(f"{_SIBLINGS}(?:儿子|孩子|小孩|宝宝)"),
    "侄女": re.compile(f"{_SIBLINGS}女儿"),
    "令郎": re.compile(f"{_FRIENDS}儿子"),
    "令爱": re.compile(f"{_FRIENDS}女儿"),
    "孩子": re.compile(f"{_FRIENDS}(?:孩子|小孩|宝宝)"),
}
_DENIAL = re.compile(r"(?:不|没有?|没能|not |n't |never )(?:太|很|是很|怎么|very |so |get |a )*$")
_DENIED_JOY = {"mood": "难过", "occasion": "失意"}  # by the kind of the joy: 不太高兴, 没涨工资
_ARTICLES = frozenset("a an the my our your his her their its s".split())  # keys leave these out
_MODIFIERS = "小大老黑白红黄绿青蓝金银橘花野山江海湖秋春夏冬夜晚晨寒冷热孤残新古飞落流细微香清独爱养看赏听咏画观捉采种下带喂抱逗吃喝买摘爬"
_MEASURES = "一两几只条杯碗束朵棵片场座"
_POSITIONS = "里面上中边下前外畔旁间"

_SURNAMES = "小老阿王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余杜叶程魏苏吕丁卢姚沈钟姜崔谭陆范汪廖石金韦贾夏方邹熊白孟秦邱侯江尹薛雷龙陶顾毛郝邵钱严武戴孔汤"
_ADDRESSING = re.compile("[祝给致赠送寄贺悼]|恭喜|感谢|[想怀思]念")
_FOR = re.compile(
    r"(?:^|[写送献诗首])[给致赠](?:.{1,6}的|我)?$|(?:^|poem )(?:for|to) (?:\w+ ){0,2}$"
)
_NAME = re.compile(
    f"(?:^|(?<=[祝给致赠送寄贺悼喜和与的叫]))[{_SURNAMES}][^的和与写在要是们]{{1,2}}(?=$|[的和与写在要考去])"
)
_SURNAME_AND_RANK = re.compile(
    f"(?![小老阿])[{_SURNAMES}](?:老师|教授|医生|校长|经理|先生|女士|阿姨|师傅|总)"
)
_FOR_SOMEBODY = ("occasion", "festival", "longing", "person", "companion", "age", "mood")
_ENGLISH_NAME = re.compile(r"(?<=[a-z,.] )(?<! in )(?<! at )(?<! of )(?<!the )(?<!nto )[A-Z][a-z]+")


@dataclass(frozen=True)
class Subject:
    kind: str
    title: str
    names: tuple[str, ...]  # any one of these tells a reader that the poem is about it
    images: tuple[str, ...] = ()  # words that go with it
    frames: tuple[str, ...] = ()  # its titles when another subject fills the slot: 登{place}
    mood: str = ""
    time: str = ""  # a season, an hour or both: 秋夜
    row: int = 0  # its place in the table


class Mention(NamedTuple):
    subject: Subject
    start: int
    text: str  # as the request has it


class Found(NamedTuple):
    mentions: list[Mention]  # in the request's order
    others: list[str]  # its other words that may mean something
    people: list[str]  # the personal names in it


class Table(NamedTuple):
    chinese: dict[str, Subject]
    english: dict[str, Subject]  # by each key, and by its stem
    pairs: dict[tuple[str, ...], Subject]  # by the titles of two subjects that make one
    parted: dict[re.Pattern[str], Subject]  # by the keys that have a gap


def plain(text: str) -> str:
    """Simplified text, as keys are matched in it."""
    for key, words in _OUTRIGHT.items():
        text = words.sub(key, text)
    text = _SIMILE.sub("", text)  # 云像棉花糖 is about a cloud
    return _ASIDES.sub("", text.lower())


def _stem(word: str) -> str:
    """Crude, but the keys go through it too."""
    word = re.sub("(?<=..)ies?$", "y", word)
    word = re.sub("(?<=...)(ing|ed)$|(?<=..[^s])s$", "", word)
    return re.sub(r"(?<=..)(.)\1$", r"\1", word.removesuffix("e") if len(word) > 4 else word)


def _english_words(text: str) -> list[re.Match[str]]:
    return [word for word in re.finditer("[a-z0-9]+", text.lower()) if word[0] not in _ARTICLES]


def _parted_key(key: str) -> re.Pattern[str]:
    """Its two halves as groups, with a few characters or English words between them."""
    first, second = map(str.strip, key.split(_GAP))
    if first.isascii():
        return re.compile(rf"\b({first}) (?:[\w']+ ){{0,3}}?({second})\b")
    return re.compile(f"({first})[{HAN}]{{0,5}}?({second})")


@cache
def table() -> Table:
    chinese, english, pairs, parted = {}, {}, {}, {}
    stemmed: dict[str, Subject] = {}
    with (DATA / "subjects.tsv").open(encoding="utf-8", newline="") as file:
        for number, row in enumerate(csv.DictReader(file, delimiter="\t")):
            names, images, frames = (tuple(row[c].split()) for c in ("names", "images", "frames"))
            subject = Subject(
                row["kind"], row["title"], names, images, frames, row["mood"], row["time"], number
            )
            for key in (*plain(row["chinese"]).split(), *filter(None, row["english"].split(","))):
                if _GAP in key:
                    parted[_parted_key(key)] = subject
                elif key.isascii():
                    words = [word[0] for word in _english_words(key)]
                    english[" ".join(words)] = subject
                    stemmed.setdefault(" ".join(map(_stem, words)), subject)
                else:
                    chinese[key] = subject
            for pair in row["pairs"].split():
                pairs[tuple(pair.split("+"))] = subject
    return Table(chinese, stemmed | english, pairs, parted)


@cache
def title_words() -> dict[str, tuple[str, ...]]:
    """Each word that old titles use, with the words typical of the poems so titled."""
    rows = (DATA / "titles.tsv").read_text(encoding="utf-8").splitlines()
    return {word: tuple(images.split()) for word, images in (row.split("\t") for row in rows)}


def word_subject(word: str) -> Subject:
    """A subject that the table lacks. It is kept whole, and the old titles may know its images."""
    names = (word,) if len(word) <= 3 else (word[:2], word[-2:])  # a line has no room for more
    return Subject("word", word, names, title_words().get(word, ()))


def _doubtful_pairs(text: str) -> list[range]:
    """Pairs of characters that meet where one word ends and the next begins. They give way to any
    other key: 在外婆家 has 外婆 in it, and not 在外."""
    pairs, edge = [], 0
    for before, after in pairwise(cut(text) if len(text) > 3 else ()):
        edge = text.index(before, edge) + len(before)
        if any(len(word) > 1 and is_word(word) for word in (before, after)):
            pairs.append(range(edge - 1, edge + 1))
    return pairs


def _best_cover(
    units: list[str], joint: str, keys: Container[str], doubtful: Container[range] = ()
) -> list[range]:
    """Runs of units that are keys, covering the most with the longest keys."""
    best: list[tuple[float, list[range]]] = [(0.0, [])]
    for stop in range(1, len(units) + 1):
        options = [best[-1]]
        for start in range(max(stop - _LONGEST_KEY, 0), stop):
            key = joint.join(units[start:stop])
            if len(key) > 1 and key in keys:
                worth, runs = best[start]
                run = range(start, stop)
                worth += 1 if run in doubtful else len(run) ** 1.2
                options.append((worth, [*runs, run]))
        best.append(max(options, key=lambda option: option[0]))
    return best[-1][1]


def _in_english(text: str) -> Found:
    keys, words = table().english, _english_words(text)
    stems = [_stem(word[0]) for word in words]
    runs = _best_cover(stems, " ", keys)
    mentions = []
    for run in runs:
        key = " ".join(words[at][0] for at in run)
        subject = keys.get(key) or keys[" ".join(stems[at] for at in run)]  # leaving is no leaf
        mentions.append(Mention(subject, words[run.start].start(), key))
    covered = {at for run in runs for at in run}
    others = [word[0] for at, word in enumerate(words) if at not in covered]
    return Found(mentions, [word for word in others if word.isalpha() and len(word) > 2], [])


def _in_leftover(piece: str, start: int, is_addressed: bool) -> Found:
    """A key of one character counts only alone, behind a modifier or before a position: 橘猫 is a
    cat and 湖面 a lake, but 榴莲 is no lotus."""
    keys, found = table().chinese, Found([], [], [])
    for name in _NAME.findall(piece) if is_addressed else ():
        if part_of_speech(name) in ("", "nr", "nrfg") and part_of_speech(name[:2]) != "n":
            found.people.append(name)
            piece = piece.replace(name, " " * len(name))
    bare = _PARTICLES.sub("", piece).strip()
    words = keywords(piece) if len(bare) > 1 else list(bare)  # a lone character needs no jieba
    for word in words:
        thing = word[:-1] if word[1:] and word[-1] in _POSITIONS else word
        head, before = thing[-1], _PARTICLES.sub("", thing[:-1])
        if head in keys and not before.strip(_MODIFIERS + _MEASURES):
            found.mentions.append(Mention(keys[head], start + piece.index(word), word))
        elif not _PARTICLES.match(word):
            found.others.append(word)
    return found


def _as_meant(mention: Mention, text: str) -> Mention:
    """A joy that is denied is a sorrow."""
    subject = mention.subject
    is_joy = subject.mood == "happy" and subject.kind in _DENIED_JOY
    if is_joy and _DENIAL.search(text[: mention.start]):
        return mention._replace(subject=table().chinese[_DENIED_JOY[subject.kind]])
    return mention


def _english_names(request: str, found: Found) -> list[str]:
    """A capital shows a personal name only where somebody is addressed: Route 66 is nobody."""
    kinds = {mention.subject.kind for mention in found.mentions}
    if kinds.isdisjoint(_FOR_SOMEBODY) and not re.search(r"\b(?:for|to|dear) [A-Z]", request):
        return []
    return [name for name in _ENGLISH_NAME.findall(request) if name.lower() in found.others]


def find_subjects(request: str) -> Found:
    keys, text = table().chinese, plain(request)
    mentions, rest = [], list(text)
    for halves, subject in table().parted.items():
        if found := halves.search("".join(rest)):
            mentions.append(Mention(subject, found.start(), found[0]))
            for half in (1, 2):
                rest[found.start(half) : found.end(half)] = " " * len(found[half])
    for run in _best_cover(rest, "", keys, _doubtful_pairs(text)):
        key = text[run.start : run.stop]
        mentions.append(Mention(keys[key], run.start, key))
        rest[run.start : run.stop] = " " * len(run)
    leftover = "".join(rest)
    has_occasion = any(mention.subject.kind == "occasion" for mention in mentions)
    is_addressed = has_occasion or bool(_ADDRESSING.search(text))
    parts = [_in_english(leftover)]
    for piece in re.finditer(f"[{HAN}]+", leftover):
        parts.append(_in_leftover(piece[0], piece.start(), is_addressed))
    mentions += [m for part in parts for m in part.mentions]
    mentions = [_as_meant(m, text) for m in mentions if m.subject.kind != _NO_SUBJECT]
    others = list(dict.fromkeys(word for part in parts for word in part.others))
    people = [name for part in parts for name in part.people]
    people += [m[0] for m in _SURNAME_AND_RANK.finditer(text) if rest[m.start()] != " "]
    people += _english_names(request, Found(mentions, others, people))
    others = [word for word in others if word not in " ".join(people).lower()]
    return Found(sorted(mentions, key=lambda m: m.start), others, list(dict.fromkeys(people)))


def addressee_of(request: str, found: Found) -> Subject | None:
    """The person whom the poem is for: 写给三岁的女儿, for my little sister."""
    text = plain(request)
    for subject, start, _ in found.mentions:
        if subject.kind in ("person", "companion") and _FOR.search(text[:start]):
            return subject
    return None


def paired(subjects: Iterable[Subject]) -> list[Subject]:
    """The subjects, with one in place of any two that make one: 想念 and 家乡 are homesickness."""
    by_title = {subject.title: subject for subject in subjects}
    for (first, second), whole in table().pairs.items():
        if first in by_title and second in by_title:
            del by_title[first], by_title[second]
            by_title = {whole.title: whole} | by_title
    return list(by_title.values())
