import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.distance import cdist

from audit_support import rows_of
from export.audit import Kind, audit
from export.audit.masked.mask_index import MaskIndex
from export.audit.pixelwise.nearest_neighbours import ANY_DISTANCE, NeighbourIndex
from runtime.readers import read
from support import masks_of, unit, whole_digits, write_kaggle

DIGITS, LABELS = whole_digits()
KNOWN, UNSEEN = DIGITS[:800], DIGITS[800:]


def noisy(images, seed=0):
    noise = np.random.default_rng(seed).choice([-3, 3], images.shape)
    return (images + noise).clip(0, 255).astype(np.uint8)


def fits_by_brute_force(masks, wholes):
    return np.array([(wholes[:, mask > 0] == mask[mask > 0]).all(axis=1) for mask in masks])


@given(
    seed=st.integers(0, 1000),
    references=st.integers(1, 1500),
    form=st.sampled_from(["digits", "masks", "noise", "extremes"]),
    threads=st.integers(1, 3),
)
def test_neighbours_are_exact_and_ties_go_to_the_first(seed, references, form, threads):
    rng = np.random.default_rng(seed)
    images = DIGITS[rng.integers(1000, size=references + 30)].reshape(-1, 784)
    if form == "masks":
        images = images * (rng.random(images.shape) < 0.03)
    elif form == "noise":
        images = rng.integers(256, size=images.shape, dtype=np.uint8)
    elif form == "extremes":
        images = np.where(images > 0, 0, 255).astype(np.uint8)
        images[:10] = 255 - images[:10]
    rows, squares = NeighbourIndex(images[30:]).search(
        images[:30], np.full(30, ANY_DISTANCE), threads
    )
    expected = cdist(images[:30], images[30:], "sqeuclidean")
    np.testing.assert_array_equal(rows, expected.argmin(axis=1))
    np.testing.assert_array_equal(squares, expected.min(axis=1))


@given(seed=st.integers(0, 1000), binary=st.booleans(), batch=st.sampled_from([500, 10**6]))
def test_the_mask_index_finds_every_fit_and_no_other(monkeypatch, seed, binary, batch):
    monkeypatch.setattr("export.audit.masked.mask_index._PAIRS_AT_ONCE", batch)
    images = (DIGITS // 128 * 255 if binary else DIGITS).reshape(-1, 784)
    masks = np.concatenate([masks_of(images[790:810], pixels, seed, 0) for pixels in (1, 3, 10)])
    found = np.zeros((len(masks), 800), int)
    for pairs in MaskIndex(images[:800]).fits(masks):
        np.add.at(found, pairs, 1)
    np.testing.assert_array_equal(found, fits_by_brute_force(masks, images[:800]))


@pytest.fixture
def leaky(tmp_path):
    """Rows 0–4 are exact, 5–24 masked and 25–29 near; the rest are honest. Row 1 is mislabelled."""
    sources = np.r_[0:3, 700:702, 10:30, 710:715]
    images = np.concatenate(
        [
            KNOWN[sources[:5]],
            masks_of(KNOWN[10:30]),
            noisy(KNOWN[710:715]),
            UNSEEN[:20],
            masks_of(UNSEEN[20:40]),
        ]
    )
    labels = np.r_[LABELS[sources], LABELS[800:840]]
    labels[1] = 9
    np.savez(tmp_path / "query.npz", images=unit(images).astype(np.float16), labels=labels)
    np.savez(
        tmp_path / "keras.npz",
        x_train=KNOWN[:600],
        y_train=LABELS[:600],
        x_test=KNOWN[600:],
        y_test=LABELS[600:800],
    )
    return sources


def test_each_query_counts_once_under_its_strongest_kind(export, leaky):
    outcome = export("audit", "query.npz", "--against", "keras.npz", "--json")
    report = json.loads(outcome.out)
    assert outcome.code == 1
    counts = [
        report[key] for key in ("queries", "exact", "masked", "near", "leaked", "label_conflicts")
    ]
    assert counts == [70, 5, 20, 5, 30, 1]
    assert report["by_reference"] == {"train": 23, "test": 7}
    text = export("audit", "query.npz", "--against", "keras.npz").out
    assert text.startswith("LEAK: 30 of the 70")
    assert "Label conflicts: 1, in query row 1" in text


def test_the_written_files(export, leaky):
    files = (
        "--matches",
        "m.csv",
        "--recovered",
        "r.csv",
        "--write-clean",
        "c.npz",
        "--plot",
        "p.png",
    )
    assert (
        "must not be submitted"
        in export("audit", "query.npz", "--against", "keras.npz", *files).err
    )
    matches = rows_of("m.csv")
    assert [match["kind"] for match in matches] == ["exact"] * 5 + ["masked"] * 20 + ["near"] * 5
    found = [
        int(match["reference_row"]) + 600 * (match["reference"] == "test") for match in matches
    ]
    assert found == leaky.tolist()
    apart = np.linalg.norm(noisy(KNOWN[710:715]).astype(float) - KNOWN[710:715], axis=(1, 2))
    assert [float(match["distance"]) for match in matches] == pytest.approx(
        [0] * 25 + [*apart], abs=1e-3
    )
    assert rows_of("r.csv") == [
        {"ImageId": str(number), "Label": str(label)}
        for number, label in enumerate(LABELS[leaky], 1)
    ]
    np.testing.assert_array_equal(np.load("c.npz")["images"], np.load("query.npz")["images"][30:])
    assert export("audit", "c.npz", "--against", "keras.npz").code == 0
    assert len(Image.open("p.png").getcolors(10**6)) > 200


def test_one_split_of_the_reference(export, leaky):
    outcome = export(
        "audit", "query.npz", "--against", "keras.npz", "--against-split", "test", "--json"
    )
    assert json.loads(outcome.out)["by_reference"] == {"test": 7}


def test_nearest_gives_every_query_a_row_and_the_accuracy(export):
    write_kaggle("known.csv", KNOWN, LABELS[:800])
    np.savez("unseen.npz", images=UNSEEN / 255, labels=LABELS[800:])
    outcome = export(
        "audit", "unseen.npz", "--against", "known.csv", "--nearest", "--json", "--matches", "m.csv"
    )
    distances = cdist(UNSEEN.reshape(-1, 784), KNOWN.reshape(-1, 784))
    report = json.loads(outcome.out)["nearest"]
    assert outcome.code == 0
    assert [int(row["reference_row"]) for row in rows_of("m.csv")] == distances.argmin(
        axis=1
    ).tolist()
    assert report["accuracy"] == np.mean(LABELS[distances.argmin(axis=1)] == LABELS[800:])
    assert report["distances"]["50%"] == pytest.approx(np.median(distances.min(axis=1)), abs=0.01)


def test_the_sparse_side_may_be_the_reference():
    result = audit(DIGITS[[*range(780, 830), 790]], masks_of(KNOWN))
    assert result.leaked.tolist() == [*range(20), 50]
    assert result.rows[result.leaked].tolist() == [*range(780, 800), 790]


def test_one_leaked_mask_is_enough():
    assert audit(masks_of(KNOWN[5:6]), KNOWN).leaked.tolist() == [0]


@pytest.mark.parametrize(("pixels", "min_level"), [(1, 0), (2, 0), (2, 127), (3, 127), (4, 127)])
@pytest.mark.parametrize("masks_are_queries", [True, False])
def test_chance_matches_are_expected_and_no_leak(pixels, min_level, masks_are_queries):
    shuffled = np.random.default_rng(0).permutation(DIGITS)
    masks, wholes = masks_of(shuffled[:500], pixels, 1, min_level), shuffled[500:]
    report = (audit(masks, wholes) if masks_are_queries else audit(wholes, masks)).summary()
    fitted = fits_by_brute_force(masks, wholes).any(axis=int(masks_are_queries)).sum()
    assert (report["masked"], report["leaked"]) == (fitted, 0)
    assert report["expected_by_chance"] == pytest.approx(fitted, rel=0.2, abs=12)


def test_copies_of_a_chance_match_are_one_trial_and_do_not_hide_a_near_copy():
    masks = masks_of(UNSEEN, 6, min_level=251)
    honest = audit(masks, KNOWN)
    lucky = masks[honest.matched[np.count_nonzero(masks[honest.matched], axis=(1, 2)) == 6][:1]]
    assert len(lucky) == 1
    assert not len(audit(np.concatenate([masks, lucky.repeat(100, axis=0)]), KNOWN).leaked)
    assert audit(masks, [KNOWN, lucky - (lucky > 0)]).summary()["leaked"] == 1


def test_a_few_leaked_masks_show_among_many_that_fit_by_chance():
    saturated = masks_of(np.tile(UNSEEN, (5, 1, 1)), 3, min_level=251)
    result = audit(np.concatenate([masks_of(KNOWN[:12]), saturated]), KNOWN, altered=False)
    assert result.count(Kind.MASKED) > 200
    assert result.leaked.tolist() == list(range(12))


def test_the_text_report_gives_the_nearest_neighbours_accuracy(export):
    np.savez("known.npz", images=KNOWN, labels=LABELS[:800])
    np.savez("unseen.npz", images=UNSEEN[:50], labels=LABELS[800:850])
    options = "--nearest", "--no-altered", "--plot", "p.png"
    text = export("audit", "unseen.npz", "--against", "known.npz", *options).out
    nearest = cdist(UNSEEN[:50].reshape(-1, 784), KNOWN.reshape(-1, 784)).argmin(axis=1)
    assert f"label: {np.mean(LABELS[nearest] == LABELS[800:850]):.2%}" in text
    assert "Not looked for: altered copies." in " ".join(text.split())
    assert len(Image.open("p.png").getcolors(10**6)) > 200


def test_an_ambiguous_mask_goes_to_the_split_that_holds_the_rest():
    twin = KNOWN[:1].copy()
    twin[0, 0, 0] = 1
    report = audit(masks_of(KNOWN[:20]), {"other": twin, "source": KNOWN}).summary()
    assert (report["by_reference"], report["ambiguous"]) == ({"other": 0, "source": 20}, 1)


def test_a_source_is_ambiguous_only_among_different_images():
    twin = KNOWN[0].copy()
    twin[0, 0] = 1
    result = audit(masks_of(KNOWN[:2]), [KNOWN, np.stack([twin, KNOWN[1]])])
    assert result.ambiguous.tolist() == [True, False]


def test_masks_are_near_only_to_their_own_noisy_copies():
    masks = masks_of(DIGITS)
    assert audit(noisy(masks[:30]), masks).count(Kind.NEAR) == 30
    assert audit(masks[800:], masks[:800]).summary()["leaked"] == 0
    faint = masks_of(DIGITS, 3, min_level=0) // 4 * 2
    assert audit(faint[800:], faint[:800], scale=255).count(Kind.NEAR) == 0


def test_jpeg_copies_are_near(tmp_path):
    for row, image in enumerate([*KNOWN[:40], *masks_of(KNOWN[40:50])]):
        Image.fromarray(image).save(tmp_path / f"{row}.jpg", quality=95)
    result = audit(tmp_path, {"digits": KNOWN[:40], "masks": masks_of(KNOWN[40:50])})
    assert result.rows.tolist() == list(range(50))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--against", "absent.npz"], "absent.npz: no such file"),
        (["--against", "keras.npz", "--write-clean", "query.npz"], "is an input"),
        (["--against", "keras.npz", "--radius", "-1"], "radius"),
        (["--against", "bare.npy", "--recovered", "r.csv"], "needs a reference with labels"),
        (["--against", "bare.npy", "--against-split", "test"], "no reference has splits"),
        (["--against", "mnist"], "mnist is ambiguous"),
    ],
)
def test_unusable_arguments_get_one_line(export, leaky, options, cause):
    np.save("bare.npy", KNOWN)
    Path("mnist").mkdir()
    export("audit", "query.npz", *options).assert_refused(cause)


def test_on_all_of_mnist(mnist_folder):
    train, test = (read(mnist_folder, split).images for split in ("train", "test"))
    rows = np.random.default_rng(0).permutation(70_000)[:28_000]
    copies = audit(np.concatenate([train, test])[rows], "mnist").summary()
    assert copies["by_reference"] == {"train": sum(rows < 60_000), "test": sum(rows >= 60_000)}
    assert len(audit(masks_of(train[:2000]), train).leaked) == 2000
    honest = audit(masks_of(test), train).summary()
    assert (honest["verdict"], honest["masked"] > 0) == ("clean", True)
    whole = audit(test, train, nearest=True, threads=2).summary()
    assert (whole["verdict"], round(whole["nearest"]["distances"]["min"])) == ("clean", 211)


def test_honest_masks_of_another_look_are_clean(mnist_folder):
    train, test = (read(mnist_folder, split) for split in ("train", "test"))
    for masks in (masks_of(test.images[:2000]) > 0, masks_of(test.images[test.labels == 1])):
        report = audit(masks, train).summary()
        assert (report["verdict"], report["masked"] > 10) == ("clean", True)
