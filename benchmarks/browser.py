"""The dashboard in Chromium, beside a Streamlit app that has one filter and one chart."""

from __future__ import annotations

import os
import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.episode_logs import write_episodes
from benchmarks.harness import REWARDBOARD, Ratio, Timing, median

EPISODES = 1_000_000
CHANGES = 60  # of fewer, the 95th percentile is little more than the slowest
VISITS = 3
_TIMEOUT_MS = 300_000

MINIMAL_APP = """
import plotly.graph_objects as go
import streamlit as st

first = st.number_input("From episode", 1)
st.plotly_chart(go.Figure(go.Scatter(x=list(range(first, first + 100)), y=[n % 7 for n in range(100)])))
"""

# Resolves with the milliseconds from the Enter key until the script has ended and every chart is redrawn.
_TIME_NEXT_RERUN = """() => {
    window.rerun = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error("the page did not rerun")), 30_000);
        const app = document.querySelector("[data-test-script-state]");
        let start, ran = false;
        addEventListener("keydown", () => (start = performance.now()), { once: true, capture: true });
        const watcher = new MutationObserver((changes) => {
            // A quick script can end before the page has shown it as running.
            const redrawn = changes.some(({ target }) => target.closest(".js-plotly-plot"));
            ran ||= start && (redrawn || app.dataset.testScriptState !== "notRunning");
            if (!ran || app.dataset.testScriptState !== "notRunning") return;
            if (document.querySelector('.rb-chart[aria-busy="true"]')) return;
            watcher.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
        });
        const attributeFilter = ["data-test-script-state", "aria-busy"];
        watcher.observe(app, { subtree: true, childList: true, attributeFilter });
    });
}"""


def measure(scratch: Path) -> list[Ratio]:
    (scratch / "minimal.py").write_text(MINIMAL_APP)
    write_episodes(scratch / "run" / "episodes.jsonl", EPISODES)
    minimal = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        str(scratch / "minimal.py"),
        "--server.headless=true",
    ]
    minimal += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--server.port"]
    demo = [*REWARDBOARD, "--no-browser", "--port"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        first_charts = [
            median([_launch_to_chart(browser, command, scratch) for _ in range(VISITS)])
            for command in (demo, minimal)
        ]
        with _serving([*REWARDBOARD, str(scratch / "run"), "--no-browser", "--port"], scratch) as url:
            with browser.new_page() as page:  # as a user would, let the front page's checks finish first
                page.goto(url)
                page.wait_for_selector(".rb-answer", timeout=_TIMEOUT_MS)
            ours = _filter_change(browser, f"{url}/signals")
        with _serving(minimal, scratch) as url:
            theirs = _filter_change(browser, url)
    return [
        Ratio("launch to first chart, on the demo", first_charts[0], first_charts[1], times_as_long=1.5),
        Ratio("a filter change at 1M episodes, 95th percentile", ours, theirs, times_as_long=4),
    ]


def _launch_to_chart(browser: Browser, command: Sequence[str], scratch: Path) -> Timing:
    with browser.new_page() as page:
        start = time.perf_counter()
        with _serving(command, scratch) as url:
            _open(page, url)
            return Timing(time.perf_counter() - start)


def _filter_change(browser: Browser, url: str) -> Timing:
    """Every change asks for a range that has not been seen, and that keeps nearly all the episodes."""
    seconds = []
    with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
        _open(page, url)
        for change in range(CHANGES):
            page.wait_for_timeout(1000)
            box = page.get_by_label("From episode")
            box.fill(str(1000 * (change + 1)))
            page.evaluate(_TIME_NEXT_RERUN)
            box.press("Enter")
            seconds.append(page.evaluate("window.rerun") / 1000)
    return Timing(statistics.quantiles(seconds, n=20, method="inclusive")[-1])


def _open(page: Page, url: str) -> None:
    page.goto(url, wait_until="commit")
    page.wait_for_selector(".js-plotly-plot .main-svg", state="attached", timeout=_TIMEOUT_MS)


@contextmanager
def _serving(command: Sequence[str], scratch: Path) -> Iterator[str]:
    """Runs `command PORT` until the block ends."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {
        "REWARDBOARD_CACHE_DIR": str(scratch / "cache"),
        "XDG_DATA_HOME": str(scratch),
    }
    with subprocess.Popen([*command, str(port)], stdout=subprocess.DEVNULL, env=environment) as server:
        try:
            while not _is_listening(port):
                if server.poll() is not None:
                    raise subprocess.CalledProcessError(server.returncode, command)
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
