"""Train the network that finds the corners of a jigsaw piece, and write its weights.

python -m training.corners
"""

import numpy as np
import shapely
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from polypuzzle.search.geometry.corner_finder import ARMS, REACHES, STEPS, WEIGHTS, features
from training import shapes
from training.muon import Muon

WIDTH = 32
STOCK, OTHERS = 12_000, 0.05  # outlines, and the share of them that are not a jigsaw's
ROUNDS, BATCH, RATE, MUON_RATE = 5000, 32, 4e-3, 1e-2
DENSE = 2 * STEPS  # points of an outline, before it is spoilt
SPREAD = 0.8  # steps, over which the answer is spread

Outline = tuple[np.ndarray, np.ndarray]  # its points, and the indices of its corners


def outline(random: Generator, seed: int) -> Outline:
    if random.random() < OTHERS:
        shape, corners = shapes.loose(random, "torn"), np.zeros(0, complex)
    else:
        shape, corners = shapes.die_cut(seed, random.random() < 0.97)
    if random.random() < 0.3:  # a side or a shadow is taken in
        shift = random.normal(0, 0.02, 2)
        shape = shapes.largest(shape | shapely.transform(shape, lambda points: points + shift))
    line = shapely.orient_polygons(shape).exterior
    points = shapely.line_interpolate_point(line, np.arange(DENSE) / DENSE, normalized=True)
    ring = shapely.get_coordinates(points) @ (1, 1j)
    return ring, abs(ring - corners[:, None]).argmin(axis=1)


def spoilt(random: Generator, ring: np.ndarray, corners: np.ndarray) -> Outline:
    """As it may be read from a photo, in even steps, with the answer for each."""
    ring = ring + ring.conj() * complex(*random.normal(0, 0.04, 2))
    for _ in range(random.poisson(0.5)):
        span = (random.integers(DENSE) + np.arange(4 + int(random.exponential(14)))) % DENSE
        share, (start, end) = np.linspace(0, 1, len(span)), ring[span[[0, -1]]]
        bulge = 1j * random.normal(0, 0.3) * np.sin(np.pi * share)
        ring[span] = start + (end - start) * (share + bulge)
    waves = abs(np.fft.fftfreq(DENSE, 1 / DENSE))
    rough = random.normal(0, random.exponential(0.25), (DENSE, 2)) @ (1, 1j) / (1 + waves / 12)
    blur = np.exp(-((waves / random.uniform(30, 200)) ** 2))
    ring = np.fft.ifft((np.fft.fft(ring) + rough) * blur)
    if random.random() < 0.5:
        ring, corners = ring[::-1].conj(), DENSE - 1 - corners
    lengths = np.append(0, abs(np.diff(ring, append=ring[0])).cumsum())
    lengths, steps = lengths * STEPS / lengths[-1], np.arange(STEPS) + random.uniform(0, STEPS)
    apart = (steps - lengths[corners, None] + STEPS / 2) % STEPS - STEPS / 2
    answer = np.exp(-((apart / SPREAD) ** 2) / 2).sum(axis=0) / (SPREAD * (2 * np.pi) ** 0.5)
    return np.interp(steps % STEPS, lengths, np.append(ring, ring[0])), answer


class Network(nn.ModuleList):
    """The same steps as `corner_finder.log_odds`."""

    def __init__(self) -> None:
        middle = (nn.Linear(3 * WIDTH, WIDTH) for _ in REACHES)
        super().__init__([nn.Linear(4 * (1 + len(ARMS)), WIDTH), *middle, nn.Linear(WIDTH, 2)])

    def forward(self, values: Tensor) -> Tensor:
        first, *middle, last = self
        values = first(values)
        for reach, layer in zip(REACHES, middle, strict=True):
            near = torch.cat([values.roll(by, 1) for by in (reach, 0, -reach)], 2)
            values = values + layer(near).relu()
        return last(values).flatten(1)


def main() -> None:
    random, _ = np.random.default_rng(0), torch.manual_seed(0)
    stock, network, losses = [outline(random, seed) for seed in range(STOCK)], Network(), []
    wide = [layer.weight for layer in [*network][1:-1]]
    others = [each for each in network.parameters() if each.shape != wide[0].shape]
    optimisers = Muon(wide, MUON_RATE), torch.optim.Adam(others, RATE)
    schedules = [torch.optim.lr_scheduler.LinearLR(each, 1, 0, ROUNDS) for each in optimisers]
    for step in range(1, ROUNDS + 1):
        batch = [spoilt(random, *stock[index]) for index in random.integers(STOCK, size=BATCH)]
        rings, answers = map(np.array, zip(*batch, strict=True))
        found = network(torch.from_numpy(features(rings)))
        loss = functional.binary_cross_entropy_with_logits(found, torch.from_numpy(answers).float())
        network.zero_grad()
        loss.backward()
        for stepper in (*optimisers, *schedules):
            stepper.step()
        losses.append(loss.item())
        if step % 500 == 0:
            print(f"step {step}: loss {np.mean(losses[-500:]):.4f}", flush=True)
    layers = (torch.vstack([layer.weight.T, layer.bias]).detach().numpy() for layer in network)
    np.savez(WEIGHTS, *layers)


if __name__ == "__main__":
    main()
