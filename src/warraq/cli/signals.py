"""Turn termination signals into exceptions, so that temporary files are removed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

# A shell reports death by a signal as this plus the signal's number.
SIGNAL_STATUS_OFFSET = 128
_TERMINATION_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def _raise_system_exit(signal_number: int, frame: FrameType | None) -> None:
    # A second signal must not interrupt the cleanup.
    for number in _TERMINATION_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise SystemExit(SIGNAL_STATUS_OFFSET + signal_number)


@contextmanager
def exit_on_termination() -> Iterator[None]:
    """Raise `SystemExit` on SIGTERM and SIGHUP within the block. A signal that `nohup` ignores stays ignored."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_handlers = {number: signal.getsignal(number) for number in _TERMINATION_SIGNALS}
    for number, handler in previous_handlers.items():
        if handler == signal.SIG_DFL:
            signal.signal(number, _raise_system_exit)
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            if handler is not None:
                signal.signal(number, handler)
