import numpy as np
import pytest
import torch
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from spacy_sentscore.student.lstm import run_lstm

SIZE = 5
# Torch orders the gates input, forget, candidate, output.
TO_TORCH = np.arange(4 * SIZE).reshape(4, SIZE)[[0, 1, 3, 2]].ravel()


@pytest.mark.parametrize("lengths", [[1], [4], [3, 0, 7, 1, 3]])
def test_states_and_gradients_equal_torchs(lengths):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(sum(lengths), 2, 4 * SIZE)).astype("f")
    recurrent = rng.normal(size=(2, SIZE, 4 * SIZE)).astype("f")
    d_states = rng.normal(size=(sum(lengths), 2, SIZE)).astype("f")
    states, backprop = run_lstm(inputs, recurrent, np.array(lengths))
    d_inputs, d_recurrent = backprop(d_states)

    x, u = torch.tensor(inputs, requires_grad=True), torch.tensor(recurrent, requires_grad=True)
    select = torch.eye(8 * SIZE).unflatten(0, (2, -1))[:, TO_TORCH]
    weights = {
        "weight_ih_l0": select[0],
        "weight_ih_l0_reverse": select[1],
        "weight_hh_l0": u[0].T[TO_TORCH],
        "weight_hh_l0_reverse": u[1].T[TO_TORCH],
    }
    lstm = torch.nn.LSTM(8 * SIZE, SIZE, bias=False, bidirectional=True)
    packed = pack_sequence([s for s in x.flatten(1).split(lengths) if len(s)], enforce_sorted=False)
    output, _ = torch.func.functional_call(lstm, weights, (packed,))
    expected = torch.cat(unpack_sequence(output)).unflatten(1, (2, SIZE))
    expected.backward(torch.tensor(d_states))

    np.testing.assert_allclose(states, expected.detach(), atol=1e-5)
    np.testing.assert_allclose(d_inputs, x.grad, atol=1e-4)
    np.testing.assert_allclose(d_recurrent, u.grad, atol=1e-4)
