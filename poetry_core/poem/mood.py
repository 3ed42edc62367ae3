"""A poem's mood, as far as its characters tell. The lists are model-labelled."""

MOODS = ("happy", "sad")

# Grief, sickness, death and failure: none belongs in a poem for a happy occasion.
GLOOM = frozenset(
    "愁悲哀怨恨泪涕泣哭恸凄惨怆惆怅憔悴叹嗟悼殇忧苦痛伤病瘦衰残枯朽死亡丧葬坟墓冢鬼魂骸尸血杀"
    "孤寡鳏寂寞荒废败破凋零穷贫饥困厄祸灾凶悔恼憾厌倦弃辜谪囚贼寇怯惭愧羞蹉跎"
)
# Words of ill omen whose characters are harmless apart.
ILL_OMENS = tuple(
    "轻生 断肠 肠断 黄泉 九泉 泉下 薄命 薄情 无情 分飞 别离 离别 离群 永诀 长眠 白骨 萧条 萧瑟 萧萧 飘蓬 漂泊"
    " 潦倒 沦落 落魄 黯然 销魂 不堪 无奈 可惜 可怜 不归 不返 无人 无复 成空 虚度 落花 花落 落日 夕阳 斜阳"
    " 黄昏 日暮 迟暮 暮年 老去 易老 长门 冷落 沾衣 沾巾 余生".split()
)
# Good cheer, which jars in a sad poem.
CHEER = frozenset("喜欢乐笑庆贺祝寿福祥瑞吉康健")
_GRIEF = frozenset("愁悲哀怨恨泪涕泣哭恸凄惨怆惆怅憔悴悼忧痛伤病孤寂零")
_JOY = frozenset("喜欢乐笑庆贺祝寿福祥瑞吉佳嘉新好美欣荣盛丰和暖康宜团永")


def mood_of(text: str) -> str:
    """One of MOODS, or empty if neither is plain."""
    characters = set(text)
    enough = 1 if len(text) < 40 else 2
    if len(characters & _JOY) >= enough and not characters & GLOOM:
        return "happy"
    return "sad" if len(characters & _GRIEF) > enough else ""
