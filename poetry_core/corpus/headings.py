"""The words around a poem: labels, numbers, titles, authors and dates."""

import re
from functools import lru_cache

from poetry_core.poem.script import HAN, simplified, typed
from poetry_core.prosody.tunes import tune_in

_NAMES = {
    "title": "title name chapter heading head 题目 标题 诗题 诗名 题名 篇名 名称 题 词题 作品名",
    "author": "author poet writer 作者 诗人 词人 作家 姓名",
    "tune": "tune rhythmic cipai 词牌 词牌名 曲牌",
    "stops": "stops",
    "verse": "content contents text paragraphs para poem poems body line lines sentence 句子 verse verses 内容 正文"
    " 诗 诗句 诗文 词文 诗词 原文 全文 诗歌 词 上联 下联 上阕 下阕 上片 下片",
    "note": "notes note desc description short_description abstract translation comment comments"
    " prologue preface strains tags bio biography appreciation 注 注释 注解 译文 韵译 今译 白话 白话译文 翻译"
    " 赏析 评析 简析 鉴赏 点评 简介 作者简介 内容简介 背景 创作背景 前言 序言 自序 序曰 跋 后记 目录 说明 题解 译文及注释",
    "other": "id dynasty 朝代 序号 编号 年代 体裁 序 小序 并序 题记 备注 横批 时间 日期",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_FAMILY_NAMES = (
    "李王张刘陈杨黄赵周吴徐孙朱马胡郭林何高梁郑罗宋谢唐韩曹许邓萧冯曾程蔡彭潘袁于董余苏叶吕魏蒋田杜丁沈姜范江傅钟卢"
    "汪戴崔任陆姚方金邱夏谭韦贾邹石熊孟秦阎薛侯白段郝孔邵史毛常顾贺严钱施柳温晏辛欧纳岳元岑陶文司皇佚无"
)
_DYNASTY = "(?:先秦|[两兩东東西]?[汉漢晋晉]|魏[晋晉]?|南北朝|隋|[初盛中晚南]?唐|五代|[南北]?宋|金|元|明|清|[近现現当當]代)[代朝]?"
_NAME = f"[{HAN}]{{2,5}}"
_AUTHOR = re.compile(
    rf"[〔\[【（(]{_DYNASTY}[〕\]】）)][\s·]*({_NAME})|{_DYNASTY}\s*[·•・.．：:?\s]\s*([{HAN}]{{2,4}})"
    rf"|({_NAME})\s*[〔\[【（(](?:{_DYNASTY}|\d[^）)]*)[〕\]】）)]|(?:作者[:：\s]|文/)\s*({_NAME})"
)
_NUMERAL = "[一二三四五六七八九十百千〇零]+"
NUMBER = re.compile(
    rf"(?:卷?\d++(?:[_-]\d+)?(?![年月/]|[.-]\d)(?:[.．、)）:：,]\s*|\s+|(?=[{HAN}《【])|$)|[（(\[【](?:\d+|其?{_NUMERAL})[）)\]】]\s*"
    rf"|(?:[其之卷]{_NUMERAL}|第(?:{_NUMERAL}|\d+)[^页頁\W\d])(?:[\s:：.、]+|$)|{_NUMERAL}(?:$|[、.．]\s*"
    r"(?=[^，。]*$|.{20}))|[①-⑳]\s*)"
)
DATED = re.compile(
    r"[\d〇○零一二三四五六七八九]{4}\s*年|\d+\s*[-./年月]\s*\d|[作写寫记記书書改][于於]"
    "|[甲乙丙丁戊己庚辛壬癸][子丑寅卯辰巳午未申酉戌亥](?:[年岁歲]|.?[春夏秋冬月日])"
)
FORM_NAME = re.compile("[四五六七][言绝絕律古](?:[绝絕律古排][句诗詩律风風])?|[乐樂]府")
_BRACKETED_TITLE = re.compile(r"([^，。]{0,12}?)[《〈【](.+)[》〉】]([^，。]{0,16})")
_PARTS = re.compile(r"[:：|《》【】\s]+|[—―-]{2,}|<[^<>]*>")
_FILLER = re.compile(rf"\d*|作者|{_DYNASTY}")
_COUNTS = {word: count for count, word in enumerate("二三四五六七八九十", 2)} | {"两": 2, "兩": 2}


@lru_cache(4096)
def role_of(label: str) -> str:
    """What a column, key or label of this name holds, if it is one of the usual names."""
    return _ROLES.get(typed(label).lower(), "") if len(label) < 30 else ""


@lru_cache(4096)
def looks_like_a_name(text: str) -> bool:
    return 2 <= len(text) <= 4 and simplified(text[0]) in _FAMILY_NAMES and not tune_in(text)


def author_in(text: str) -> str:
    """The name in `〔唐〕孟浩然`, `唐·孟浩然` and their kin."""
    found = _AUTHOR.fullmatch(text.strip())
    return next(filter(None, found.groups())) if found else ""


def is_bracketed(text: str) -> bool:
    return bool(_BRACKETED_TITLE.fullmatch(text)) and text[-1] not in "，。？！；"


def poems_promised(title: str) -> int:
    """3 for 秋兴三首; 0 for one poem of a set, such as 秋兴三首其二."""
    found = re.search("(?<!十)(.)首(?!.*[其之][一二三四五六七八九十])", title)
    return _COUNTS.get(found[1], 0) if found else 0


def split_heading(text: str) -> tuple[str, str]:
    """The title and the author in `春晓 孟浩然`, `孟浩然：春晓`, `《春晓》唐·孟浩然` and their kin."""
    if author := author_in(text):
        return "", author
    if found := _BRACKETED_TITLE.fullmatch(text):
        around = (found[3] or found[1]).strip(" 　:：\t")
        author = author_in(around) or (around if re.fullmatch(_NAME, around) else "")
        if author or not around:
            return found[2], author
    parts = [part for part in _PARTS.split(text) if not _FILLER.fullmatch(part)]
    if len(parts) >= 2 and not (len(parts) == 2 and FORM_NAME.fullmatch(parts[0])):
        if author := author_in(parts[-1]) or (parts[-1] if looks_like_a_name(parts[-1]) else ""):
            return " ".join(parts[:-1]), author
        if looks_like_a_name(parts[0]):
            return " ".join(parts[1:]), parts[0]
    return " ".join(parts), ""
