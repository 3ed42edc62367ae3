"""The form and the fixed characters that a request comes to."""

import re
from typing import NamedTuple

from poetry_core.models.config import LONGEST
from poetry_core.poem.record import FORM_OF_SHAPE, shape_of, split_like
from poetry_core.poem.script import HAN, han_only, is_han, typed
from poetry_core.prosody.forms import Form, form_of, named_form
from poetry_core.text import InputError, Text, require_range
from poetry_core.writing.request import Request

BLANK_MARK = "_"
_BLANKS = str.maketrans(dict.fromkeys("＿□○〇*＊", BLANK_MARK))
_BREAK = re.compile(r"[\s/／|，。？！、；,.?!;]+")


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
        size = 5 if len(start) > 1 and len(start[0]) == 5 else 7
        lines = 8 if len(acrostic) > 4 or len("".join(start)) > 4 * size else 4
        form = named_form(FORM_OF_SHAPE[(size,) * lines])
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
    return "/".join(split_like(text, shape_of(lines)))
