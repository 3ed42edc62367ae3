import pytest
from hypothesis import given
from hypothesis import strategies as st

from poetry_core import InputError
from poetry_core.poem.mood import GLOOM, MOODS
from poetry_core.poem.script import han_only, simplified
from poetry_core.writing.brief import understand
from poetry_core.writing.request import Request
from poetry_core.writing.subjects import KINDS, _table, find_subjects
from poetry_core.writing.times import clashes


def brief_of(topic, **request):
    return understand(Request(topic=topic, **request))


@pytest.mark.parametrize(
    ("topic", "title", "word", "mood"),
    [
        ("登黄山", "登黄山", "黄山", ""),
        ("我的貓", "咏猫", "狸奴", ""),
        ("楼下的橘猫", "咏猫", "狸奴", ""),
        ("祝妈妈七十岁生日快乐", "寿母七十", "慈母", "happy"),
        ("朋友生了个儿子", "贺友人生子", "弄璋", "happy"),
        ("Saying goodbye to my friends", "送友人", "送君", ""),
        ("怀念去世的朋友", "悼友人", "九泉", "sad"),
        ("祝生病的爷爷早日康复", "问祖父疾", "安康", "happy"),
    ],
)
def test_a_request_becomes_a_title_words_and_a_mood(topic, title, word, mood):
    brief = brief_of(topic)
    assert (brief.title, brief.mood, brief.unknown) == (title, mood, ()) and word in brief.words


def test_a_character_inside_another_word_is_no_subject():
    assert not {"荷花", "莲花"} & set(brief_of("榴莲").words)
    assert "骏马" not in brief_of("马上下雨").words


def test_denied_joy_is_sorrow():
    assert brief_of("今天不太高兴").mood == brief_of("I am not happy").mood == "sad"


@pytest.mark.parametrize(
    "topic", ["不要写秋天，写夏天的荷花", "写荷花，别提秋天", "lotus flowers, not about autumn"]
)
def test_what_is_refused_is_avoided(topic):
    brief = brief_of(topic)
    assert "秋" in brief.avoid and "荷花" in brief.words and "秋" not in brief.title


def test_instructions_inside_a_topic():
    brief = brief_of("以《归途》为题写一首七律，要有“梅”字，不要出现“雪”")
    assert (brief.title, brief.form, brief.include, brief.avoid) == (
        "归途",
        "七律",
        ("梅",),
        ("雪",),
    )


def test_what_is_not_understood_is_named():
    assert brief_of("quux under the moon").unknown == ("quux",)
    assert "quux" in brief_of("quux under the moon").note.en


def test_edits_outrank_the_topic():
    brief = brief_of("我的猫", title="阿橘", words=["狸奴", "窗台"], mood="sad", avoid="捕鼠")
    assert (brief.title, brief.subjects, brief.mood) == ("阿橘", (("窗台",), ("狸奴",)), "sad")


def test_an_acrostic_is_taken_for_a_gift():
    assert understand(Request(acrostic="志明春娇")).mood == "happy"
    assert understand(Request(acrostic="悲欢离合")).mood == "sad"


def test_the_table_is_well_formed_and_every_key_is_found():
    chinese, english = _table()
    for subject in {*chinese.values(), *english.values()}:
        text = subject.title + "".join((*subject.names, *subject.images))
        assert subject.kind in KINDS and subject.mood in ("", *MOODS) and subject.names
        assert han_only(text) == text and set(subject.time) <= set("春夏秋冬晓夜")
        assert subject.mood != "happy" or not all(GLOOM & set(name) for name in subject.names)
    for key, subject in chinese.items():
        if len(key) > 1 and not key.isascii() and simplified(key) == key:
            assert [mention.subject for mention in find_subjects(key).mentions] == [subject], key


@given(
    st.lists(
        st.sampled_from([*"猫月不要写的了，《》“”字 \n1", "moon", "no ", "送别", "七律", "要有"])
    )
)
def test_any_request_gives_a_brief_or_a_refusal(pieces):
    try:
        brief = brief_of("".join(pieces))
    except InputError:
        return
    assert all(han_only(word) == word != "" for word in (*brief.words, *brief.avoid))
    assert not any(bad in word for bad in brief.avoid for word in brief.words)


def test_seasons_and_hours_that_clash():
    assert clashes("桃花开处雪花飞，晓日斜阳", "") == (1, 1)
    assert clashes("千秋春色在，日暮月明中", "春夜") == (0, 0)
    assert clashes("春风", "秋") == (1, 0)
