"""Which source text the HTML page holds. These tests read the page's data, without a browser."""
import os
import shutil

import pytest
from harness import PROGRAMS
from pages import measure_mixed, measure_names, page_data, write_page


def source(work, experiment="run", *options):
    return page_data(write_page(work, experiment, *options))["sources"][0]


def test_text_is_embedded_until_the_file_changes(work):
    measure_mixed(work)
    path = work.folder / "mixed.c"
    path.touch()
    assert (source(work)["text"], source(work)["remark"]) == (path.read_text(), "")

    status = path.stat()
    path.write_text(path.read_text().replace("100000", "200000"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert source(work)["text"] is None and "has changed" in source(work)["remark"]

    path.unlink()
    assert source(work)["text"] is None and "not found" in source(work)["remark"]


def test_no_source_leaves_the_text_out(work):
    measure_mixed(work)
    result = work.run("pomp", "report", "--format=html", "-o", "-", "run")
    assert "the slow line" in result.stdout and "--no-source" in result.stderr
    page = write_page(work, "run", "--no-source").read_text()
    assert "the slow line" not in page and "num_threads(2)" not in page


def test_sources_are_found_beside_a_moved_experiment(work):
    measure_mixed(work)
    (work.folder / "laptop").mkdir()
    for name in "run", "mixed.c":
        shutil.move(work.folder / name, work.folder / "laptop")
    assert source(work, "laptop/run")["text"] == (PROGRAMS / "reports/mixed.c").read_text()


def test_without_a_checksum_only_a_file_older_than_the_program_is_shown(work):
    older = work.write("older.c", "another version\n")
    path = work.write("plain.c", b"\xef\xbb\xbfint a;\r\n/* caf\xe9 */\r\n")
    measure_names(work, ["region"], file=path)
    assert source(work, "names")["text"] == "int a;\r\n/* caf\ufffd */\r\n"
    assert "no checksum" in source(work, "names")["remark"]

    older.rename(path)
    assert source(work, "names")["text"] is None and "newer" in source(work, "names")["remark"]


@pytest.mark.parametrize("make, remark", [(os.mkfifo, "not found"), (lambda path: path.write_bytes(b"a\0b"), "as text"),
                                          (lambda path: path.write_bytes(b"a" * (9 << 20)), "larger than")])
def test_what_is_no_source_text_is_left_out(work, make, remark):
    make(work.folder / "odd.c")
    measure_names(work, ["region"], file=work.folder / "odd.c")
    assert source(work, "names")["text"] is None and remark in source(work, "names")["remark"]
