import runpy

import numpy as np
import pytest

from runtime import ImageError
from support import ROOT, golden

EXAMPLE = ROOT / "examples" / "dask_array.py"


def test_the_example_on_a_cluster_on_loopback():
    distributed = pytest.importorskip("distributed")
    import dask.array as da

    images, expected = golden()
    # Chunks that cut through images, and one with no image at all.
    array = da.from_array(np.tile(images, (30, 1, 1)), chunks=((500, 0, 699, 1), 14, 28))
    predict = runpy.run_path(str(EXAMPLE))["predict"]
    with distributed.Client(n_workers=2, host="127.0.0.1", dashboard_address=None):
        for model, outputs in expected.items():
            digits = predict(array, model).compute()
            np.testing.assert_array_equal(digits, np.tile(outputs["scores"].argmax(axis=1), 30))
        with pytest.raises(ImageError, match="image 1200: is blank"):
            predict(da.concatenate([array, da.zeros((1, 28, 28))])).compute()


def test_the_example_as_a_script(capsys):
    pytest.importorskip("distributed")
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    assert 0.75 < float(capsys.readouterr().out.split()[-1]) < 0.85
