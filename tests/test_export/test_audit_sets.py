"""Sets of any images: reading them whole, copies within them, and writing what is left."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from audit_support import rows_of, save
from export.audit import Kind, audit
from runtime import InputError
from support import masks_of, python, whole_digits, write_kaggle

DIGITS, LABELS = whole_digits(200)


def photo(seed, width=40, height=40):
    """Smooth blotches of colour."""
    coarse = np.random.default_rng(seed).integers(256, size=(6, 6, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((width, height))


@given(
    seed=st.integers(0, 1000),
    height=st.integers(5, 40),
    width=st.integers(5, 40),
    channels=st.sampled_from([1, 3]),
    form=st.sampled_from(["channels first", "fractions", "opaque", "list", "pictures"]),
)
def test_a_copy_is_exact_in_any_layout(seed, height, width, channels, form):
    images = np.random.default_rng(seed).integers(256, size=(4, height, width, channels))
    images = images.astype(np.uint8)
    copies = {
        "channels first": images.transpose(0, 3, 1, 2),
        "fractions": (images / 255).astype(np.float16),
        "opaque": np.concatenate([images, np.full_like(images[..., :1], 255)], axis=3),
        "list": list(images),
        "pictures": [Image.fromarray(image.squeeze()).convert("RGB") for image in images],
    }[form]
    result = audit(copies, images[::-1])
    assert (result.count(Kind.EXACT), result.rows.tolist()) == (4, [3, 2, 1, 0])


def test_nearest_neighbours_in_colour_are_exact():
    images = np.stack([photo(seed, 32, 32) for seed in range(320)])
    found = audit(images[:20], images[20:], nearest=True).neighbours
    flat = images.reshape(320, -1).astype(float)
    distances = np.array([np.linalg.norm(flat[20:] - query, axis=1) for query in flat[:20]])
    np.testing.assert_array_equal(found.rows, distances.argmin(axis=1))
    np.testing.assert_allclose(found.distances, distances.min(axis=1))


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        (DIGITS / 255 - 0.1, "row 0: has negative values"),
        (DIGITS / 255 / 255, "divided by 255 twice"),
        (DIGITS * np.nan, "NaN"),
        (DIGITS * 2.0, "too large"),
        (np.ones((3, 50)), "wrong shape, 50"),
        (np.ones((0, 8, 8)), "holds no images"),
        ((DIGITS, LABELS[:3]), "200 images but 3 labels"),
    ],
)
def test_values_that_are_no_levels_are_refused(images, cause):
    with pytest.raises(InputError, match=cause):
        audit(images, DIGITS)


def test_pictures_are_compared_as_stored(export):
    off_centre = np.roll(DIGITS[:3], 7, axis=2)
    np.save("digits.npy", off_centre)
    save(off_centre[0], "pictures/0.png")
    save(off_centre[1].astype(np.uint16) * 257, "pictures/1.png")
    save(np.dstack([np.full((28, 28), 255, np.uint8), off_centre[2]]), "pictures/2.png")
    save(photo(0, 300, 200), "pictures/stray.png")
    assert audit("pictures", "digits.npy").kinds.tolist() == [Kind.EXACT] * 3 + [Kind.NONE]
    assert audit(masks_of(off_centre), "pictures").count(Kind.MASKED) == 3


def test_blank_images_are_counted_apart(export):
    blanks = np.stack([np.zeros((28, 28)), np.full((28, 28), 200)])
    np.save("query.npy", np.concatenate([DIGITS[:5], blanks]))
    np.save("train.npy", np.concatenate([blanks, blanks, DIGITS[5:]]))
    outcome = export("audit", "query.npy", "--against", "train.npy")
    assert outcome.code == 0
    assert "Blank, so not compared: 2 (rows 5, 6)" in outcome.out
    assert "Looked for: the same pixels" in outcome.out
    assert audit("train.npy").summary()["groups"] == 0


@pytest.fixture
def pets(export):
    """Three groups: one across splits, one with two labels, and one of three large photos."""
    for seed in range(8):
        save(
            photo(seed, 40 + 9 * seed, 60), f"pets/train/{'cat' if seed < 4 else 'dog'}/{seed}.png"
        )
    save(photo(0, 40, 60).transpose(Image.Transpose.FLIP_LEFT_RIGHT), "pets/test/cat/a.png")
    save(photo(1, 49, 60), "pets/train/dog/=b.png")
    for name in ("c.png", "d.png", "e.jpg"):
        save(photo(20, 300, 200), f"pets/test/dog/{name}")
    save(photo(21), "pets/test/dog/f.png")


def test_groups_within_a_folder(export, pets):
    before = sorted(Path("pets").rglob("*"))
    files = "--matches", "m.csv", "--write-clean", "drop.txt", "--plot", "p.png"
    outcome = export("audit", "pets", "--json", *files)
    report = json.loads(outcome.out)
    keys = "verdict", "groups", "groups_across_splits", "groups_with_label_conflicts", "leaked"
    assert (outcome.code, *map(report.get, keys)) == (1, "leak", 3, 1, 1, 4)
    found = {
        (Path(row["query_file"]).name, Path(row["reference_file"]).name): (
            row["change"] or row["kind"],
            row["crosses_splits"],
        )
        for row in rows_of("m.csv")
    }
    assert found == {
        ("a.png", "0.png"): ("mirrored", "1"),
        ("=b.png", "1.png"): ("exact", "0"),
        ("d.png", "c.png"): ("exact", "0"),
        ("e.jpg", "c.png"): ("recompressed", "0"),
    }
    assert sorted(Path("pets").rglob("*")) == before
    red, _, blue = np.asarray(Image.open("p.png").convert("RGB"), int).T
    assert (np.abs(red - blue) > 50).mean() > 0.05
    assert "; labelled cat, dog" in export("audit", "pets").out

    for line in Path("drop.txt").read_text().splitlines():
        Path(line).unlink()
    assert export("audit", "pets").code == 0


def test_one_folder_against_another_names_both_files(export, pets):
    outcome = export("audit", "pets/test", "--against", "pets/train", "--write-clean", "c.npz")
    copy, source = Path("pets/test/cat/a.png"), Path("pets/train/cat/0.png")
    assert f"{copy} copies {source} (mirrored)" in outcome.out
    assert np.load("c.npz")["dropped_files"].tolist() == [str(copy)]


def test_near_copies_of_one_image_make_one_group():
    noise = np.random.default_rng(0).integers(-2, 3, (600, 28, 28))
    result = audit(np.concatenate([DIGITS, (DIGITS[7] + noise).clip(0, 255)]))
    assert [sorted(group) for group in result.groups] == [[7, *range(200, 800)]]
    assert result.summary()["verdict"] == "duplicates"


def test_masks_cross_splits_but_are_no_copies_of_their_own_originals(export):
    result = audit({"test": masks_of(DIGITS[:20]), "train": DIGITS})
    assert [group.tolist() for group in result.groups] == [[20 + row, row] for row in range(20)]
    np.savez("masks.npz", images=masks_of(DIGITS), originals=DIGITS)
    assert export("audit", "masks.npz").code == 0


@pytest.mark.parametrize(
    "arguments",
    [["pets/train", "--against", "d.npy"], ["d.npy", "--against", "pets"], ["pets/test/cat"]],
)
def test_no_verdict_of_clean_while_a_picture_is_unread(export, pets, arguments):
    np.save("d.npy", DIGITS)
    for folder in ("pets/train/cat", "pets/test/cat"):
        Path(folder, "broken.png").write_bytes(Path("pets/train/cat/0.png").read_bytes()[:99])
    export("audit", *arguments).assert_refused("broken.png was not read")
    outcome = export("audit", "pets")
    assert (outcome.code, "broken.png" in outcome.out.partition("Not read")[2]) == (1, True)


def test_side_arrays_are_read_on_both_sides(export):
    np.savez("both.npz", images=DIGITS[:50], originals=DIGITS[50:100])
    np.save("leaked.npy", DIGITS[60:70])
    np.save("honest.npy", DIGITS[100:])
    assert export("audit", "leaked.npy", "--against", "both.npz").code == 1
    export("audit", "both.npz", "--against", "leaked.npy").assert_refused("--split originals")
    assert export("audit", "both.npz", "--against", "honest.npy").code == 0


def test_a_clean_npz_keeps_every_key(export):
    arrays = {
        "images": DIGITS[:10],
        "originals": DIGITS[10:20],
        "labels": np.array(list("abcdefghij")),
        "writer": np.arange(10),
        "fingerprints": np.arange(10, dtype=np.uint64),
    }
    np.savez("query.npz", **arrays, origin="MNIST test", classes=["x", "y"])
    np.save("train.npy", DIGITS[:3])
    export("audit", "query.npz", "--against", "train.npy", "--write-clean", "c.npz")
    expected = {key: values[3:] for key, values in arrays.items()}
    np.testing.assert_equal(
        dict(np.load("c.npz")), {**expected, "origin": "MNIST test", "classes": ["x", "y"]}
    )


def test_class_names_stay_whole_even_if_there_is_one_for_each_image(export):
    np.savez("set.npz", images=DIGITS[[0, 1, 0]], class_names=["a", "b", "c"])
    export("audit", "set.npz", "--write-clean", "c.npz")
    clean = np.load("c.npz")
    assert (len(clean["images"]), clean["class_names"].tolist()) == (2, ["a", "b", "c"])


@pytest.mark.parametrize("ink", [0, 255])
def test_transparent_arrays_are_composited_so_that_their_ink_shows(ink):
    transparent = np.stack([np.full_like(DIGITS[:3], ink), DIGITS[:3]], axis=3)
    result = audit(transparent, DIGITS if ink else 255 - DIGITS)
    assert (result.count(Kind.EXACT), result.rows.tolist()) == (3, [0, 1, 2])


def test_a_thin_binary_stroke_among_whole_digits_is_not_a_mask():
    thin = np.zeros((1, 28, 28), np.uint8)
    thin[0, 8:20:2, 14] = thin[0, 9:20:2, 15] = 255
    thick = np.zeros_like(thin)
    thick[0, 4:24, 11:18] = 255
    result = audit(np.concatenate([thin, DIGITS[:5]]), np.concatenate([thick, DIGITS[5:]]))
    assert not len(result.matched)


def test_a_clean_set_keeps_the_copy_that_is_trained_on(export):
    np.savez(
        "set.npz",
        x_test=DIGITS[45:95],
        y_test=LABELS[45:95],
        ids_test=np.arange(45, 95),
        x_train=DIGITS[:50],
        y_train=LABELS[:50],
    )
    assert export("audit", "set.npz", "--write-clean", "c.npz").code == 1
    clean = np.load("c.npz")
    np.testing.assert_array_equal(np.concatenate([clean["x_train"], clean["x_test"]]), DIGITS[:95])
    np.testing.assert_array_equal(clean["y_test"], LABELS[50:95])
    np.testing.assert_array_equal(clean["ids_test"], np.arange(50, 95))


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_clean_table_keeps_every_column(export, form):
    table = pd.read_csv(write_kaggle("plain.csv", DIGITS[:10], LABELS[:10]))
    table = pd.DataFrame({"writer": [f"w, {number}" for number in range(10)]}).join(table)
    getattr(table, f"to_{form}")(f"query.{form}", index=False)
    np.save("train.npy", DIGITS[[2, 9]])
    for name in (f"c.{form}", "c.npz"):
        export("audit", f"query.{form}", "--against", "train.npy", "--write-clean", name)
    expected = table.drop([2, 9]).reset_index(drop=True)
    pd.testing.assert_frame_equal(getattr(pd, f"read_{form}")(f"c.{form}"), expected)
    np.testing.assert_array_equal(np.load("c.npz")["labels"], expected["label"])


def test_a_table_is_cleaned_from_standard_input(tmp_path):
    lines = write_kaggle(tmp_path / "t.csv", DIGITS[[0, 1, 0]]).read_text().splitlines(True)
    arguments = "-m", "export", "audit", "-", "--write-clean", "c.csv"
    assert python(*arguments, cwd=tmp_path, input="".join(lines)).returncode == 1
    assert (tmp_path / "c.csv").read_text() == "".join(lines[:3])


def test_labels_stay_text_in_a_spreadsheet(export):
    np.savez("set.npz", images=DIGITS[[0, 0]], labels=["=1+1", "@x"])
    export("audit", "set.npz", "--matches", "m.csv")
    assert [(row["label"], row["query_label"]) for row in rows_of("m.csv")] == [("'=1+1", "'@x")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--nearest"], "give --against"),
        (["--recovered", "r.csv"], "give --against"),
        (["--write-clean", "c.csv"], "must end in .npz"),
    ],
)
def test_unusable_arguments_for_one_set(export, options, cause):
    np.save("set.npy", DIGITS)
    export("audit", "set.npy", *options).assert_refused(cause)


@given(
    sizes=st.lists(
        st.tuples(*[st.sampled_from([1, 2, 5, 8, 28, 150])] * 2), min_size=1, max_size=4
    ),
    levels=st.sampled_from([1, 2, 256]),
    threads=st.integers(1, 2),
)
def test_pictures_of_any_sizes_are_found_again(tmp_path_factory, sizes, levels, threads):
    folder, rng = tmp_path_factory.mktemp("sizes"), np.random.default_rng(0)
    images = [rng.integers(levels, size=size, dtype=np.uint8) for size in sizes]
    for number, image in enumerate(images):
        save(image, folder / f"{number}.png")
    shown = [number for number, image in enumerate(images) if np.ptp(image)]
    result = audit(folder, folder, nearest=True, threads=threads)
    assert np.flatnonzero(result.kinds == Kind.EXACT).tolist() == shown
    assert len(audit(folder, threads=threads).blank) == len(images) - len(shown)
    assert not len(audit(folder, DIGITS[:9], threads=threads).leaked)


def test_a_folder_of_nothing_readable_is_refused(export):
    np.save("d.npy", DIGITS)
    Path("broken").mkdir()
    Path("broken/0.png").write_bytes(b"\x89PNG")
    for arguments in (["d.npy", "--against", "broken", "--nearest"], ["broken"]):
        export("audit", *arguments).assert_refused("0.png was not read")
