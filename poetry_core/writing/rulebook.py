"""From a request to the rules that its poem must keep: every tone pattern and rhyme that the fixed
characters leave open. This needs no model, and finds conflicts before any writing starts."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from poetry_core.poem.record import LOST
from poetry_core.poem.script import typed
from poetry_core.prosody.books import Book, Rhyme, book
from poetry_core.prosody.couplets import mirrored_repeats
from poetry_core.prosody.forms import (
    COUPLET,
    EITHER,
    LEVEL,
    OBLIQUE,
    OLD_QUATRAIN,
    OPPOSITE,
    Form,
)
from poetry_core.prosody.rhyme import (
    RhymeSet,
    are_neighbours,
    groups_of,
    reused_rhymes,
    rhyme_sets,
)
from poetry_core.prosody.senses import Readings, hear
from poetry_core.prosody.tunes import Tune
from poetry_core.text import InputError, Text
from poetry_core.writing.frame import Frame, frame
from poetry_core.writing.patterns import FixedTones, couplet_patterns, regulated_patterns
from poetry_core.writing.request import Request

_OTHER_LENGTH = {"五绝": "七绝", "七绝": "五绝", "五律": "七律", "七律": "五律"}


@dataclass(frozen=True)
class Rulebook:
    """Positions count in the order of writing, in which a couplet's clauses are interleaved."""

    form: Form
    book: Book
    fixed: dict[int, str]
    typed: dict[int, str]  # the fixed characters as the person typed them
    patterns: tuple[str, ...]  # the poem's tones must fit one of these
    rhymes: tuple[RhymeSet, ...]
    repeats: dict[int, int]  # a position, and the earlier one that it repeats
    tidy: bool  # no stutter, and no line copied from the training poems

    @property
    def fixed_text(self) -> str:
        """The poem with its fixed characters alone, and □ elsewhere."""
        return "".join(self.fixed.get(at, LOST) for at in range(sum(self.form.shape)))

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
_REUSE = Text("the rule against rhyming on one character twice (重韵)", "不重韵")
_REPEAT = Text("the repeat that the form asks for (叠句)", "叠句")
_NO_PATTERN = Text(
    "the rules, as lines of these lengths have no tone pattern", "格律（这种句式没有平仄谱）"
)
_LEVEL_RHYME = Text("the rule that regulated verse rhymes on level tones", "近体诗押平声韵")
_TUNE_RHYME = Text("the tone that this tune rhymes in", "词牌所用韵的平仄")
_COUPLET_TONES = Text(
    "a couplet's tones, which are opposed, and end oblique above and level below",
    "对联平仄相对、上联收仄、下联收平",
)


def _writing_order(form: Form) -> tuple[Form, dict[int, int]]:
    """The form as it is written, and where each position of the poem then stands. The network
    answers a clause best straight after it."""
    lines = list(range(len(form.shape)))
    if form.name == COUPLET:
        lines = [line for pair in form.parallel for line in pair]
    positions = [position for line in lines for position in form.positions(line)]
    shape = tuple(form.shape[line] for line in lines)
    written = replace(form, shape=shape, interleaved=form.name == COUPLET)
    return written, {position: place for place, position in enumerate(positions)}


class _Compiler:
    """The rules for one request in one form."""

    def __init__(self, request: Request, form: Form, given: Frame) -> None:
        self.request, self.book = request, book(form.book(request.book))
        self.form, self.place_of = _writing_order(form)
        self.fixed = {self.place_of[at]: character for at, character in given.fixed.items()}
        self.typed = {self.place_of[at]: character for at, character in given.typed.items()}
        self.length = sum(form.shape)
        self.repeats: dict[int, int] = {}
        self._listen()

    def _listen(self) -> None:
        text = "".join(self.fixed.get(at, LOST) for at in range(self.length))
        spellings = {at: own for at, own in self.typed.items() if own != self.fixed[at]}
        self.heard: list[Readings] = hear(self.form.split(text), self.book, spellings)
        for end in self.form.ends if self.request.reply else ():
            # The answered poem may rhyme on a rare sense; the mask then finds a word for it.
            if end - 1 not in self.fixed:
                listed = self.book.readings(text[end])
                self.heard[end] += tuple(reading._replace(usual=False) for reading in listed)
        self.tones = FixedTones(self.heard)

    def _rulebook(self, patterns: Sequence[str], rhymes: Sequence[RhymeSet] = ()) -> Rulebook:
        return Rulebook(
            form=self.form,
            book=self.book,
            fixed=self.fixed,
            typed=self.typed,
            patterns=tuple(map(self._with_repeats, patterns)),
            rhymes=tuple(rhymes),
            repeats=self.repeats,
            tidy=self.request.rules != "off",
        )

    def _only_at(self, positions: Collection[int], tones: str) -> str:
        return "".join(tones[at] if at in positions else EITHER for at in range(self.length))

    def _repeat(self, repeats: dict[int, int], optional: Collection[int] = ()) -> None:
        """A fixed character fixes its repeats too."""
        self.repeats = dict(repeats)
        for later, earlier in repeats.items():
            if earlier not in self.fixed and later in self.fixed:
                self.fixed[earlier], self.typed[earlier] = self.fixed[later], self.typed[later]
        for later, earlier in repeats.items():
            if earlier in self.fixed:
                self.typed.setdefault(later, self.typed[earlier])
                if self.fixed.setdefault(later, self.fixed[earlier]) != self.fixed[earlier]:
                    if later not in optional:
                        raise _Broken(_REPEAT)
                    del self.repeats[later]
        self._listen()

    def _with_repeats(self, pattern: str) -> str:
        """A character must also have the tone of the place where it is repeated."""
        tones = list(pattern)
        for later, earlier in self.repeats.items():
            if tones[earlier] == EITHER and earlier not in self.fixed:
                tones[earlier] = tones[later]
        return "".join(tones)

    def _asked_rhymes(self) -> list[Rhyme]:
        name = typed(self.request.rhyme)
        if len(name) > 1 and self.book.name == "cilin" and "部" not in name:
            old = book("pingshui")
            name = old.mates(old.find(name)[0])[0]
        return self.book.find(name) if name else []

    def _asked_groups(self, tone: str) -> set[str] | None:
        asked = self._asked_rhymes()
        return {group for group, level in asked if level == (tone == LEVEL)} if asked else None

    def _open(self, positions: Sequence[int], tones: str, asked: set[str] | None) -> RhymeSet:
        """The set, with the groups in which all its fixed characters rhyme, usual readings first."""
        given = {at: self.fixed[at] for at in positions if at in self.fixed}
        is_borrowed = bool(self.request.reply) and asked is None  # so it is kept, right or wrong
        if reused_rhymes(self.form, given) and not is_borrowed:
            raise _Broken(_REUSE)
        known = [at for at in given if self.heard[at]]
        for usual_only in (True, False):
            options = [groups_of(self.heard[at], tones[at], usual_only) for at in known]
            if asked is not None:
                options.append(asked)
            if not options:
                return RhymeSet(tuple(positions))
            if shared := set.intersection(*options):
                return RhymeSet(tuple(positions), frozenset(shared))
        if is_borrowed:
            return RhymeSet(())
        raise _Broken(_RHYME)

    def _tune_tones(self, tune: Tune) -> str:
        """The writer keeps to custom. A person's own character needs only to be no fault."""
        if self.request.rules != "strict":
            return self._only_at([at for ends in tune.rhymes for at in ends], tune.pattern)
        tones = list(tune.customary_pattern)
        for position in self.fixed:
            tones[position] = EITHER if tune.is_often_ignored(position) else tune.pattern[position]
        return "".join(tones)

    def _ci(self, tune: Tune) -> Rulebook:
        self._repeat(tune.repeats, tune.optional_repeats)
        tones = self._tune_tones(tune)
        if not self.tones.allow(tones):
            raise _Broken(_TONES)
        asked, rhymes = self._asked_rhymes(), []
        for positions in tune.rhymes:  # the rhyme that was asked for goes to the first that can
            levels = {tones[position] == LEVEL for position in positions}
            groups = {group for group, level in asked if level in levels}
            groups = {g for g in groups if all((g, level) in self.book.rhymes for level in levels)}
            rhymes.append(self._open(positions, tones, groups or None))
            asked = [] if groups else asked
        if asked:
            raise _Broken(_TUNE_RHYME)
        return self._rulebook([tones], rhymes)

    def _rhyme_from_first_line(self, ends: Sequence[int], asked: set[str] | None) -> RhymeSet:
        """A fixed, level first line gives the rhyme or, failing that, borrows a neighbour of it."""
        level, first = LEVEL * self.length, self.form.ends[0]
        try:
            return self._open([first, *ends], level, asked)
        except _Broken as broken:
            rest, own = self._open(ends, level, asked), groups_of(self.heard[first], LEVEL)
            near = {g for g in rest.groups or () if are_neighbours(own, g, self.book.name)}
            if broken.rule == _REUSE or not near:
                raise
            return replace(rest, groups=frozenset(near))

    def _regulated(self) -> Rulebook:
        first, asked = self.form.ends[0], self._asked_groups(LEVEL)
        if asked == set():
            raise _Broken(_LEVEL_RHYME)
        # A reply rhymes its first line only if the poem that it answers did.
        first_ends = (False,) if self.request.reply and first not in self.fixed else (False, True)
        patterns = regulated_patterns(self.form, self.tones, first_ends)
        if not patterns:
            raise _Broken(_TONES)
        if len(self.form.shape) == 1:
            return self._rulebook(patterns)
        ends = rhyme_sets(self.form)[0].positions
        rhyme = self._open(ends, LEVEL * self.length, asked)
        if first not in self.fixed:
            opening = first if True in first_ends else None
            return self._rulebook(patterns, [replace(rhyme, opening=opening)])
        unrhymed = [pattern for pattern in patterns if pattern[first] == OBLIQUE]
        if not unrhymed:
            try:
                return self._rulebook(patterns, [self._rhyme_from_first_line(ends, asked)])
            except _Broken:
                unrhymed = regulated_patterns(self.form, self.tones, (False,))
                if not unrhymed:
                    raise
        return self._rulebook(unrhymed, [rhyme])

    def _rhyme_only(self) -> Rulebook:
        if self.request.reply or len(self.form.shape) == 1:  # nothing is left to rhyme
            return self._rulebook([EITHER * self.length])
        ends = rhyme_sets(self.form)[0].positions
        rule = _RHYME
        for tone in (OBLIQUE, LEVEL) if self.form.name == OLD_QUATRAIN else (LEVEL, OBLIQUE):
            tones = self._only_at(ends, tone * self.length)
            try:
                rhyme = self._open(ends, tones, self._asked_groups(tone))
            except _Broken as broken:
                rule = broken.rule
            else:
                return self._rulebook([tones], [rhyme])
        raise _Broken(rule)

    def _couplet(self) -> Rulebook:
        self._repeat(mirrored_repeats(self.form, self.fixed))
        upper_end, lower_end = self.form.ends[-2:]
        if self.request.rules == "strict":
            patterns = couplet_patterns(self.form, self.tones)
        else:
            tones = [EITHER] * self.length
            tones[upper_end] = LEVEL if self.tones.possible[upper_end] == LEVEL else OBLIQUE
            tones[lower_end] = OPPOSITE[tones[upper_end]]
            patterns = list(filter(self.tones.allow, ["".join(tones)]))
        if not patterns:
            raise _Broken(_COUPLET_TONES)
        asked = self._asked_groups(patterns[0][lower_end])
        rhymes = [] if asked is None else [self._open([lower_end], patterns[0], asked)]
        return self._rulebook(patterns, rhymes)

    def compile(self) -> Rulebook:
        request, form = self.request, self.form
        if request.rules == "off" and not typed(request.rhyme):
            return self._rulebook([EITHER * self.length])
        if form.tune:
            return self._ci(form.tune)
        if form.name == COUPLET:
            return self._couplet()
        if request.rules != "strict" or form.name == OLD_QUATRAIN:
            return self._rhyme_only()
        if form.is_regulated:
            return self._regulated()
        if request.reply:
            return self._rhyme_only()
        raise _Broken(_NO_PATTERN)


def _compile(request: Request, given: Frame) -> Rulebook:
    """Under the first of the frame's forms that can be kept."""
    failures = []
    for form in given.forms:
        try:
            return _Compiler(request, form, given).compile()
        except _Broken as broken:
            failures.append(broken)
    raise failures[0]


def _blame(request: Request, given: Frame, position: int, rule: Text) -> Text:
    compiler = _Compiler(request, given.form, given)
    readings = compiler.heard[compiler.place_of[position]]
    en = ", ".join(f"{r.group} {'level' if r.level else 'oblique'}" for r in readings)
    zh = "、".join(f"{r.group}，{'平' if r.level else '仄'}声" for r in readings)
    character = given.typed[position]
    line, column = (index + 1 for index in given.form.locate(position))
    return Text(
        f"{character} ({en}) at line {line}, character {column} cannot keep {rule.en}.",
        f"第 {line} 句第 {column} 字“{character}”（{zh}）不合{rule.zh}的要求。",
    )


def _cause(request: Request, given: Frame, rule: Text) -> Text:
    """Take the fixed characters away from the last, and name the one whose going lets the rest keep
    the rules. `rule` is the one that they break all together."""
    fewer = Frame(given.forms, dict(given.fixed), dict(given.typed))
    for position in sorted(given.fixed, reverse=True):
        del fewer.fixed[position], fewer.typed[position]
        try:
            _compile(request, fewer)
        except _Broken as broken:
            rule = broken.rule
        else:
            return _blame(request, given, position, rule)
    return Text(f"This request cannot keep {rule.en}.", f"这个要求不合{rule.zh}。")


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
    given = frame(request)
    try:
        return _compile(request, given)
    except _Broken as broken:
        rule = broken.rule
    for change, nearest in _looser(request, given.form):
        try:
            _compile(nearest, frame(nearest))
        except (_Broken, InputError):
            continue
        raise ConflictError(_cause(request, given, rule), change, nearest)
    raise AssertionError("with the rules off, every request works")
