"""Words, readings, precedents and the anthology, in a real browser."""

import re
import zipfile

from browser import box, changes, poem_on, press, server, settle, tab, visit
from playwright.sync_api import expect

from poetry_core.corpus.reader import read
from poetry_core.workspace.anthology import Anthology
from poetry_core.workspace.quotas import OWNER
from poetry_core.workspace.workspace import Workspace
from poetry_core.writing.revision import Draft

AUTUMN = "空山新雨后，天气晚来秋。\n明月松间照，清泉石上流。\n竹喧归浣女，莲动下渔舟。\n随意春芳歇，王孙自可留。"


def check(page, text):
    box(page, "poem-to-check").fill(text)
    expect(page.locator("#verdict .character b").first).to_have_text(text[0])
    settle(page)


def test_whole_words_parallels_and_precedents(page):
    tab(page, "Check")
    check(page, AUTUMN)
    desk, before = page.locator("#verdict"), poem_on(page, "verdict")
    desk.locator(".character").nth(11).click()
    expect(desk.locator(".reading")).to_contain_text("moon")
    desk.locator(".extents").get_by_role("button", name="明月", exact=True).click()
    expect(desk.locator(".choice.word.present")).to_contain_text(re.compile(r"bright.*×\d"))
    desk.get_by_text("Parallel words").click()
    expect(desk.locator(".fold [data-value=清风]")).to_be_visible()

    press(page, "Who wrote 明月")
    expect(desk.locator(".precedent")).to_have_count(10)
    press(page, "At a line's end")
    expect(desk.locator("[data-value=end]")).to_have_attribute("aria-pressed", "true")
    assert all(
        line.endswith("明月") for line in desk.locator(".precedent .verse").all_inner_texts()
    )
    desk.locator("[name=phrase]").fill("入海流")
    page.keyboard.press("Enter")
    desk.locator(".precedent summary", has_text="王之涣").click()
    expect(desk.get_by_text("更上一层楼")).to_be_visible()

    page.reload()
    expect(desk.locator(".precedent").first).to_contain_text("入海流")
    after = changes(page, desk.locator("[data-act=put]").first.click, "verdict")
    assert after[:10] + after[12:] == before[:10] + before[12:]
    desk.locator(".character").nth(5).click()
    press(page, "rhyme words")
    expect(desk.locator(".choice.present b")).to_have_text("来秋")
    assert changes(page, desk.locator("[data-act=put]").first.click, "verdict")[:8] == after[:8]
    expect(desk.locator(".standing")).to_contain_text("keeps the rules")


def test_readings_the_nearest_form_couplets_and_craft(page):
    tab(page, "Check")
    desk = page.locator("#verdict")
    check(page, "独上最高峰，行囊日渐重。\n云深不见寺，何处一声钟。")
    press(page, "Pinyin")
    expect(desk.locator(".sound").nth(9)).to_have_text("zhòng")
    desk.locator(".character.wrong").first.click()
    press(page, "chóng")
    expect(desk.locator(".sound").nth(9)).to_have_text("chóng")
    expect(desk.locator(".wrong")).to_have_count(0)

    check(page, "朝辭白帝彩雲間，千里江陵一日還。\n兩岸猿聲啼不，輕舟已過萬重山。")
    expect(desk.locator(".caption")).to_contain_text(re.compile("nearest.*七绝"))
    assert "朝辭白帝彩雲間" in desk.locator("[data-act=copy]").get_attribute("data-value")
    press(page, "a couplet")
    expect(desk.locator(".caption")).to_contain_text("对联")
    check(page, "白日依山尽，黄河入海流。\n欲穷千里目，更上一山楼。")
    expect(desk.locator(".craft")).to_contain_text("重字")


def test_the_anthology_is_edited_searched_exported_and_learned(browser, starter, tmp_path):
    anthology = Anthology(Workspace(tmp_path / "home", OWNER))
    for poem in starter[:26]:
        anthology.keep(Draft(poem))
    with server(tmp_path / "home") as app:
        page = visit(browser, app.url)
        kept, slips = page.locator("#anthology"), page.locator("#anthology .slip")
        kept.get_by_text("My anthology").click()
        expect(slips).to_have_count(24)
        kept.locator(".editor summary").first.click()
        kept.locator("[name=title]").first.fill("小窗")
        kept.locator("[name=dedication]").first.fill("for Anna")
        page.keyboard.press("Enter")
        expect(slips.first).to_contain_text("小窗")
        with page.expect_download() as text:
            press(page, "Export as text")
        exported = read(text=text.value.path().read_text(encoding="utf-8")).poems
        assert len(exported) == 26 and exported[0].title == "小窗"

        kept.locator("[name=query]").fill("anna")
        page.keyboard.press("Enter")
        expect(slips).to_have_count(1)
        with page.expect_download() as word:
            press(page, "Export for Word")
        with zipfile.ZipFile(word.value.path()) as document:
            assert b"for Anna" in document.read("word/document.xml")
        press(page, "Learn its style")
        expect(page.locator("#anthology-news")).to_contain_text("at least")

        kept.locator("[name=query]").fill("")
        page.keyboard.press("Enter")
        expect(slips).to_have_count(24)
        press(page, "Learn its style")
        press(page, "Watch it in the Train tab")
        expect(page.locator("#run .status")).to_contain_text("anthology")
        page.click("#stop")
        assert page.mishaps == []
        page.context.close()
