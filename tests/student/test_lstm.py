import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from spacy_sentscore.student.lstm import GATE_SCALES, run_lstm

SIZE = 5
# Torch orders the gates input, forget, candidate, output.
TO_TORCH = [0, 1, 3, 2]


def random(*shape):
    return np.random.default_rng(0).normal(size=shape).astype("f")


@pytest.mark.parametrize("lengths", [[1], [4], [3, 0, 7, 1, 3]])
def test_states_and_gradients_equal_torchs(lengths):
    inputs, recurrent = random(4, sum(lengths), 2, SIZE), random(4, 2, SIZE, SIZE)
    d_states = random(sum(lengths), 2, SIZE)
    states, backprop = run_lstm(inputs, recurrent, lengths)
    d_inputs, d_recurrent = backprop(d_states)

    x, u = torch.tensor(inputs, requires_grad=True), torch.tensor(recurrent, requires_grad=True)
    usual_x, usual_u = ((a / torch.tensor(GATE_SCALES).view(4, 1, 1, 1))[TO_TORCH] for a in (x, u))
    weights = {}
    for direction, suffix in enumerate(["l0", "l0_reverse"]):
        weights[f"weight_ih_{suffix}"] = torch.eye(8 * SIZE).chunk(2)[direction]
        weights[f"weight_hh_{suffix}"] = usual_u[:, direction].mT.flatten(0, 1)
    lstm = torch.nn.LSTM(8 * SIZE, SIZE, bias=False, bidirectional=True)
    sentences = usual_x.permute(1, 2, 0, 3).flatten(1).split(lengths)
    packed = pack_sequence([words for words in sentences if len(words)], enforce_sorted=False)
    output, _ = torch.func.functional_call(lstm, weights, (packed,))
    expected = torch.cat(unpack_sequence(output)).unflatten(1, (2, SIZE))
    expected.backward(torch.tensor(d_states))

    np.testing.assert_allclose(states, expected.detach(), atol=1e-5)
    np.testing.assert_allclose(d_inputs, x.grad, atol=1e-4)
    np.testing.assert_allclose(d_recurrent, u.grad, atol=1e-4)


@pytest.mark.filterwarnings("error")
def test_saturated_gates_stay_finite():
    states, _ = run_lstm(1e4 * random(4, 3, 2, SIZE), random(4, 2, SIZE, SIZE), [3])
    assert np.isfinite(states).all()
