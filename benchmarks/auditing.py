"""Each kind of audit, beside the pairwise loop, scikit-learn, faiss and ImageHash."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from export.audit import audit
from export.audit.pixelwise.hash_join import first_copies
from runtime.contract import Array
from runtime.preprocess import to_bytes
from runtime.readers import find_mnist

from . import altered_copies
from .measuring import Cost, heading, race, row, run_python
from .workload import masks, mnist

_COPIES, _LOOPED = 28_000, 40
_AUDIT = "-m", "export", "audit", "--threads", "1"


def run(scratch: Path) -> None:
    heading("python -m export audit, one thread")
    train, test = (to_bytes(mnist(split).images) for split in ("train", "test"))
    _exact(scratch, train, test)
    for split, count, pixels in [("train", 2000, 10), ("test", 10_000, 10), ("test", 10_000, 4)]:
        images = to_bytes(masks(split, count, seed=103, pixels=pixels)[0])
        verdict = "leak" if split == "train" else "clean"
        found = audit(images, train).summary()
        assert found["verdict"] == verdict
        outcome = "{verdict}: {masked:,} traced, {expected_by_chance:.0f} by chance".format(**found)
        row(
            f"{count:,} {pixels}-pixel masks of {split} against train",
            _command(scratch, images, verdict),
            outcome,
        )
    noisy = (train[:10_000] + np.random.default_rng(0).integers(-3, 4, test.shape)).clip(0, 255)
    found_near = f"{audit(noisy, train).summary()['near']:,} near"
    row(
        "10,000 noisy copies against train",
        _command(scratch, noisy.astype(np.uint8), "leak"),
        found_near,
    )
    _searches(scratch, train, test)
    _growth(scratch, train, test)
    altered_copies.compare(train, test)


def _command(
    scratch: Path, queries: Array, verdict: str, *options: str, split: str = "train"
) -> Cost:
    np.save(scratch / "queries.npy", queries)
    against = ["--against", str(find_mnist()), *(["--against-split", split] if split else [])]
    command = *_AUDIT, str(scratch / "queries.npy"), *against, *options
    return run_python(*command, exit_code=int(verdict == "leak"))


def _exact(scratch: Path, train: Array, test: Array) -> None:
    everything = np.concatenate([train, test])
    rows = np.random.default_rng(104).permutation(len(everything))[:_COPIES]
    queries = everything[rows]
    counts = audit(queries, {"train": train, "test": test}).summary()["by_reference"]
    assert counts == {"train": sum(rows < len(train)), "test": sum(rows >= len(train))}

    def loop() -> None:
        for query in queries[:_LOOPED]:
            next(image for image in everything if np.array_equal(query, image))

    join = race({"join": partial(first_copies, queries, everything)})["join"]
    # The loop stops at the first copy, so its time follows the rows that it has to pass.
    looping = race({"loop": loop}, rounds=1)["loop"] * rows.sum() / rows[:_LOOPED].sum()
    row(
        f"The hash join alone, {_COPIES:,} against 70,000",
        Cost(join),
        f"1/{looping / join:,.0f} of the pairwise loop's time",
    )
    row(
        f"{_COPIES:,} copies against 70,000",
        _command(scratch, queries, "leak", split=""),
        "all found, by split",
    )


def _searches(scratch: Path, train: Array, test: Array) -> None:
    references, queries = train.astype(np.float32), test.astype(np.float32)
    answers = []

    def with_scikit_learn() -> None:
        answers.append(
            NearestNeighbors(n_neighbors=1, algorithm="brute")
            .fit(references)
            .kneighbors(queries)[0]
        )

    def with_faiss() -> None:
        index = faiss.IndexFlatL2(references.shape[1])
        index.add(references)
        index.search(queries, 1)

    peers = {"scikit-learn's brute force": with_scikit_learn}
    if find_spec("faiss"):
        import faiss

        peers["faiss's flat index"] = with_faiss
    with threadpool_limits(1):
        times = race(peers, rounds=1)
    neighbours = audit(test, train, nearest=True, altered=False).neighbours
    assert neighbours
    np.testing.assert_allclose(neighbours.distances, answers[0][:, 0], rtol=1e-6)
    for name, seconds in times.items():
        row(f"{name}, the search alone", Cost(seconds))
    ours = _command(scratch, test, "clean")
    share = ours.seconds / times["scikit-learn's brute force"]
    row("Every kind, test against train", ours, f"{share:.2f} of scikit-learn's time")
    ours = _command(scratch, test, "clean", "--nearest", "--no-altered")
    speedup = min(times.values()) / ours.seconds
    row("--nearest --no-altered, test against train", ours, f"{speedup:.1f}x the faster search")


def _growth(scratch: Path, train: Array, test: Array) -> None:
    """How cost grows with ten times the queries and references, and with the number of files."""
    rng = np.random.default_rng(105)
    crowd = (train[0] + rng.integers(-3, 4, (70_000, train.shape[1]), np.int16)).clip(0, 255)
    crowd = crowd.astype(np.uint8)
    cases: dict[str, tuple[Array, Array, int]] = {
        "Whole digits": (test, train, 0),
        "Near copies of one digit": (crowd[:10_000], crowd[10_000:], 1),
        "Masks of 0 and 1": (to_bytes(masks("test", 10_000, seed=106)[0]) > 0, train, 0),
    }
    for name, (queries, references, exit_code) in cases.items():
        small = _between_files(scratch, queries[:1000], [references[:6000]], exit_code)
        large = _between_files(scratch, queries, [references], exit_code)
        row(f"{name}, 10,000 against 60,000", large, f"{_ratios(large, small)} of a tenth of each")
    one = _between_files(scratch, train[:10_000], [train], 1)
    many = _between_files(scratch, train[:10_000], np.split(train, 5000), 1)
    row("10,000 copies against train in 5,000 files", many, f"{_ratios(many, one)} of one file")


def _between_files(scratch: Path, queries: Array, references: list[Array], exit_code: int) -> Cost:
    paths = [scratch / f"{number}.npy" for number in range(len(references) + 1)]
    for path, images in zip(paths, [queries, *references], strict=True):
        np.save(path, images)
    return run_python(*_AUDIT, paths[0], "--against", *paths[1:], exit_code=exit_code)


def _ratios(cost: Cost, base: Cost) -> str:
    assert cost.peak_bytes
    assert base.peak_bytes
    times, memories = cost.seconds / base.seconds, cost.peak_bytes / base.peak_bytes
    return f"{times:.1f}x the time and {memories:.1f}x the memory"
