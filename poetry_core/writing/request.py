"""What a person asks for, and the form and fixed characters that it comes to. No torch here."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from poetry_core.corpus.script import HAN, han_only, is_han, typed
from poetry_core.models.config import LONGEST
from poetry_core.prosody.books import book
from poetry_core.prosody.forms import Form, form_of, named_form
from poetry_core.text import InputError, Text, require_range

RULES = {
    "strict": Text("Tones and rhyme", "平仄与押韵"),
    "rhyme": Text("Rhyme only", "只押韵"),
    "off": Text("No rules", "不加约束"),
}
DEFAULT_FORM = "七绝"
BLANK_MARK = "_"
MOST_POEMS = 10_000
HOTTEST = 5.0
_LONGEST_INPUT = 1000
_BLANKS = str.maketrans(dict.fromkeys("＿□○〇*＊", BLANK_MARK))
_BREAK = re.compile(r"[\s/／|，。？！、；,.?!;]+")


@dataclass(frozen=True)
class Request:
    form: str = ""  # 五绝, 七绝, 五律, 七律 or a tune; empty takes it from the other fields
    start: str = ""
    acrostic: str = ""
    acrostic_at: str = "head"  # or "tail"
    template: str = ""  # _ is a blank and / ends a line
    topic: str = ""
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
        for text in (self.form, self.start, self.acrostic, self.template, self.topic, self.rhyme):
            require_range(Text("The length of a text", "文字长度"), len(text), 0, _LONGEST_INPUT)


class Frame(NamedTuple):
    form: Form
    fixed: dict[int, str]  # by position in the poem's text


def _pieces(text: str, what: Text, blanks: bool = False) -> list[str]:
    text = typed(text).translate(_BLANKS) if blanks else typed(text)
    pieces = [piece for piece in _BREAK.split(re.sub("[“”‘’\"'「」《》]", "", text)) if piece]
    if stray := re.search(f"[^{HAN}{BLANK_MARK * blanks}]", "".join(pieces)):
        raise InputError(
            f"{what.en} can hold only Chinese characters, and “{stray[0]}” is not one.",
            f"{what.zh}只能用汉字，“{stray[0]}”不是汉字。",
        )
    return pieces


def frame(request: Request) -> Frame:
    start = _pieces(request.start, Text("The start", "起句"))
    acrostic = han_only("".join(_pieces(request.acrostic, Text("An acrostic", "藏字"))))
    template = _pieces(request.template, Text("A template", "模板"), blanks=True)
    if name := typed(request.form):
        form = named_form(name)
    elif len(template) > 1:
        form = form_of(tuple(map(len, template)))
    else:
        five = len(start) > 1 and len(start[0]) == 5
        long = len(acrostic) > 4 or len("".join(start)) > (20 if five else 28)
        form = named_form(("七五"[five] + "绝律"[long]) if five or long else DEFAULT_FORM)
    shape, length, called = form.shape, sum(form.shape), form.name or "this form"
    require_range(Text("A poem's length", "全诗字数"), length, 2, LONGEST)
    lengths = " ".join(map(str, shape))

    if (
        template
        and tuple(map(len, template)) != shape
        and not (len(template) == 1 and len(template[0]) == length)
    ):
        given = " ".join(str(len(line)) for line in template)
        raise InputError(
            f"The template's lines have {given} characters, but {called} needs {lengths}.",
            f"模板各句字数为 {given}，而{form.name}应为 {lengths}。",
        )
    if len("".join(start)) > length:
        raise InputError(
            f"The start is longer than a whole {called} ({length} characters).",
            f"起句比整首{form.name}（{length} 字）还长。",
        )
    # Punctuation after a whole line says where that line ends; between single words it does not.
    if len(start) > 1 and len(start[0]) in (5, 7) and len(start[0]) != shape[0] and not form.tune:
        raise InputError(
            f"The start's first line has {len(start[0])} characters, but {called} has {shape[0]} a line.",
            f"起句有 {len(start[0])} 字，而{form.name}每句 {shape[0]} 字。",
        )
    if len(acrostic) > len(shape):
        raise InputError(
            f"The acrostic has {len(acrostic)} characters, but {called} has only {len(shape)} lines.",
            f"藏字有 {len(acrostic)} 个，而{form.name}只有 {len(shape)} 句。",
        )
    tail = request.acrostic_at == "tail"
    hiding = [end if tail else end + 1 - size for end, size in zip(form.ends, shape, strict=True)]
    fixed: dict[int, str] = {}
    for position, character in (
        *enumerate("".join(start)),
        *zip(hiding, acrostic, strict=False),
        *enumerate("".join(template)),
    ):
        if is_han(character) and fixed.setdefault(position, character) != character:
            line, column = (index + 1 for index in form.locate(position))
            raise InputError(
                f"Line {line}, character {column} is asked to be both {fixed[position]} and {character}.",
                f"第 {line} 句第 {column} 字不能既是“{fixed[position]}”又是“{character}”。",
            )
    return Frame(form, fixed)


def template_of(lines: tuple[str, ...], kept: set[int]) -> str:
    """A template that keeps the characters at these positions."""
    text = "".join(
        c if position in kept and is_han(c) else BLANK_MARK
        for position, c in enumerate("".join(lines))
    )
    return "/".join(Form("", tuple(map(len, lines))).split(text))
