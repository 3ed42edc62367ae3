"""The form and the fixed characters that a request comes to."""

import re
from itertools import accumulate
from typing import NamedTuple

from poetry_core.poem.record import FORM_OF_SHAPE, Shape, shape_of, split_like
from poetry_core.poem.script import HAN, as_typed, is_han, simplified, typed
from poetry_core.prosody.forms import (
    COUPLET,
    OTHER_FORMS,
    Form,
    allows,
    form_of,
    is_mirrored,
    named_form,
    tune_form,
)
from poetry_core.prosody.tunes import patterns_of
from poetry_core.text import InputError, Text, require_range
from poetry_core.writing.reply import original
from poetry_core.writing.request import MOST_CHARACTERS, Request

BLANK_MARK = "_"
_BLANKS = str.maketrans(dict.fromkeys("＿□○〇*＊", BLANK_MARK))
_QUOTES = re.compile("[“”‘’\"'「」《》]")
_STOPS = r"\n/／|，。？！；,.?!;"
_PIECE = re.compile(rf"([^\s、：:{_STOPS}]+)([\s、：:{_STOPS}]*)")
_SHORTEST_LINE = 4  # that a mere space is taken to end; before that it only parts words


class Frame(NamedTuple):
    forms: list[Form]  # of one shape, the likeliest first: a tune may have several such patterns
    fixed: dict[int, str]  # by position in the poem's text, as the models spell them
    typed: dict[int, str]  # the same characters, as the person typed them

    @property
    def form(self) -> Form:
        return self.forms[0]


class _Given(NamedTuple):
    """What was typed into one field."""

    pieces: list[str]
    line_ends: list[int]  # how many characters come before each break that ends a line

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    @property
    def shape(self) -> Shape:
        return shape_of(self.pieces)

    @property
    def simplified(self) -> str:
        return "".join(map(simplified, self.pieces))


def _given(text: str, what: Text, blanks: bool = False) -> _Given:
    text = _QUOTES.sub("", as_typed(text))
    if blanks:
        text = text.translate(_BLANKS)
    given = _Given([], [])
    for piece, separator in _PIECE.findall(text):
        if stray := re.search(f"[^{HAN}{BLANK_MARK * blanks}]", piece):
            raise InputError(
                f"{what.en} can hold only Chinese characters, and “{stray[0]}” is not one.",
                f"{what.zh}只能用汉字，“{stray[0]}”不是汉字。",
            )
        given.pieces.append(piece)
        has_stop = len(piece) > 2 and re.search(f"[{_STOPS}]", separator)
        if has_stop or (separator and len(piece) >= _SHORTEST_LINE):
            given.line_ends.append(len(given.text))
    return given


def _couplet_shape(start: _Given, template: _Given) -> Shape:
    """The start is the whole upper line. A template may give that line alone, or both."""
    if template.pieces:
        return template.shape if is_mirrored(template.shape) else template.shape * 2
    return start.shape * 2 or OTHER_FORMS[COUPLET]


def _shapes_of(name: str, start: _Given, template: _Given) -> list[Form]:
    """Every shape of a named form that the request might mean, the usual one first."""
    form = named_form(name)
    if form.tune:
        if name == form.tune.label:
            return [form]
        others = sorted(patterns_of(form.tune), key=lambda tune: -tune.poems)
        return [form, *(tune_form(tune) for tune in others if tune != form.tune)]
    if name == COUPLET:
        return [Form(name, _couplet_shape(start, template))]
    shapes = [form.shape, template.shape, *((size,) * len(form.shape) for size in (5, 7))]
    if len(start.text) == 7:  # a whole first line, though it has no stop
        shapes.insert(0, (7,) * len(form.shape))
    return [Form(name, shape) for shape in dict.fromkeys(shapes) if allows(name, shape)]


def _implied_form(start: _Given, acrostic: _Given, template: _Given) -> Form:
    if len(template.pieces) > 1:
        is_couplet = len(template.pieces) == 2 and is_mirrored(template.shape)
        return Form(COUPLET, template.shape) if is_couplet else form_of(template.shape)
    size = 5 if start.line_ends[:1] == [5] else 7
    lines = 8 if len(acrostic.text) > 4 or len(start.text) > 4 * size else 4
    return named_form(FORM_OF_SHAPE[(size,) * lines])


def _mismatch(form: Form, start: _Given, template: _Given) -> InputError | None:
    """Why the start or the template does not have this form's lines, if it does not."""
    called, called_zh = form.name or "this form", form.name or "这种句式"
    length, lengths = sum(form.shape), " ".join(map(str, form.shape))
    gives_upper_line = form.name == COUPLET and template.shape * 2 == form.shape
    if template.shape not in ((), form.shape, (length,)) and not gives_upper_line:
        given = " ".join(map(str, template.shape))
        return InputError(
            f"The template's lines have {given} characters, but {called} needs {lengths}.",
            f"模板各句字数为 {given}，而{called_zh}应为 {lengths}。",
        )
    if len(start.text) > length:
        return InputError(
            f"The start is longer than a whole {called} ({length} characters).",
            f"起句比整首{called_zh}（{length} 字）还长。",
        )
    line_ends, begin = set(accumulate(form.shape)), 0
    for end in start.line_ends:
        if end not in line_ends:
            line = form.locate(begin)[0]
            return InputError(
                f"The start's line “{start.text[begin:end]}” has {end - begin} characters, but line {line + 1} of {called} has {form.shape[line]}.",
                f"起句中“{start.text[begin:end]}”有 {end - begin} 字，而{called_zh}第 {line + 1} 句应是 {form.shape[line]} 字。",
            )
        begin = end
    return None


def _fitting(forms: list[Form], start: _Given, template: _Given) -> list[Form]:
    """Those of the first shape that fits."""
    mismatches = [_mismatch(form, start, template) for form in forms]
    fitting = [form for form, mismatch in zip(forms, mismatches, strict=True) if not mismatch]
    if mismatches[0] and not fitting:
        raise mismatches[0]
    return [form for form in fitting if form.shape == fitting[0].shape]


def _acrostic_places(form: Form, count: int, at_tail: bool) -> list[int]:
    lines = list(range(len(form.shape)))
    if form.name == COUPLET and count == 2:  # one for the upper line, one for the lower
        lines = list(form.parallel[-1 if at_tail else 0])
    if count > len(lines):
        raise InputError(
            f"The acrostic has {count} characters, but {form.name or 'this form'} has only {len(lines)} lines.",
            f"藏字有 {count} 个，而{form.name}只有 {len(lines)} 句。",
        )
    return [form.positions(line)[-1 if at_tail else 0] for line in lines[:count]]


def _fix(frame: Frame, positions: list[int], given: _Given) -> None:
    for position, plain, own in zip(positions, given.simplified, given.text, strict=True):
        if not is_han(own):
            continue
        if frame.fixed.setdefault(position, plain) != plain:
            line, column = (index + 1 for index in frame.form.locate(position))
            raise InputError(
                f"Line {line}, character {column} is asked to be both {frame.typed[position]} and {own}.",
                f"第 {line} 句第 {column} 字不能既是“{frame.typed[position]}”又是“{own}”。",
            )
        frame.typed.setdefault(position, own)


def frame(request: Request) -> Frame:
    start = _given(request.start, Text("The start", "起句"))
    acrostic = _given(request.acrostic, Text("An acrostic", "藏字"))
    template = _given(request.template, Text("A template", "模板"), blanks=True)
    name = typed(request.form)
    borrowed: dict[int, str] = {}
    if as_typed(request.reply):
        form, borrowed = original(request.reply, request.book)
        forms = [form]
        if name and named_form(name).name != form.name:
            raise InputError(
                f"A reply keeps the form of the poem that it answers ({form.name or 'old style'}), so it cannot be a {name}.",
                f"次韵须沿用原作的体裁（{form.name or '古体'}），不能改作{name}。",
            )
    elif name:
        forms = _shapes_of(name, start, template)
    else:
        forms = [_implied_form(start, acrostic, template)]
    found = Frame(_fitting(forms, start, template), {}, {})
    length = sum(found.form.shape)
    subject = Text(f"A poem's length ({length} characters here)", f"全诗字数（此处为 {length} 字）")
    require_range(subject, length, 2, MOST_CHARACTERS)

    hiding = _acrostic_places(found.form, len(acrostic.text), request.acrostic_at == "tail")
    _fix(found, list(range(len(start.text))), start)
    _fix(found, hiding, acrostic)
    _fix(found, list(range(len(template.text))), template)
    _fix(found, list(borrowed), _Given(list(borrowed.values()), []))
    return found


def template_of(lines: tuple[str, ...], kept: set[int]) -> str:
    """A template that keeps the characters at these positions."""
    text = ""
    for position, character in enumerate("".join(lines)):
        text += character if position in kept and is_han(character) else BLANK_MARK
    return "/".join(split_like(text, shape_of(lines)))
