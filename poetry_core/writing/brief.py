"""From a request in anyone's words to a brief: a title, subject words and a mood. No torch here."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from poetry_core.corpus import phrases
from poetry_core.corpus.words import is_noun
from poetry_core.poem.mood import GLOOM
from poetry_core.poem.script import han_only, tidy, typed
from poetry_core.text import InputError, Text
from poetry_core.writing.request import Request
from poetry_core.writing.subjects import (
    KINDS,
    Found,
    Mention,
    Subject,
    find_subjects,
    plain,
    title_words,
    word_subject,
)
from poetry_core.writing.titles import title_for
from poetry_core.writing.wishes import literal_words, read_wishes

MOST_SUBJECTS, _MOST_NAMES, _MOST_IMAGES = 3, 3, 6
LONGEST_TITLE = 40
_MOST_OTHER_WORDS = 12
_CONCRETE = ("occasion", "festival", "figure", "place", "animal", "plant", "modern", "activity")
_USED_IN_VERSE = 30  # times; a rarer word sticks out of a poem
_GOOD_WISHES = re.compile(
    "祝|贺|恭喜|鼓励|加油|wish|congrat|celebrat|encourag|cheer", re.IGNORECASE
)
_DENIED = re.compile(r"(不|没有?|not |n't )(太|很|是很|怎么|very |so )?$")


@dataclass(frozen=True)
class Brief:
    title: str = ""  # as it is shown
    subjects: tuple[tuple[str, ...], ...] = ()  # for each, the words that name it; one is wanted
    images: tuple[str, ...] = ()  # words that would suit
    mood: str = ""
    time: str = ""  # the season and the hour, where the request has them: 秋夜
    include: tuple[str, ...] = ()  # as typed
    avoid: tuple[str, ...] = ()
    form: str = ""  # if the topic names one
    unknown: tuple[str, ...] = ()  # the topic's words that were not understood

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


def _mood(text: str, mentions: Sequence[Mention]) -> str:
    """Good wishes outrank sorrow (祝你早日康复), and sorrow outranks joy (过年回不了家，很难过)."""
    moods = set()
    for subject, start, _ in mentions:
        is_denied = subject.mood == "happy" and _DENIED.search(plain(text)[:start])
        moods.add("sad" if is_denied else subject.mood)
    if _GOOD_WISHES.search(text) and ("happy" in moods or "sad" not in moods):
        return "happy"
    return "sad" if "sad" in moods else "happy" if "happy" in moods else ""


def _ranked_subjects(found: Found) -> tuple[list[Subject], list[str]]:
    """The subjects, the most important first, and the words that were not understood."""
    subjects = list(dict.fromkeys(mention.subject for mention in found.mentions))
    english = [word for word in found.others if not han_only(word)]
    chinese = [word for word in found.others if han_only(word)][:_MOST_OTHER_WORDS]
    nouns = [word for word in chinese if len(word) > 1 and is_noun(word)]
    poetic = [word for word in nouns if title_words().get(word)]
    if any(subject.kind in _CONCRETE for subject in subjects):
        added = poetic[:1]
    elif any(subject.kind != "mood" for subject in subjects):
        added = [*poetic, *nouns][:1]
    else:  # with nothing else to go by, any word will do
        added = list(_unique([*poetic, *nouns, *sorted(chinese, key=len, reverse=True)])[:2])
    subjects += map(word_subject, added)
    unknown = [word for word in _unique([*added, *nouns]) if not _is_used_in_verse(word)]
    return sorted(subjects, key=lambda subject: KINDS.index(subject.kind)), unknown + english


def _is_used_in_verse(word: str) -> bool:
    return word in title_words() or phrases.count(word) >= _USED_IN_VERSE


def _to_be_named(subjects: Sequence[Subject], mood: str) -> list[Subject]:
    """Those that the poem should name. "Happy" or "sad" is left to the mood where there is more to
    write about, and so is the climbing in 登黄山 to the title."""
    has_place = any(subject.kind == "place" for subject in subjects)
    named = [
        subject
        for subject in subjects
        if subject.kind != "mood"
        and not (subject.mood == "sad" and mood == "happy")
        and not (has_place and subject.kind == "activity" and "{place}" in subject.frame)
    ]
    return (named or list(subjects))[:MOST_SUBJECTS]


def _images(named: Sequence[Subject]) -> tuple[str, ...]:
    """Taken from each subject in turn. A person's are too general where there is any other."""
    sources = [subject for subject in named if subject.kind != "person"] or named
    in_turn = chain(*zip_longest(*(subject.images for subject in sources[:2]), fillvalue=""))
    names = {name for subject in named for name in subject.names[:_MOST_NAMES]}
    return _unique(word for word in in_turn if word not in names)[:_MOST_IMAGES]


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


def _from_topic(topic: str) -> Brief:
    wishes = read_wishes(topic)
    found = find_subjects(wishes.rest)
    subjects, unknown = _ranked_subjects(found)
    mood = _mood(wishes.rest, found.mentions)
    named = _to_be_named(subjects, mood)
    bare = wishes.rest.strip(" ，。！？,.!?《》“”")
    return Brief(
        title=wishes.title or title_for(bare, found.mentions, subjects),
        subjects=tuple(subject.names[:_MOST_NAMES] for subject in named),
        images=_images(named),
        mood=mood,
        time=_time(subjects),
        include=_unique(wishes.include),
        avoid=_unique(_refused_words(wishes.refused)),
        form=wishes.form,
        unknown=tuple(unknown),
    )


def _time(subjects: Sequence[Subject]) -> str:
    """The request's season and hour, each only if it has just one."""
    times = "".join(subject.time for subject in subjects)
    seasons, hours = set(times) & set("春夏秋冬"), set(times) & set("晓夜")
    return "".join(found.pop() for found in (seasons, hours) if len(found) == 1)


def _from_hidden_words(hidden: str) -> Brief:
    """An acrostic is nearly always a gift, and its words (生日快乐) may say for what."""
    found = find_subjects(hidden) if len(hidden) > 1 else Found([], [])
    subjects = [m.subject for m in found.mentions if m.subject.kind in ("occasion", "festival")]
    sad = _mood(hidden, found.mentions) == "sad" or bool(GLOOM.intersection(hidden))
    title = title_for("", [], subjects) if subjects else ""
    images = subjects[0].images[:_MOST_IMAGES] if subjects else ()
    return Brief(title, images=images, mood="sad" if sad else "happy", time=_time(subjects))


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
    topic, title = typed(request.topic), " ".join(tidy(request.title).split())
    if len(title) > LONGEST_TITLE:
        raise InputError(
            f"A title can have at most {LONGEST_TITLE} characters.",
            f"题目最多 {LONGEST_TITLE} 个字。",
        )
    brief = _from_topic(topic or typed(title))
    words = split_words(request.words, Text("Subject words", "主题词"))
    if topic and not (brief.subjects or brief.avoid or brief.include or brief.form or words):
        raise InputError(
            f"The topic “{topic[:30]}” is not understood. Try other words, such as 秋月, 送别朋友 or autumn moon.",
            f"没有读懂主题“{topic[:30]}”，请换个说法，如“秋月”“送别朋友”。",
        )
    if not topic:
        brief = replace(brief, unknown=())
    if not brief.subjects and (hidden := han_only(typed(request.acrostic))):
        brief = replace(_from_hidden_words(hidden), avoid=brief.avoid, include=brief.include)
    if words:
        brief = _with_words(brief, list(map(typed, words)))
    include = split_words(request.include, Text("Words to include", "要用的词"))
    avoid = map(typed, split_words(request.avoid, Text("Words to avoid", "避用的词")))
    brief = replace(
        brief,
        title=title or brief.title,
        mood={"": brief.mood, "any": ""}.get(request.mood, request.mood),
        include=_unique([*include, *brief.include]),
    )
    return _without(brief, _unique([*avoid, *brief.avoid]))
