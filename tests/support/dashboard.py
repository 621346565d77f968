"""A real dashboard on loopback, and a visitor who uses it in Chromium."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from urllib.parse import urlsplit

from tests.support.neo4j_server import free_port

_IDLE = """() => {
    const app = document.querySelector('[data-testid="stApp"]');
    return app?.dataset.testScriptState === 'notRunning' && app.dataset.testConnectionState === 'CONNECTED'
        && document.querySelector('[data-testid="stMain"] [data-testid="stElementContainer"]')
        && !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]');
}"""


@contextlib.contextmanager
def serving(folder, *options, port=None, environment=None):
    """Gives the address. The server is killed outright at the end, as a crash would."""
    port = port or free_port()
    command = [sys.executable, "-m", "alloyatlas", "ui", "-w", str(folder), "--port", str(port), *map(str, options)]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, env=os.environ | (environment or {}), stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 120
            while process.poll() is None and time.monotonic() < deadline:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()
            log.seek(0)
            print(log.read())


class Visitor:
    """`trouble` collects script errors, dialogs and any request that would leave the machine, which is blocked."""

    def __init__(self, browser, address):
        self.address, self.trouble = address, []
        self.page = browser.new_context(viewport={"width": 1440, "height": 1100}).new_page()
        self.page.set_default_timeout(30_000)
        self.page.on("pageerror", lambda error: self.trouble.append(str(error)))
        self.page.on("dialog", lambda dialog: (self.trouble.append(dialog.message), dialog.dismiss()))
        self.page.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), self._block)
        self.main = self.page.get_by_test_id("stMain")

    def _block(self, route):
        self.trouble.append(route.request.url)
        route.abort()

    def settle(self):
        for _ in range(2):  # A run may be about to start, or may ask for another.
            self.page.wait_for_timeout(150)
            self.page.wait_for_function(_IDLE)
        assert self.page.get_by_test_id("stException").all_inner_texts() == []
        return self

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        return self.settle()

    def go(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
        return self.settle()

    def type(self, label, text, key="Enter"):
        field = self.main.get_by_label(label, exact=True).and_(self.page.locator("input, textarea")).last
        field.fill(text)
        if key:
            field.press(key)
        return self.settle()

    def choose(self, label, option):
        field = self.main.get_by_role("combobox", name=label).last
        field.click()
        field.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.page.evaluate("document.activeElement.blur()")
        return self.settle()

    def click(self, text):
        self.main.locator("button, summary").filter(has=self.page.get_by_text(text, exact=True)).first.click()
        return self.settle()

    def upload(self, *paths):
        self.main.locator("input[type=file]").last.set_input_files(paths)
        self.page.wait_for_timeout(700)
        return self.settle()

    def download(self, text):
        with self.page.expect_download() as coming:
            self.click(text)
        return coming.value.path().read_bytes()

    def tick(self, table=0, row=0):
        """Tables are drawn on a canvas."""
        grid = self.main.get_by_test_id("stDataFrameResizable").nth(table)
        grid.click(position={"x": 16, "y": 50 + 33 * row})
        return self.settle()

    def sees(self, text):
        self.main.get_by_text(text).first.wait_for(state="attached", timeout=120_000)
        return self.settle()

    def cells(self, table=0):
        """The visible rows of a table, from the copy that it keeps for screen readers."""
        rows = self.main.get_by_test_id("stDataFrame").nth(table).locator("tbody tr")
        rows.first.wait_for(state="attached")
        return [row.locator("td").all_text_contents() for row in rows.all()]
