"""The shape of a network. This file imports no torch, so menus and --help can read it."""

from dataclasses import dataclass

from poetry_core.text import InputError, Text, require_range

ARCHITECTURES = ("lstm", "gru", "rnn", "transformer", "ngram")
LONGEST = 160  # characters read at a time; longer poems are cut between lines
PLACES = 1131  # rows in the table of places (places.py)
SOUNDS = 140  # "unknown", the 106 rhymes of 平水韵 and the 33 of 词林正韵
REACH = 24  # how far ahead a fixed character is announced
CUES = 10  # six for rhyme, three for repeats and one for the topic (network.py)
HEAD = 16  # the width of one attention head, for networks narrower than 128; 32 from there on


@dataclass(frozen=True)
class NetworkConfig:
    arch: str = "lstm"
    embedding: int = 64
    hidden: int = 64
    layers: int = 1
    dropout: float = 0.0
    plain: bool = False  # the textbook network: it sees the previous character and nothing else
    guided: bool = False  # it can be told the rhyme, characters ahead, a topic and a manner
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
        if self.arch == "transformer" and self.hidden % HEAD:
            raise InputError(
                f"A Transformer's hidden size must be a multiple of {HEAD}.",
                f"Transformer 的宽度须是 {HEAD} 的倍数。",
            )

    @property
    def heads(self) -> int:
        wide = self.hidden >= 128 and self.hidden % (2 * HEAD) == 0
        return self.hidden // (2 * HEAD if wide else HEAD)

    def parameter_count(self, characters: int) -> int:
        """Known without building the network, so that limits are checked before memory is spent."""
        rows, width, hidden = characters + 1, self.embedding, self.hidden
        if self.arch == "ngram":
            return 0
        if self.arch == "transformer":
            core = (width + LONGEST + 1) * hidden + self.layers * (8 * hidden + 2) * hidden
        else:
            gates = {"rnn": 1, "gru": 3, "lstm": 4}[self.arch]
            core = gates * hidden * (width + hidden + 2 + (self.layers - 1) * (2 * hidden + 2))
        if self.plain:
            return rows * (width + hidden + 1) + core
        context = (2 + self.guided) * width
        guide = (SOUNDS + len(self.manners) + 1 + 2 * (REACH + 1) + width) * width * self.guided
        output = 2 * context * width + hidden * (width + context + CUES)
        return rows * (width + 1) + PLACES * (width + CUES) + core + output + guide
