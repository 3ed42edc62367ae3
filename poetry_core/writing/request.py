"""What a person asks for. No torch here, so that flags and widgets can read its defaults."""

from dataclasses import dataclass

from poetry_core.poem.mood import MOODS
from poetry_core.prosody.books import book
from poetry_core.text import InputError, Text, require_range

RULES = {
    "strict": Text("Tones and rhyme", "平仄与押韵"),
    "rhyme": Text("Rhyme only", "只押韵"),
    "off": Text("No rules", "不加约束"),
}
DEFAULT_FORM = "七绝"
MOST_POEMS = 10_000
MOST_CHARACTERS = 250  # in a poem; the longest tune, 莺啼序, has 240
HOTTEST = 5.0
_LONGEST_INPUT = 1000


@dataclass(frozen=True)
class Request:
    form: str = ""  # 五绝, 七绝, 五律, 七律 or a tune; empty takes it from the other fields
    start: str = ""
    acrostic: str = ""
    acrostic_at: str = "head"  # or "tail"
    template: str = ""  # _ is a blank and / ends a line
    topic: str = ""
    title: str = ""
    words: tuple[str, ...] = ()  # subject words, in place of those that the topic gives
    include: tuple[str, ...] = ()  # words that the poem must use
    avoid: tuple[str, ...] = ()  # words that it must not
    mood: str = ""  # "happy", "sad" or "any"; empty takes it from the topic
    reply: str = ""  # a poem whose rhyme characters are to be used again, in order (次韵)
    rhyme: str = ""  # a group, or a character in it
    manner: str = ""
    rules: str = "strict"
    book: str = "pingshui"
    temperature: float = 0.7
    top_k: int = 0  # 0 keeps every character
    top_p: float = 1.0
    n: int = 1
    seed: int | None = None
    traditional: bool = False
    is_settled: bool = False  # if so, the topic fills in no more fields: a blank one stays blank

    def __post_init__(self) -> None:
        if self.rules not in RULES:
            raise InputError(f"The rules must be one of {', '.join(RULES)}.", "没有这种格律选项。")
        if self.acrostic_at not in ("head", "tail"):
            raise InputError("An acrostic goes at the head or the tail.", "藏字只能在句首或句尾。")
        book(self.book)
        require_range(Text("The temperature", "温度"), self.temperature, 0, HOTTEST)
        require_range(Text("Top-k", "Top-k "), self.top_k, 0, 10**6)
        require_range(Text("Top-p", "Top-p "), self.top_p, 0, 1)
        require_range(Text("The number of poems", "首数"), self.n, 1, MOST_POEMS)
        require_range(Text("The seed", "随机种子"), self.seed or 0, 0, 2**63 - 1)
        if self.mood not in ("", "any", *MOODS):
            raise InputError(f"The mood must be one of any, {', '.join(MOODS)}.", "没有这种情调。")
        texts = [self.form, self.start, self.acrostic, self.template, self.topic, self.rhyme]
        texts += [self.title, self.reply, *map("".join, (self.words, self.include, self.avoid))]
        for text in texts:
            require_range(Text("The length of a text", "文字长度"), len(text), 0, _LONGEST_INPUT)
