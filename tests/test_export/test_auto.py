import numpy as np

from export import fuse
from runtime import Classifier
from support import masks_of, whole_digits


def test_a_fresh_gate_passes_moved_digits_on_and_keeps_masks(export):
    digits, labels = whole_digits()
    np.savez("few.npz", x_train=digits, y_train=labels)
    assert export("train-gate", "--mnist", "few.npz", "--out", "gate").code == 0
    moved = np.roll(digits[:200], (3, 3), (1, 2))
    assert Classifier("points").score(moved, labels[:200]) < 0.5
    assert Classifier("gate").score(moved, labels[:200]) > 0.95
    assert not Classifier("gate").explain(masks_of(digits))["digits"].any()


def test_the_fused_default_stands_alone_and_is_the_same_model(tmp_path):
    digits = whole_digits(60)[0]
    images = np.concatenate([digits, masks_of(digits), masks_of(digits, 50)])
    fuse("auto", tmp_path)
    fused, original = Classifier(tmp_path), Classifier()
    assert (list(fused.bundle.graphs), fused.bundle.choices) == (["model.onnx"], ())
    assert fused.bundle.manifest["seen"]["images"] >= 60_000
    for member, share in original.explain(images).items():
        np.testing.assert_allclose(fused.explain(images)[member], share, atol=1e-4)
