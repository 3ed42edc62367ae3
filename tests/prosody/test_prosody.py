import random
from collections import Counter

import pytest

from poetry_core import InputError, check
from poetry_core.prosody.books import book
from poetry_core.prosody.pinyin import readings
from poetry_core.prosody.tunes import tunes


def found(findings):
    return [(finding.rule, finding.position) for finding in findings]


def test_a_regulated_poem_is_named_and_marked():
    verdict = check("白日依山盡，黃河入海流。欲窮千里目，更上一層樓。")
    assert (verdict.regulated, verdict.form.name, verdict.rhymes) == (True, "五绝", ["下平十一尤"])
    assert verdict.tones[:10] == "仄仄平平仄平平仄仄平"


@pytest.mark.parametrize(
    ("poem", "faults"),
    [
        ("白日依山尽 大河入海流 欲穷千里目 更上一层楼", [("孤平", 5)]),
        ("白日依山尽 黄河入海流 欲穷千里目 更上高层楼", [("三平调", 17)]),
        ("白日依山尽 黄河入海流 欲穷千里目 更上一层台", [("出韵", 19)]),
        ("白日依山尽 黄河入海流 欲穷千里目 更上一层流", [("重韵", 19)]),
        ("白日依山尽 黄水入海流 欲穷千里目 更上一层楼", [("平仄", 6)]),
        ("白日依山尽 黄河入海流 白发三千丈 清风一叶舟", [("失粘", 11)]),
        ("白日依山尽 黄河入海流 欲穷千里目 清风一叶舟", [("失对", 16)]),
        ("白日照高山 黄河入海流 欲穷千里目 更上一层楼", [("出韵", 4)]),
        ("白日依山尽 黄河入海流 欲穷千□目 更上一层楼", [("缺字", 13)]),
        ("关关雎鸠 在河之洲 窈窕淑女 君子好逑", [("体裁", None)]),
    ],
)
def test_each_fault_is_named_where_it_is(poem, faults):
    assert found(check(poem).faults) == faults


def test_a_rescue_is_explained_and_needed():
    poem = "离离原上草，一岁一枯荣。野火烧不尽，春风{}又生。"
    assert check(poem.format("吹")).regulated and found(check(poem.format("吹")).remarks) == [
        ("拗救", 12)
    ]
    assert not check(poem.format("绿").replace("不", "未")).regulated
    assert found(check(poem.format("绿")).remarks) == [("多音", 13)]


def test_the_first_line_may_borrow_a_neighbouring_rhyme():
    verdict = check("清明时节雨纷纷，路上行人欲断魂。借问酒家何处有，牧童遥指杏花村。")
    assert verdict.regulated and ("邻韵", 6) in found(verdict.remarks)


def test_the_book_matters():
    poem = "落日依山尽 黄河入海东 欲穷千里目 更上数层峰"
    assert not check(poem).regulated and check(poem, book="xinyun").regulated


def test_most_famous_poems_pass_and_their_shuffles_do_not(starter):
    assert sum(check(poem.lines).regulated for poem in starter) >= 70
    assert not next(check(poem.lines) for poem in starter if "黄鹤一去" in poem.text).regulated
    shuffle, passed = random.Random(0).sample, 0
    for poem in starter * 4:
        passed += check(
            check(poem.lines).form.split("".join(shuffle(poem.text, len(poem.text))))
        ).regulated
    assert passed <= 1


def test_ci_are_recognised_with_their_repeats_and_changes_of_rhyme():
    dream = "昨夜雨疏风骤，浓睡不消残酒。试问卷帘人，却道海棠依旧。知否，{}否？应是绿肥红瘦。"
    assert (check(dream.format("知")).form.name, check(dream.format("知")).regulated) == (
        "如梦令",
        True,
    )
    assert found(check(dream.format("然")).faults) == [("叠句", 25)]
    verdict = check(
        "郁孤台下清江水，中间多少行人泪。西北望长安，可怜无数山。青山遮不住，毕竟东流去。江晚正愁余，山深闻鹧鸪。"
    )
    assert (verdict.form.name, verdict.regulated, len(verdict.rhymes)) == ("菩萨蛮", True, 4)
    assert len(tunes()) >= 50


def test_readings():
    old = book("pingshui")
    assert old.tones("思", usual_only=True) == {True, False} and old.tones("不") == {True, False}
    assert old.tones("不", usual_only=True) == {False}
    assert all(old.readings(character) for character in "啼迹炉扫遍沉先")
    assert (
        old.find("秋") == old.find("十一尤") == old.find("下平十一尤韵") == [("下平十一尤", True)]
    )
    assert Counter(level for _, level in old.rhymes) == {True: 30, False: 76}
    assert book("cilin").find("来") != book("cilin").find("回") and old.find("来") == old.find("回")
    with pytest.raises(InputError, match="names no rhyme"):
        old.find("九十九")


def test_pinyin_follows_the_verse():
    assert readings("长河一日还□") == ["cháng", "hé", "yī", "rì", "huán", ""]
    assert (readings("看", "平"), readings("看", "仄")) == (["kān"], ["kàn"])
