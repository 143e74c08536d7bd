import torch
from hypothesis import given
from hypothesis import strategies as st

from trainer.layers import Linear, lstm_states


@given(st.integers(1, 40), st.integers(1, 40))
def test_rounded_shapes_compute_what_plain_ones_do(steps, rows):
    torch.manual_seed(0)
    lstm, linear = torch.nn.LSTM(8, 16), Linear(16, 4)
    inputs, first = torch.randn(steps, rows, 8), torch.randn(2, rows, 16)
    plain = linear(lstm_states(lstm, inputs, *first))
    any_cpu = torch.backends.mkldnn.flags(enabled=False, allow_tf32=None)
    with any_cpu, torch.autocast("cpu", torch.bfloat16):
        rounded = linear(lstm_states(lstm, inputs, *first))
    torch.testing.assert_close(rounded.float(), plain, atol=0.05, rtol=0)
