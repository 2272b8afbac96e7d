"""Commands as whole processes, with their streams and outputs as shells leave them."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support import printed, python

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a shell, signals and terminals")
PREDICT = "-m", "runtime", "predict", "--model", "points"


@pytest.fixture(autouse=True)
def files(command, masks):
    np.savez("a.npz", images=masks[:2], labels=[5, 0])


def shell(arguments):
    line = f'"$0" -m runtime {arguments}'
    return subprocess.run(["sh", "-c", line, sys.executable], capture_output=True, text=True)


def start(*arguments, **streams):
    def hear_ctrl_c():  # A job that a shell put in the background inherits it as ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [sys.executable, *PREDICT, *arguments]
    return subprocess.Popen(command, preexec_fn=hear_ctrl_c, **{**pipes, **streams})


@pytest.mark.parametrize("redirection", ["/dev/stdout >> log", "/dev/fd/3 3>> log", "link >> log"])
def test_an_open_stream_is_added_to(redirection):
    Path("log").write_text("earlier\n")
    Path("link").symlink_to("/dev/stdout")
    assert shell(f"predict a.npz --format csv --output {redirection}").returncode == 0
    lines = Path("log").read_text().splitlines()
    assert (lines[0], len(lines)) == ("earlier", 4)


def test_a_read_only_output_and_a_loop_of_links_are_refused(runtime):
    Path("kept.csv").write_text("precious")
    Path("kept.csv").chmod(0o444)
    runtime("predict", "a.npz", "--output", "kept.csv").assert_refused("read-only")
    assert Path("kept.csv").read_text() == "precious"
    Path("loop").symlink_to("loop")
    runtime("predict", "a.npz", "--output", "loop").assert_refused("back to itself")
    runtime("evaluate", "loop").assert_refused("loop")


@pytest.mark.parametrize(
    ("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_stopped_run_ends_quietly_and_leaves_nothing(stop, code):
    with start("a.npz", "absent", "-", "--output", "o.csv") as process:
        assert process.stderr.readline().startswith(b"Model: ")
        assert process.stderr.readline().startswith(b"error: absent")
        process.send_signal(stop)
        assert (process.wait(timeout=60), process.stderr.read()) == (code, b"")
    assert [path.name for path in Path().iterdir()] == ["a.npz"]


@pytest.mark.parametrize("name", ["predict", "read"])
def test_one_picture_loads_only_what_it_needs(name):
    """Imports are most of such a run's time."""
    printed("7").save("a.png")
    done = python("-X", "importtime", "-m", "runtime", name, "a.png", cwd=".")
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "runtime.readers" in loaded) == (0, True)
    unneeded = {"matplotlib", "pyarrow", "scipy", "tqdm", "PIL.JpegImagePlugin", "runtime.scoring"}
    assert not loaded & unneeded


def test_a_closed_pipe_ends_it_quietly():
    with start("a.npz", "--plot", "plot.png") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
    assert Path("plot.png").exists()


@pytest.mark.parametrize(
    ("arguments", "code", "error"),
    [
        ("predict - <&-", 2, "error: stdin: is closed\n"),
        ("predict a.npz >&-", 2, "error: standard output is closed: name a file with --output\n"),
        ("info >&- 2>&-", 0, ""),
        ("info > /dev/full", 2, "error: [Errno 28] No space left on device\n"),
    ],
)
def test_unusable_streams_give_no_traceback(arguments, code, error):
    done = shell(arguments)
    assert (done.returncode, done.stderr) == (code, error)


def test_a_name_that_the_output_cannot_encode_is_spelled_out():
    Path("a.npz").rename("żółw.npz")
    done = python(
        "-m", "runtime", "evaluate", "żółw.npz", cwd=".", env={"PYTHONIOENCODING": "ascii"}
    )
    assert (done.returncode, r"\u017c\xf3\u0142w.npz" in done.stdout) == (0, True)


def test_csv_on_a_terminal_holds_no_escape_code():
    Path("a.npz").rename("\x1b[2J.npz")
    screen, terminal = os.openpty()
    with start("\x1b[2J.npz", "--format", "csv", stdout=terminal) as process:
        assert process.wait() == 0
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert (b"\x1b" in shown, rb"\x1b[2J.npz" in shown) == (False, True)


def test_a_replaced_output_keeps_its_permissions(runtime):
    Path("o.csv").touch(0o600)
    assert runtime("predict", "a.npz", "--output", "o.csv").code == 0
    assert Path("o.csv").stat().st_mode & 0o777 == 0o600


def test_a_name_stays_one_cell_whichever_separator_a_spreadsheet_takes(runtime):
    Path("a.npz").rename("a;=1+1.npz")
    assert '"a;=1+1.npz"' in runtime("predict", "a;=1+1.npz", "--format", "csv").out
