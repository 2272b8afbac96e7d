import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime import Classifier, ImageError, InputError, TenpixelsError
from runtime.preprocess import as_batch, prepare
from support import unit, whole_digits

FORMS = {
    "N×784": lambda images: images.reshape(-1, 784),
    "N×1×28×28": lambda images: images[:, None],
    "N×28×28×1": lambda images: images[..., None],
    "floats to 1": lambda images: images / 255,
    "floats to 255": lambda images: images.astype(np.float32),
    "big-endian floats": lambda images: (images / 255).astype(">f4"),
    "big-endian integers": lambda images: images.astype(">i2"),
    "column order": np.asfortranarray,
    "nested lists": lambda images: images.tolist(),
    "list of arrays": list,
    "DataFrame": lambda images: pd.DataFrame(images.reshape(-1, 784)),
    "nullable DataFrame": lambda images: pd.DataFrame(images.reshape(-1, 784), dtype="Int64"),
    "masked array": lambda images: np.ma.array(np.where(images, images, 99), mask=images == 0),
    "masked arrays": lambda images: list(FORMS["masked array"](images)),
    "mixed scales": lambda images: images / np.resize([1, 255], len(images))[:, None, None],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_scores(classifier, masks, form):
    expected = classifier.decision_function(masks)
    np.testing.assert_allclose(
        classifier.decision_function(FORMS[form](masks)), expected, atol=1e-5
    )


@pytest.mark.parametrize("shape", [(28, 28), (784,), (1, 28, 28), (28, 28, 1)])
def test_a_lone_image_is_a_batch_of_one(classifier, masks, shape):
    scores = classifier.decision_function(masks[70].reshape(shape))
    np.testing.assert_allclose(scores, classifier.decision_function(masks)[70:71], atol=1e-4)


@given(
    ink=st.dictionaries(st.integers(0, 783), st.integers(2, 255), min_size=1, max_size=392),
    dtype=st.sampled_from(["u1", "<i2", ">u2", "<i8", "<f2", ">f4", "<f8"]),
    shape=st.sampled_from([(784,), (28, 28), (1, 784), (1, 1, 28, 28), (1, 28, 28, 1)]),
    divisor=st.sampled_from([1, 255]),
)
def test_preparing_keeps_every_level_in_its_place(ink, dtype, shape, divisor):
    levels = np.zeros(784)
    levels[list(ink)] = list(ink.values())
    stored = (levels / divisor if "f" in dtype else levels).astype(dtype).reshape(shape)
    np.testing.assert_allclose(prepare(as_batch(stored), None).ravel(), levels / 255, rtol=1e-3)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16])
def test_a_binary_mask_reads_the_same_in_any_type(classifier, masks, dtype):
    expected = classifier.decision_function((masks > 0) * 255)
    np.testing.assert_array_equal(classifier.decision_function((masks > 0).astype(dtype)), expected)


def test_the_callers_array_is_not_changed(classifier, masks):
    images = masks.astype(np.float32)[:, None]
    classifier.predict(images)
    np.testing.assert_array_equal(images[:, 0], masks)


@pytest.mark.parametrize("empty", [[], np.empty((0, 784)), np.empty((0, 1, 28, 28), np.uint8)])
def test_an_empty_batch_gives_an_empty_result(classifier, empty):
    assert classifier.predict(empty).shape == (0,)
    assert classifier.predict_proba(empty).shape == (0, 10)
    assert [share.shape for share in classifier.explain(empty).values()] == [(0, 10)] * 4


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda image: np.where(image, np.nan, 0), "NaN"),
        (lambda image: np.where(image, np.inf, 0), "infinity"),
        (lambda image: np.where(image, -np.inf, 0), "infinity"),
        (lambda image: (image / 255 - 0.1307) / 0.3081, "negative"),
        (lambda image: image - np.eye(28), "negative"),
        (lambda image: image * 257, "too large"),
        (lambda image: image / 100, "too large for 0 to 1"),
        (lambda image: image / 255 / 255, "divided by 255 twice"),
        (lambda image: (image > 0) / 255, "divided by 255 twice"),
        (lambda image: image * 0, "blank"),
        (lambda image: 255 - image, "lit background"),
    ],
)
@pytest.mark.parametrize("threads", [1, 2])
def test_a_bad_image_is_named_with_its_cause(masks, spoil, cause, threads):
    images = masks.astype(np.float64)
    images[[77, 140]] = spoil(images[77])
    with pytest.raises(ValueError, match=f"image 77: .*{cause}") as raised:
        Classifier(threads=threads).predict(images)
    assert isinstance(raised.value, TenpixelsError)
    assert pickle.loads(pickle.dumps(raised.value)).index == 77


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        (np.ones((3, 32, 32)), r"wrong shape, \(3, 32, 32\)"),
        (np.ones((2, 3, 28, 28)), "wrong shape"),
        (np.ones((784, 2)), "wrong shape"),
        (None, "wrong shape"),
        (np.full((2, 784), "ink"), "real numbers"),
        (np.ones(784, complex), "real numbers"),
        ([np.eye(28), np.eye(27)], r"image 1: has the wrong shape, \(27, 27\)"),
        ([[[0] * 28] * 27 + [[0] * 27], np.eye(28).tolist()], "image 0: has the wrong shape"),
        (np.array([[1] + [0] * 783, ["ink"] * 784], object), "image 1: .*not a number"),
    ],
)
def test_what_is_not_a_batch_is_refused(classifier, images, cause):
    with pytest.raises(InputError, match=cause):
        classifier.predict(images)


def test_a_stated_scale_replaces_the_inferred_one(masks):
    faintest = (masks > 0).astype(np.uint8)
    as_bytes = Classifier(scale=255).decision_function(faintest)
    np.testing.assert_array_equal(as_bytes, Classifier(scale=1).decision_function(faintest / 255))
    assert np.abs(as_bytes - Classifier().decision_function(faintest)).max() > 0.1
    np.testing.assert_array_equal(
        Classifier(scale=255).predict(masks > 0), Classifier().predict(faintest)
    )
    with pytest.raises(ImageError, match="too large"):
        Classifier(scale=1).predict(masks)
    with pytest.raises(ImageError, match="divided by 255 twice"):
        Classifier(scale=255).predict(masks / 255)


@pytest.mark.parametrize("options", [{"scale": 256}, {"threads": 0}, {"threads": 1.5}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Classifier(**options)


def test_threads_and_one_pass_give_the_same_results(classifier, masks):
    prediction = Classifier("ensemble", threads=2).classify(masks)
    np.testing.assert_array_equal(prediction.digits, classifier.predict(masks))
    np.testing.assert_array_equal(prediction.probabilities, classifier.predict_proba(masks))
    np.testing.assert_array_equal(prediction.shares["cnn"], classifier.explain(masks)["cnn"])


def test_a_whole_digit_is_all_the_cnns(classifier):
    images, labels = whole_digits(100)
    for form in (images, images > 127, images // 2):
        shares = classifier.explain(form)
        np.testing.assert_array_equal(shares.pop("cnn"), classifier.decision_function(form))
        assert not np.any(list(shares.values()))
        assert np.mean(classifier.predict(form) == labels) >= 0.98


def test_neither_a_clump_of_ten_nor_speckle_passes_for_a_whole_digit(classifier, masks):
    clump = np.zeros((1, 28, 28))
    clump[0, 10:13, 10:13] = clump[0, 13, 10] = 1
    speckled = np.maximum(unit(masks[:1])[0], np.pad(np.full((14, 14), 0.2), 7))
    assert classifier.explain(np.concatenate([clump, speckled]))["density"].any(axis=1).all()


def test_a_large_batch_is_never_copied_whole(classifier, masks):
    images = np.tile(masks, (40, 1, 1))
    tracemalloc.start()
    classifier.predict(images)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < images.nbytes / 2
