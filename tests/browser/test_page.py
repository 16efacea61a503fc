"""The report's page, in Chromium with the network off. GTDMC is the path of the binary."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

GTDMC = Path(os.environ["GTDMC"]).resolve()

GARNET = "model.name = 'garnet'\nrun.trajectories = 1000\n"
EXPERIMENTS = {
    "ordinary": GARNET,
    "one horizon": GARNET + "run.horizons = [2500]",
    "24 cases": GARNET
    + """run.horizons = [10, 100]
    [sweep]
    algorithm.name = ['gtd', 'gtd2']
    algorithm.step.power = [0.5, 0.7]
    algorithm.step.scale = [0.01, 0.03, 0.1, 0.3, 1, 3]""",
    "diverged": """model.name = 'baird'
    run.trajectories = 20
    [sweep]
    algorithm = [
        { name = 'td', radius_x = inf, radius_y = inf },
        { name = 'gtd2', radius_x = 32, radius_y = 32 },
        { name = 'tdc', radius_x = inf, radius_y = inf },
    ]
    'algorithm.step.power' = [0]
    'algorithm.step.scale' = [0.01, 0.5]""",
    "zeros": """run.trajectories = 20
    model = { gamma = 0.5, transitions = [[0.5, 0.5], [0.5, 0.5]], rewards = [0, 0] }""",
    "incomplete": GARNET + "run.horizons = [10, 1e12]",
}

# The texts of each figure that leave it or overlap. A box is trimmed to about its letters.
COLLISIONS = """() => [...document.querySelectorAll('svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const boxes = [...svg.querySelectorAll('text')].map(text => {
        const { left, right, top, bottom, width, height } = text.getBoundingClientRect();
        const trim = 0.15 * Math.min(width, height);
        return { text: text.textContent, left: left + trim, right: right - trim,
                 top: top + trim, bottom: bottom - trim };
    });
    const meet = (a, b) => a.left < b.right && b.left < a.right
        && a.top < b.bottom && b.top < a.bottom;
    const leaves = a => a.left < frame.left || a.right > frame.right
        || a.top < frame.top || a.bottom > frame.bottom;
    return boxes.filter(a => leaves(a) || boxes.some(b => a !== b && meet(a, b))).map(a => a.text);
})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--no-sandbox"] if os.geteuid() == 0 else []
        chromium = playwright.chromium.launch(
            executable_path="/usr/bin/chromium", args=flags, chromium_sandbox=not flags
        )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab that fails its test if it logs anything, or asks for more than its own file."""
    context = browser.new_context(offline=True)
    page = context.new_page()
    messages, requests = [], []
    page.on("console", lambda message: messages.append(message.text))
    page.on("pageerror", lambda error: messages.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    assert messages == []
    assert [url for url in requests if url != page.url] == []
    context.close()


def run(folder, experiment, *options):
    """Runs an experiment, writes its page, and returns its report."""
    folder.mkdir(exist_ok=True)
    (folder / "experiment.toml").write_text(experiment)
    command = [GTDMC, "run", "experiment.toml", "-o", "report.json", *options]
    assert subprocess.run(command, cwd=folder, check=False).returncode in (0, 75)
    subprocess.run([GTDMC, "plot", "report.json", "-o", "report.html"], cwd=folder, check=True)
    return json.loads((folder / "report.json").read_text())


def show(page, folder, experiment, *options):
    report = run(folder, experiment, *options)
    page.goto((folder / "report.html").as_uri())
    return report


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_verdict_comes_first_and_no_labels_collide(page, tmp_path, name):
    limit = ["--time-limit", "1"] if name == "incomplete" else []
    report = show(page, tmp_path, EXPERIMENTS[name], *limit)
    verdict = page.locator(".verdict")
    assert ("incomplete" in verdict.inner_text()) == (not report["complete"])
    assert ("diverged" in verdict.inner_text()) == (name == "diverged")
    assert verdict.bounding_box()["y"] < page.locator("h2").first.bounding_box()["y"]
    headings = page.locator("h2").all_inner_texts()
    assert headings == ["Figures", "Tables", "Assumptions", "Experiment"]
    assert page.locator("figure svg").count() == (8 if len(report["cases"]) > 1 else 7)
    assert page.evaluate(COLLISIONS) == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_its_numbers_are_the_reports(page, tmp_path):
    report = show(page, tmp_path, GARNET)
    expected = []
    for horizon in report["cases"][0]["horizons"]:
        mean, error = horizon["gap"]["mean"], 1.96 * horizon["gap"]["std_error"]
        levels = [(q["value"], q["lower"], q["upper"], q["bounds"]) for q in horizon["quantiles"]]
        levels.append((mean, mean - error, mean + error, horizon["mean_bounds"]))
        expected += [(horizon["T"], *level) for level in levels]

    rows = page.locator("table").first.locator("tbody tr").all()
    for row, (t, *estimate, bounds) in zip(rows, expected, strict=True):
        horizon, _, value, interval, *beside = row.locator("td").all_inner_texts()
        assert int(horizon.replace(",", "")) == t
        assert [float(value), *json.loads(interval)] == pytest.approx(estimate, rel=0.005)
        values = [bound["value"] for bound in bounds.values()]
        assert [float(cell) for cell in beside[::3]] == pytest.approx(values, rel=0.005)
        assert beside[2::3] == [bound["verdict"] for bound in bounds.values()]


@pytest.mark.parametrize("name", ["ordinary", "diverged"])
def test_its_experiment_reproduces_the_report(page, tmp_path, name):
    report = show(page, tmp_path / "first", EXPERIMENTS[name])
    again = run(tmp_path / "again", page.locator("pre.experiment").inner_text())
    assert again["cases"] == report["cases"]


def test_names_stay_text(page, tmp_path):
    name = "<img src=x onerror=console.log(1)>.json"
    model = {"gamma": 0.5, "transitions": [[0.5, 0.5], [0.5, 0.5]], "rewards": [0, 1]}
    for file in (name, "plain.json"):
        (tmp_path / file).write_text(json.dumps(model))
    show(page, tmp_path, f"run.trajectories = 20\nsweep.model.file = ['{name}', 'plain.json']")
    assert page.locator("img, script").count() == 0
    for place in ("svg", "table", "summary", "pre"):
        assert name in page.locator(place).first.text_content()
    assert page.evaluate(COLLISIONS) == []


def test_its_style_stays_out_of_a_notebook(page, tmp_path):
    run(tmp_path, GARNET)
    page.set_content("<h1>a</h1><table><tr><td>b</td></tr></table><pre>c</pre><div id=cell></div>")
    looks = """() => ['body', 'h1', 'table', 'td', 'pre'].map(tag => {
        const style = getComputedStyle(document.querySelector(tag));
        return ['font', 'color', 'background', 'margin', 'padding', 'border'].map(k => style[k]);
    })"""
    before = page.evaluate(looks)
    page.evaluate("html => cell.innerHTML = html", (tmp_path / "report.html").read_text())
    assert page.evaluate(looks) == before
    assert page.locator("#cell figure svg").first.is_visible()
