"""The puzzle as every task needs it."""

import numpy as np

from polypuzzle.search.verdict.accounts import Standard


class Goal:
    """To fill the frame or, with none, to join the pieces. Tasks may try any of `noises`."""

    def __init__(self, standard: Standard, noises: tuple[float, ...] = ()) -> None:
        self.standard, self.instance, self.noises = standard, standard.instance, noises
        self.halted = np.zeros(1, bool)  # set when the search ends; kernels on other threads see it
