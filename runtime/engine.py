"""Run a bundle's graphs in order on onnxruntime, passing tensors by name."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .bundle import Bundle
from .errors import BundleError
from .preprocess import Floats
from .sessions import CPU, Provider, import_onnxruntime, open_session

OUTPUTS = ("scores", "probabilities", "shares")


class Engine:
    """One single-threaded session for each graph. Many threads may call `run` at once."""

    def __init__(self, bundle: Bundle, providers: Sequence[Provider]) -> None:
        self._steps, known = [], {"images"}
        for (file, graph), size in zip(bundle.graphs.items(), bundle.chunk_sizes, strict=True):
            step = _Step(open_session(f"{bundle.name}: the graph {file}", graph, providers), size)
            if unknown := sorted(set(step.inputs) - known):
                raise BundleError(f"{bundle.name}: no graph before {file} gives {unknown[0]}")
            known.update(step.outputs)
            self._steps.append(step)
        if missing := [name for name in OUTPUTS if name not in known]:
            raise BundleError(f"{bundle.name}: no graph gives {missing[0]}")
        self.providers: list[str] = step.session.get_providers()
        self._idle_lanes: list[_Lane] = []

    def run(self, images: Floats, outputs: Sequence[str]) -> list[Floats]:
        # Another device would copy a lane's image once, when it is bound, and never see the next.
        if len(images) > 1 or self.providers != [CPU]:
            tensors = self._run_steps(images)
            return [tensors[name] for name in outputs]
        try:
            lane = self._idle_lanes.pop()  # Atomic, so no lock is needed, or inherited by a fork.
        except IndexError:
            lane = _Lane(self._steps, self._run_steps(images))
        results = lane.run(images, outputs)
        self._idle_lanes.append(lane)
        return results

    def _run_steps(self, images: Floats) -> dict[str, Floats]:
        tensors = {"images": images}
        for step in self._steps:
            tensors.update(step.run(tensors))
        return tensors


class _Step:
    """A graph, fed no more images at once than keep its work in the processor's cache."""

    def __init__(self, session: Any, chunk_size: int) -> None:
        self.session, self._chunk_size = session, chunk_size
        self.inputs = [tensor.name for tensor in session.get_inputs()]
        self.outputs = [tensor.name for tensor in session.get_outputs()]

    def run(self, tensors: Mapping[str, Floats]) -> dict[str, Floats]:
        chunks = []
        for start in range(0, len(tensors["images"]), self._chunk_size):
            feeds = {name: tensors[name][start : start + self._chunk_size] for name in self.inputs}
            chunks.append(self.session.run(self.outputs, feeds))
        return dict(zip(self.outputs, map(np.concatenate, zip(*chunks, strict=True)), strict=True))


class _Lane:
    """Buffers for one image, bound to the graphs once: handing them over is a tenth of its time."""

    def __init__(self, steps: Sequence[_Step], examples: Mapping[str, Floats]) -> None:
        self._buffers = {name: tensor.copy() for name, tensor in examples.items()}
        view = import_onnxruntime().OrtValue.ortvalue_from_numpy
        self._bindings = [(step.session, step.session.io_binding()) for step in steps]
        for step, (_, binding) in zip(steps, self._bindings, strict=True):
            for name in step.inputs:
                binding.bind_ortvalue_input(name, view(self._buffers[name]))
            for name in step.outputs:
                binding.bind_ortvalue_output(name, view(self._buffers[name]))

    def run(self, image: Floats, outputs: Sequence[str]) -> list[Floats]:
        self._buffers["images"][:] = image
        for session, binding in self._bindings:
            session.run_with_iobinding(binding)
        return [self._buffers[name].copy() for name in outputs]
