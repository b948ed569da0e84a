"""The page, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import corrector_for, in_thread

from spacy_biaffine.annotations.entities import read_tags
from spacy_biaffine.annotations.glossary import ENTITY_MEANINGS, MEANINGS
from spacy_biaffine.io.treebanks import read_treebank

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
expect.set_options(timeout=4_000)

LONG = " và ".join(["học sinh đọc sách trong thư viện"] * 10) + "."
MARKUP = "<img src=x onerror=alert(1)> <b>Chim</b> bay &amp; </script>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens tabs of one profile, and fails if one throws or asks another server for anything."""
    context, faults = browser.new_context(locale="en"), []
    context.set_default_timeout(4_000)

    def visit(client, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda note: "Content Security" in note.text and faults.append(note.text)
        )
        page.on("request", lambda sent: sent.url.startswith(client.url) or faults.append(sent.url))
        page.goto(client.url)
        expect(page.locator("#model")).to_contain_text("tiny")
        return page

    yield visit
    context.close()
    assert faults == []


def parse(page, text):
    page.fill("#text", text)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#sentences .word").first).to_be_visible()


def test_a_text_is_shown_and_explained_in_both_languages_by_keyboard(visit, service):
    page = visit(service)
    expect(page.locator("#text")).to_be_focused()
    parse(page, "Học sinh ko đọc sách ở Hà Nội. Trời mưa.")
    words = [
        w
        for s in service("/parse", {"text": page.input_value("#text")})["sentences"]
        for w in s["words"]
    ]
    expect(page.locator(".word .form")).to_have_text([word["text"] for word in words])
    expect(page.locator(".across .arc")).to_have_count(len(words))
    expect(page.locator(".restored em")).to_have_text("không")
    expect(page.locator(".sentence-text mark")).to_have_text("Hà NộiLOC")
    expect(page.locator("td.subject").first).to_have_text("Học sinh")
    for key in ("Tab", "Tab", "Tab", "End", "Home"):
        page.keyboard.press(key)
    expect(page.locator(".explanation").first).to_contain_text("nsubj: subject")
    page.click("#language")
    page.locator(".word").first.hover()
    expect(page.locator(".explanation").first).to_contain_text("nsubj: chủ ngữ")
    page.reload()
    expect(page.locator("html")).to_have_attribute("lang", "vi")
    expect(page.locator("#parse")).to_contain_text("Phân tích")


def test_both_languages_have_every_text_and_meaning(visit, service):
    page, keys = visit(service), "async name => Object.keys((await import(name)).default)"
    english, vietnamese, meanings = (
        page.evaluate(keys, f"/page/languages/{name}.js") for name in ("en", "vi", "meanings-vi")
    )
    assert english == vietnamese
    assert set(meanings) >= {*MEANINGS, *ENTITY_MEANINGS} - {"ROOT", "SPACE", "_SP"}


@pytest.mark.parametrize("width", [340, 1280])
def test_sixty_words_fit_the_screen_with_their_doubts_marked(visit, service, width):
    (sentence,) = service("/parse", {"text": LONG})["sentences"]
    page = visit(service, width)
    parse(page, LONG)
    expect(page.locator(".down .word")).to_have_count(60)
    doubtful = sum(word["arc_prob"] < 0.5 for word in sentence["words"])
    assert page.locator(".arc.doubtful").count() == doubtful > 0
    boxes = page.eval_on_selector_all(
        ".form, .dep, .arc", "nodes => nodes.map(node => node.getBoundingClientRect())"
    )
    assert all(0 <= box["left"] and box["right"] <= width for box in boxes)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_markup_stays_text_and_a_long_text_comes_in_parts(visit, service):
    page = visit(service)
    parse(page, MARKUP + "\n\nTrời mưa." * 34)
    expect(page.locator(".sentence-text").first).to_have_text(MARKUP)
    assert page.locator("main :is(img, b, script)").count() == 0
    expect(page.locator("#sentences article")).to_have_count(30)
    page.click("#more")
    expect(page.locator("#sentences article")).to_have_count(35)


@pytest.fixture
def output(tmp_path):
    return tmp_path / "corrected.conllu"


@pytest.fixture
def correcting(served_nlp, output):
    def start(text, port=0):
        (source := output.with_name("input.txt")).write_text(text, encoding="utf-8")
        return in_thread(served_nlp, corrector_for(served_nlp, source, output), port=port)

    return start


def settle(page):
    expect(page.locator("#correcting")).to_have_attribute("aria-busy", "false")


def press(page, keys):
    for key in keys.split():
        settle(page)
        page.keyboard.press(key)
    settle(page)


def test_a_sentence_is_corrected_by_keyboard_alone(visit, correcting, output):
    with correcting("Bác sĩ ko đọc sách. Trời mưa.") as client:
        page = visit(client)
        forms, labels = page.locator("#draft .form"), page.locator("#draft .dep")
        press(page, "Home s Enter")
        expect(forms).to_have_text(["Bác", "sĩ", "ko", "đọc", "sách", "."])
        press(page, "j End n")
        expect(forms).to_have_text(["Bác sĩ", "ko", "đọc", "sách", ".", "Trời", "mưa", "."])
        press(page, "ArrowRight b")
        expect(page.locator("#draft article")).to_have_count(2)
        press(page, "Shift+Tab Home")
        before = labels.all_inner_texts()
        press(page, "l ArrowDown ArrowDown Escape")
        assert labels.all_inner_texts() != before
        press(page, "u")
        expect(labels).to_have_text(before)
        press(page, "e ArrowDown Enter ArrowRight h ArrowRight ArrowRight Enter t Home Escape m")
        page.fill("#reading", "chẳng")
        press(page, "Control+Enter")
        expect(page.locator("#count")).to_contain_text("2 done, 0 left")
        expect(page.locator("#finished")).to_contain_text("train corrected.conllu")
    first, second = read_treebank(output)
    assert [first.rows[1][column] for column in (1, 2, 3, 6)] == ["ko", "chẳng", "ADJ", "4"]
    assert read_tags(first)[:2] == ["B-PER", "O"] and second.text() == "Trời mưa."


def test_a_sentence_is_corrected_by_mouse_on_a_narrow_screen(visit, correcting, output):
    with correcting("Học sinh đọc sách trong thư viện.\n\n<b>Chim</b> bay.") as client:
        page = visit(client, 360)
        settle(page)
        if "<" in page.inner_text("#draft"):
            page.click("#skip")
        page.locator("#draft .word", has_text="sách").click()
        page.click("#root")
        expect(page.locator("#notice")).to_contain_text("Other arcs that changed")
        page.locator("#draft .word", has_text="Học sinh").click()
        page.click("#pick")
        page.locator("#draft .word", has_text="thư viện").click()
        expect(page.locator(".arc.fixed")).to_have_count(2)
        page.select_option("#entity", "ORG")
        page.select_option("#entity-end", "1")
        expect(page.locator("#draft .sentence-text mark")).to_have_text("Học sinh đọcORG")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.dblclick("#accept", delay=100)
        expect(page.locator("#count")).to_contain_text("1 done, 1 left")
        (saved,) = read_treebank(output)
        assert [saved.rows[word][6] for word in (0, 2)] == ["5", "0"]
        page.click("#back")
        expect(page.locator("#count")).to_contain_text("0 done, 2 left")
        expect(page.locator(".arc.fixed")).to_have_count(2)
        assert output.read_bytes() == b""


def test_a_reload_a_second_tab_and_a_stopped_server_lose_nothing(visit, correcting, output):
    text = "Học sinh đọc sách trong thư viện."
    with correcting(text) as client:
        page, other = visit(client), visit(client)
        press(page, "Home r")
        page.reload()
        expect(page.locator(".word.fixed .form")).to_have_text("Học sinh")
        expect(page.locator("#undo")).to_be_enabled()
    press(page, "Control+Enter")
    expect(page.locator("#problem")).to_contain_text("does not answer")
    with correcting(f"{text}\n\nChim bay cao.", client.port):
        press(page, "Control+Enter")
        press(other, "Control+Enter")
        expect(other.locator("#problem")).to_contain_text("saved already")
        (saved,) = read_treebank(output)
        assert saved.rows[0][6] == "0"
        press(page, "k")
        page.reload()
        expect(page.locator("#finished")).to_contain_text("Only skipped sentences are left: 1")
        page.click("#unskip")
        expect(page.locator("#draft .sentence-text")).to_have_text("Chim bay cao.")
