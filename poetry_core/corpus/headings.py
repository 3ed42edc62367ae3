"""The words around a poem: labels, titles and authors."""

import re
from functools import lru_cache

from poetry_core.corpus.evidence import wording
from poetry_core.poem.script import HAN, typed
from poetry_core.prosody.tunes import tune_in

_NAMES = {
    "title": "title name chapter heading head 题目 标题 诗题 诗名 题名 篇名 名称 题 词题 作品名",
    "author": "author poet writer 作者 诗人 词人 作家 姓名",
    "tune": "tune rhythmic cipai 词牌 词牌名 曲牌",
    "stops": "stops",
    "verse": "content contents text paragraphs para poem poems body line lines sentence 句子 verse verses 内容 正文"
    " 诗 诗句 诗文 词文 诗词 原文 全文 诗歌 词 上联 下联 上阕 下阕 上片 下片",
    "note": "notes note desc description short_description abstract translation comment comments"
    " prologue preface strains tags bio biography appreciation 注 注释 注解 自注 译文 韵译 今译 白话 白话译文 翻译"
    " 赏析 评析 简析 鉴赏 点评 简介 作者简介 内容简介 背景 创作背景 前言 序言 自序 序曰 跋 后记 目录 说明 题解 译文及注释",
    "other": "id dynasty 朝代 序号 编号 年代 体裁 序 小序 并序 题记 备注 横批 时间 日期",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_DYNASTY = "(?:先秦|[两兩东東西]?[汉漢晋晉]|魏[晋晉]?|南北朝|隋|[初盛中晚南]?唐|五代|[南北]?宋|金|元|明|清|[近现現当當]代)[代朝]?"
_NAME = f"([{HAN}]{{2,4}}|[{HAN}]\\s+[{HAN}])"
_CREDIT = re.compile(  # 〔唐〕李白, 唐·李白, 作者：李白, ——李白 or 李白（唐）
    rf"(?:[〔\[【（(]{_DYNASTY}[〕\]】）)][\s·]*|(?<![{HAN}]){_DYNASTY}[\s·•・.．：:?]+|作者[:：\s]+|文/)"
    rf"{_NAME}(?![{HAN}])|(?<![{HAN}]){_NAME}\s*[〔\[【（(]{_DYNASTY}[〕\]】）)]"
)
_PARTS = re.compile(r"[:：|《》【】\s]+|[—―]+|--+|<[^<>]*>")
_FILLER = re.compile(rf"[\W\d_]*|\d{{4}}年作?|第.{{1,3}}[首辑卷]|{_DYNASTY}")
_CYCLE = "[甲乙丙丁戊己庚辛壬癸][子丑寅卯辰巳午未申酉戌亥]"
DATED = re.compile(rf"[\d〇○零一二三四五六七八九]{{4}}\s*年|^{_CYCLE}[年春夏秋冬仲]")
_DATE = re.compile(r"[（(]?\d{4}[-./年]\d\d?(?:[-./月]\d{0,2}日?)?[）)]?")
_ASIDE = re.compile(  # a date, a place, a remark, a rhyme book or a draft's number
    rf"{DATED.pattern}|\d[-./年月:]|(?:^|[作写寫记記改])[于於]|，|原[韵韻]|^\W?(?:平水|中华|词林|[新通]韵|押|.稿$)"
)
DASHES = ("—", "―", "--")
SAME_TUNE = ("又", "前调", "前調")
_COUNTS = {word: count for count, word in enumerate("二三四五六七八九十", 2)} | {"两": 2, "兩": 2}


@lru_cache(4096)
def role_of(label: str) -> str:
    """What a column, key or label of this name holds, if it is one of the usual names."""
    name = typed(label).lower() if len(label) < 30 else ""
    is_note = len(name) < 8 and _ROLES.get(name[-2:]) == "note"  # 王老师点评
    return _ROLES.get(name, "note" if is_note else "")


@lru_cache(4096)
def name_points(text: str) -> float:
    """The points for this being a person's name, and not a title."""
    if not re.fullmatch(_NAME, text) or tune_in(text):
        return -9
    words = wording(["".join(text.split())])
    return words.name - words.title


def poems_promised(title: str) -> int:
    """3 for 秋兴三首; 0 for one poem of a set, such as 秋兴三首其二."""
    found = re.search("(?<!十)(.)首(?!.*[一二三四五六七八九十])", title)
    return _COUNTS.get(found[1], 0) if found else 0


def _words_of(heading: str) -> list[str]:
    """Without dates, numbers and dynasties. A tune stays joined to its title."""
    text = re.sub(r"\s*([·•・])\s*", r"\1", _DATE.sub(" ", heading.rstrip("·")))
    return [word for word in _PARTS.split(text) if not _FILLER.fullmatch(word)]


@lru_cache(4096)
def title_and_author(headings: tuple[str, ...]) -> tuple[str, str]:
    """From the rows above a poem, such as `春晓 孟浩然`, `孟浩然：春晓`, or `《春晓》` and `唐·孟浩然`."""
    author, rows = "", {}
    for heading in headings:
        if credit := _CREDIT.search(heading):
            author, heading = credit[1] or credit[2], heading.replace(credit[0], " ")
        if found := _words_of(heading):
            rows[heading] = found
    words = [word for row in rows.values() for word in row]
    if not author and (len(words) > 1 or any(heading.startswith(DASHES) for heading in rows)):
        likeliest = max(reversed(words), key=name_points)
        author = likeliest if name_points(likeliest) > 0 else ""
    titles, asides = list[str](), list[str]()
    for heading, row in rows.items():
        if title := " ".join(word for word in row if word != author):
            is_aside = heading.startswith(DASHES) or ("《" not in heading and _ASIDE.search(title))
            (asides if is_aside else titles).append(title)
    *above, title = titles or asides[:1] or [""]
    if above and tune_in(above[-1]) and not tune_in(title):
        return f"{above[-1]}·{title}", author
    return title, author
