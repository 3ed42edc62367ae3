import pytest

from poetry_core import check


@pytest.mark.parametrize(
    "couplet",
    [
        "书山有路勤为径，学海无涯苦作舟。",
        "风声雨声读书声，声声入耳；家事国事天下事，事事关心。",
        "水水山山，处处明明秀秀；晴晴雨雨，时时好好奇奇。",
        "正是江南好风景，落花时节又逢君。",
        "养天地正气，法古今完人。",
    ],
)
def test_good_couplets_pass(couplet):
    verdict = check(couplet)
    assert (verdict.form.name, verdict.faults) == ("对联", [])


@pytest.mark.parametrize(
    ("couplet", "faults"),
    [
        ("书山有路勤为径，学海无路苦作舟。", [("失对", 10), ("同字", 10)]),
        ("书山有路勤为径，学海无岸苦作舟。", [("失对", 10)]),
        ("学海无涯苦作舟，书山有路勤为径。", [("平仄", 6), ("平仄", 13)]),
        ("春风吹大地，春雨洒神州。", [("同字", 5)]),
        ("年年春色好，处士笑声高。", [("重字", 6)]),
        ("今年春色好，处处笑声高。", [("重字", 6)]),
        ("书山有路勤为径，学海无涯作舟。", [("字数", 7)]),
    ],
)
def test_each_fault_of_a_couplet(couplet, faults):
    assert [(fault.rule, fault.position) for fault in check(couplet).faults] == faults


def test_the_clauses_that_face_each_other():
    verdict = check(["海纳百川", "有容乃大", "壁立千仞", "无欲则刚"], form="对联")
    assert verdict.form.parallel == [(0, 2), (1, 3)] and verdict.form.stops == "，；，。"
