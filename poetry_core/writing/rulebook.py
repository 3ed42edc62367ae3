"""From a request to the rules that its poem must keep: every tone pattern and rhyme that the fixed
characters leave open. This needs no model, and finds conflicts before any writing starts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product

from poetry_core.poem.script import typed
from poetry_core.prosody.books import Book, book
from poetry_core.prosody.checker import are_neighbours
from poetry_core.prosody.forms import EITHER, LEVEL, OBLIQUE, Form, line_endings, rescued, variants
from poetry_core.text import InputError, Text
from poetry_core.writing.frame import frame
from poetry_core.writing.request import Request

_MOST_PATTERNS = 64  # for each way of starting; only 排律 reach it
_RARE_READING = 2  # what a user's character costs in a rare reading; a tolerated variant costs 1
_OTHER_LENGTH = {"五绝": "七绝", "七绝": "五绝", "五律": "七律", "七律": "五律"}


@dataclass(frozen=True)
class RhymeSet:
    positions: tuple[int, ...]
    groups: frozenset[str] | None  # those that the request leaves open; None for any
    opening: int | None = None  # a first line's end, which rhymes if it is level

    @property
    def places(self) -> tuple[int, ...]:
        return self.positions if self.opening is None else (self.opening, *self.positions)


@dataclass(frozen=True)
class Rulebook:
    form: Form
    book: Book
    fixed: dict[int, str]
    patterns: tuple[str, ...]  # the poem's tones must fit one of these
    rhymes: tuple[RhymeSet, ...]
    repeats: dict[int, int]  # a position, and the earlier one that it repeats
    tidy: bool  # no stutter, and no line copied from the training poems

    def is_free(self, position: int) -> bool:
        return position not in self.fixed and position not in self.repeats


class ConflictError(InputError):
    """The user's own characters cannot keep a rule. `nearest` is a request that works."""

    def __init__(self, cause: Text, change: Text, nearest: Request) -> None:
        super().__init__(
            f"{cause.en} The nearest request that works: {change.en}.",
            f"{cause.zh}最接近的可行办法：{change.zh}。",
        )
        self.cause, self.change, self.nearest = cause, change, nearest


class _Broken(Exception):
    def __init__(self, rule: Text) -> None:
        self.rule = rule


_TONES = Text("the tone pattern (平仄)", "平仄")
_RHYME = Text("the rhyme (押韵)", "押韵")


def _cost(tones: str, start: int, fixed: dict[int, str], rhymes: Book) -> int | None:
    """How far the fixed characters must be stretched to fit these tones; None if they cannot."""
    cost = 0
    for position, tone in enumerate(tones, start):
        if tone != EITHER and (character := fixed.get(position)) and rhymes.readings(character):
            if (tone == LEVEL) not in rhymes.tones(character):
                return None
            cost += _RARE_READING * (
                (tone == LEVEL) not in rhymes.tones(character, usual_only=True)
            )
    return cost


def _couplets(
    size: int, number: int, level_start: bool, first_end: bool
) -> Iterator[tuple[str, int]]:
    for upper, lower in product(variants(size, first_end and number == 0), variants(size, True)):
        if upper.level_start == level_start != lower.level_start:
            tones = upper.tones + (rescued(lower.tones) if upper.needs_rescue else lower.tones)
            yield tones, upper.tolerated


def _regulated_patterns(
    form: Form, fixed: dict[int, str], rhymes: Book, first_ends: tuple[bool, ...]
) -> list[str]:
    size, schemes = form.shape[0], []
    for level_start, first_end in product((False, True), first_ends):
        total, choices = 0, []
        for number in range(len(form.shape) // 2):
            costs = {
                tones: cost + tolerated
                for tones, tolerated in _couplets(
                    size, number, level_start == (number % 2 == 0), first_end
                )
                if (cost := _cost(tones, 2 * size * number, fixed, rhymes)) is not None
            }
            if not costs:
                break
            total += min(costs.values())
            choices.append([tones for tones, cost in costs.items() if cost == min(costs.values())])
        else:
            schemes.append(
                (total, ["".join(parts) for parts in islice(product(*choices), _MOST_PATTERNS)])
            )
    least = min((total for total, _ in schemes), default=0)
    return [pattern for total, patterns in schemes if total == least for pattern in patterns]


def _groups(
    positions: list[int], tones: str, fixed: dict[int, str], rhymes: Book, chosen: set[str] | None
) -> frozenset[str] | None:
    """The groups in which all the fixed characters at `positions` rhyme, usual readings first."""
    given = [
        (fixed[at], tones[at] == LEVEL)
        for at in positions
        if at in fixed and rhymes.readings(fixed[at])
    ]
    if not given:
        return None if chosen is None else frozenset(chosen)
    for usual_only in (True, False):
        options = [
            {r.group for r in rhymes.readings(c, usual_only) if r.level == level}
            for c, level in given
        ]
        if shared := set.intersection(*options, *([chosen] if chosen is not None else [])):
            return frozenset(shared)
    raise _Broken(_RHYME)


def _forbid_repeats(positions: list[int], fixed: dict[int, str]) -> None:
    given = [fixed[position] for position in positions if position in fixed]
    if len(set(given)) < len(given):
        raise _Broken(Text("the rule against rhyming on one character twice (重韵)", "不重韵"))


def _only_at(positions: list[int], tones: str) -> str:
    return "".join(tone if position in positions else EITHER for position, tone in enumerate(tones))


def _chosen_rhymes(request: Request, rhymes: Book) -> list[tuple[str, bool]]:
    name = typed(request.rhyme)
    if len(name) > 1 and rhymes.name == "cilin" and "部" not in name:
        name = book("pingshui").mates(book("pingshui").find(name)[0])[0]
    return rhymes.find(name) if name else []


def _for_tune(request: Request, form: Form, fixed: dict[int, str], rhymes: Book) -> Rulebook:
    tune = form.tune
    assert tune is not None
    repeats, fixed, tones = dict(tune.repeats), dict(fixed), "".join(tune.tones)
    for later, earlier in [*repeats.items()] * 2:
        given = {fixed[position] for position in (later, earlier) if position in fixed}
        if len(given) > 1:
            raise _Broken(Text("the tune's repeat (叠句)", "叠句"))
        fixed |= dict.fromkeys((later, earlier), given.pop()) if given else {}
    sets = [[tune.ends[line] for line in lines] for lines in tune.rhymes]
    if request.rules != "strict":
        tones = _only_at([position for positions in sets for position in positions], tones)
    if _cost(tones, 0, fixed, rhymes) is None:
        raise _Broken(_TONES)
    wanted, found = _chosen_rhymes(request, rhymes), []
    for positions in sets:
        _forbid_repeats([position for position in positions if position not in repeats], fixed)
        levels = {tones[position] == LEVEL for position in positions}
        chosen = {
            group
            for group, level in wanted
            if level in levels and all((group, other) in rhymes.rhymes for other in levels)
        }
        wanted = [] if chosen else wanted
        found.append(
            RhymeSet(tuple(positions), _groups(positions, tones, fixed, rhymes, chosen or None))
        )
    if wanted:
        raise _Broken(Text("the tone that this tune rhymes in", "词牌所用韵的平仄"))
    return Rulebook(form, rhymes, fixed, (tones,), tuple(found), repeats, request.rules != "off")


def _strict(request: Request, form: Form, fixed: dict[int, str], rhymes: Book) -> Rulebook:
    if not form.is_regulated:
        raise _Broken(
            Text(
                "the rules, as lines of these lengths have no tone pattern",
                "格律（这种句式没有平仄谱）",
            )
        )
    opening, ends = form.ends[0], form.ends[1::2]
    wanted = _chosen_rhymes(request, rhymes)
    chosen = {group for group, level in wanted if level} if wanted else None
    if wanted and not chosen:
        raise _Broken(Text("the rule that regulated verse rhymes on level tones", "近体诗押平声韵"))
    patterns = _regulated_patterns(form, fixed, rhymes, line_endings(0))
    if not patterns:
        raise _Broken(_TONES)
    _forbid_repeats(ends, fixed)
    level = LEVEL * sum(form.shape)
    groups = _groups(ends, level, fixed, rhymes, chosen)
    if opening not in fixed:
        return Rulebook(
            form,
            rhymes,
            fixed,
            tuple(patterns),
            (RhymeSet(tuple(ends), groups, opening),),
            {},
            True,
        )
    if any(pattern[opening] == OBLIQUE for pattern in patterns):
        patterns = [pattern for pattern in patterns if pattern[opening] == OBLIQUE]
    else:
        _forbid_repeats([opening, *ends], fixed)
        try:
            ends, groups = [opening, *ends], _groups([opening, *ends], level, fixed, rhymes, chosen)
        except _Broken:
            given = [fixed[end] for end in ends if end in fixed]
            near = [
                g
                for g in groups or ()
                if all(
                    are_neighbours(fixed[opening], c) for c in given or rhymes.mates((g, True))[:30]
                )
            ]
            if rhymes.name == "pingshui" and near:
                groups = frozenset(near)
            elif not (patterns := _regulated_patterns(form, fixed, rhymes, (False,))):
                raise
    return Rulebook(
        form, rhymes, fixed, tuple(patterns), (RhymeSet(tuple(ends), groups),), {}, True
    )


def _rhyme_only(request: Request, form: Form, fixed: dict[int, str], rhymes: Book) -> Rulebook:
    ends, wanted = form.ends[1::2], _chosen_rhymes(request, rhymes)
    _forbid_repeats(ends, fixed)
    for tone in (LEVEL, OBLIQUE):
        tones = _only_at(ends, tone * sum(form.shape))
        chosen = {group for group, level in wanted if level == (tone == LEVEL)} if wanted else None
        try:
            groups = _groups(ends, tones, fixed, rhymes, chosen)
        except _Broken:
            continue
        if groups is None or groups:
            return Rulebook(
                form,
                rhymes,
                fixed,
                (tones,),
                (RhymeSet(tuple(ends), groups),),
                {},
                request.rules != "off",
            )
    raise _Broken(_RHYME)


def _compile(request: Request, form: Form, fixed: dict[int, str]) -> Rulebook:
    rhymes = book(form.book(request.book))
    if request.rules == "off" and not typed(request.rhyme):
        return Rulebook(form, rhymes, fixed, (EITHER * sum(form.shape),), (), {}, False)
    compiler = _for_tune if form.tune else _strict if request.rules == "strict" else _rhyme_only
    return compiler(request, form, fixed, rhymes)


def _cause(request: Request, form: Form, fixed: dict[int, str]) -> Text:
    """Add the fixed characters one by one, and name the first that breaks a rule."""
    given = sorted(fixed.items())
    for count in range(len(given) + 1):
        try:
            _compile(request, form, dict(given[:count]))
        except _Broken as broken:
            rule = broken.rule
            break
    if count == 0:
        return Text(f"This request cannot keep {rule.en}.", f"这个要求不合{rule.zh}。")
    position, character = given[count - 1]
    line, column = (index + 1 for index in form.locate(position))
    readings = book(form.book(request.book)).readings(character)
    en = ", ".join(f"{r.group} {'level' if r.level else 'oblique'}" for r in readings)
    zh = "、".join(f"{r.group}，{'平' if r.level else '仄'}声" for r in readings)
    return Text(
        f"{character} ({en}) at line {line}, character {column} cannot keep {rule.en}.",
        f"第 {line} 句第 {column} 字“{character}”（{zh}）不合{rule.zh}的要求。",
    )


def _looser(request: Request, form: Form) -> Iterator[tuple[Text, Request]]:
    if request.rhyme:
        yield Text("leave the rhyme open", "不指定韵部"), replace(request, rhyme="")
    if form.name in _OTHER_LENGTH and not request.template and len(request.start) < 5:
        other = _OTHER_LENGTH[form.name]
        yield Text(f"the form {other}", f"改写{other}"), replace(request, form=other)
    if request.book != "xinyun" and not request.rhyme:
        yield (
            Text("the rhyme book xinyun (中华新韵)", "改用中华新韵"),
            replace(request, book="xinyun"),
        )
    yield Text("rules set to rhyme", "只押韵，不拘平仄"), replace(request, rules="rhyme")
    yield Text("rules set to off", "不加格律约束"), replace(request, rules="off", rhyme="")


def compile_request(request: Request) -> Rulebook:
    form, fixed = frame(request)
    try:
        return _compile(request, form, fixed)
    except _Broken:
        pass
    for change, nearest in _looser(request, form):
        try:
            _compile(nearest, *frame(nearest))
        except (_Broken, InputError):
            continue
        raise ConflictError(_cause(request, form, fixed), change, nearest)
    raise AssertionError("with the rules off, every request works")
