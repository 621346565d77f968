"""Redraw the manual's images from synthetic records: `python -m benchmarks.screenshots`."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.common import scratch
from tests.support.dashboard import Visitor, serving
from tests.support.synthetic import synthetic_rows, write_rows

SPEC = {
    "collection": "synthetic",
    "composition": {
        "basis": "at",
        "step": 0.5,
        "elements": {"Al": [2, 25], "Cr": [15, 35], **dict.fromkeys(("Co", "Fe", "Ni"), (19, 30))},
    },
    "processing": {"routes": ["casting"]},
    "objectives": [{"quantity": "hardness", "goal": "max"}, {"quantity": "icorr", "goal": "min"}],
    "search": {"generations": 60, "population": 30},
}


def main() -> None:
    rows = list(synthetic_rows(150))
    amounts = {heading: 20 for heading in rows[0] if heading.endswith("(at%)")}
    rows += [
        rows[i] | amounts | {"id": f"S-{i + 1}", "phases": "BCC", "hardness (HV)": hardness, "icorr (uA/cm2)": icorr}
        for i, (hardness, icorr) in enumerate([(436, 1.1), (365, 0.94), (424, 1.02)])
    ]
    with scratch() as workspace, sync_playwright() as playwright:
        workspace.import_file(write_rows(workspace.folder / "synthetic.csv", rows))
        workspace.design(SPEC)
        with serving(workspace.folder) as address:
            visitor = Visitor(playwright.chromium.launch(executable_path=shutil.which("chromium")), address)

            def shoot(name: str, height: int) -> None:
                visitor.page.set_viewport_size({"width": 1400, "height": height})
                visitor.page.wait_for_timeout(2500)
                visitor.page.screenshot(path=Path("docs/images", f"{name}.png"))

            visitor.open("alloy?formula=AlCoCrFeNi")
            shoot("alloy", 1200)
            visitor.go("One alloy").type("Alloy", "Al0.5CoCrFeNi").type("Route", "casting").sees("Nearest measured")
            shoot("predict", 900)
            visitor.go("Runs and lab").sees("To the lab")
            shoot("design", 900)


if __name__ == "__main__":
    main()
