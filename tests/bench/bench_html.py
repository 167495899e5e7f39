"""`programs/many_regions.c` gives 256 threads × 5,000 regions, and `programs/many_events.c` a trace of 100 million
events. Writing is the wall time of `pomp report`. The page's times are the CPU time of headless Chromium's main
thread, up to the next frame.
"""
import time

from browser import start_browser
from measuring import PROGRAMS, fresh_run

NEXT_FRAME = "; requestAnimationFrame(() => setTimeout(arguments[0]))"


def write(work, name):
    path = work.folder / f"out.{name}"
    start = time.perf_counter()
    work.run("pomp", "report", f"--format={name}", "-o", path, "run")
    return path, time.perf_counter() - start


def page_milliseconds(work, page, selector):
    """Of opening the page, and of a click in it."""
    with start_browser(work.folder / "chromium") as browser:
        def spent(script):
            browser.execute_async_script(script + NEXT_FRAME)
            metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
            return 1e3 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
        browser.get(page.as_uri())
        opened = spent("")
        return opened, spent(f"document.querySelector('{selector}').click()") - opened


def page_figures(work, subject, target, action, selector):
    page, seconds = write(work, "html")
    opening, clicking = page_milliseconds(work, page, selector)
    yield f"{subject}: writing the page", seconds, "s", target
    yield f"{subject}: size of the page", page.stat().st_size / 1e6, "MB", ""
    yield f"{subject}: opening it", opening, "ms", ""
    yield f"{subject}: {action}", clicking, "ms", "≤ 100"


def figures(work):
    program = work.build(PROGRAMS / "many_regions.c", *work.link_flags())
    fresh_run(work, program, 5000, env={"OMP_NUM_THREADS": "256", "POMP_OUTPUT": "run"})
    yield from page_figures(work, "256 × 5,000", "≤ 1", "choosing another metric", "#metrics-1")
    for name in "xml", "cubex", "folded":
        yield f"256 × 5,000: writing {name}", write(work, name)[1], "s", "≤ 1"
    fresh_run(work, work.build(PROGRAMS / "many_events.c"), env={"POMP_BACKEND": "trace", "POMP_OUTPUT": "run"})
    yield from page_figures(work, "100 million events", "≤ 3.3", "zooming", '[aria-label="Zoom in"]')
