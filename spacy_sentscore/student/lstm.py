"""A bidirectional LSTM over ragged sentences, with its gradient.

There is no padding, so a sentence's result does not depend on its batch. Arrays are (gates,
sentences, directions, size): both directions share each operation, and each gate is contiguous.

The gates are input, forget, output and candidate. All four are computed as 1 / (1 + exp(z)), which
numpy does faster than tanh. That is the usual LSTM with its weights times `GATE_SCALES`.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..tagging.sbio import Floats, Ints

GATE_SCALES = np.array([-1, -1, -1, -2], dtype=np.float32)
DIRECTIONS = np.array([0, 1])
# As arrays, which numpy takes in faster than Python's numbers.
ONE, HALF = np.array(1, dtype=np.float32), np.array(0.5, dtype=np.float32)


def reading_order(counts: list[int]) -> tuple[Ints, list[int]]:
    """The words as each direction reads them, (words, 2), and where each step starts among them.

    Within a step the longest sentences come first, so those that have ended drop off its end.
    """
    if len(counts) == 1:
        forwards = np.arange(counts[0])
        return np.array([forwards, forwards[::-1]]).T, list(range(counts[0] + 1))
    lengths = np.array(counts)
    order = np.argsort(-lengths, kind="stable")
    ends = np.cumsum(lengths)[order]
    n_active = len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
    bounds = np.append(0, np.cumsum(n_active))
    step = np.repeat(np.arange(len(n_active)), n_active)
    rank = np.arange(len(step)) - bounds[step]
    return np.array(
        [(ends - lengths[order])[rank] + step, ends[rank] - 1 - step]
    ).T, bounds.tolist()


def run_lstm(
    inputs: Floats, recurrent: Floats, lengths: list[int], rows: Ints | None = None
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
    output = np.empty((len(words), 2, size), dtype=np.float32)
    states = np.empty_like(output)
    # `cell` holds half the cell's value, as the last gate less 1/2 is half the candidate.
    state = cell = np.zeros((bounds[1], 2, size), dtype=np.float32)
    n_live, trace = 0, []
    with np.errstate(over="ignore"):
        # On one sentence the time goes into numpy's calls, so they are few and in place.
        for start, end in pairwise(bounds):
            if end - start != n_live:
                n_live = end - start
                work = np.empty((8, n_live, 2, size), dtype=np.float32)
                state, work[4] = state[:n_live], cell[:n_live]
                gates, by_direction = work[:4], work[:4].swapaxes(1, 2)
                valves, values, products = work[:2], work[3:5], work[5:7]
                _, _, out_gate, candidate, cell, added, kept, squashed = work
            np.matmul(state.swapaxes(0, 1), recurrent, by_direction)
            gates += table.take(places[start:end], 1)
            np.exp(gates, gates)
            gates += ONE
            np.reciprocal(gates, gates)
            candidate -= HALF
            np.multiply(valves, values, products)
            if rows is None:
                trace.append(np.array([*work[:5], state]))
            np.add(added, kept, cell)
            np.tanh(np.add(cell, cell, squashed), squashed)
            state = np.multiply(squashed, out_gate, states[start:end])
    output[words, DIRECTIONS] = states

    def backprop(d_output: Floats) -> tuple[Floats, Floats]:
        d_gates, d_recurrent = _backprop(
            np.concatenate(trace, axis=1), recurrent, bounds, d_output[words, DIRECTIONS]
        )
        d_inputs = np.empty_like(inputs)
        d_inputs[:, words, DIRECTIONS] = d_gates
        return d_inputs, d_recurrent

    return output, backprop


def _backprop(
    trace: Floats, recurrent: Floats, bounds: list[int], d_states: Floats
) -> tuple[Floats, Floats]:
    """The gradients of the gates' inputs and of `recurrent`. Words are in reading order."""
    i, f, o, candidate, cell_before, state_before = trace
    squashed = np.tanh(2 * (i * candidate + f * cell_before))
    # The slopes are known in advance; only d_state and d_cell flow through time.
    d_gates = np.array([candidate, cell_before, squashed, i])
    d_gates[:3] *= trace[:3] * (trace[:3] - 1)
    d_gates[3] *= candidate * candidate - 0.25
    cell_slope = 2 * o * (1 - squashed * squashed)
    transposed = np.ascontiguousarray(recurrent.mT)
    d_states_after, d_cells = np.zeros((2, bounds[1], *d_states.shape[1:]), dtype=np.float32)
    for start, end in reversed(list(pairwise(bounds))):
        d_state, d_cell, now = (
            d_states_after[: end - start],
            d_cells[: end - start],
            np.s_[start:end],
        )
        d_state += d_states[now]
        d_cell += d_state * cell_slope[now]
        d_gates[:, now] *= np.array([d_cell, d_cell, d_state, d_cell])
        d_cell *= f[now]
        d_state[:] = (d_gates[:, now].swapaxes(1, 2) @ transposed).sum(axis=0).swapaxes(0, 1)
    return d_gates, state_before.transpose(1, 2, 0) @ d_gates.swapaxes(1, 2)
