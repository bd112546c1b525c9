"""A U-Net that is cheap enough to train, and to run, on one CPU core."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from polypuzzle.vision.segment.network import CHANNELS, Maps

WIDTHS = 24, 32, 56, 96  # channels at a half, a quarter, ... of the picture's size


class _Quick(torch.autograd.Function):
    """A 3 × 3 convolution with two of its three passes in bfloat16, which is twice as fast.

    PyTorch's own backward pass in bfloat16 has no fast kernel on Arm.
    """

    @staticmethod
    def forward(context, values: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(values, weights)
        return _in_bfloat16(values, weights)

    @staticmethod
    def backward(context, slope: Tensor) -> tuple[Tensor, Tensor]:
        values, weights = context.saved_tensors
        by_weights = nn.grad.conv2d_weight(values, weights.shape, slope, padding=1)
        return _in_bfloat16(slope, weights.transpose(0, 1).flip(2, 3)), by_weights


def _in_bfloat16(values: Tensor, weights: Tensor) -> Tensor:
    with torch.backends.mkldnn.flags(enabled=True):
        halves = (
            v.to(torch.bfloat16, memory_format=torch.channels_last) for v in (values, weights)
        )
        return functional.conv2d(*halves, padding=1).float()


class _Convolution(nn.Conv2d):
    def forward(self, values: Tensor) -> Tensor:
        is_quick = self.training and self.stride == (1, 1) and self.kernel_size == (3, 3)
        if is_quick and torch.ops.mkldnn._is_mkldnn_bf16_supported():
            return _Quick.apply(values, self.weight)
        return super().forward(values)


def _layer(before: int, after: int, size: int = 3, stride: int = 1) -> nn.Module:
    convolution = _Convolution(before, after, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class _Residual(nn.Sequential):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__(*(_layer(width, width) for _ in range(depth)))

    def forward(self, values: Tensor) -> Tensor:
        for layer in self:
            values = values + layer(values)
        return values


class UNet(nn.Module):
    """From `features` to the log odds of `Maps`."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = _layer(CHANNELS, WIDTHS[0], 4, 2)
        steps = list(pairwise(WIDTHS))
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, 3, 2), _Residual(coarse, 2))
            for fine, coarse in steps
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps)
        self.up = nn.ModuleList(_Residual(fine, 1) for fine, _ in steps)
        self.head = nn.Sequential(
            nn.Conv2d(WIDTHS[0], 4 * len(Maps._fields), 1), nn.PixelShuffle(2)
        )

    def forward(self, features: Tensor) -> Tensor:
        levels = [self.stem(features)]
        for down in self.down:
            levels.append(down(levels[-1]))
        values = levels.pop()
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            values = up(levels.pop() + functional.interpolate(narrow(values), scale_factor=2.0))
        return self.head(values)
