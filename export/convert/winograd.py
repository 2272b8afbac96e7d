"""A 3×3 convolution, ReLU and 2×2 maximum pool, with two thirds of the multiplications.

Winograd's F(2, 3) gives two rows of output from four 1×3 convolutions, in place of six. Each works
on a mix of four input rows. The points 0, 1, 2 and ∞ let the results be joined by adding alone,
which onnxruntime does without leaving its blocked channel layout.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, max_pool2d

_ROW_MIXES = ((1, -1.5, 0.5, 0), (0, 2, -1, 0), (0, -0.5, 0.5, 0), (0, 2, -3, 1))
_KERNEL_MIXES = ((1, 0, 0), (1, 1, 1), (1, 2, 4), (0, 0, 1))


class PooledConvolution(nn.Module):
    """Stands for a `convolution` with a padding of 1, and the ReLU and pool that follow it."""

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        mixes = torch.tensor(_KERNEL_MIXES, dtype=torch.float32)
        kernels = torch.einsum("mr,oirc->moic", mixes, convolution.weight).unsqueeze(3)
        self.kernels = nn.ParameterList(kernel.contiguous() for kernel in kernels)
        self.row_mixes = nn.ParameterList(
            torch.tensor(mix, dtype=torch.float32)
            .reshape(4, 1)
            .repeat(convolution.in_channels, 1, 1, 1)
            for mix in _ROW_MIXES
        )
        self.bias = convolution.bias

    def forward(self, planes: Tensor) -> Tensor:
        def product(index: int, bias: Tensor | None = None) -> Tensor:
            rows = conv2d(planes, self.row_mixes[index], None, (2, 1), (1, 0), 1, planes.shape[1])
            return conv2d(rows, self.kernels[index], bias, padding=(0, 1))

        third = product(2)
        shared = product(1, self.bias) + third
        upper, lower = product(0) + shared, product(3) + (shared + third)
        return torch.maximum(max_pool2d(upper.relu(), (1, 2)), max_pool2d(lower.relu(), (1, 2)))
