"""From a few words or a modern sentence to the characters that a poem might be about."""

import re
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

from poetry_core.corpus.words import keywords
from poetry_core.modelfile.model import Model
from poetry_core.paths import DATA
from poetry_core.poem.script import HAN, typed
from poetry_core.text import InputError

_MOST_CHARACTERS = 6
_SUBJECTS = (
    "春日 春晚 春雨 早春 春思 春游 初夏 夏夜 秋夜 秋思 秋江 秋雨 秋晚 早秋 冬夜 岁暮 雪 夜雨 月夜 晓行 晚望 晚归 夜泊 舟中"
    " 江上 江行 江村 湖上 西湖 溪上 山中 山行 山居 山寺 村居 田家 幽居 小园 池上 登楼 道中 旅夜 客中 思归 送别 江上送客"
    " 寄远 怀旧 忆友 访隐者 赠僧 渔父 牧童 宫词 闺怨 塞上 从军 怀古 金陵 洞庭 梅花 落花 杨柳 竹 松 菊 荷 海棠 桃花 闻雁"
    " 闻笛 燕 鹤 饮酒 夜坐 午睡 病起 听琴 采莲 寒食 九日"
).split()
_EMPTY = set("的了是在我你他她它们这那个和与很也都就把被吗呢吧啊首诗写些着儿子")


@cache
def _glossary() -> dict[str, str]:
    rows = (DATA / "glossary.txt").read_text(encoding="utf-8").splitlines()
    pairs = (row.split(":") for row in rows if not row.startswith("#"))
    return {word: old.strip() for modern, old in pairs for word in modern.split()}


def topic_characters(topic: str, model: Model) -> str:
    topic = typed(topic)
    if not topic:
        return ""
    glossary = _glossary()
    words: list[str] = []
    for phrase in re.findall(f"[{HAN}]+", topic):
        # A word or two needs no cutting, which spares loading jieba.
        words += [phrase] if len(phrase) <= 2 or phrase in glossary else keywords(phrase, glossary)
    characters = "".join(
        glossary.get(word) or "".join(c for c in word if c not in _EMPTY) for word in words
    )
    known = "".join(dict.fromkeys(c for c in characters if c in model.vocabulary))
    if not known:
        raise InputError(
            f"The topic “{topic[:30]}” has no Chinese keyword that this model knows. Try a word such as 秋月 or 送别.",
            f"主题“{topic[:30]}”里没有这个模型认识的关键词，可以试试“秋月”“送别”。",
        )
    return known[:_MOST_CHARACTERS]


def random_subjects(kinds: int, candidates: int, random: torch.Generator) -> tuple[str, ...]:
    """A poem that has been given a subject holds together better than one left to wander. There are
    few kinds in a batch, or the ranking would choose the subject, and always choose autumn nights."""
    drawn = torch.randperm(len(_SUBJECTS), generator=random)[:kinds]
    return tuple(_SUBJECTS[drawn[number % kinds]] for number in range(candidates))


def closeness(model: Model, characters: str) -> Tensor:
    """[keywords, vocabulary]: cosines between each keyword and every character."""
    vectors = F.normalize(model.network.vectors(), dim=1)
    return vectors[torch.from_numpy(model.vocabulary.encode(characters))] @ vectors.T
