"""The two places where live figures reach into a library's private parts."""

import signal
import threading
from collections.abc import Callable
from typing import Any

from IPython import get_ipython
from ipywidgets import Widget


def receive_quietly(widget: Widget) -> None:
    """Keep the widget's messages from counting as cells. Needed with comm 0.1 and 0.2.

    The stock handler announces each message as if a cell had run. That would make every figure
    out of date, and from a second thread would flush a cell's half-drawn plot.
    """
    if widget.comm:
        widget.comm.handle_msg = widget._handle_msg


def on_main_thread(job: Callable[[], None]) -> None:
    """Run `job` between cells, where Interrupt reaches it, and wait for it.

    JupyterLab 4.4–4.6 with ipykernel 7.0–7.3 has widget messages handled in a second thread.
    A frame drawn there would share pyplot's current figure with a cell that is running.
    """
    kernel: Any = getattr(get_ipython(), "kernel", None)
    if kernel is None or threading.current_thread() is threading.main_thread():
        return job()
    done = threading.Event()

    def run() -> None:
        ignoring = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            job()
        finally:
            signal.signal(signal.SIGINT, ignoring)
            done.set()

    kernel.io_loop.add_callback(run)
    done.wait()
