"""The report as Chromium shows it."""

import json
import random
import shutil

import pytest
import spacy
from playwright.sync_api import sync_playwright
from spacy.tokens import Doc

from spacy_sentscore.report.page import render_report
from spacy_sentscore.workflow.trials import run_trial

MARKUP = "<img/src=x><script>document.title='run'</script>"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def show(browser, path, width=1200):
    """The page, which must ask for no other file and fit its window."""
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    return page


@pytest.mark.parametrize("width", [360, 1200])
def test_the_report_of_fit_opens_with_the_answer(browser, fitted, width):
    page = show(browser, fitted / "report.html", width)
    metrics = json.loads((fitted / "metrics.json").read_text())
    assert page.locator("#answer strong").all_inner_texts() == [
        f"{100 * metrics[model]['test']['f1']:.1f}" for model in ("student", "teacher")
    ]
    box = page.locator("#answer").bounding_box()
    assert box["y"] + box["height"] < 800
    assert page.locator("img").count() == 4
    assert page.locator("#next li").count() == 10
    assert page.locator("#loyalty").is_visible()
    assert "the dev set" not in page.inner_text("body")


@pytest.mark.parametrize(
    ("split", "folder", "note"),
    [
        ("dev", "student", "calibrated the confidences, so those look"),
        ("dev", "model-best", "which chose the checkpoint"),
        ("more", "student", "was trained on"),
    ],
)
def test_a_score_on_seen_texts_says_so(browser, fitted, data, tmp_path, split, folder, note):
    nlp = spacy.load(shutil.copytree(fitted / "student", tmp_path / folder))
    docs = [example.y for example in spacy.training.Corpus(data / f"{split}.spacy")(nlp)]
    docs = [doc for doc in docs if len(doc) > 4]  # short ones recur in all the files
    (tmp_path / "dev.html").write_text(render_report([run_trial(nlp, docs, "x")]), "utf-8")
    assert note in show(browser, tmp_path / "dev.html").inner_text(".note >> nth=0")


@pytest.mark.parametrize("width", [360, 1200])
@pytest.mark.parametrize("n_labels", [8, 83])
def test_long_labels_fit_and_markup_stays_text(browser, tmp_path, width, n_labels):
    labels = [MARKUP, *(f"arrive_time.period_of_day_{i}" for i in range(n_labels - 1))]
    nlp, rng = spacy.blank("en"), random.Random(0)
    patterns = [{"label": label, "pattern": f"w{i}"} for i, label in enumerate(labels)]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    docs = [
        Doc(nlp.vocab, [MARKUP, f"w{rng.randrange(n_labels)}", "x" * 90], ents=["O", tag, "O"])
        for tag in [f"B-{label}" for label in labels] * 3
    ]
    (tmp_path / "report.html").write_text(render_report([run_trial(nlp, docs, MARKUP)]), "utf-8")
    page = show(browser, tmp_path / "report.html", width)
    assert sorted(page.locator("#labels tbody th").all_inner_texts()) == sorted(labels)
    assert MARKUP in page.inner_text("h1")
    assert MARKUP in page.inner_text("#label dd")
    assert page.locator("script").count() == 0
