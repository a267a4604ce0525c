"""A bidirectional LSTM over ragged sentences, with its gradient.

There is no padding, so a sentence's result does not depend on its batch. Both directions run in
the same array operations. Gates stand in the order input, forget, output, candidate.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from ..tagging.sbio import Floats, Ints

DIRECTIONS = np.array([[0], [1]])


@dataclass(frozen=True)
class Schedule:
    """Words in the order in which they are read: by step, and within a step longest first."""

    words: Ints  # (2, words), forwards and backwards
    steps: list[slice]

    @classmethod
    def of(cls, lengths: Ints) -> Self:
        order = np.argsort(-lengths, kind="stable")
        ends = np.cumsum(lengths)[order]
        n_active = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
        bounds = np.append(0, np.cumsum(n_active))
        step = np.repeat(np.arange(len(n_active)), n_active)
        rank = np.arange(len(step)) - bounds[step]
        words = np.stack([(ends - lengths[order])[rank] + step, ends[rank] - 1 - step])
        return cls(words, [slice(*pair) for pair in pairwise(bounds.tolist())])


def run_lstm(
    inputs: Floats, recurrent: Floats, lengths: Ints
) -> tuple[Floats, Callable[[Floats], tuple[Floats, Floats]]]:
    """States (words, 2, size) from projected `inputs` (words, 2, 4 * size), and their backprop.

    `recurrent` is (2, size, 4 * size). Backprop gives the gradients of both arguments.
    """
    size = recurrent.shape[1]
    schedule = Schedule.of(lengths)
    gates = inputs[schedule.words, DIRECTIONS]
    i, f, o, g = np.split(gates, 4, axis=2)
    states, cells_before, states_before, squashed = np.zeros((4, *i.shape), dtype=np.float32)
    state = cell = np.zeros((2, len(lengths), size), dtype=np.float32)
    for now in schedule.steps:
        n = now.stop - now.start
        states_before[:, now], cells_before[:, now] = state[:, :n], cell[:, :n]
        active = gates[:, now]
        active += state[:, :n] @ recurrent
        sigmoid = active[:, :, : 3 * size]
        sigmoid *= 0.5
        np.tanh(active, out=active)
        sigmoid *= 0.5
        sigmoid += 0.5
        cell = f[:, now] * cell[:, :n] + i[:, now] * g[:, now]
        squashed[:, now] = np.tanh(cell)
        states[:, now] = state = o[:, now] * squashed[:, now]

    def by_word(by_step: Floats) -> Floats:
        result = np.empty((len(inputs), 2, by_step.shape[2]), dtype=np.float32)
        result[schedule.words, DIRECTIONS] = by_step
        return result

    def backprop(d_output: Floats) -> tuple[Floats, Floats]:
        d_states = d_output[schedule.words, DIRECTIONS]
        # Each gate's slope is known in advance; only d_state and d_cell flow through time.
        d_gates = np.stack(
            [g * i * (1 - i), cells_before * f * (1 - f), squashed * o * (1 - o), i * (1 - g * g)],
            axis=2,
        )
        cell_slope = o * (1 - squashed * squashed)
        transposed = np.ascontiguousarray(recurrent.transpose(0, 2, 1))
        d_state, d_cell = np.zeros((2, 2, len(lengths), size), dtype=np.float32)
        for now in reversed(schedule.steps):
            n = now.stop - now.start
            d_state[:, :n] += d_states[:, now]
            d_cell[:, :n] += d_state[:, :n] * cell_slope[:, now]
            d_gates[:, now, :2] *= d_cell[:, :n, None]
            d_gates[:, now, 2] *= d_state[:, :n]
            d_gates[:, now, 3] *= d_cell[:, :n]
            d_cell[:, :n] *= f[:, now]
            d_state[:, :n] = d_gates[:, now].reshape(2, n, -1) @ transposed
        d_gates = d_gates.reshape(gates.shape)
        return by_word(d_gates), states_before.transpose(0, 2, 1) @ d_gates

    return by_word(states), backprop
