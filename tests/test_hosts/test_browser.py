import os
import shutil
import subprocess

import pytest

from support import ROOT


@pytest.mark.parametrize("graphs", [1, 4])
def test_the_page_in_chromium(fused, graphs):
    if not (shutil.which("npm") and shutil.which(os.environ.get("CHROMIUM", "chromium"))):
        pytest.skip("needs npm and Chromium")
    env = {**os.environ, **({"FUSED_BUNDLE": str(fused)} if graphs == 1 else {})}
    done = subprocess.run([shutil.which("npm"), "test"], cwd=ROOT / "examples/browser", env=env)
    assert done.returncode == 0
