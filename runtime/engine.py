"""Run a bundle's graphs in order on onnxruntime, passing tensors by name."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from .bundle import Bundle
from .contract import IMAGE_SHAPE, INPUT, OUTPUTS, Floats, output_shape
from .errors import BundleError
from .sessions import CPU, Providers, import_onnxruntime, open_session

_TRIAL_IMAGES = 3


class Engine:
    """One single-threaded session for each graph. Many threads may call `run` at once."""

    def __init__(self, bundle: Bundle, providers: Providers) -> None:
        self._steps, known = [], {INPUT}
        sizes = bundle.manifest.chunk_sizes
        for (file, graph), size in zip(bundle.graphs.items(), sizes, strict=True):
            step = _Step(open_session(f"{bundle.name}: the graph {file}", graph, providers), size)
            if unknown := sorted(set(step.inputs) - known):
                raise BundleError(f"{bundle.name}: no graph before {file} gives {unknown[0]}")
            known.update(step.outputs)
            self._steps.append(step)
        self._all_outputs = known - {INPUT}
        self._passed_on = {name for each in self._steps for name in each.inputs}
        self._check_outputs(bundle)
        self.providers: list[str] = step.session.get_providers()
        self._idle_buffers: list[_BoundBuffers] = []

    def run(self, images: Floats, outputs: Sequence[str]) -> list[Floats]:
        """The named outputs, for at least one prepared image."""
        # Another device would copy a bound image once, when it is bound, and never see the next.
        if len(images) > 1 or self.providers != [CPU]:
            tensors = self._run_steps(images, outputs)
            return [tensors[name] for name in outputs]
        try:
            buffers = (
                self._idle_buffers.pop()
            )  # Atomic, so no lock is needed, or inherited by a fork.
        except IndexError:
            buffers = _BoundBuffers(self._steps, self._run_steps(images, self._all_outputs))
        results = buffers.run(images, outputs)
        self._idle_buffers.append(buffers)
        return results

    def _run_steps(self, images: Floats, outputs: Collection[str]) -> dict[str, Floats]:
        tensors, needed = {INPUT: images}, self._passed_on.union(outputs)
        for step in self._steps:
            tensors.update(step.run(tensors, [name for name in step.outputs if name in needed]))
        return tensors

    def _check_outputs(self, bundle: Bundle) -> None:
        """By a trial run, since a graph need not declare its shapes, or declare them truly."""
        try:
            tensors = self._run_steps(
                np.ones((_TRIAL_IMAGES, *IMAGE_SHAPE), np.float32), self._all_outputs
            )
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise BundleError(f"{bundle.name} does not run on N×1×28×28 images: {error}") from error
        for name in OUTPUTS:
            if name not in tensors:
                raise BundleError(f"{bundle.name}: no graph gives {name}")
            actual = tensors[name]
            wanted = output_shape(name, _TRIAL_IMAGES, len(bundle.manifest.members))
            if actual.shape != wanted or actual.dtype != np.float32:
                raise BundleError(
                    f"{bundle.name}: for {_TRIAL_IMAGES} images, {name} must be float32 of the "
                    f"shape {wanted}, not {actual.dtype} of the shape {actual.shape}"
                )


class _Step:
    """A graph, fed no more images at once than keep its work in the processor's cache."""

    def __init__(self, session: Any, chunk_size: int) -> None:
        self.session, self._chunk_size = session, chunk_size
        self.inputs = [tensor.name for tensor in session.get_inputs()]
        self.outputs = [tensor.name for tensor in session.get_outputs()]

    def run(self, tensors: Mapping[str, Floats], outputs: Sequence[str]) -> dict[str, Floats]:
        chunks = []
        for start in range(0, len(tensors[INPUT]), self._chunk_size):
            feeds = {name: tensors[name][start : start + self._chunk_size] for name in self.inputs}
            chunks.append(self.session.run(outputs, feeds))
        return {
            name: np.concatenate([chunk[place] for chunk in chunks])
            for place, name in enumerate(outputs)
        }


class _BoundBuffers:
    """One image's buffers, bound to the graphs once (IO binding), which saves a tenth."""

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
        self._buffers[INPUT][:] = image
        for session, binding in self._bindings:
            session.run_with_iobinding(binding)
        return [self._buffers[name].copy() for name in outputs]
