"""Altered copies are found and named, and honest lookalikes are left alone."""

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits, load_sample_images

from audit_support import as_jpeg
from export.audit import Kind, audit
from runtime.readers import read
from support import masks_of, whole_digits

DIGITS, LABELS = whole_digits()
KNOWN, UNSEEN = DIGITS[:800], DIGITS[800:]


def each(change):
    return lambda images: np.stack([change(Image.fromarray(image)) for image in images])


def shifted(images):
    corners = np.random.default_rng(0).choice([0, 1, 2, 4, 5, 6], (len(images), 2))
    padded = np.pad(images, [(0, 0), (3, 3), (3, 3), *[(0, 0)] * (images.ndim - 3)])
    side = images.shape[1]
    return np.stack(
        [image[y : y + side, x : x + side] for image, (y, x) in zip(padded, corners, strict=True)]
    )


def binarised(images, threshold=127):
    return (images > threshold).astype(np.uint8) * 255


def crops(side):
    """Of two photos, with none overlapping: sky, lake and dark leaves among them."""
    return np.stack(
        [
            photo[y : y + side, x : x + side]
            for photo in load_sample_images().images
            for y in range(0, 427 - side, side)
            for x in range(0, 640 - side, side)
        ]
    )


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("brightness", lambda images: images // 2),
        ("brightness", lambda images: (images * 1.5).clip(0, 255).astype(np.uint8)),
        ("inverted", lambda images: 255 - images),
        ("shifted", shifted),
        ("transposed", lambda images: images.swapaxes(1, 2)),
        ("mirrored", lambda images: images[:, :, ::-1]),
        ("flipped", lambda images: images[:, ::-1]),
        ("rotated", lambda images: np.rot90(images, axes=(1, 2))),
        ("recompressed", each(lambda picture: as_jpeg(picture, 60))),
        ("binarised", binarised),
        ("resized", each(lambda picture: picture.resize((14, 14)).resize((28, 28)))),
        ("resized", each(lambda picture: picture.resize((20, 20), Image.Resampling.BILINEAR))),
        ("resized", each(lambda picture: picture.resize((150, 150)))),
        ("mirrored, shifted, inverted", lambda images: 255 - shifted(images)[:, :, ::-1]),
    ],
)
@pytest.mark.parametrize("copies_are_queries", [True, False])
def test_copies_are_traced_and_named(name, change, copies_are_queries):
    if copies_are_queries:
        result = audit(change(np.concatenate([KNOWN[:50], UNSEEN[:50]])), KNOWN[:300])
    else:
        result = audit(np.concatenate([KNOWN[:50], UNSEEN[:50]]), change(KNOWN[:300]))
    assert len(result.leaked) >= 48
    np.testing.assert_array_equal(result.rows[result.leaked], result.leaked)
    assert result.leaked.max() < 50
    assert result.summary()["changes"][name] >= 45


def test_one_copy_in_one_reference_is_found_unless_that_is_turned_off():
    copy = each(as_jpeg)(255 - KNOWN[:1])
    assert audit(copy, KNOWN[:1]).kinds.tolist() == [Kind.ALTERED]
    summary = audit(copy, KNOWN[:1], altered=False).summary()
    assert (summary["verdict"], summary["looked_for"]) == ("clean", ["exact", "masked", "near"])


@pytest.mark.parametrize("variants", [2, 30])
def test_references_that_hold_their_own_copies_hide_nothing(variants):
    sources = np.repeat(KNOWN[:10], variants, axis=0)
    noisy = (sources + np.random.default_rng(0).integers(-4, 5, sources.shape)).clip(0, 255)
    result = audit(each(as_jpeg)(KNOWN[:10] // 4 * 3), [noisy, KNOWN[10:]])
    assert (result.rows // variants).tolist() == list(range(10))


@pytest.mark.parametrize("count", [1, 10, 50])
def test_few_references_make_no_lookalike_a_copy(count):
    ones = DIGITS[LABELS == 1]
    references = [ones[:count], DIGITS[LABELS != 1][:9]]
    assert not len(audit(ones[count:], references).matched)


def test_small_digits():
    digits = load_digits().data
    assert not len(audit(digits[:600], digits[600:]).matched)
    assert not len(audit(digits[:600] > 7, digits[600:] > 7).leaked)
    mirrored = digits[:100].reshape(-1, 8, 8)[:, :, ::-1]
    assert audit(mirrored, digits).rows.tolist() == list(range(100))


@pytest.mark.parametrize(
    ("change", "share"),
    [
        (lambda photos: photos[:, :, ::-1], 1),
        (each(as_jpeg), 0.97),
        (each(lambda picture: picture.resize((48, 40))), 0.97),
        (shifted, 0.9),  # A shifted patch of sky shows nothing that another patch lacks.
    ],
)
def test_colour_photos(change, share):
    photos = crops(80)
    result = audit(change(photos), photos[::2])
    assert len(result.leaked) >= share * len(photos[::2])
    np.testing.assert_array_equal(2 * result.rows[result.leaked], result.leaked)


@pytest.mark.parametrize("dimming", [1, 16])
def test_flat_and_dark_photos_are_not_copies_of_each_other(dimming):
    photos = crops(32) // dimming
    photos = photos[photos.std(axis=(1, 2)).min(axis=1) > 0.3]
    assert audit(photos, scale=255).groups == []


@pytest.mark.parametrize("pixels", [1, 2, 3, 4, 6, 10])
@pytest.mark.parametrize("binary", [False, True])
def test_honest_masks_are_no_copies_of_other_masks(pixels, binary):
    masks = masks_of(np.tile(DIGITS[LABELS == 1], (20, 1, 1)), pixels)
    masks = masks > 0 if binary else masks
    result = audit(masks[:1500], masks[1500:])
    assert not len(result.leaked)
    assert result.count(Kind.EXACT) or pixels > 2


@pytest.mark.parametrize(("pixels", "copies"), [(2, 100), (5, 1), (10, 1)])
def test_copied_masks_still_leak(pixels, copies):
    masks = masks_of(DIGITS, pixels)
    assert set(range(copies)) <= set(audit(masks[: 500 + copies][::-1], masks[500:]).leaked)


@pytest.fixture(scope="module")
def ones(mnist_folder):
    train = read(mnist_folder, "train")
    return train.images[train.labels == 1]


@pytest.mark.parametrize(
    ("query_form", "reference_form"),
    [
        (shifted, np.fliplr),
        (binarised, np.asarray),
        (binarised, binarised),
        (each(lambda picture: picture.resize((8, 8))),) * 2,
    ],
)
def test_thousands_of_honest_ones_are_clean(ones, query_form, reference_form):
    assert not len(audit(query_form(ones[5500:]), reference_form(ones[:5500])).leaked)


def test_a_copy_counts_among_binarised_ones_that_are_alike_by_chance(ones):
    queries = binarised(np.concatenate([KNOWN[:1], ones[5500:]]))
    result = audit(queries, binarised(np.concatenate([KNOWN[:1], ones[:5500]])))
    assert result.leaked.tolist() == [0]
    assert result.count(Kind.EXACT) > 1


def test_binarised_photos_are_found_at_full_size():
    photos = crops(64)
    greys = np.array([np.asarray(Image.fromarray(photo).convert("L")) for photo in photos])
    rows = np.argsort(-greys.std(axis=(1, 2)))[:30]
    result = audit(greys[rows] > np.median(greys[rows], axis=(1, 2), keepdims=True), photos)
    assert np.mean((result.rows == rows) & result.is_leak) >= 0.8


def test_few_tiny_tiles_are_taken_for_copies():
    assert len(audit(crops(16)).leaked) <= 14  # Of 2,028, as the manual says.


def test_flat_colour_rows_are_read_in_either_layout():
    photos = crops(32)[::9]
    for layout in (photos, photos.transpose(0, 3, 1, 2)):
        assert audit(layout.reshape(len(photos), -1), photos).count(Kind.EXACT) == len(photos)


def test_a_shape_in_another_colour_is_no_copy():
    red, green = np.eye(3, dtype=np.uint8)[:2, None, None] * (DIGITS[0, ..., None] > 0) * 255
    assert not len(audit([np.roll(red, 1, axis=1)], green[None]).leaked)


def test_a_rough_mirror_image_of_another_class_is_no_copy():
    mirrored = np.array([as_jpeg(Image.fromarray(digit[:, ::-1])) for digit in DIGITS[:5]])
    references = DIGITS[:200], ["b"] * 199 + ["d"]
    assert len(audit((mirrored, ["b"] * 5), references).leaked) == 5
    assert not len(audit((mirrored, ["d"] * 5), references).leaked)


def test_labels_that_only_one_set_uses_do_not_excuse_a_mirror_image():
    mirrored = np.array([as_jpeg(Image.fromarray(digit[:, ::-1])) for digit in DIGITS[:5]])
    assert len(audit((mirrored, ["chat"] * 5), (DIGITS[:200], ["cat"] * 200)).leaked) == 5


def test_thousands_of_ones_are_clean_against_a_few(ones):
    assert not len(audit(ones[:3000], [ones[-12:], DIGITS[LABELS != 1][:100]]).leaked)


def test_a_lone_binarised_one_is_not_traced_to_a_lookalike(ones):
    references = binarised(ones[:5500])
    queries = binarised(ones[5500:])
    for row in audit(queries, references, altered=False).matched[:5]:
        assert not len(audit(queries[[row]], references).leaked)
