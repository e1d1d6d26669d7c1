"""A line on the terminal that says what long work is doing."""

from __future__ import annotations

import sys
import threading
import time

# Work that ends sooner shows nothing.
_DELAY_SECONDS = 1.0
_PERIOD_SECONDS = 0.2


class Progress:
    """Within a `with` block, shows `text`, `detail` and the time taken, if the standard error is a terminal or a notebook.

    A thread does the printing, so the line stays alive during a long call of the library.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.detail = ""
        self._stream = sys.stderr
        self._is_shown = self._stream is not None and (self._stream.isatty() or "ipykernel" in sys.modules)
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __enter__(self) -> Progress:
        if self._is_shown:
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        if self._is_shown:
            self._thread.join()

    def _show(self) -> None:
        start = time.monotonic()
        width = 0
        while not self._done.wait(_PERIOD_SECONDS if width else _DELAY_SECONDS):
            line = f"{time.monotonic() - start:.0f} s: {self.text}" + (f" ({self.detail})" if self.detail else "")
            width = max(width, len(line))
            print(f"\r{line:{width}}", end="", file=self._stream, flush=True)
        if width:
            print(f"\r{'':{width}}\r", end="", file=self._stream, flush=True)
