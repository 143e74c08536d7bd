import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from trainer.models.layers import Dropout, Linear, lstm_states, of_rows, of_windows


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


@given(st.integers(0, 60), st.integers(1, 4))
def test_work_on_distinct_rows_gives_the_plain_values_and_gradients(rows, width):
    torch.manual_seed(rows)
    table, picked = torch.randn(20, 8, requires_grad=True), torch.randint(20, (rows, width))
    wide, narrow = Linear(8 * width, 5), Linear(8, 5)
    for layer, quick, plain in (
        (wide, of_windows(wide, table, picked), wide(table[picked].flatten(1))),
        (narrow, of_rows(narrow, table, picked), narrow(table)[picked]),
    ):
        torch.testing.assert_close(quick, plain)
        inputs = [table, *layer.parameters()]
        ours, theirs = (torch.autograd.grad(y.sin().sum(), inputs) for y in (quick, plain))
        torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


@given(st.floats(0.05, 0.6))
def test_dropout_hides_its_share_and_keeps_the_mean(share):
    torch.manual_seed(0)
    dropout, ones = Dropout(share), torch.ones(201, 199)
    assert float((dropout(ones) == 0).float().mean()) == pytest.approx(share, abs=0.015)
    assert float(dropout(ones).mean()) == pytest.approx(1, abs=0.03)
    assert torch.equal(dropout.eval()(ones), ones)
