"""The page's jobs, in Chromium, in Chromium as a phone, and in Firefox."""

import io
import threading
from types import SimpleNamespace

import docx
import pytest
from selenium.webdriver import Keys

import browsers
from numbered import Numbered, steps
from office import run, word_file
from tgcm_tf.cli import main
from tgcm_tf.web import HttpServer, create_app, jobs

MARKUP = '<img src="x" onerror="document.title = 1">'
ONE, TWO, THREE, FOUR, COPPER = steps(1, 2, 3, 4, -7)
SOUND, MOVED = " ".join(steps(11, 12, 13)), " ".join(steps(7, 5, 6))
LINKED = "This is *step 2* of [the plan](plan.md)."
DRAFT = f"# 📚 Plan\n\n{SOUND}\n\n📚 {ONE} {LINKED} {COPPER} {THREE}\n\n{MOVED}\n"
SHEET = f"Q1. Arrange the sentences.\nA. {TWO}\nB. {ONE}\nC. {THREE}\n(a) BAC (b) ABC\n"


@pytest.fixture(scope="module", params=browsers.KINDS)
def browser(request, tmp_path_factory):
    with browsers.start(request.param, downloads := tmp_path_factory.mktemp("downloads")) as started:
        yield browsers.Page(started, request.param, downloads)


def serve():
    """A server of `Numbered`, which stops at a sentence with the word "wait" until the `gate` is opened."""
    model, gate = Numbered(sure=4), threading.Event()
    reading = model._engine.reading
    model._engine.reading = lambda sentences: ("wait" in sentences[0] and gate.wait(60), reading(sentences))[1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jobs, "load", lambda *_, **__: Numbered(sure=0))
        server = HttpServer(create_app(model), port=0)
    return SimpleNamespace(url=server.url, gate=gate, stop=server.stop)


@pytest.fixture(scope="module")
def server():
    yield (server := serve())
    server.stop()


@pytest.fixture
def page(browser, server, numbered):
    server.gate.clear()
    browser.open(server.url)
    yield browser
    server.gate.set()
    fetched = browser.run("return performance.getEntriesByType('resource').map(each => each.name)")
    assert [url for url in fetched if not url.startswith("http://127.0.0.1:")] == []
    assert browser.run("sessionStorage.clear(); return window.faults ?? []") == []
    assert browser.run("return document.documentElement.scrollWidth <= outerWidth")


def printed(text, save, capsys, *words):
    capsys.readouterr()
    assert main(["order", str(save(text, "pasted")), *words]) == 0
    return capsys.readouterr().out


def test_each_example_gets_an_answer_from_the_presets(browser, web):
    browser.open(web.url)
    for job, shown in {"order": ".scored", "review": ".finding", "solve": ".card li", "quiz": ".card details"}.items():
        browser.press(f"[data-example={job}]")
        assert browser.wait(shown) and browser.output()
        browser.keep(job)
    browser.ask("solve", browser.output())
    assert browser.status().endswith(" answered.")
    browser.run("sessionStorage.clear()")


def test_a_review_marks_the_draft_and_gives_the_mended_source(page):
    page.ask("review", DRAFT)
    assert page.status() == "2 findings."
    assert page.texts("mark") == [COPPER, *steps(7)]
    assert "\n".join(page.texts(".draft > p")) == page.output() == DRAFT
    page.press(".accept")
    page.press(".dismiss", 1)
    assert page.until(lambda: page.texts(".said") == ["Accepted.", "Dismissed."])
    mended = DRAFT.replace(f"{COPPER} ", "")
    assert page.copied() == mended
    page.keep("accepted")
    page.press(".undo")
    page.until(lambda: page.output() == DRAFT)
    page.keys("z", control=True)
    page.until(lambda: page.output() == mended)
    page.press(".undo", 1)
    page.press(".accept-all")
    assert page.download(".download", "mended.md").decode() == mended.replace(MOVED, " ".join(steps(5, 6, 7)))


def test_a_suggestion_that_would_break_markup_says_so(page):
    page.ask("review", text := f"# Plan\n\n{ONE} *{TWO} {COPPER}* {THREE}")
    page.press(".accept")
    assert page.output() == text
    assert page.texts(".said")[0].startswith("Not applied")


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        ("hello", "Nothing was checked.", "Not checked: 1 with one sentence or less."),
        (
            f"{SOUND}\n\n```\nx\n```",
            "No findings.",
            "Checked 1 paragraph for stray, misplaced and repeated sentences.Not checked: 1 code",
        ),
        (
            f"# A\n\n{SOUND}\n\n<!-- Open\n\n{MOVED}",
            "No findings, but some of the text was not checked.",
            "Line 5: <!-- is never",
        ),
        (SHEET, "This is a job for Solve.", "looks like a sheet"),
    ],
    ids=["word", "sound", "unreadable", "sheet"],
)
def test_an_all_clear_says_what_was_checked(text, status, said, page):
    page.ask("review", text)
    assert page.status() == status
    assert said in page.texts(".summary")[0]


def test_another_language_gets_no_all_clear(browser, web):
    browser.open(web.url)
    browser.ask("review", "Le chien est parti ce matin. Il est revenu très fatigué le soir.")
    assert browser.status() == "Nothing was checked."
    assert "1 in another language" in browser.texts(".summary")[0]
    browser.run("sessionStorage.clear()")


def test_less_certain_findings_come_on_request_and_choices_stay(page):
    page.ask("review", f"{DRAFT}\n{' '.join(steps(20, 21, 22, 24, 23, 25, 26, 27))}")
    assert page.status() == "2 findings."
    page.press(".accept")
    page.press(".more")
    page.until(lambda: page.status() == "3 findings.")
    assert page.output().count("Copper") == 0


def test_solving_gives_a_key_and_counts_what_was_not_read(page):
    page.ask("solve", f"{SHEET}\nQ2. Arrange the sentences.\nA. {ONE}\nA. {TWO}\nC. {THREE}")
    assert page.status() == "1 question answered. 1 could not be read."
    assert page.copied() == "1. (a) B A C\n2. Not answered\n"
    (line,) = page.texts(".unread .line")
    page.press(".unread .line")
    selected = page.run(
        "const box = document.activeElement; return box.value.slice(box.selectionStart, box.selectionEnd)"
    )
    index = int(line.split()[1]) - 1
    assert selected == page.text.split("\n")[index] == page.texts("#numbers div")[index]


def test_prose_in_solve_and_a_sheet_in_review_point_to_the_other_job(page):
    page.ask("solve", DRAFT)
    assert (page.status(), page.texts(".card")) == ("This looks like prose, and not a sheet of questions.", [])
    page.press(".other-job")
    assert page.wait("mark")
    page.ask("review", SHEET)
    page.press(".other-job")
    assert page.wait(".card:has(li) h2") == ["Question 1: (a) B A C"]


def test_results_stream_in_and_stop_keeps_them(page):
    page.ask("review", f"{MOVED}\n\n# Next\n\nWe wait here. It is so.\n\n{SOUND}")
    page.until(lambda: page.texts("#progress") == ["1 of 3 paragraphs"])
    assert page.in_view("#status") and page.in_view("#cancel")
    assert page.kind != "phone" or min(page.box("#cancel")[side] for side in ("width", "height")) >= 44
    page.keep("busy")
    page.press("#cancel")
    assert page.status() == "Stopped after 1 of 3 paragraphs. 1 finding so far."
    page.press(".accept")
    assert page.output().startswith(" ".join(steps(5, 6, 7)))


def test_a_server_that_stops_is_named_and_leaves_no_stale_figure(browser, monkeypatch):
    monkeypatch.setattr("tgcm_tf.web.server._GRACE_SECONDS", 0.01)
    server = serve()
    try:
        browser.open(server.url)
        browser.ask("order", f"{TWO} {ONE}\n\nWe wait here. It is so.")
        browser.run("document.querySelector('#answer').scrollIntoView()", browser.wait(".sentence"))
        browser.wait(".scored")
    finally:
        server.stop()
        server.gate.set()
    assert browser.status().startswith("Stopped after 1 of 2 paragraphs.")
    assert browser.wait("#error")[0].startswith("The server")
    browser.press(".down")
    browser.until(lambda: browser.texts(".confidence, .flow, .link") == ["Confidence unknown", "Flow unknown", "", ""])
    assert "cannot be reached" in browser.texts("#error")[0]
    browser.run("sessionStorage.clear()")


def test_a_result_hides_when_its_text_changes_and_the_draft_survives_a_reload_and_an_example(page):
    page.ask("review", DRAFT)
    page.wait("mark")
    page.paste(edited := f"{DRAFT}More.")
    assert (page.texts("mark"), len(page.texts("#outdated"))) == ([], 1)
    page.press("[data-example=solve]")
    page.press("[data-example=order]")
    page.browser.refresh()
    assert page.text.startswith("She wheeled")
    page.press("#restore")
    assert page.text == edited


def test_copying_an_order_gives_what_the_command_prints(page, save, capsys):
    text = f"# Plan\n\n{THREE} {ONE}\n{LINKED}\n\n1. {FOUR}\n2. {THREE}\n\n```\nb. a.\n```\n"
    page.ask("order", text)
    assert page.copied() == printed(text, save, capsys) != text
    assert page.texts("#reading")[0].startswith("Read as: Markdown.")
    page.press(".down")
    page.until(lambda: page.output().startswith(f"# Plan\n\n{LINKED} {ONE}\n{THREE}\n"))
    page.ask("order", text := f"{SHEET}\nQ2. Arrange them.\nA. {FOUR}\nB. {THREE}\nC. {ONE}")
    page.run("delete Navigator.prototype.clipboard")
    assert page.copied() == printed(text, save, capsys)


def test_the_user_can_change_how_text_is_read_and_the_model(page):
    page.ask("order", text := f"<div> opens step 2 and </div> ends it. {ONE}")
    page.status()
    assert page.texts("#reading")[0].startswith("Read as: HTML.")
    page.choose("format", "prose")
    page.until(lambda: page.texts(".sentence bdi") == [ONE, text.removesuffix(f" {ONE}")])
    page.run("document.querySelector('#answer').scrollIntoView()")
    assert page.wait(".scored .confidence") == ["Confidence 98%"]
    page.choose("model", "bundled")
    page.until(lambda: page.texts(".scored .confidence") == ["Confidence 50%"])


def test_figures_are_probabilities_and_one_sentence_has_none(page):
    page.choose("model", "bundled")  # to which every order is as likely as the next
    page.ask("order", "\n".join(steps(*range(30))))
    assert page.wait(".scored .confidence") == ["Confidence under 1%"]
    assert [int(each.split()[1][:-1]) for each in page.texts(".link")[:-1]] == [
        pytest.approx(100 / left, abs=0.51) for left in range(30, 1, -1)
    ]
    page.ask("order", ONE)
    assert (page.status(), page.texts(".confidence")) == ("Nothing was ordered.", [])


def test_moving_keeps_the_list_still_and_the_sentence_in_view_and_can_be_undone(page):
    page.all("#text")[0].send_keys("\n".join(best := [f"Go {n}." for n in range(16)]))
    page.press("#order")
    page.wait(".scored")
    page.run("document.querySelector('#answer').scrollIntoView()")
    top = page.box(".sentences")["top"]
    page.press(".down")
    page.until(lambda: page.texts(".scored .confidence") == ["Confidence 1%"])
    assert (page.box(".sentences")["top"], page.texts(".sentence bdi")[:2]) == (top, best[1::-1])
    page.all(".sentence")[1].send_keys(Keys.DOWN)
    page.keys(Keys.DOWN * 12)
    assert page.texts(".sentence bdi")[14] == best[0] and page.in_view(".sentence", 14)
    page.keys("z", control=True)
    assert (page.texts(".sentence bdi")[13], page.text) == (best[0], "\n".join(best))
    page.press(".reset")
    assert page.texts(".sentence bdi") == best


def test_a_drag_to_the_edge_scrolls(page):
    page.ask("order", "\n".join(best := steps(*range(16))))
    page.wait(".scored")
    page.run("document.querySelector('.sentences').scrollIntoView(); scrollBy(0, -100)")
    grip, bottom = page.box(".grip"), page.run("return innerHeight") - 4
    x, y = int(grip["x"] + 10), int(grip["y"] + 10)
    finger = (actions := page.pointer()).pointer_action.move_to_location(x, y).pointer_down()
    for height in y + 40, y + 80, bottom - 30, bottom:
        finger.move_to_location(x, height)
    actions.perform()
    page.until(lambda: page.texts(".sentence bdi")[-1] == best[0])
    actions.clear_actions()
    page.keys("z", control=True)
    assert page.texts(".sentence bdi") == best


def test_a_file_is_opened_or_dropped_and_its_result_downloaded(page, save):
    page.all("#file")[0].send_keys(str(save(DRAFT.replace("\n", "\r\n"), "plan.md")))
    page.until(lambda: page.text == DRAFT)
    page.press("#review")
    page.press(".accept")
    assert page.download(".download", "plan.mended.md").decode() == DRAFT.replace(f"{COPPER} ", "").replace(
        "\n", "\r\n"
    )
    drop = """const dataTransfer = new DataTransfer(); dataTransfer.items.add(new File([arguments[0]], arguments[1]));
        const event = Object.defineProperty(new Event("drop", {bubbles: true}), "dataTransfer", {value: dataTransfer});
        document.body.dispatchEvent(event)"""
    page.run(drop, "%PDF-1.7", "a.pdf")
    assert "is a PDF" in page.wait("#error")[0]
    page.run(drop, html := f"<b>Plan</b><p>{MOVED}</p>", "a.html")
    page.until(lambda: page.text == html)
    page.press("#order")
    assert page.download(".download", "a.ordered.txt").decode() == "\n".join(["Plan", "", *steps(5, 6, 7), ""])
    page.all("#text")[0].send_keys(Keys.CONTROL, "a")
    page.keys("Go.")
    assert (page.text, page.all("#format")[0].get_property("value")) == ("Go.", "")


def test_a_word_file_comes_back_with_comments(page, save):
    body = f"<w:p>{run(SOUND)}</w:p><w:p>{run(f'{ONE} {TWO} {COPPER} {THREE}')}</w:p>"
    page.all("#file")[0].send_keys(str(save(word_file(body), "plan.docx")))
    page.until(lambda: COPPER in page.text)
    page.press("#review")
    document = docx.Document(io.BytesIO(page.download(".comments", "plan.review.docx")))
    assert [each.text.partition(" (")[0] for each in document.comments] == ["May not belong"]
    assert COPPER in [each.text for each in document.paragraphs[1].runs]


def test_the_empty_and_error_states(page):
    page.ask("order", " ")
    assert page.texts("#status") == ["There is no text yet. Paste some, or try an example."]
    page.ask("order", "A line.\n" * 101)
    assert page.wait("#error") == ["Line 1: more than 100 sentences. Split it into paragraphs."]
    assert page.in_view("#error")
    page.keep("error")


@pytest.mark.parametrize(
    ("job", "text"),
    [
        ("order", f"She typed {MARKUP} and {'w' * 80}.\nAna sat down."),
        ("review", f"{ONE} {TWO} Copper is {MARKUP} there. {THREE}"),
        ("solve", f"A. She typed {MARKUP} there.\nB. Ana sat down.\n(a) BA (b) {MARKUP}"),
    ],
    ids=["order", "review", "solve"],
)
def test_text_stays_text(job, text, page):
    page.ask(job, text)
    page.status()
    assert MARKUP in page.texts("#result")[0]
    assert page.all("img") == []
