import signal
import threading
import time

import pytest

import iclbound


@pytest.fixture
def interrupted():
    """Presses Ctrl-C during some work, and returns the processor seconds that a thread spent."""

    def run(work):
        timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        start = time.process_time()
        try:
            with pytest.raises(KeyboardInterrupt):  # noqa: PT012
                timer.start()
                work()
        finally:
            timer.cancel()
            signal.signal(signal.SIGINT, previous)
        return (time.process_time() - start) / iclbound.get_threads()

    return run
