"""The model's three graphs."""

import torch
from torch import Tensor, nn

from runtime.contract import LINE_HEIGHT, VIEW_SIDE

from ...convert.finishing import finish
from ...convert.tracing import trace
from .crop_graph import crop_graph
from .network import Finder, NumbersNetwork, Reader

_OUTSIDE, _INSIDE = 0.2, 0.8  # Fractions of the heat map's peak. Between them, a soft edge.
# Scenes are harder than real pictures, so the reader is underconfident on those until sharpened.
_TEMPERATURE = 0.7


def box_of(map_logits: Tensor) -> Tensor:
    """The bounding box of the finder's heat map: N×4, as fractions of the view's sides."""
    chances = map_logits.sigmoid()
    relative = chances / chances.amax(dim=(1, 2), keepdim=True)
    cover = ((relative - _OUTSIDE) / (_INSIDE - _OUTSIDE)).clamp(0, 1)
    left, right = _extent(cover.amax(dim=1))
    top, bottom = _extent(cover.amax(dim=2))
    return torch.cat([left, top, right, bottom], dim=1)


def _extent(cover: Tensor) -> tuple[Tensor, Tensor]:
    """The start and end of a soft 1-D mask, to a fraction of a cell, from its cumulative sums."""
    so_far = cover.cumsum(dim=1)
    to_come = cover.sum(dim=1, keepdim=True) - so_far + cover
    start = 1 - so_far.clamp(max=1).mean(dim=1, keepdim=True)
    return start, to_come.clamp(max=1).mean(dim=1, keepdim=True)


class FinderGraph(nn.Module):
    """From a `view` to the writing's `box`, and the `presence` of any, from 0 to 1."""

    def __init__(self, finder: Finder) -> None:
        super().__init__()
        self.finder = finder

    def forward(self, view: Tensor) -> tuple[Tensor, Tensor]:
        map_logits, presence = self.finder(view)
        return box_of(map_logits), presence.sigmoid()


class ReaderGraph(nn.Module):
    """From a `line` to the probabilities of the `characters` at each step, and of its `content`."""

    def __init__(self, reader: Reader) -> None:
        super().__init__()
        self.reader = reader

    def forward(self, line: Tensor) -> tuple[Tensor, Tensor]:
        steps, content = self.reader(line)
        return (steps / _TEMPERATURE).softmax(dim=2), (content / _TEMPERATURE).softmax(dim=1)


def make_graphs(network: NumbersNetwork) -> dict[str, bytes]:
    """The graphs' bytes by file name, in running order."""
    finder, reader = FinderGraph(network.finder).eval(), ReaderGraph(network.reader).eval()
    view, line = (1, VIEW_SIDE, 2 * VIEW_SIDE), (1, LINE_HEIGHT, 2 * LINE_HEIGHT)
    return {
        "crop.onnx": crop_graph(),
        "finder.onnx": finish(trace(finder, {"view": view}, ["box", "presence"], (2, 3)), "finder"),
        "reader.onnx": finish(
            trace(reader, {"line": line}, ["characters", "content"], (3,)), "reader"
        ),
    }
