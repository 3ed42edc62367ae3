"""Files as poets keep them. Each must give the same poems whole, as a file and pasted one by one."""

import io
import re

import docx
import openpyxl
import pytest

from poetry_core.corpus import report
from poetry_core.corpus.reader import read, read_documents
from poetry_core.poem.script import traditional

POEMS = {
    "晨练": "公园晓色柳如烟，太极推开一片天。收势不知衣已湿，买回豆浆到门前。",
    "退休感怀": "卅载匆匆粉笔尘，归来始是自由身。阳台种菜三盆绿，微信聊天四海亲。老伴唠叨听亦惯，小孙作业辅尤频。闲翻旧照灯前坐，犹认当年那些人。",
    "夜雨": "小区人语静，夜雨打南窗。快递明朝到，孤灯影不双。",
    "浣溪沙·春游": "十里长堤草色新，单车载我过前村。桃花开到水边门。\n手机拍下春一角，发与天涯未返人。可曾记得故园春？",
    "西江月·加班": "楼外万家灯火，案头一盏咖啡。键盘声里月轮西，报表改来改去。\n地铁末班将尽，家中饭菜应稀。推门犹见小灯微，照我轻轻脱履。",
    "过洞庭湖畔": "八百洞庭水，秋来接远天。车窗收一角，已觉是神仙。",
}  # fmt: skip
FREE = "写给春天\n我把窗子打开的时候\n你正好从楼下经过\n风是甜的\n我们都没有说话\n"
DIARY = "今天天气很好，和老伴去公园走了一圈，回来以后把这几年写的东西整理了一下。"
PREFACE = "癸卯三月，与诸友同游，归而有作。"


def lines(poem):
    return re.findall(r"\w+", poem)


def verses(poem):
    return "\n".join(re.findall(r"\w+\W", poem))


def couplets(poem):
    return re.sub("(?<=[。？])(?=.)", "\n", poem)


def form(title, poem):
    named = {20: "五绝·", 28: "七绝·", 56: "七律·"}
    return ("" if "·" in title else named[len("".join(lines(poem)))]) + title


STYLES = {
    "forms and rhyme books": lambda n, t, p: f"{form(t, p)}（新韵）\n文/王建国\n{couplets(p)}\n2023.5.{n}\n",
    "numbered, no gaps": lambda n, t, p: f"{n}、{t}\n{couplets(p)}\n（二〇二三年五月于长沙）",
    "Chinese numbers": lambda n, t, p: f"{'一二三四五六'[n - 1]}、《{t}》\n\n{verses(p)}\n\n王建国 2023年5月{n}日\n",
    "prefaces": lambda n, t, p: f"{t}\n{PREFACE}\n{p}\n",
    "prefaces between gaps": lambda n, t, p: f"{t}\n\n{DIARY}\n\n{couplets(p)}\n\n甲辰秋日于长沙\n",
    "notes": lambda n, t, p: f"【{form(t, p)}】\n{couplets(p).replace('，', '①，', 1)}\n注：①此处指城南旧居。\n②末句化用唐人诗意。\n",
    "phone notes": lambda n, t, p: f"2023年5月{n}日 21:0{n}\n{t}\n" + "\n".join(lines(p)) + "\n",
    "phone notes, no titles": lambda n, t, p: f"5/{n}\n" + " ".join(lines(p)) + "\n",
    "spaces for stops": lambda n, t, p: f"  {t}\n" + re.sub("[，。？]", "  ", couplets(p)) + "\n",
    "half punctuated": lambda n, t, p: f"{t}\n" + couplets(p).replace("。", "" if n % 2 else ".").replace("，", ",") + "\n",
    "WeChat chat": lambda n, t, p: f"清风明月 2023-05-0{n} 08:15:22\n{form(t, p)}\n{couplets(p)}\n\n老李 2023-05-0{n} 08:20:01\n写得真好，给你点赞！[强][强]\n",
    "WeChat article": lambda n, t, p: f"0{n}\n\n{t}\n\n" + verses(p).replace("\n", "\n\n") + "\n\n图片\n\n点击上方蓝字关注我们\n",
    "blog": lambda n, t, p: f"{form(t, p)} (2023-05-0{n} 10:21:33)\n标签： 原创 诗词\t分类： 我的诗\n{couplets(p)}\n阅读(12{n}) | 评论(3) | 转载(0)\n",
    "markdown": lambda n, t, p: f"## {t}\n\n> {DIARY}\n\n<center>\n\n" + couplets(p).replace("\n", "<br>\n") + "\n\n</center>\n\n*2023-05-01*\n",
    "one row each": lambda n, t, p: f"{n}.{t} {p.replace(chr(10), ' ')}2023.5.{n}",
    "title glued on": lambda n, t, p: f"{t}{couplets(p)}\n",
    "emoji": lambda n, t, p: f"🌸{t}🌸\n" + couplets(p).replace("。", "。🌹", 1) + "\n",
    "bold rows": lambda n, t, p: "".join(f"**{row}**\n" for row in (t, *lines(p))),
    "a title, then spaces": lambda n, t, p: f"《{t}》" + " ".join(lines(p)),
    "dedications and tone patterns": lambda n, t, p: f"{t}\n——赠老友\n仄仄平平仄，平平仄仄平。\n{couplets(p)}\n",
    "a teacher's comments": lambda n, t, p: f"第{n}首 {t}\n{couplets(p)}\n王老师点评：起承转合自然，结句尤佳。\n",
    "mixed with free verse": lambda n, t, p: f"{t}\n{couplets(p)}\n\n{FREE if n % 2 else DIARY}\n",
    "traditional": lambda n, t, p: traditional(f"{t}\u3000王建国\n{couplets(p)}\n癸卯年冬月\n"),
}  # fmt: skip
WHOLE = [tuple(lines(poem)) for poem in POEMS.values()]


def written(style):
    return [STYLES[style](n, title, poem) for n, (title, poem) in enumerate(POEMS.items(), 1)]


@pytest.mark.parametrize("style", STYLES)
def test_a_file_gives_every_poem_whole(style):
    corpus = read(text="我的诗稿\n\n" + "\n".join(written(style)), as_typed=False)
    assert [poem.lines for poem in corpus.poems] == WHOLE
    if "no titles" not in style:
        for poem, title in zip(corpus.poems, POEMS, strict=True):
            assert title in poem.title


@pytest.mark.parametrize("style", STYLES)
def test_each_poem_can_be_pasted_alone(style):
    pasted = [read(text=text, layout="one", keep_all=True).poems[0] for text in written(style)]
    assert [poem.lines for poem in pasted] == WHOLE


def test_every_poem_in_another_style():
    for shift in range(len(STYLES)):
        styles = [*STYLES, *STYLES][shift:]
        text = "\n\n".join(written(style)[number] for number, style in enumerate(styles[:6]))
        assert [poem.lines for poem in read(text=text).poems] == WHOLE


def test_word_with_an_empty_paragraph_after_each():
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("晚晴集", 0)
    for text in ("自序", DIARY, "目录", *(f"{title}\t{n}" for n, title in enumerate(POEMS))):
        document.add_paragraph(text)
    for row in "\n".join(written("forms and rhyme books")).split("\n"):
        document.add_paragraph(row)
        document.add_paragraph()
    document.save(file)
    poems = read_documents([("file", file.getvalue())]).poems
    assert [(poem.lines, poem.author) for poem in poems] == [(one, "王建国") for one in WHOLE]


def test_a_spreadsheet_whose_cells_hold_dates_and_notes_too():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["日期", "题", "作品", "心得"])
    for title, poem in POEMS.items():
        book.active.append(["2023-05-01", title, f"{couplets(poem)}\n癸卯年春，作于北京。", DIARY])
    book.save(file)
    corpus = read_documents([("file", file.getvalue())])
    assert [(poem.title, poem.lines) for poem in corpus.poems] == list(
        zip(POEMS, WHOLE, strict=True)
    )


def test_what_is_not_taken_is_listed():
    corpus = read(text="\n".join(written("prefaces")))
    assert [left.excerpt for left in report.in_order(corpus)] == [PREFACE] * len(POEMS)
