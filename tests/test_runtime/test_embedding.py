"""`runtime` inside other people's programs. Needs only a base install."""

import json
import multiprocessing
import os
import pickle
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import runtime
from runtime import Classifier, ImageError
from runtime.engine import Engine
from support import POINTS, ROOT, golden, python

IMAGES, EXPECTED = golden()
DIGITS = {model: outputs["scores"].argmax(axis=1).tolist() for model, outputs in EXPECTED.items()}
needs_proc = pytest.mark.skipif(not Path("/proc/self").exists(), reason="reads Linux's /proc")


@pytest.fixture
def program(tmp_path):
    """Runs a script that has `images`, and gives what it prints, as JSON."""

    def run(source, **options):
        np.save(tmp_path / "images.npy", IMAGES)
        start = "import json, sys, numpy as np\nimages = np.load('images.npy')\n"
        (tmp_path / "program.py").write_text(start + source)
        done = python("program.py", cwd=tmp_path, timeout=120, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    return run


@pytest.mark.parametrize("zipped", [False, True])
def test_a_copy_works_under_another_name(program, tmp_path, zipped):
    home = tmp_path / "site"
    copy = shutil.copytree(Path(runtime.__file__).parent, home / "app" / "digits")
    (home / "app" / "__init__.py").touch()
    if not (copy / "bundles").exists():  # A checkout, where tox has the wheel.
        shutil.copytree(ROOT / "artifacts", copy / "bundles")
    place = shutil.make_archive(home, "zip", home) if zipped else str(home)
    source = f"""
import pickle
sys.path.insert(0, {place!r})
sys.modules["runtime"] = None
from app.digits import Classifier
copies = {{name: pickle.loads(pickle.dumps(Classifier(name))) for name in {list(DIGITS)}}}
assert all(file.startswith(sys.path[0]) for copy in copies.values() for file in copy.bundle.files)
print(json.dumps({{name: copy.predict(images).tolist() for name, copy in copies.items()}}))
"""
    assert program(source) == DIGITS


@pytest.mark.parametrize("model", EXPECTED)
def test_one_classifier_serves_many_threads(model):
    classifier = Classifier(model, threads=2)
    requests = [np.arange(start, start + size) % 40 for start in range(40) for size in (1, 1, 1, 7)]
    requests = [np.arange(600) % 40, *requests] * 3
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda rows: classifier.decision_function(IMAGES[rows]), requests))
    expected = EXPECTED[model]["scores"][np.concatenate(requests)]
    np.testing.assert_allclose(np.concatenate(answers), expected, atol=1e-3)


def test_a_pickle_keeps_the_options_and_needs_no_folder(tmp_path):
    folder = shutil.copytree(POINTS, tmp_path / "mine")
    pickled = pickle.dumps(Classifier(folder, threads=2, scale=255))
    shutil.rmtree(folder)
    copy = pickle.loads(pickled)
    assert (copy.threads, copy.scale, copy.predict(IMAGES).tolist()) == (2, 255, DIGITS["points"])


def test_an_error_crosses_from_a_worker():
    copy = pickle.loads(pickle.dumps(ImageError(3, "is blank")))
    assert (copy.index, str(copy)) == (3, "image 3: is blank")


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_pools_work_after_use_in_the_parent_and_exit(program, method):
    source = f"""
import multiprocessing
from runtime import Classifier
classifier, many = Classifier("ensemble", threads=2), np.tile(images, (15, 1, 1))

def inherited(batch):
    return classifier.predict(batch)

if __name__ == "__main__":
    classifier.predict(many), classifier.predict(images[0])
    with multiprocessing.get_context({method!r}).Pool(2) as pool:
        batches = [many, *images]
        answers = pool.map(inherited, batches) + pool.map(classifier.predict, batches, 20)
        pool.close()
        pool.join()
    print(np.concatenate(answers).tolist())
"""
    # Python warns of any fork beside a thread, and numpy's BLAS has some.
    assert program(source, env={"OPENBLAS_NUM_THREADS": "1"}) == DIGITS["ensemble"] * 32


def test_threads_work_on_after_the_main_thread_has_ended(program):
    source = """
import threading
from runtime import Classifier
classifier = Classifier("ensemble", threads=2)

def serve():
    threading.main_thread().join()
    print(classifier.predict(np.tile(images, (10, 1, 1))).tolist())

threading.Thread(target=serve).start()
"""
    assert program(source) == DIGITS["ensemble"] * 10


@needs_proc
def test_it_starts_no_thread_unless_asked_and_rests_when_idle(program):
    source = """
import os, time, onnxruntime
from runtime import Classifier
many, before = np.tile(images, (20, 1, 1)), len(os.listdir("/proc/self/task"))
classifier, shared = Classifier(), Classifier(threads=2)
others = time.process_time() - time.thread_time()
classifier.predict(many)
others = time.process_time() - time.thread_time() - others
shared.predict(many)
busy = time.process_time()
time.sleep(0.5)
print([len(os.listdir("/proc/self/task")) - before, others, time.process_time() - busy])
"""
    new_threads, on_other_threads, when_idle = program(source, env={"OPENBLAS_NUM_THREADS": "1"})
    assert new_threads == 0
    assert max(on_other_threads, when_idle) < 0.01  # Seconds of CPU, whatever the machine's load.


def test_two_threads_work_at_once(monkeypatch):
    both_inside, run = threading.Barrier(2, timeout=30), Engine.run

    def meet_then_run(*arguments):
        both_inside.wait()
        return run(*arguments)

    monkeypatch.setattr(Engine, "run", meet_then_run)
    rows = np.arange(1024) % 40
    assert (
        Classifier("ensemble", threads=2).predict(IMAGES[rows]).tolist()
        == np.take(DIGITS["ensemble"], rows).tolist()
    )


@needs_proc
@pytest.mark.parametrize("model", EXPECTED)
def test_memory_is_steady_over_100_000_calls(program, model):
    source = f"""
from runtime import Classifier
classifier, pages = Classifier({model!r}), []
for calls in (2000, 100_000):
    for call in range(calls):
        classifier.classify(images[: 1 if call % 50 else call % 7])
    pages.append(int(open("/proc/self/statm").read().split()[1]))
print(pages)
"""
    before, after = program(source)
    assert (after - before) * os.sysconf("SC_PAGE_SIZE") < 1_000_000
