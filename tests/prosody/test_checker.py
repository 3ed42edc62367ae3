import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poetry_core import InputError, check
from poetry_core.poem.record import split_like
from poetry_core.prosody import checker
from poetry_core.prosody.books import book, mandarin_rhyme
from poetry_core.prosody.forms import variants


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
        ("白日照山中 黄河入海流 欲穷千里目 更上一层楼", [("出韵", 4)]),
        ("白日照山回 黄河入海流 欲穷千里目 更上一层楼", [("出韵", 4)]),
        ("少小离家老大回 乡音无改鬓毛衰 儿童相见不相识 笑问客从何处来", [("出韵", 13)]),
        ("白日依山尽 黄河入海流 欲穷千里 更上一层楼", [("字数", 10)]),
        ("白日依山尽 黄河入海流 欲穷千□目 更上一层楼", [("缺字", 13)]),
        ("关关雎鸠 在河之洲 窈窕淑女 君子好逑", [("体裁", None)]),
    ],
)
def test_each_fault_is_named_where_it_is(poem, faults):
    assert found(check(poem).faults) == faults


def test_a_rescue_is_explained_and_needed():
    poem = "离离原上草，一岁一枯荣。野火烧不尽，春风{}又生。"
    rescued = check(poem.format("吹"))
    assert rescued.regulated and found(rescued.remarks) == [("拗救", 12)]
    assert not check(poem.format("绿")).regulated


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
        lines = split_like("".join(shuffle(poem.text, len(poem.text))), poem.shape)
        passed += check(lines, form=poem.form).regulated
    assert passed <= 1


def test_rhyme_books():
    old = book("pingshui")
    assert old.tones("思", usual_only=True) == {True, False} and old.tones("不") == {True, False}
    assert old.tones("不", usual_only=True) == {False}
    assert all(old.readings(character) for character in "啼迹炉扫遍沉先蝴碰嫦")
    assert [reading.group for reading in old.readings("了")] == ["上十七筿"]
    assert (
        old.find("秋") == old.find("十一尤") == old.find("下平十一尤韵") == [("下平十一尤", True)]
    )
    assert Counter(level for _, level in old.rhymes) == {True: 30, False: 76}
    assert book("cilin").find("来") != book("cilin").find("回") and old.find("来") == old.find("回")
    with pytest.raises(InputError, match="names no rhyme"):
        old.find("九十九")


@pytest.mark.parametrize(
    ("syllable", "rhyme"),
    [("huán", ("八寒", True)), ("yuè", ("三皆", False)), ("lǜ", ("十二齐", False)),
     ("qù", ("十二齐", False)), ("shī", ("十三支", True)), ("xiù", ("七尤", False)), ("le", None)],
)  # fmt: skip
def test_mandarin_rhymes(syllable, rhyme):
    assert mandarin_rhyme(syllable) == rhyme


@pytest.mark.parametrize(
    "poem",
    [
        "千山鸟飞绝，万径人踪灭。孤舟蓑笠翁，独钓寒江雪。",
        "春眠不觉晓，处处闻啼鸟。夜来风雨声，花落知多少。",
    ],
)
def test_an_oblique_quatrain_is_judged_as_old_style(poem):
    assert (check(poem).form.name, check(poem).faults) == ("古绝", [])
    assert found(check(poem[:-2] + "雨。").faults) == [("出韵", 19)]
    assert not check(poem, form="五绝").regulated


def test_a_level_quatrain_may_be_named_old_style():
    poem = "床前明月光，疑是地上霜。举头望明月，低头思故乡。"
    assert not check(poem).regulated and check(poem, form="古绝").regulated
    assert ("体裁", None) in found(check(poem).remarks)


@pytest.mark.parametrize(
    ("poem", "form"),
    [
        ("岱宗夫如何 齐鲁青未了 造化钟神秀 阴阳割昏晓 荡胸生曾云 决眦入归鸟 会当凌绝顶 一览众山小", "五律"),
        ("行行重行行 与君生别离 相去万余里 各在天一涯 道路阻且长 会面安可知 胡马依北风 越鸟巢南枝 相去日已远 衣带日已缓 浮云蔽白日 游子不顾返", "排律"),
    ],
)  # fmt: skip
def test_old_style_verse_is_not_faulted_line_by_line_unless_a_form_is_named(poem, form):
    assert (check(poem).name, found(check(poem).faults)) == ("", [("体裁", None)])
    assert len(check(poem, form=form).faults) > 4


def test_a_missing_line_names_the_nearest_form():
    verdict = check("白日依山尽，黄河入海流。欲穷千里目。")
    assert (verdict.name, found(verdict.faults)) == ("五绝", [("字数", None)])


def test_a_short_line_names_the_nearest_form():
    poem = "朝辞白帝彩云间，千里江陵一日还。两岸猿声啼不住，轻舟已过万山。"
    for form in ("", "七绝"):
        record = check(poem, form=form).as_dict()
        assert record["form"] == "七绝" and [fault["line"] for fault in record["faults"]] == [4]
    with pytest.raises(InputError, match="五律 has 40 characters"):
        check(poem, form="五律")


def test_a_single_line():
    assert (check("万径人踪灭").form.name, check("万径人踪灭").faults) == ("律句", [])
    assert found(check("大河入海流").faults) == [("孤平", 0)]


@given(st.sampled_from([5, 7]), st.text("天地", min_size=28, max_size=28))
def test_every_message_is_true_of_the_tones(size, text):
    lines = [text[start : start + size] for start in range(0, 4 * size, size)]
    verdict = checker.check(lines, form="五绝" if size == 5 else "七绝")
    for fault in verdict.faults:
        number, column = verdict.form.locate(fault.position)
        line, message = lines[number], fault.message.en
        if fault.rule == "三平调":
            assert line.endswith("天天天")
        if fault.rule == "孤平":
            assert line.endswith("地天地地天")
        if fault.rule == "平仄":
            assert ("must be level" in message) == (line[column] == "地")
        if "above it is" in message:
            assert (line[1] == lines[number - 1][1]) == (fault.rule == "失对")


def test_every_plain_line_passes_alone():
    for variant in variants(7, True) + variants(7, False):
        line = variant.tones.translate(str.maketrans("平仄中", "天地天"))
        assert variant.needs_rescue or checker.check([line]).regulated


def test_json_has_what_the_docs_promise():
    record = check("紅豆生南國，春來發幾枝。願君多采擷，此物最相思。").as_dict()
    assert record["readings"] == ["平仄平平仄", "平平仄仄平", "仄平平仄仄", "仄仄仄平平"]
    assert record["pinyin"][3] == ["cǐ", "wù", "zuì", "xiāng", "sī"]
    assert (record["form"], record["lines"][0], record["remarks"]) == ("五绝", "红豆生南国", [])


def test_a_very_long_poem_is_checked_to_its_end():
    verdict = checker.check(["白日依山尽", "黄河入海流", "欲穷千里目", "更上一层楼"] * 1000)
    assert verdict.form.name == "排律" and verdict.as_dict()["faults"][-1]["line"] == 4000


SPRING = "国破山河在 城春草木深 {} 烽火连三月 家书抵万金 白头搔更短 浑欲不胜簪"


@pytest.mark.parametrize(
    ("couplet", "remarks"),
    [
        ("感时花溅泪 恨别鸟惊心", []),
        ("谁知何处去 落日满秋林", [("对仗", 15)]),
        ("早看黄鸟去 晓望翠禽临", [("合掌", 15)]),
        ("感时花溅泪 恨别草惊心", [("重字", 17)]),
    ],
)
def test_craft_is_remarked_on_and_never_a_fault(couplet, remarks):
    verdict = check(SPRING.format(couplet))
    craft = [remark for remark in found(verdict.remarks) if remark[0] in ("对仗", "合掌", "重字")]
    assert verdict.regulated and craft == remarks


@pytest.mark.parametrize(
    "poem",
    [
        "秦时明月汉时关 万里长征人未还 但使龙城飞将在 不教胡马度阴山",
        "独在异乡为异客 每逢佳节倍思亲 遥知兄弟登高处 遍插茱萸少一人",
        "君问归期未有期 巴山夜雨涨秋池 何当共剪西窗烛 却话巴山夜雨时",
        "人面不知何处去 桃花依旧笑春风 风前柳色年年绿 岭上云光日日新",
        "闺中少妇不知愁 春日凝妆上翠楼 忽见陌头杨柳色 不教夫婿觅封侯",
        "西江万里向东流 今夜江边驻客舟 月色更添春色好 芦风似胜竹风幽",
    ],
)
def test_a_repeat_that_is_meant_gets_no_remark(poem):
    assert "重字" not in [remark.rule for remark in check(poem).remarks]
