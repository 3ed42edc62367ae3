"""The shape of a network. This file imports no torch, so menus and --help can read it."""

from dataclasses import dataclass

from poetry_core.text import InputError, Text, require_range

ARCHITECTURES = ("lstm", "gru", "rnn", "transformer", "ngram")
LONGEST = 160  # characters learned from or scored at a time; longer poems are cut between lines
SOUNDS = 140  # "unknown", the 106 rhymes of 平水韵 and the 33 of 词林正韵
HEAD = 16  # the narrowest attention head
PLAIN_MANNER = "plain"  # that of the model-written poems in the shipped model's training

# What the default network has and the textbook's lacks. Each can be left out alone.
AIDS = {
    "followers": Text("counts of which character follows which", "相邻字的计数"),
    "places": Text("its place in the form", "字在格式中的位置"),
    "above": Text("the character above", "上句同位的字"),
    "tied": Text("one table for input and output", "输入输出共用词向量"),
    "shortcut": Text("the shortcut past the core", "绕过记忆的捷径"),
    "rhyme": Text("the bonus for rhyme", "押韵加分"),
    "repeats": Text("the bonus for repeats", "重字加减分"),
}


@dataclass(frozen=True)
class NetworkConfig:
    arch: str = "lstm"
    embedding: int = 64
    hidden: int = 64
    layers: int = 1
    dropout: float = 0.0
    plain: bool = False  # the textbook network: it sees the previous character and nothing else
    without: tuple[str, ...] = ()  # the AIDS that are left out
    gaps: int = 1  # tables of followers: the next character, then the one after it
    pairs: int = 0  # how many pairs of characters have an embedding of their own
    modern: bool = False  # for a Transformer: the blocks that pay off in long runs (cores.py)
    guided: bool = False  # it can be told the rhyme, characters ahead, a topic and a manner
    titled: bool = False  # a guided network that also reads a title and words, and takes a mood
    manners: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.arch not in ARCHITECTURES:
            raise InputError(
                f"The architecture must be one of {', '.join(ARCHITECTURES)}.", "没有这种网络结构。"
            )
        require_range(Text("The embedding size", "词向量维数"), self.embedding, 2, 1024)
        require_range(Text("The hidden size", "隐藏层宽度"), self.hidden, 2, 2048)
        require_range(Text("The number of layers", "层数"), self.layers, 1, 12)
        require_range(Text("Dropout", "Dropout "), self.dropout, 0, 0.9)
        require_range(Text("The number of pairs", "字对数"), self.pairs, 0, 10**7)
        require_range(Text("The number of gaps", "间隔数"), self.gaps, 1, 2)
        if self.arch == "transformer" and self.hidden % HEAD:
            raise InputError(
                f"A Transformer's hidden size must be a multiple of {HEAD}.",
                f"Transformer 的宽度须是 {HEAD} 的倍数。",
            )
        if not set(self.without) <= set(AIDS):
            raise InputError(f"The aids are {', '.join(AIDS)}.", "没有这种辅助。")
        if self.titled and not self.guided:
            raise InputError("Only a guided network reads titles.", "接受提示的网络才能读题目。")

    def has(self, aid: str) -> bool:
        return aid not in self.without

    @property
    def heads(self) -> int:
        if self.modern and self.hidden % (4 * HEAD) == 0:
            return self.hidden // (4 * HEAD)
        if self.hidden >= 128 and self.hidden % (2 * HEAD) == 0:
            return self.hidden // (2 * HEAD)
        return self.hidden // HEAD
