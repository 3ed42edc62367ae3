"""Cutting modern Chinese into words, with jieba. It is imported only when first needed."""

import logging
import warnings
from functools import cache
from typing import Any

from poetry_core.paths import home

_FILLER = frozenset(
    "一首 一个 一下 关于 描写 表达 有关 帮我 给我 可以 能够 希望 主题 今天 现在 时候 非常 特别 真的 觉得 感到 想要 我们 你们 他们"
    " 自己 因为 所以 但是 然后 已经 还是 就是 没有 什么 这个 那个 一起 看到 看着 起来 诗歌 古诗 内容 心情 感情 送给 写给 献给 题目 题材 风格 意境 感觉 东西 事情 样子 场景 情景 画面 诗词 绝句 律诗 明天 昨天 最近 一点 有点 想 请 要"
    " 公司 小区 女生 男生 人类 大道 教导 地方 问题 朋友们 天气 味道 声音 气氛 氛围 景色 景象 故事 精神 意思 名字 经历 感受 情感 画面感 外面"
    " 有 看 去 到 里 上 下 让 给 又 还 好 不 对 为 得 地 一 说 会 能".split()
)


@cache
def _tokenizer() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # jieba's source has escapes that newer Pythons warn of
        import jieba

    jieba.setLogLevel(logging.WARNING)
    tokenizer = jieba.Tokenizer()
    # By default jieba unmarshals a cache of fixed name from the shared temporary folder.
    home().mkdir(parents=True, exist_ok=True)
    tokenizer.tmp_dir = str(home())
    return tokenizer


def cut(text: str) -> list[str]:
    return [word for word in _tokenizer().lcut(text) if word.strip()]


def is_word(text: str) -> bool:
    """Whether the dictionary of modern Chinese has it."""
    _tokenizer().check_initialized()
    return bool(_tokenizer().FREQ.get(text))


@cache
def _dictionary() -> str:
    with _tokenizer().get_dict_file() as file:
        return "\n" + str(file.read(), "utf-8")


def part_of_speech(word: str) -> str:
    """The word's tag in jieba's dictionary, whose rows are "word count tag": n is a noun, nr a
    person's name and v a verb. It is empty for a word that the dictionary lacks."""
    if not is_word(word):
        return ""
    start = _dictionary().find(f"\n{word} ")
    return _dictionary()[start : start + 60].split()[2]


def keywords(sentence: str) -> list[str]:
    """The sentence's words that are not mere filler."""
    return [word for word in dict.fromkeys(cut(sentence)) if word not in _FILLER]
