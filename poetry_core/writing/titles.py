"""Giving a poem a title that a poet would give it."""

import re
from collections.abc import Sequence

from poetry_core.poem.record import Poem
from poetry_core.poem.script import han_only, traditional
from poetry_core.poem.words import words_of
from poetry_core.writing.mentions import Found
from poetry_core.writing.subjects import Subject, is_classical

_LONGEST = 7
_SPOKEN = re.compile(
    "^(?:在|表达|抒发|形容|感叹|歌颂|赞美|关于|开始)|在...|自己|十岁"
    "|[的了是我你他她它们这那个很也都就把被吗呢吧啊啦着给要想去写祝真好太吃喝没又做第不越得到]"
)
_SAID_OTHERWISE = ("occasion", "modern", "person", "companion", "mood")  # 儿子 is 儿 in a title
_SLOTS = {
    "any": ("figure", "person", "companion", "animal", "place", "plant", "thing"),
    "person": ("person", "companion"),
    "scene": ("scene", "time"),
}
# The kinds whose titles read well side by side, in this order: 中秋思乡, 泰山日出, 雨中闲步.
_SIDE_BY_SIDE = {
    "festival": ("longing", "feeling", "activity"),
    "place": ("scene", "time", "plant", "activity", "longing", "feeling"),
    "land": ("scene", "time", "activity"),
    "scene": ("longing", "feeling", "activity", "plant"),
    "time": ("longing", "feeling", "activity", "plant", "scene"),
}

# For a poem with no request. One that has a subject holds together better than one left to wander.
FREE_TITLES = tuple(
    "春日 春晚 春雨 早春 春思 春游 初夏 夏夜 秋夜 秋思 秋江 秋雨 秋晚 早秋 冬夜 岁暮 对雪 夜雨 月夜 晓行 晚望 晚归 夜泊 舟中"
    " 江上 江行 江村 湖上 西湖 溪上 山中 山行 山居 山寺 村居 田家 幽居 小园 池上 登楼 道中 旅夜 客中 思归 送别 江上送客"
    " 寄远 怀旧 忆友 访隐者 赠僧 渔父 牧童 宫词 闺怨 塞上 从军 怀古 金陵 洞庭 梅花 落花 杨柳 竹 松 菊 荷花 海棠 桃花 闻雁"
    " 闻笛 燕 鹤 饮酒 夜坐 午睡 病起 听琴 采莲 寒食 九日 樵夫 蚕妇 钓台 赤壁 吴宫 隋堤 长安道 少年行 出塞 竹枝词 柳枝词"
    " 宿山家 野步 雨后 新晴 观瀑 渡口 驿舍 题画 读书 煎茶 村晚 纳凉 早梅 牡丹 芭蕉 白鹭 蝉 萤 七夕 中秋 除夜 清明 还家"
    " 逢故人 留别 送僧归山 送人游吴 送人入蜀 寄故人 宿山寺 过故居 秋日登高 雪夜 春怨 塞下曲 潇湘 巫山 姑苏 扬州".split()
)


def can_be_title(request: str, found: Found) -> bool:
    """Whether the request could stand as it is: 寒江独钓 can, and 我的猫 cannot."""
    if han_only(request) != request or not 1 < len(request) <= _LONGEST or _SPOKEN.search(request):
        return False
    for subject, _, text, _ in found.mentions:
        if subject.kind in ("figure", "place") or text in (subject.title, *subject.names):
            continue
        if subject.kind in _SAID_OTHERWISE or not is_classical(text):
            return False  # its own title tells the model more
    return all(len(word) > 3 or is_classical(word) for word in found.others)


def _together(subject: Subject, other: Subject) -> str:
    """The title that `subject` makes with `other`, if they make one."""
    for frame in subject.frames:
        before, slot, after = re.split("[{}]", frame)
        if other.kind in _SLOTS.get(slot, (slot,)):
            return before + other.title + after
    fits = other.kind in _SIDE_BY_SIDE.get(subject.kind, ())
    if fits and len(subject.title) == len(other.title) == 2:
        return "" if set(subject.title) & set(other.title) else subject.title + other.title
    return ""


def partner_of(main: Subject, others: Sequence[Subject]) -> Subject | None:
    """The subject that shares the title with the main one."""
    people_first = sorted(others, key=lambda other: other.kind != "person")
    return next((o for o in people_first if _together(main, o) or _together(o, main)), None)


def title_for(subjects: Sequence[Subject], people: Sequence[str] = ()) -> str:
    """From the first subject, and from one other only where the two read well together."""
    if not subjects:
        return ""
    main, *others = subjects
    names = "".join(name for name in people[:2] if han_only(name))
    addressee = Subject("person", names, ())
    if names and (main.kind in ("person", "companion", "mood") and not main.frames):
        title = "赠" + names
    elif names:
        title = _together(main, addressee) or f"{main.title}赠{names}"
    elif partner := partner_of(main, others):
        title = _together(main, partner) or _together(partner, main)
    elif len(main.title) == 1:
        title = ("赠" if main.kind in _SLOTS["person"] else "咏") + main.title
    else:
        title = main.title
    if main.kind == "occasion" and title.startswith("寿"):
        title += next((other.title for other in others if other.kind == "age"), "")
    return " · ".join([title, *(name for name in people[:2] if name.isascii())])


def title_from(poem: Poem) -> str:
    """For a poem written to no subject: the first of its words that is a usual title or else, as
    the old editors did, its first two characters."""
    words = (word for line in poem.lines for word in words_of(line))
    return next((word for word in words if word in FREE_TITLES), poem.shown[0][:2])


def in_traditional(title: str, own: Sequence[str]) -> str:
    """The title in traditional script, but for a person's `own` words: 余光中 is not 餘光中."""
    spelled = traditional(title)
    for word in own:
        if (start := title.find(word)) >= 0:
            spelled = spelled[:start] + word + spelled[start + len(word) :]
    return spelled
