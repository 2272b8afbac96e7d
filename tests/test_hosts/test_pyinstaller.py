import json
import subprocess

import numpy as np
import pytest

from support import golden, python

APP = """
import json, sys, numpy
from runtime import Classifier
images = numpy.load(sys.argv[1])
print(json.dumps({name: Classifier(name).predict(images).tolist() for name in sys.argv[2:]}))
"""


def test_a_frozen_app_finds_the_models_with_no_flag(tmp_path):
    pytest.importorskip("PyInstaller")
    images, expected = golden()
    np.save(tmp_path / "images.npy", images)
    (tmp_path / "app.py").write_text(APP)
    done = python("-m", "PyInstaller", "app.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    app = tmp_path / "dist" / "app" / "app"
    answers = json.loads(subprocess.check_output([app, tmp_path / "images.npy", *expected]))
    for name, outputs in expected.items():
        assert answers[name] == outputs["scores"].argmax(axis=1).tolist()
