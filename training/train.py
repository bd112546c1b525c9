"""Train the segmenter on pictures that are drawn as it goes, and write its weights.

python -m training.train CHECKPOINT [--kind pictured] [--steps N] [--seed N] [--start CHECKPOINT]
"""

import argparse
import copy
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from polypuzzle.vision.segment.network import CHANNELS, WEIGHTS, features
from training import scenes
from training.canvas import SIDE
from training.muon import Muon
from training.scenes import Example, draw
from training.unet import UNet

SEAM = 4  # pixels that do not count, where crops are joined
BATCH, CROP = 8, 160  # pictures, and the pixels across each
POOL, FIRST, FRESH = 3000, 300, 1  # pictures kept, drawn before the first step, and at each step
RATE, MUON_RATE, WARM_UP = 3e-3, 6e-3, 40  # the last is in steps
AVERAGED = 0.99  # what the weights that are written keep of themselves at each step
REPORT = 200  # steps between checkpoints


def batch(random: Generator, pool: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """Crops that are turned and mirrored, some with their colours swapped.

    Half the time they are joined into one, since most of a real picture is far from its edge.
    """
    shown, answers = [], []
    for index in random.integers(len(pool), size=BATCH):
        pixels, table, answer = pool[index]
        top, left = random.integers(SIDE - CROP + 1, size=2)
        order = random.permutation(3) if random.random() < 0.4 else np.arange(3)
        both = np.dstack([pixels[..., order], answer])[top : top + CROP, left : left + CROP]
        both = np.rot90(both[:: random.choice([-1, 1])], random.integers(4))
        shown.append(features(both[..., :3], table[order]).transpose(1, 2, 0))
        answers.append(both[..., 3:])
    both = [np.stack(shown), np.stack(answers)]
    if random.random() < 0.5:
        both[1][:, :SEAM, :, 3] = both[1][:, -SEAM:, :, 3] = 0
        both[1][:, :, :SEAM, 3] = both[1][:, :, -SEAM:, 3] = 0
        both = [np.vstack([np.hstack(row) for row in np.split(crops, 2)])[None] for crops in both]
    return tuple(torch.from_numpy(crops).permute(0, 3, 1, 2) for crops in both)


def loss_of(log_odds: Tensor, answer: Tensor) -> Tensor:
    """Cross entropy, with most weight at the rims, and where pieces touch."""
    answer = answer.float()
    return functional.binary_cross_entropy_with_logits(
        log_odds, answer[:, :3] / 255, answer[:, 3:] / 4
    )


def export(network: UNet, path: Path) -> None:
    whole = torch.nn.Sequential(copy.deepcopy(network), torch.nn.Sigmoid()).eval()
    free = {name: {2: f"{name}_height", 3: f"{name}_width"} for name in ("features", "maps")}
    names = {"input_names": ["features"], "output_names": ["maps"], "dynamic_axes": free}
    torch.onnx.export(whole, torch.zeros(1, CHANNELS, CROP, CROP), path, opset_version=13, **names)


def train(network: UNet, given: argparse.Namespace) -> None:
    random, steps = np.random.default_rng(given.seed), given.steps
    scene, weights = getattr(scenes, given.kind), given.weights or WEIGHTS[given.kind]
    kernels = [p for p in network.parameters() if p.ndim == 4 and p.shape[2] > 1]
    others = [p for p in network.parameters() if p.ndim < 4 or p.shape[2] == 1]
    optimisers = Muon(kernels, MUON_RATE), torch.optim.Adam(others, RATE, (0.9, 0.98))

    def rate(step: int) -> float:
        return given.rate * min(
            1, (step + 1) / WARM_UP, (steps - step) / max(1, given.cooling * steps)
        )

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, rate) for optimiser in optimisers]
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(AVERAGED), use_buffers=True)
    pool, losses = deque((draw(random, scene) for _ in range(FIRST)), POOL), []
    for step in range(1, steps + 1):
        pool.extend(draw(random, scene) for _ in range(FRESH))
        shown, answer = batch(random, pool)
        loss = loss_of(network(shown), answer)
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        for stepper in (*optimisers, *schedules):
            stepper.step()
        average.update_parameters(network)
        losses.append(loss.item())
        if step % REPORT == 0 or step == steps:
            torch.save(network.state_dict(), given.checkpoint)
            export(average.module, weights)
            usual, minutes = np.mean(losses[-REPORT:]), time.process_time() / 60
            print(f"step {step}: loss {usual:.4f}, {minutes:.1f} min", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="where PyTorch's own weights are kept")
    parser.add_argument("--kind", choices=WEIGHTS, default="anything", help="of picture to learn")
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rate", type=float, default=1, help="of the usual rate of learning")
    parser.add_argument("--cooling", type=float, default=0.7, help="the share of slowing steps")
    parser.add_argument("--start", type=Path, help="a checkpoint to go on from")
    parser.add_argument("--weights", type=Path, help="the ONNX file to write, if not the package's")
    given = parser.parse_args()
    cv2.setNumThreads(1)
    torch.manual_seed(given.seed)
    torch.backends.mkldnn.enabled = False  # its backward passes are slower than the plain ones
    network = UNet().to(memory_format=torch.channels_last)
    if given.start:
        network.load_state_dict(torch.load(given.start, weights_only=True))
    train(network, given)


if __name__ == "__main__":
    main()
