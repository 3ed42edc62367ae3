"""The instructions inside a request, as against its subject: 不要写秋天, 要有“梅”字, 写一首七律."""

import re
from typing import NamedTuple

from poetry_core.poem.script import HAN
from poetry_core.prosody.tunes import find_tune, is_well_known

_QUOTED = rf"[“\"'‘「]([{HAN}]{{1,4}})[”\"'’」]"
_CLAUSE = r"[^，。；！？,.;!?\n]*"
_REFUSAL = re.compile(
    r"(?:(?:(?<!要)不要|(?<!能)不能|不许|不准|不用|不得|请勿|(?<![送告离分惜道特性区级类告])别)"
    r"(?:再)?(?:写|提到?|用到?|使用|出现|带有?|含有?|包含|有)|(?:^|(?<=[，。；,.;但请]))不[写提]|不出现|避免|避开|而不是|不是写"
    r"|\b(?:not about|without|avoid(?:ing)?|instead of|(?:don't|do not|never) (?:mention|use|write about))\b)"
    rf"({_CLAUSE}?)(?=$|[，。；！？,.;!?\n]|而是|要写|改写|只写|\bbut\b)"
    rf"|(?:^|(?<=[，。；,.;]))\s*(?:但是?|but )?(?:不要太?|别太|(?<=[,.;] )no\b)\s*([{HAN}]{{1,3}}|[a-z]+)(?=$|[，。；！？,.;!?\n])",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    r"(?:要有|带有?|包含|含有|用上|用到|出现|嵌入|\b(?:include|including|use|using)(?: the words?)? )"
    rf"((?:{_QUOTED}[、和与]?)+|[{HAN}]{{1,2}}?(?=这?[一两二]?个?[字词]))(?:这?[一两二三几]?个?[字词])?"
)
_TITLE = re.compile(
    rf"(?:题为|[题标][目题][是为叫：:]|以(?=.{{1,22}}为题))[：:]?[《“\"「]?([{HAN}]{{1,20}}?)"
    r"(?:[》”\"」]?为题目?|[》”\"」]|(?=$|[，。；,.;\s]))"
)
_FORM = re.compile("([五七])言?(绝句?|律诗?)")
_ACROSTIC = re.compile(
    rf"藏头诗?(?:[，,\s]*(?:藏|内容是)[：:“\"「]*|[：:“\"「\s]+)([{HAN}]{{2,8}})[”\"」]?"
    rf"|[用以把][“\"「]?([{HAN}]{{2,8}}?)[”\"」]?(?:.个字)?[写作做为]?(?:一?首)?藏头诗?"
)
_STYLE = re.compile(
    rf"(?:模仿|仿照)[{HAN}]{{2,3}}?(?:的?风格|(?=[写的，,]|$))|[用以按]?[{HAN}]{{2,3}}?的?(?:风格|口吻)"
    r"|in the style of \w+ \w+|押\w{1,4}韵"
)
_TUNE_BEFORE = re.compile("(?:词牌.?.?|调寄|[首阕用填按《])$")
_TUNE_AFTER = re.compile("[·•・》]|的?词")
# These name a tune only where the request says so.
_ALSO_WORDS = frozenset(
    "虞美人 长相思 忆江南 望江南 雨中花 一丛花 祝英台 木兰花 少年游 最高楼 杏花天 大江东去 夜行船 好事近 贺新郎 江南好 梦江南 千秋岁 乌夜啼".split()
)


class Wishes(NamedTuple):
    rest: str  # the request with the instructions taken out
    refused: list[str]  # phrases that name what is not wanted
    include: list[str]
    title: str
    form: str
    acrostic: str


def literal_words(phrase: str) -> list[str]:
    """The words that a phrase quotes (“明月”), or names as characters (月字)."""
    return re.findall(_QUOTED, phrase) or re.findall(f"([{HAN}])字", phrase)


def _tune_in(text: str) -> str:
    for length in range(6, 1, -1):  # 减字木兰花 before 木兰花
        for start in range(len(text) - length + 1):
            name, stop = text[start : start + length], start + length
            if not find_tune(name):
                continue
            is_plainly_a_tune = length > 2 and is_well_known(name) and name not in _ALSO_WORDS
            is_cued = _TUNE_BEFORE.search(text[:start][-4:]) or _TUNE_AFTER.match(text, stop)
            if is_plainly_a_tune or is_cued:
                return name
    return ""


def read_wishes(text: str) -> Wishes:
    refused = [found[1] or found[2] or "" for found in _REFUSAL.finditer(text)]
    text = _REFUSAL.sub("，", text)
    demands = [found[1] for found in _DEMAND.finditer(text)]
    include = [word for demand in demands for word in literal_words(demand) or [demand]]
    hidden = _ACROSTIC.search(text)
    acrostic = "".join(hidden.groups("")) if hidden else ""
    if form := _tune_in(text):
        text = text.replace(form, "，")
    elif shi := _FORM.search(text):
        form = shi[1] + shi[2][0]
    title = _TITLE.search(text)
    text = _TITLE.sub(r"，\1，", text)
    for instruction in (_ACROSTIC, _DEMAND, _FORM, _STYLE):
        text = instruction.sub("，", text)
    return Wishes(text, refused, include, title[1] if title else "", form, acrostic)
