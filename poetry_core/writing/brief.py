"""From a request in anyone's words to a brief: a title, subject words and a mood. No torch here."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise, zip_longest

from poetry_core.corpus.words import part_of_speech
from poetry_core.poem.mood import GLOOM
from poetry_core.poem.script import as_typed, han_only, simplified, tidy, typed
from poetry_core.text import InputError, Text
from poetry_core.writing.request import Request
from poetry_core.writing.subjects import (
    KINDS,
    Found,
    Subject,
    addressee_of,
    find_subjects,
    paired,
    table,
    title_words,
    word_subject,
)
from poetry_core.writing.times import clashes
from poetry_core.writing.titles import can_be_title, is_classical, partner_of, title_for
from poetry_core.writing.wishes import Settings, literal_words, read_wishes

MOST_SUBJECTS, _MOST_IMAGES = 3, 6
LONGEST_TITLE = 40
_MOST_OTHER_WORDS = 8
_SLIGHT = ("aside", "mood")  # the kinds that count only where there is no other
_BY_ROW = ("occasion", "scene")  # the higher in the table comes first: 落榜 before 高考
_GOOD_WISHES = re.compile("祝|贺|恭喜|wish(?:ing)? (?:you|him|her|them|my)|congrat", re.IGNORECASE)
_ENGLISH_VERB = re.compile("(ed|ing|ly)$")  # or adverb


@dataclass(frozen=True)
class Brief:
    title: str = ""  # as it is shown
    usual_title: str = ""  # what a poet would call it, which the model understands best
    subjects: tuple[tuple[str, ...], ...] = ()  # for each, the words that name it; one is wanted
    images: tuple[str, ...] = ()  # words that would suit
    mood: str = ""
    time: str = ""  # the season and the hour, where the request has them: 秋夜
    include: tuple[str, ...] = ()  # as typed
    avoid: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()  # the topic's words that were not understood
    settings: Settings = field(default_factory=Settings)  # those that the topic asks for
    own: tuple[str, ...] = ()  # the parts of the title that no script may respell: names, say

    @property
    def words(self) -> tuple[str, ...]:
        """The subject words, as they are shown and edited."""
        return (*chain(*self.subjects), *self.images)

    @property
    def note(self) -> Text | None:
        if not self.unknown:
            return None
        en, zh = ", ".join(self.unknown), "、".join(self.unknown)
        return Text(
            f"Not understood: {en}. Subject words or words to include can stand in for it.",
            f"没有读懂：{zh}。可以改一改主题词，或指定要用的词。",
        )


def _unique(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, words)))


def split_words(texts: Iterable[str], what: Text) -> tuple[str, ...]:
    """Words as a person lists them, parted by spaces or punctuation, and kept as typed."""
    words = _unique(re.findall(r"\w+", tidy(" ".join(texts))))
    if stray := next((word for word in words if han_only(word) != word), None):
        raise InputError(
            f"{what.en} must be in Chinese characters, and “{stray[:30]}” is not.",
            f"{what.zh}只能用汉字，“{stray[:30]}”不是汉字。",
        )
    return words


def _mood(text: str, subjects: Sequence[Subject]) -> str:
    """A feeling that is put in words comes first, then an occasion's own. Otherwise any sorrow
    outranks joy (过年回不了家), and joy must be that of the main subject, not of a stray one."""
    stated = {subject.mood for subject in subjects if subject.kind == "mood"}
    main = subjects[0] if subjects else Subject("", "", ())
    if _GOOD_WISHES.search(text) and main.mood != "sad":
        return "happy"
    if main.kind == "occasion" and main.mood and "sad" not in stated:
        return main.mood
    if "sad" in stated or any(subject.mood == "sad" for subject in subjects):
        return "sad"
    is_milestone = any(subject.kind == "age" and subject.mood for subject in subjects)
    return "happy" if "happy" in stated or is_milestone else main.mood


def _other_subjects(found: Found) -> tuple[list[Subject], list[str]]:
    """Subjects among the words that the table lacks, and the words that were not understood."""
    english = [w for w in found.others if not han_only(w) and not _ENGLISH_VERB.search(w)]
    chinese = [word for word in found.others if han_only(word)][:_MOST_OTHER_WORDS]
    tags = {word: part_of_speech(word) for word in chinese if len(word) > 1}
    nouns = [word for word, tag in tags.items() if tag.startswith("n")]
    poetic = [word for word in nouns if title_words().get(word)]
    kinds = {mention.subject.kind for mention in found.mentions}
    chosen = [*poetic, *nouns] if kinds.issubset(_SLIGHT) else poetic
    if not kinds and not found.people:  # with nothing else to go by, any word will do
        pairs = [first + second for word in tags for first, second in pairwise(word)]
        chosen = [*poetic, *filter(title_words().get, pairs), *nouns]
        chosen += [*sorted(tags, key=len, reverse=True), *filter(title_words().get, chinese)]
    unknown = [word for word in _unique([*chosen[:1], *nouns]) if not is_classical(word)]
    return [word_subject(word) for word in chosen[:1]], unknown + english


def _ranked(subjects: Iterable[Subject], addressee: Subject | None = None) -> list[Subject]:
    """The main subject, the one that shares its title, then the rest. There is one occasion, and
    a poem for a daughter who loves rabbits is about the daughter."""

    def rank(subject: Subject) -> tuple[int, int]:
        kind = "figure" if subject == addressee else subject.kind
        return KINDS.index(kind), subject.row if kind in _BY_ROW else 0

    ranked = sorted(subjects, key=rank)
    if not ranked:
        return []
    main, others = ranked[0], [subject for subject in ranked[1:] if subject.kind != "occasion"]
    partner = partner_of(main, others)
    return [main, *sorted(others, key=lambda other: other is not partner)]


def _to_be_named(subjects: Sequence[Subject], mood: str) -> list[Subject]:
    """Each name that is forced into a poem costs it some grace, so there are two at most, and the
    age on a birthday. The title and 君 can stand for a friend, and for the climbing in 登黄山."""
    if not subjects:
        return []
    main, *others = subjects
    needless = {*_SLIGHT, main.kind} if main.kind in ("festival", "place") else set(_SLIGHT)
    if main.kind == "occasion":
        needless |= {"longing", "companion", "modern", "feeling", "word"}
        needless |= set() if "寿" in main.title else {"age"}
    wanted = [
        other
        for other in others
        if other.kind not in needless
        and not (other.mood == "sad" and mood == "happy")
        and not (main.kind == "place" and other.kind == "activity" and other.frames)
        and not set(other.names) & set(main.names)
    ]
    return [main, *wanted[:1], *(other for other in wanted[1:2] if other.kind == "age")]


def _images(named: Sequence[Subject], subjects: Sequence[Subject], time: str) -> tuple[str, ...]:
    """A name for each subject that need not be named, then the images of the others in turn. A
    person's are too general where there is any other."""
    unnamed = [s.names[0] for s in subjects if s not in named and s.kind not in _SLIGHT]
    sources = [s for s in named if s.kind not in ("person", "companion")] or named
    in_turn = chain(*zip_longest(*(subject.images for subject in sources[:2]), fillvalue=""))
    names = {name for subject in named for name in subject.names}
    images = [word for word in (*unnamed[:2], *in_turn) if word not in names]
    return _unique(word for word in images if not any(clashes([word], time)))[:_MOST_IMAGES]


def _refused_words(refusals: Sequence[str]) -> list[str]:
    words = []
    for refusal in refusals:
        if literal := literal_words(refusal):
            words += literal
            continue
        found = find_subjects(refusal)
        words += [word for word in found.others if han_only(word)]
        for subject, _, text in found.mentions:
            words += [*subject.names, *subject.images[:3], han_only(text)]
            if subject.kind == "scene":  # to refuse autumn or the moon is to refuse 秋 or 月
                words += [c for c in subject.title if all(c in name for name in subject.names)]
    return words


def _from_topic(given: str) -> Brief:
    """`given` is in the person's own characters."""
    topic = simplified(given)

    def as_given(words: str) -> str:
        start = topic.find(words)  # the two scripts match character for character
        return given[start : start + len(words)] if start >= 0 else words

    wishes = read_wishes(topic)
    found = find_subjects(wishes.rest)
    others, unknown = _other_subjects(found)
    mentioned = paired(mention.subject for mention in found.mentions)
    subjects = _ranked([*mentioned, *others], addressee_of(wishes.rest, found))
    if found.people and not subjects:
        subjects = [table().chinese["祝福"]]
    mood, time = _mood(wishes.rest, subjects), _time(subjects)
    named = _to_be_named(subjects, mood)
    bare = wishes.rest.strip(" ，。！？,.!?·《》“”")
    bare_title = bare if subjects and can_be_title(bare, found) else ""
    stated_title, people = as_given(wishes.title), list(map(as_given, found.people))
    start, acrostic = as_given(wishes.settings.start), as_given(wishes.settings.acrostic)
    return Brief(
        title=stated_title or as_given(bare_title) or title_for(subjects, people),
        usual_title=title_for(subjects),
        subjects=tuple(subject.names for subject in named),
        images=_images(named, subjects, time),
        mood=mood,
        time=time,
        include=_unique(map(as_given, wishes.include)),
        avoid=_unique(_refused_words(wishes.refused)),
        unknown=tuple(unknown),
        settings=replace(wishes.settings, start=start, acrostic=acrostic),
        own=_unique([stated_title, *people]),
    )


def _time(subjects: Sequence[Subject]) -> str:
    """The season and the hour that the request states, if it states just one, or else those of its
    main subject: a butterfly is in spring unless it is said to be in autumn."""
    stated = "".join(s.time for s in subjects if s.kind in ("festival", "scene"))
    implied = "".join(subject.time for subject in subjects[:1])
    time = ""
    for choices in (set("春夏秋冬"), set("晓夜")):
        found = choices.intersection(stated) or choices.intersection(implied)
        time += found.pop() if len(found) == 1 else ""
    return time


def _with_hidden_words(brief: Brief, hidden: str) -> Brief:
    """An acrostic is nearly always a gift, and its words (生日快乐) may say for what."""
    mentions = find_subjects(hidden).mentions if len(hidden) > 1 else []
    subjects = _ranked(mention.subject for mention in mentions)
    sad = _mood(hidden, subjects) == "sad" or bool(GLOOM.intersection(hidden))
    events = [subject for subject in subjects if subject.kind in ("occasion", "festival")]
    return replace(
        brief,
        title=brief.title or title_for(events),
        images=events[0].images[:_MOST_IMAGES] if events else (),
        mood="sad" if sad else "happy",
        time=_time(events),
    )


def _with_words(brief: Brief, words: Sequence[str]) -> Brief:
    """The brief with its subject words edited. Each new word is a subject of its own."""
    kept = [tuple(name for name in names if name in words) for names in brief.subjects]
    new = [(word,) for word in words if word not in brief.words]
    images = [word for word in brief.images if word in words]
    subjects = [*new, *filter(None, kept)]
    return replace(
        brief,
        subjects=tuple(subjects[:MOST_SUBJECTS]),
        images=(*(names[0] for names in subjects[MOST_SUBJECTS:]), *images),
        unknown=(),
    )


def _without(brief: Brief, avoid: Sequence[str]) -> Brief:
    def allowed(words: Iterable[str]) -> tuple[str, ...]:
        return tuple(word for word in words if not any(bad in word for bad in avoid))

    subjects = tuple(filter(None, map(allowed, brief.subjects)))
    images = allowed(brief.images)
    if brief.mood == "happy":
        images = tuple(word for word in images if not GLOOM.intersection(word))
    return replace(brief, subjects=subjects, images=images, avoid=tuple(avoid))


def understand(request: Request) -> Brief:
    """What the topic comes to, then whatever the request's other fields say instead."""
    topic, title = as_typed(request.topic), " ".join(tidy(request.title).split())
    if len(title) > LONGEST_TITLE:
        raise InputError(
            f"A title can have at most {LONGEST_TITLE} characters.",
            f"题目最多 {LONGEST_TITLE} 个字。",
        )
    brief = _from_topic(topic or title)
    words = split_words(request.words, Text("Subject words", "主题词"))
    has_wishes = brief.avoid or brief.include or brief.settings != Settings() or brief.title
    if topic and not (brief.subjects or has_wishes or words):
        raise InputError(
            f"The topic “{topic[:30]}” is not understood. Try other words, such as 秋月, 送别朋友 or autumn moon.",
            f"没有读懂主题“{topic[:30]}”，请换个说法，如“秋月”“送别朋友”。",
        )
    if not topic:
        brief = replace(brief, unknown=())
    hidden = han_only(typed(request.acrostic or brief.settings.acrostic))
    if hidden and not brief.subjects:
        brief = _with_hidden_words(brief, hidden)
    if words:
        brief = _with_words(brief, list(map(typed, words)))
    include = split_words(request.include, Text("Words to include", "要用的词"))
    avoid = map(typed, split_words(request.avoid, Text("Words to avoid", "避用的词")))
    brief = replace(
        brief,
        title=title or brief.title,
        own=(title,) if title else brief.own,
        mood={"": brief.mood, "any": ""}.get(request.mood, request.mood),
        include=_unique([*include, *brief.include]),
    )
    return _without(brief, _unique([*avoid, *brief.avoid]))
