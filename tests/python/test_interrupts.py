"""Ctrl-C, wherever it comes, leaves every object usable."""

import _thread
import collections
import signal
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from problems import vector_of

import sumfact as sf


def interrupt(action, seconds):
    """Repeats the action until it is interrupted. The exception is returned, as a notebook keeps it and its frames."""
    is_waiting = True

    def handle(*_):
        nonlocal is_waiting
        is_waiting = False
        raise KeyboardInterrupt

    previous = signal.signal(signal.SIGALRM, handle)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        while is_waiting:
            action()
    except KeyboardInterrupt as error:
        return error
    finally:
        signal.signal(signal.SIGALRM, previous)


def scale_in_place(vector, context):
    with vector.array(2, 2) as values:
        values *= 1


def read_context(vector, context):
    with context.data() as values:
        values *= 1


ACTIONS = {
    "copy": lambda vector, context: np.array(vector),
    "with": scale_in_place,
    "share": lambda vector, context: np.from_dlpack(vector),
    "lend": lambda vector, context: vector.set_array(np.arange(4.0), cmode=sf.USE_POINTER),
    "collect": lambda vector, context: vector._ceed.Vector(1),
    "context": read_context,
    "field": lambda vector, context: context.get_field("time"),
}


# Python reports and drops an interrupt that comes inside a finaliser.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", ACTIONS)
def test_an_interrupt_leaves_nothing_locked(host, name):
    context = host.QFunctionContext()
    context.set_data([1.5])
    context.register_field("time", float, 0)
    # cffi parses each C type at its first use, which cannot be interrupted safely.
    ACTIONS[name](vector_of(host, range(4)), context)
    for seconds in np.random.default_rng(1).uniform(1e-4, 4e-4, 400):
        vector = vector_of(host, range(4))
        kept = interrupt(lambda vector=vector: ACTIONS[name](vector, context), seconds)
        np.full(4, -1.0)  # takes the place of a lent array that was freed
        assert_array_equal(vector.scale(2), [0, 2, 4, 6])
        context.set_field("time", 2)
        del kept

    other = threading.Thread(target=vector.norm, daemon=True)
    other.start()
    other.join(30)
    assert not other.is_alive()


def test_an_interrupt_in_the_last_statement_of_a_block_ends_the_access(ceed):
    vector = vector_of(ceed, [1, 2])
    # Like arithmetic on an array, a subscript is no place at which Python looks for signals.
    press = collections.defaultdict(_thread.interrupt_main)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt) as kept, vector.array() as values:
        values += 1
        press["Ctrl-C"]
    signal.signal(signal.SIGINT, previous)
    assert kept.traceback
    assert_array_equal(vector.scale(2), [4, 6])
