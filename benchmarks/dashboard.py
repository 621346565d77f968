"""How long the dashboard's pages take to answer in Chromium, once warm."""

import shutil
import statistics
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.common import prose, python, scratch, table
from benchmarks.scale import STORES, empty_store, run
from tests.support.dashboard import Visitor, serving

REPEATS = 3
PAGES = ("Charts", "Relations", "Cypher", "Train", "New design", "Runs and lab", "History", "Data and export")
QUESTIONS = {
    "Search": "Formula or grade",
    "Alloy": "Alloy",
    "One alloy": "Alloy",
    "Maps": "Alloy",
    "New record": "Alloy",
}
_SPEC = {
    "composition": {"basis": "at", "balance": "Ni", "elements": {"Al": [2, 20], "Co": 20, "Cr": 20, "Fe": 20}},
    "objectives": [{"quantity": "hardness", "goal": "max"}],
    "search": {"generations": 10},
}
_WATCH = """() => {
    const app = document.querySelector('[data-testid="stApp"]');
    window.answered = new Promise(resolve => new MutationObserver(() => {
        if (app.dataset.testScriptState === 'notRunning') requestAnimationFrame(() => resolve(Date.now()));
    }).observe(app, {attributeFilter: ['data-test-script-state']}));
}"""


def seconds(visitor: Visitor, act: Callable[[], object]) -> float:
    """From the click or the key to the first frame after the page's script has finished."""
    visitor.page.evaluate(_WATCH)
    start = time.time()
    act()
    taken = visitor.page.evaluate("window.answered") / 1000 - start
    visitor.settle()
    return float(taken)


def measure(folder: Path, environment: Mapping[str, str], collection: str) -> dict[str, float]:
    script = f"import alloyatlas; alloyatlas.open({str(folder)!r}).design({_SPEC | {'collection': collection}})"
    python("-c", script, environment=environment)
    found: dict[str, list[float]] = {}
    with serving(folder, environment=environment) as address, sync_playwright() as playwright:
        visitor = Visitor(playwright.chromium.launch(executable_path=shutil.which("chromium")), address).open()
        for turn in range(REPEATS + 1):
            for title in (*PAGES, *QUESTIONS):
                link = visitor.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True)
                taken = seconds(visitor, link.click)
                if title in QUESTIONS:
                    # Each time a new alloy, so that no answer comes from a cache.
                    field = visitor.main.get_by_role("textbox", name=QUESTIONS[title], exact=True)
                    field.fill(f"Al{0.3 + 0.2 * turn + 0.01 * (title == 'Maps'):.2f}CoCrFeNi")
                    taken = max(taken, seconds(visitor, partial(field.press, "Enter")))
                found.setdefault(title, []).append(taken)
    return {title: statistics.median(times[1:]) for title, times in found.items()}


def report(data: Path) -> Iterator[str]:
    with scratch() as workspace:
        workspace.load_datasets(*(card["name"] for card in workspace.datasets()))
        columns = [measure(workspace.folder, {}, "mpea")]
    for store in STORES:
        with empty_store(store, 100_000) as (folder, environment):
            run("Import", folder, environment)
            columns.append(measure(folder / "atlas", environment, "synthetic"))
    yield prose(
        """Seconds from a click to the finished page in Chromium, on the same two cores, as the median of three visits
        after a first. Where a page takes an alloy, it is the longer of opening the page and answering for a new one."""
    )
    header = ["Page", "Every published set", *(f"100,000 records: {store}" for store in STORES)]
    yield table(header, [(title, *(round(column[title], 2) for column in columns)) for title in columns[0]])
