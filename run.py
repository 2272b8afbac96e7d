"""Build or test from a checkout, with nothing installed but Python.

    python run.py build [options of `python -m export build`]
    python run.py test [options of tox]

Both work in `.venv`, which they make and fill on first use.
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
CONSTRAINTS = ROOT / "constraints.txt"
# For each task: what pip installs, and what Python then runs.
TASKS = {
    "build": (["--editable", ".[export]"], ["-m", "export", "build"]),
    "test": (["tox>=4.22"], ["-m", "tox", "run-parallel", "--conf", str(ROOT / "tox.ini")]),
}
# Systems and processors for which recent versions of torch have no wheel.
WITHOUT_TORCH = {("Darwin", "x86_64"): "an Intel Mac", ("Windows", "ARM64"): "Windows on ARM"}


def base_python() -> str:
    """The Python in `.python-version` if it is on PATH: onnxruntime lags behind the newest one."""
    version = (ROOT / ".python-version").read_text().strip()
    return shutil.which(f"python{version}") or sys.executable


def set_up(task: str, requirements: list[str]) -> None:
    """Install a task's requirements, unless they are there and have not changed."""
    settings = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    state, stamp = hashlib.sha256(settings).hexdigest(), VENV / f"{task}.installed"
    if stamp.exists() and stamp.read_text() == state:
        return
    print(f"Installing what `{task}` needs into .venv; this can take minutes", file=sys.stderr)
    if not any(VENV.glob("*.installed")):
        subprocess.run([base_python(), "-m", "venv", VENV], check=True)
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--constraint", CONSTRAINTS.name]
    subprocess.run([*install, *requirements], cwd=ROOT, stdout=sys.stderr, check=True)
    stamp.write_text(state)


def main(task: str = "", *options: str) -> int:
    if sys.version_info < (3, 14):
        sys.exit("tenpixels needs Python 3.14 or newer")
    if task not in TASKS:
        print(__doc__, file=sys.stderr)
        return 0 if task in ("-h", "--help") else 2
    machine = WITHOUT_TORCH.get((platform.system(), platform.machine()))
    if machine and (task == "build" or not options):
        sys.exit(
            f"`{task}` needs torch, which has no recent wheel for {machine}. The shipped models "
            'run here all the same: `pip install ".[cli]"`, and `python run.py test -e runtime`'
        )
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    requirements, command = TASKS[task]
    try:
        set_up(task, requirements)
        return subprocess.call([PYTHON, *command, *options])
    except subprocess.CalledProcessError:
        sys.exit("The set-up failed; the reason is above. The README names the Python to use")
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
