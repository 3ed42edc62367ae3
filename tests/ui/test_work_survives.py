"""Nothing that a person has done is lost."""

import re

from browser import box, changes, choose, poem_on, press, server, settle, tab, visit
from playwright.sync_api import expect


def test_the_desk_and_settings_survive_a_reload_a_cut_the_language_and_a_restart(browser, tmp_path):
    with server(tmp_path / "home") as app:
        page = visit(browser, app.url)
        first = poem_on(page)
        choose(page, "model", "Tiny LSTM")
        second = changes(page, lambda: press(page, "acrostic 春江花月"))
        page.reload()
        expect(box(page, "acrostic")).to_have_value("春江花月")  # its panel is open
        expect(page.locator("#desk .locked")).to_have_count(4)

        page.context.set_offline(True)
        box(page, "topic").fill("断网时写的")
        page.wait_for_timeout(2000)
        page.context.set_offline(False)
        press(page, "中文")
        expect(page.locator("#write")).to_have_text("写诗")
        expect(box(page, "topic")).to_have_value("断网时写的")
        page.wait_for_function("() => localStorage['tuiqiao.unsent'] === '{}'")
        page.context.close()
    with server(tmp_path / "home") as app:
        page = visit(browser, app.url)  # another browser, which has stored nothing
        expect(box(page, "model")).to_have_value("Tiny LSTM")
        expect(box(page, "topic")).to_have_value("断网时写的")
        assert poem_on(page) == second
        assert changes(page, lambda: press(page, "Undo")) == first
        page.context.close()


def test_mends_survive_check_and_a_kept_poem_returns_as_it_was(page):
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "☆ Keep")
    expect(page.locator("#anthology .fold > summary")).to_contain_text("(1)")
    written = poem_on(page)
    tab(page, "Check")
    expect(page.locator("#verdict .wrong")).to_have_count(2)
    faulty = poem_on(page, "verdict")
    for left in (1, 0):
        page.locator("#verdict .wrong").first.click()
        page.locator("#verdict .choice:not(.present)").first.click()
        expect(page.locator("#verdict .wrong")).to_have_count(left)
    mended = poem_on(page, "verdict")
    page.click("#check")
    box(page, "check-form").click()
    page.keyboard.press("Escape")
    page.reload()
    expect(page.locator("#verdict .standing")).to_contain_text("keeps the rules")
    assert (
        poem_on(page, "verdict")
        == mended
        == re.sub(r"\W", "", box(page, "poem-to-check").input_value())
    )
    changes(page, lambda: press(page, "Undo"), "verdict")
    assert changes(page, lambda: press(page, "Undo"), "verdict") == faulty

    box(page, "poem-to-check").fill(
        "登楼\n王之涣\n白日依山尽，黄河入海流。\n欲穷千里目，更上一层楼。"
    )
    choose(page, "check-book", "新韵")
    expect(page.locator("#verdict .paper")).to_contain_text(re.compile("登楼.*新韵"))
    settle(page)
    copied = page.locator("#verdict [data-act=copy]").get_attribute("data-value")
    assert copied.startswith("登楼\n王之涣\n白日")
    press(page, "☆ Keep")
    expect(page.locator("#verdict")).to_contain_text("★ Kept")
    tab(page, "Write")
    expect(page.locator("#anthology .fold > summary")).to_contain_text("(2)")
    page.locator("#anthology .fold > summary").click()
    changes(page, page.locator("#anthology .slip").first.click)
    expect(page.locator("#desk .paper")).to_contain_text(re.compile("登楼.*新韵"))
    assert changes(page, page.locator("#anthology .slip").last.click) == written
    page.locator("#anthology .editor summary").first.click()
    press(page, "Remove")
    expect(page.locator("#anthology .slip")).to_have_count(1)


def test_an_import_is_never_merged_with_the_one_before(page, starter, tmp_path):
    tab(page, "Train")
    report = page.locator("#corpus-report")
    press(page, "Paste poems")
    box(page, "corpus-text").fill("\n".join(map(str, starter[:12])))
    page.click("#read")
    expect(report).to_contain_text(": 12 poems")
    for name, poems in (("one", starter[20:45]), ("two", starter[50:65])):
        (tmp_path / f"{name}.txt").write_text("\n".join(map(str, poems)), encoding="utf-8")
        page.locator("#corpus-files input[type=file]").set_input_files(tmp_path / f"{name}.txt")
        expect(report).to_contain_text(f"{name}: {len(poems)} poems")
    choose(page, "corpus", "Starter")
    expect(report).to_contain_text("Starter")
    expect(report).not_to_contain_text("Encoding")
