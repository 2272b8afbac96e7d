"""Fit the gate between the shipped `points` and `digits`, and make the `auto` bundle of it."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from runtime import Classifier
from runtime.bundle import load_shipped, with_choices
from runtime.contract import DIGITS, FEATURES, GATE_OUTPUT, IMAGE_SHAPE, INPUT, OLYMPIAD_PIXELS
from runtime.engine import Engine
from runtime.errors import log
from runtime.manifest import AUTO
from runtime.preprocess import to_bytes
from runtime.readers import SourceName
from runtime.sessions import CPU

from ...convert.finishing import finish
from ...convert.tracing import trace
from ...data.inputs import check_whole_number
from ...data.whole_digits import load_whole_digits
from ...publishing import Folder, check_destination, make_bundle, publish
from ..torch_threads import on_one_thread
from ..training.recipe import Epoch
from .gate import Gate, GateGraph, gate_inputs
from .sampling import gate_examples

_MEMBERS = "points", "digits"
# The fall in Brier score that is worth a run of `digits`. A higher price passes fewer images on.
_PRICE = 1e-3
_STEPS, _BATCH, _RATE, _WEIGHT_DECAY = 4000, 2048, 5e-3, 0.1


def train_gate(
    *, out: Folder | None = None, seed: int = 0, mnist: SourceName | None = None
) -> Classifier:
    """Fit the gate of `auto`, which passes an image from `points` on to `digits`.

    Args:
        out: The bundle's folder. Without it, nothing is written.
        seed: The same seed gives the same weights on one machine.
        mnist: A folder with MNIST's IDX files, in place of the download.

    Returns:
        The shipped `points` and `digits`, behind the new gate.

    Raises:
        InputError: An argument cannot be used, or `out` holds something else.
    """
    check_whole_number("seed", seed, 0)
    check_destination(out, {"kind": AUTO})
    train, _ = load_whole_digits(None, mnist, None, None)
    members = [load_shipped(name) for name in _MEMBERS]
    points, digits = (Engine(member, {CPU: {}}) for member in members)
    log.info(f"Comparing points and digits on variants of {len(train.labels):,} digits")
    with on_one_thread():
        sets = gate_examples(to_bytes(train.images), train.labels, seed)
        inputs, gains = zip(*(_compare(points, digits, each) for each in sets), strict=True)
        [features] = points.run(train.images[:1], [FEATURES])
        gate = _fit(torch.cat(inputs), torch.cat(gains), features.shape[1], seed)

    shapes = {
        INPUT: IMAGE_SHAPE,
        f"points/{FEATURES}": features.shape[1:],
        "points/probabilities": (DIGITS,),
    }
    graph = finish(trace(GateGraph(gate).eval(), shapes, [GATE_OUTPUT]), "gate")
    fields = {
        "kind": AUTO,
        "members": _MEMBERS,
        "chunk_sizes": [512],
        "switch": {"first_up_to_pixels": OLYMPIAD_PIXELS},
        "recipe": {
            "seed": int(seed),
            "price": _PRICE,
            "fitted_to": {member.name: member.fingerprint for member in members},
        },
    }
    bundle = make_bundle(out, {"gate.onnx": graph}, ("numpy", "onnx", "torch"), fields)
    classifier = Classifier(with_choices(bundle))
    if out is not None:
        publish(bundle, out)
    return classifier


def _compare(points: Engine, digits: Engine, examples: Epoch) -> tuple[Tensor, Tensor]:
    """The gate's inputs, and by how much `digits` lowers the Brier score of `points`."""
    is_asked = np.count_nonzero(examples.images, axis=1) > OLYMPIAD_PIXELS
    images = (examples.images[is_asked] / np.float32(255)).reshape(-1, *IMAGE_SHAPE)
    features, first = points.run(images, [FEATURES, "probabilities"])
    [second] = digits.run(images, ["probabilities"])
    before, after = np.square(np.stack([first, second]) - examples.targets[is_asked]).sum(axis=2)
    inputs = gate_inputs(*map(torch.from_numpy, (images, features, first)))
    return inputs, torch.from_numpy(before - after)


def _fit(inputs: Tensor, gains: Tensor, features: int, seed: int) -> Gate:
    """Cost-sensitive classification: an example weighs as much as the wrong choice would lose."""
    is_worth_asking, costs = (gains > _PRICE).float(), (gains - _PRICE).abs()
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(seed)
        gate = Gate(features)
        optimiser = torch.optim.AdamW(gate.parameters(), _RATE, weight_decay=_WEIGHT_DECAY)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _STEPS)
        for _ in range(_STEPS):
            rows = torch.randint(len(inputs), (_BATCH,))
            logits = gate(inputs[rows])[:, 0]
            optimiser.zero_grad()
            binary_cross_entropy_with_logits(logits, is_worth_asking[rows], costs[rows]).backward()
            optimiser.step()
            schedule.step()
    return gate.requires_grad_(False)
