"""A result matches the controls beside it, and a refusal is given in its place."""

import re

from browser import box, changes, choose, drag, plotted, press, settle, tab, upload
from playwright.sync_api import expect


def test_any_change_redraws_and_a_refusal_clears_the_result(page):
    tab(page, "Inside")
    bars = page.locator("#next button.bar")
    expect(bars.first).to_be_visible()
    before = page.locator("#next .parts").text_content()
    box(page, "next-temperature").fill("0.3")
    expect(page.locator("#next .parts")).not_to_have_text(before)
    page.locator("#next-temperature").get_by_test_id("reset-button").click()
    expect(page.locator("#next .parts")).to_have_text(before)
    page.locator("#next-form").get_by_label("七绝").click()
    expect(page.locator("#next .notice")).to_contain_text("七绝")
    expect(bars).to_have_count(0)


def test_what_an_example_sets_is_in_sight_and_gives_way_to_the_sliders(page):
    changes(page, lambda: press(page, "the tune"))
    expect(box(page, "tune")).to_have_value(re.compile("^浣溪沙"))
    expect(page.locator("#in-force")).to_contain_text("浣溪沙")
    box(page, "length").fill("5")
    expect(page.locator("#in-force .chip")).to_have_count(0)
    assert len(changes(page, lambda: page.click("#write"))) == 20


def test_a_rebuild_uses_the_source_asked_for_and_reaches_every_view(page, tmp_path):
    tab(page, "Embeddings", "Cosine")
    choose(page, "cosine-source", "CBOW")
    expect(page.locator("#cosines .source")).to_contain_text("Starter")
    tab(page, "Routes to meaning")
    expect(page.locator("#routes .figure")).to_have_count(7)
    press(page, "Build the counts")
    box(page, "prose").fill("小猫喜欢吃鱼。小狗喜欢吃肉。")
    page.click("#build-prose")
    expect(page.locator("#route-working")).to_contain_text("From 12 tokens")
    (tmp_path / "blank.txt").write_text("\n")
    upload(page, "build-files", tmp_path / "blank.txt")
    expect(page.locator("#routes .notice")).to_contain_text("blank.txt")
    expect(page.locator("#routes")).to_contain_text("the pasted prose")
    tab(page, "Cosine")
    expect(page.locator("#cosines .source")).to_contain_text("the pasted prose")
    tab(page, "Routes to meaning")
    page.click("#build")
    expect(page.locator("#routes")).to_contain_text("built from: Starter")


def test_the_map_rings_what_was_asked_and_keeps_its_zoom(page):
    tab(page, "Embeddings")
    plotted(page, "map")
    plot, chosen = page.locator("#map .figure"), page.locator("#token .big")
    expect(plot).to_be_in_viewport(ratio=0.95)
    drag(page, plot.locator(".nsewdrag"))
    page.wait_for_function("() => !document.querySelector('#map .figure').layout.xaxis.autorange")
    zoom = plot.evaluate("plot => plot.layout.xaxis.range")
    x, y = plot.evaluate("""plot => {
        const area = plot.querySelector('.nsewdrag').getBoundingClientRect();
        const dots = [...plot.querySelectorAll('.trace:first-child .point')].map(dot => dot.getBoundingClientRect());
        const dot = dots.find(d => d.left > area.left + 9 && d.right < area.right && d.top > area.top + 9 && d.bottom < area.bottom);
        return [dot.x + dot.width / 2, dot.y + dot.height / 2];
    }""")
    page.mouse.move(x, y)
    page.wait_for_timeout(500)
    page.mouse.click(x, y)
    expect(chosen).not_to_have_text("月")
    settle(page)
    assert plot.evaluate("plot => plot.layout.xaxis.range") == zoom

    press(page, "Vectors, axes")
    box(page, "map-count").fill("50")
    box(page, "search").fill("鹭")
    page.get_by_label("t-SNE").click()
    page.wait_for_function("""() => {
        const { data, layout } = document.querySelector('#map .figure');
        return !layout.xaxis.title.text && data.at(-2).customdata[0] === '鹭';
    }""")
    page.get_by_label("3-D").last.click()
    page.wait_for_selector("#map .gl-container canvas")
    settle(page)
    drag(page, plot)
    settle(page)
    expect(chosen).to_have_text("鹭")
    box(page, "search").fill("x")
    expect(page.locator("#map .notice")).to_contain_text("No character here means")
    expect(plot).to_have_count(0)


def test_the_train_tab_opens_calm_and_refuses_what_cannot_apply(page):
    tab(page, "Train")
    expect(page.locator("#plan")).to_contain_text("Learn my style")
    expect(page.locator("#corpus-files")).to_be_in_viewport()
    box(page, "seconds").fill("")
    box(page, "seconds").press_sequentially("20", delay=400)
    settle(page)
    expect(page.locator(".notice:visible, .toast-body")).to_have_count(0)
    page.get_by_label("Learn my style").click()
    page.click("#race")
    expect(page.locator("#train-status .notice")).to_contain_text("no four to race")
    page.get_by_label("Textbook network").click()
    page.locator("#arch").get_by_label("GRU").click()
    expect(page.locator("#plan")).to_contain_text("Textbook network: GRU")
    page.click("#race")
    expect(page.locator("#run .status")).to_contain_text(re.compile("Race on Starter.*1/4"))
    page.click("#stop")
    expect(page.locator("#run .status")).to_contain_text("Stopped: 0 of 4 finished")
    expect(page.locator("#run")).to_contain_text("Go on with the race")
