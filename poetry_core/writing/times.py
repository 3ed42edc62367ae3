"""The season and the hour that a poem's words imply, so that one poem does not have two.
The lists are model-labelled."""

import re
from collections.abc import Iterable
from functools import lru_cache

_SEASONS = {
    "春": "(?<![青长万])春(?![秋晖])|桃花|桃李|杏花|梨花|海棠|东风|柳絮|杨花|莺|燕子|芳草|清明|寒食|落花|牡丹",
    "夏": "夏|暑|荷花|荷香|榴花|[薰熏]风|端午|纳凉",
    "秋": "(?<![千春])秋(?![千毫])|菊|[黄红落霜]叶|枫|西风|蛩|重阳|芦花|桂花|桂香|霜[天风]",
    "冬": "冬|腊|[飞风]雪|雪[花满后夜]|朔风|岁暮",
}
_HOURS = {
    "晓": "晓|晨|朝[阳日来]|日出|初日|旭",
    "午": "(?<![端重])午(?!夜)|昼(?!夜)|[白晴]日|日[高暖长照]",
    "暮": "[夕斜残]阳|落日|日[暮斜落]|黄昏|[晚夕]照|斜晖|薄暮",
    "夜": "(?<![昨日昼])夜(?!来)|宵|明月|月[明色下光]|灯|三更|星斗",
}


_TIMES = re.compile("|".join(f"(?P<{name}>{words})" for name, words in (_SEASONS | _HOURS).items()))


@lru_cache(maxsize=20_000)  # a search asks about the same few lines thousands of times
def times_in(line: str) -> str:
    """The seasons and hours, a character each."""
    return "".join(found.lastgroup or "" for found in _TIMES.finditer(line))


@lru_cache(maxsize=5000)
def _beyond_one(times: str) -> tuple[int, int]:
    seasons, hours = _SEASONS.keys() & set(times), _HOURS.keys() & set(times)
    if "夜" in hours:
        hours.discard("暮")  # dusk may pass into night
    return max(len(seasons) - 1, 0), max(len(hours) - 1, 0)


def clashes(lines: Iterable[str], asked: str) -> tuple[int, int]:
    """How many seasons the lines have beyond one, and how many hours. `asked` is the request's own
    (秋夜)."""
    return _beyond_one(asked + "".join(map(times_in, lines)))
