import json
import shlex
from pathlib import Path

import numpy as np
from PIL import Image

from export.data.origins import recognise, signature_of
from runtime.readers import read
from support import whole_digits, write_kaggle


def test_the_route_that_the_refusal_prints_gives_a_submission(export, runtime):
    images, labels = whole_digits()
    write_kaggle("train.csv", images[:800], labels[:800])
    write_kaggle("test.csv", images[800:])
    advice = runtime("predict", "test.csv", "--format", "kaggle").err.replace("\\\n", "")
    steps = [shlex.split(line)[2:] for line in advice.splitlines() if "python -m" in line]
    assert [step[1] for step in steps] == ["train-cnn", "mask", "build", "predict"]
    steps[2] += ["--plot", "density.png"]
    for package, *arguments in steps:
        assert {"export": export, "runtime": runtime}[package](*arguments).code == 0
    ids, answers = np.loadtxt("submission.csv", delimiter=",", skiprows=1).T
    assert ids.tolist() == list(range(1, 201))
    assert np.mean(answers == labels[800:]) > 0.8
    assert len(Image.open("density.png").getcolors(10**6)) > 200

    path = Path("kaggle/model/manifest.json")
    manifest = json.loads(path.read_text())
    manifest["learned_from"]["checkpoint"]["origin"] = "unknown"
    path.write_text(json.dumps(manifest))
    runtime(*steps[-1][1:]).assert_refused("unknown origin")


def test_mnist_is_recognised_in_any_order(mnist_folder):
    images = read(mnist_folder, "test").images
    assert recognise(signature_of(images[::-1])) == "mnist-test"
    assert recognise(signature_of(images[1:])) == "user"
