"""Work that was started on the second core is done once, by whichever core is free."""

import threading

import pytest

from eed_assist.overlap import Started


def test_work_behind_other_work_is_done_by_the_caller():
    begun, go, threads = threading.Event(), threading.Event(), []
    first = Started(lambda: (begun.set(), go.wait(60), threading.current_thread())[-1])
    assert begun.wait(60)
    second = Started(lambda: threads.append(threading.current_thread()))
    second.result()
    go.set()
    assert first.result() is not threading.current_thread()
    assert threads == [threading.current_thread()]


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        Started(lambda: 1 / 0).result()
