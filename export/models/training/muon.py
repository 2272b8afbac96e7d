"""The Muon optimiser of Keller Jordan and others, in float32.

torch's own works in bfloat16, which most processors only emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_ADAM_UPDATE_SIZE = 0.2  # The usual root mean square of its steps, in units of the rate.
_QUINTIC = 3.4445, -4.775, 2.0315


class Muon(torch.optim.Optimizer):
    """Steps along the orthogonalised momentum, sized to share AdamW's rate.

    A convolution's kernels count as a matrix with a row for each of its outputs.
    """

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        for weight in group["params"]:
            if weight.grad is None:
                continue
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            direction = orthogonalise(weight.grad.lerp(momentum, _MOMENTUM).flatten(1))
            step_size = group["lr"] * _ADAM_UPDATE_SIZE * max(direction.shape) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(direction.view(weight.shape), alpha=step_size)


def orthogonalise(matrix: Tensor) -> Tensor:
    """Five Newton–Schulz steps, which bring the singular values near 1."""
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=linear)
    return matrix
