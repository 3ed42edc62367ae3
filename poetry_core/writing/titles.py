"""Giving a poem a title that a poet would give it."""

import re
from collections.abc import Sequence

from poetry_core.poem.record import Poem
from poetry_core.poem.script import han_only
from poetry_core.poem.words import words_of
from poetry_core.writing.subjects import NOUNS, Mention, Subject, title_words

_LONGEST = 8
_SPOKEN = re.compile("[的了是在我你他她它们这那个很也都就把被吗呢吧啊着给要想去写祝]")
_IN_ORDER = ("festival", "scene", "place")  # when and where come before what

# For a poem with no request. One that has a subject holds together better than one left to wander.
FREE_TITLES = tuple(
    "春日 春晚 春雨 早春 春思 春游 初夏 夏夜 秋夜 秋思 秋江 秋雨 秋晚 早秋 冬夜 岁暮 对雪 夜雨 月夜 晓行 晚望 晚归 夜泊 舟中"
    " 江上 江行 江村 湖上 西湖 溪上 山中 山行 山居 山寺 村居 田家 幽居 小园 池上 登楼 道中 旅夜 客中 思归 送别 江上送客"
    " 寄远 怀旧 忆友 访隐者 赠僧 渔父 牧童 宫词 闺怨 塞上 从军 怀古 金陵 洞庭 梅花 落花 杨柳 竹 松 菊 荷花 海棠 桃花 闻雁"
    " 闻笛 燕 鹤 饮酒 夜坐 午睡 病起 听琴 采莲 寒食 九日 樵夫 蚕妇 钓台 赤壁 吴宫 隋堤 长安道 少年行 出塞 竹枝词 柳枝词"
    " 宿山家 野步 雨后 新晴 观瀑 渡口 驿舍 题画 读书 煎茶 村晚 纳凉 早梅 牡丹 芭蕉 白鹭 蝉 萤 七夕 中秋 除夜 清明 还家"
    " 逢故人 留别 送僧归山 送人游吴 送人入蜀 寄故人 宿山寺 过故居 秋日登高 雪夜 春怨 塞下曲 潇湘 巫山 姑苏 扬州".split()
)


def _is_classical(request: str, mentions: Sequence[Mention]) -> bool:
    """Whether the request could stand as it is: 登黄山 can, and 我的猫 cannot."""
    if han_only(request) != request or len(request) >= _LONGEST or _SPOKEN.search(request):
        return False
    return all(
        mention.text in (mention.subject.title, *mention.subject.names)
        or mention.text in title_words()
        for mention in mentions
    )


def _framed(subject: Subject, others: Sequence[Subject]) -> str:
    slot = re.search(r"\{(\w+)\}", subject.frame)
    if slot is None:
        return ""
    kinds = NOUNS if slot[1] == "any" else (slot[1],)
    filler = next((other for other in others if other.kind in kinds), None)
    return subject.frame.replace(slot[0], filler.title) if filler else ""


def title_for(request: str, mentions: Sequence[Mention], subjects: Sequence[Subject]) -> str:
    """`subjects` are those of the request, the most important first."""
    if request and _is_classical(request, mentions):
        return request
    for subject in subjects:
        if title := _framed(subject, subjects):
            return title + next((other.title for other in subjects if other.kind == "age"), "")
    parts: list[Subject] = []
    for subject in subjects[:2]:
        taken = "".join(part.title for part in parts)
        if parts and subject.kind == "mood":
            break
        if len(taken + subject.title) < _LONGEST and not set(taken) & set(subject.title):
            parts.append(subject)
    parts.sort(key=lambda part: part.kind not in _IN_ORDER)
    title = "".join(part.title for part in parts)
    return "咏" + title if len(title) == 1 else title


def title_from(poem: Poem) -> str:
    """For a poem written to no subject: the first of its words that is a usual title or else, as
    the old editors did, its first two characters."""
    words = (word for line in poem.lines for word in words_of(line))
    return next((word for word in words if word in FREE_TITLES), poem.shown[0][:2])
