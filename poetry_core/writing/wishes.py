"""The instructions inside a request, as against its subject: 不要写秋天, 要有“梅”字, 写一首七律."""

import re
from typing import NamedTuple

from poetry_core.poem.script import HAN

_QUOTED = rf"[“\"'‘「]([{HAN}]{{1,4}})[”\"'’」]"
_CLAUSE = r"[^，。；！？,.;!?\n]*"
_REFUSAL = re.compile(
    r"(?:(?:不要|不能|不许|不准|不用|不得|请勿|(?<![送告离分惜道特性区级类告])别)"
    r"(?:再)?(?:写|提到?|用到?|使用|出现|带有?|含有?|包含|有)|不写|不提|不出现|避免|避开|而不是|不是写"
    r"|\b(?:not about|without|avoid(?:ing)?|instead of|(?:don't|do not|never) (?:mention|use|write about))\b)"
    rf"({_CLAUSE}?)(?=$|[，。；！？,.;!?\n]|而是|要写|改写|只写|\bbut\b)"
    rf"|(?<=[，。；,.;])\s*(?:但是?|but )?(?:不要|no\b)\s*([{HAN}]{{1,3}}|[a-z]+)(?=$|[，。；！？,.;!?\n])",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    rf"(?:要有|带有?|包含|含有|用上|用到|出现|嵌入)((?:{_QUOTED}[、和与]?)+|.(?=字))"
)
_TITLE = re.compile(
    rf"(?:以|题为|题目[是为叫]?|标题[是为叫]?)[：:]?[《“\"「]([{HAN}]{{1,20}})[》”\"」](?:为题)?"
)
_FORM = re.compile("([五七])言?(绝句?|律诗?)")


class Wishes(NamedTuple):
    rest: str  # the request with the instructions taken out
    refused: list[str]  # phrases that name what is not wanted
    include: list[str]
    title: str
    form: str


def literal_words(phrase: str) -> list[str]:
    """The words that a phrase quotes (“明月”), or names as characters (月字)."""
    return re.findall(_QUOTED, phrase) or re.findall(f"([{HAN}])字", phrase)


def read_wishes(text: str) -> Wishes:
    refused = [found[1] or found[2] or "" for found in _REFUSAL.finditer(text)]
    text = _REFUSAL.sub("，", text)
    demands = [found[1] for found in _DEMAND.finditer(text)]
    include = [word for demand in demands for word in literal_words(demand) or [demand]]
    title, form = _TITLE.search(text), _FORM.search(text)
    text = _FORM.sub("，", _DEMAND.sub("，", _TITLE.sub(r"，\1，", text)))
    return Wishes(
        text, refused, include, title[1] if title else "", form[1] + form[2][0] if form else ""
    )
