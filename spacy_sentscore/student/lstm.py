"""A bidirectional LSTM over ragged sentences, with its gradient.

There is no padding, so a sentence's result does not depend on its batch. Arrays are (gates,
directions, sentences, size): both directions share each operation, and each gate is contiguous.

The gates are input, forget, output and candidate. All four are computed as 1 / (1 + exp(z)), which
numpy does faster than tanh. That is the usual LSTM with its weights times `GATE_SCALES`.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..tagging.sbio import Floats, Ints

GATE_SCALES = np.array([-1, -1, -1, -2], dtype=np.float32)
DIRECTIONS = np.array([[0], [1]])


def reading_order(lengths: Ints) -> tuple[Ints, list[int]]:
    """The words as each direction reads them, (2, words), and where each step starts among them.

    Within a step the longest sentences come first, so those that have ended drop off its end.
    """
    if len(lengths) == 1:
        forwards = np.arange(lengths[0])
        return np.array([forwards, forwards[::-1]]), list(range(lengths[0] + 1))
    order = np.argsort(-lengths, kind="stable")
    ends = np.cumsum(lengths)[order]
    n_active = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
    bounds = np.append(0, np.cumsum(n_active))
    step = np.repeat(np.arange(len(n_active)), n_active)
    rank = np.arange(len(step)) - bounds[step]
    return np.array([(ends - lengths[order])[rank] + step, ends[rank] - 1 - step]), bounds.tolist()


def run_lstm(
    inputs: Floats, recurrent: Floats, lengths: Ints, rows: Ints | None = None
) -> tuple[Floats, Callable[[Floats], tuple[Floats, Floats]]]:
    """States (words, 2, size), and a function from their gradient to that of both arrays.

    `inputs` is (4, words, 2, size), already projected, and `recurrent` is (4, 2, size, size).
    In prediction, `rows` gives each word's row of `inputs`, so that repeated words share one;
    nothing is kept for the gradient then.
    """
    size = recurrent.shape[-1]
    words, bounds = reading_order(lengths)
    table = inputs.reshape(4, -1, size)
    places = 2 * (words if rows is None else rows[words]) + DIRECTIONS
    states = np.empty((*words.shape, size), dtype=np.float32)
    state = cell = np.zeros((2, bounds[1], size), dtype=np.float32)
    one, half, two = (np.array(value, dtype=np.float32) for value in (1, 0.5, 2))
    trace = []
    with np.errstate(over="ignore"):
        for start, end in pairwise(bounds):
            if end - start < state.shape[1]:
                state, cell = state[:, : end - start], cell[:, : end - start]
            gates = state @ recurrent
            gates += table.take(places[:, start:end], axis=1)
            np.exp(gates, gates)
            gates += one
            np.reciprocal(gates, gates)
            # `cell` holds half the cell's value, as gates[3] - 1/2 is half the candidate.
            new_cell = gates[3] - half
            new_cell *= gates[0]
            new_cell += gates[1] * cell
            squashed = np.tanh(new_cell * two)
            if rows is None:
                trace.append((state, cell, gates, squashed))
            state, cell = np.multiply(squashed, gates[2], states[:, start:end]), new_cell

    def backprop(d_output: Floats) -> tuple[Floats, Floats]:
        before, cells, gates, squashed = (
            np.concatenate(p, axis=-2) for p in zip(*trace, strict=True)
        )
        # The slopes are known in advance; only d_state and d_cell flow through time.
        d_gates = np.array([gates[3] - half, cells, squashed, gates[0]]) * gates * (gates - one)
        cell_slope = two * gates[2] * (one - squashed * squashed)
        transposed = np.ascontiguousarray(recurrent.mT)
        d_states = d_output[words, DIRECTIONS]
        d_state, d_cell = np.zeros((2, 2, bounds[1], size), dtype=np.float32)
        for start, end in reversed(list(pairwise(bounds))):
            now, live = np.s_[..., start:end, :], np.s_[:, : end - start]
            d_state[live] += d_states[now]
            d_cell[live] += d_state[live] * cell_slope[now]
            d_gates[now] *= np.array([d_cell[live], d_cell[live], d_state[live], d_cell[live]])
            d_cell[live] *= gates[1][now]
            d_state[live] = (d_gates[now] @ transposed).sum(axis=0)
        d_inputs = np.empty_like(inputs)
        d_inputs[:, words, DIRECTIONS] = d_gates
        return d_inputs, before.mT @ d_gates

    output = np.empty((words.shape[1], 2, size), dtype=np.float32)
    output[words, DIRECTIONS] = states
    return output, backprop
