"""Textual's Unix driver, made to survive a line that stalls, drops or carries noise."""

import codecs
import os
import re
import select
from contextlib import suppress
from typing import Any

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

# After a tmux reattach a terminal may report the mouse the old way, in raw bytes that read as keys.
OLD_MOUSE = re.compile(rb"\x1b\[M[\x00-\xff]{3}")


class Output:
    """Standard output, where Textual would use standard error. A dead line swallows what it is given."""

    def __init__(self) -> None:
        self.queued = self.written = 0  # each is counted by one thread only

    def write(self, text: str) -> None:
        data = text.encode(errors="replace")
        with suppress(OSError):
            while data:
                select.select([], [self.fileno()], [])
                with suppress(BlockingIOError):
                    data = data[os.write(self.fileno(), data) :]
        self.written += 1

    def flush(self) -> None:
        pass

    def fileno(self) -> int:
        return 1


class SturdyDriver(LinuxDriver):
    """Never blocks on its output, and has the app leave when its input ends."""

    def __init__(self, app: Any, **options: Any) -> None:
        super().__init__(app, **options)
        self.app, self.line = app, Output()
        self._file = self.line  # type: ignore[assignment]

    @property
    def congested(self) -> bool:
        return self.line.queued > self.line.written

    def write(self, data: str) -> None:
        self.line.queued += 1
        super().write(data)

    def start_application_mode(self) -> None:
        self.app.painter.forget()  # after ctrl+z, say
        super().start_application_mode()  # type: ignore[no-untyped-call]
        assert self._writer_thread is not None
        self._writer_thread._queue.maxsize = 0  # the painter holds back, so nothing else need block

    def _get_terminal_size(self) -> tuple[int, int]:
        """Asked of the terminal itself: a COLUMNS left in the environment would never change."""
        with suppress(OSError):
            columns, lines = os.get_terminal_size(self.line.fileno())
            return columns or 80, lines or 24
        return 80, 24

    def run_input_thread(self) -> None:
        parser, decoder = XTermParser(False), codecs.getincrementaldecoder("utf-8")("ignore")
        while not self.exit_event.is_set():
            if select.select([self.fileno], [], [], 0.1)[0]:
                try:
                    data = os.read(self.fileno, 4096)
                except BlockingIOError:
                    continue
                except OSError:
                    data = b""
                if not data:
                    self._loop.call_soon_threadsafe(self.app.leave, True)
                    return
                if text := decoder.decode(OLD_MOUSE.sub(b"", data)):
                    for message in parser.feed(text):
                        self.process_message(message)
            for message in parser.tick():
                self.process_message(message)
