import numpy as np
import pytest

from runtime.scoring import Accuracy, Reliability


@pytest.mark.parametrize(
    ("correct", "points"), [(0, 0), (280, 0), (281, 1), (285, 3), (380, 50), (480, 100), (800, 100)]
)
def test_points_run_from_35_to_60_percent_and_round_half_up(correct, points):
    assert Accuracy(correct, 800).olympiad_points == points


@pytest.mark.parametrize(("correct", "total"), [(81, 263), (1, 29), (1274, 2000)])
def test_each_end_of_the_interval_is_196_of_its_own_standard_errors_away(correct, total):
    low, high = Accuracy(correct, total).interval
    distances = [(correct / total - end) / np.sqrt(end * (1 - end) / total) for end in (low, high)]
    assert distances == pytest.approx([1.96, -1.96], abs=1e-3)


def test_calibration_error_weighs_each_bin_by_its_size():
    reliability = Reliability()
    reliability.add(np.array([0.9, 0.9, 0.9]), np.array([True, True, False]))
    reliability.add(np.array([0.3, 1.0]), np.array([True, True]))
    assert reliability.error == pytest.approx(3 / 5 * (0.9 - 2 / 3) + 1 / 5 * 0.7)
