import numpy as np

import export
from export.models.auto.switch import make_auto
from runtime import Classifier
from support import masks_of, whole_digits


def test_the_shipped_switch_is_the_one_in_the_code():
    shipped, fresh = Classifier("auto").bundle, make_auto()
    assert shipped.graphs == fresh.graphs
    assert shipped.manifest["switch"] == fresh.manifest["switch"]


def test_the_fused_default_stands_alone_and_is_the_same_model(tmp_path):
    digits = whole_digits(60)[0]
    images = np.concatenate([digits, masks_of(digits), masks_of(digits, 50)])
    export.fuse("auto", tmp_path)
    fused, original = Classifier(tmp_path), Classifier()
    assert (list(fused.bundle.graphs), fused.bundle.choices) == (["model.onnx"], ())
    assert fused.bundle.manifest["seen"]["images"] >= 60_000
    for member, share in original.explain(images).items():
        np.testing.assert_allclose(fused.explain(images)[member], share, atol=1e-4)
