"""Run a program in a real pseudo-terminal, type at it, read its screen and meter it. Linux only."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import sys
import termios
import time
from pathlib import Path

import pyte

QLTERM = str(Path(sys.executable).parent / "qlterm")
KEYS = {
    "space": " ",
    "enter": "\r",
    "tab": "\t",
    "escape": "\x1b",
    "backspace": "\x7f",
    "up": "\x1b[A",
    "down": "\x1b[B",
    "right": "\x1b[C",
    "left": "\x1b[D",
    "home": "\x1b[H",
    "end": "\x1b[F",
}
UNWANTED = ("COLUMNS", "LINES", "NO_COLOR", "LC_ALL", "SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY", "TMUX")
# Keyboard-protocol and mode queries, which pyte would print as text.
UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>=][0-9;]*u|\x1b\[\?[0-9;]*\$p")


class Terminal:
    def __init__(
        self,
        command: list[str],
        size: tuple[int, int] = (80, 24),
        env: dict[str, str] | None = None,
        cwd: str | None = None,
    ) -> None:
        self.screen = pyte.Screen(*size)
        self.stream = pyte.ByteStream(self.screen)
        self.output, self.shown, self.status = bytearray(), 0, None
        self.mark = time.perf_counter()
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
            if cwd:
                os.chdir(cwd)
            kept = {k: v for k, v in os.environ.items() if k not in UNWANTED}
            usual = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
            os.execvpe(command[0], command, kept | usual | (env or {}))

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        if self.exit(0) is None:
            os.killpg(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)
        self.hang_up()

    def hang_up(self) -> None:
        """Drop the line, as a lost SSH connection does."""
        if self.fd >= 0:
            os.close(self.fd)
            self.fd = -1

    def wait(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            try:
                if select.select([self.fd], [], [], left)[0]:
                    self.output += os.read(self.fd, 1 << 16)
            except (OSError, ValueError):  # the line is closed
                time.sleep(left)

    def text(self) -> str:
        self.stream.feed(UNKNOWN_TO_PYTE.sub(b"", bytes(self.output[self.shown :])))
        self.shown = len(self.output)
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in rows)

    def until(self, pattern: str, timeout: float = 20) -> float:
        while True:
            seen = time.perf_counter() - self.mark
            if re.search(pattern, self.text()):
                return seen
            if seen > timeout:
                raise TimeoutError(f"{self.text()}\n{pattern!r} did not appear in {timeout} s")
            self.wait(0.004)

    def key(self, name: str) -> None:
        control = re.fullmatch(r"ctrl\+([a-z])", name)
        self.type(chr(ord(control[1]) - 96) if control else KEYS.get(name, name))

    def type(self, text: str) -> None:
        self.text()
        self.mark = time.perf_counter()
        os.write(self.fd, text.encode())

    def press(self, keys: str, then: str) -> float:
        """Press the keys, which spaces separate, and wait for a pattern."""
        for key in keys.split():
            self.key(key)
        return self.until(then)

    def count(self, what: str) -> int:
        """The status line's `step` or `episode`."""
        return int(re.search(rf"{what} ([\d,]+)", self.text().split("\n")[0])[1].replace(",", ""))

    def resize(self, columns: int, lines: int) -> None:
        self.text()
        self.screen.resize(lines, columns)
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def meter(self, seconds: float) -> dict[str, float]:
        """Output, CPU and memory of the launched process (not its children) over a stretch."""

        def stat() -> list[str]:
            return Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()

        sent, before = len(self.output), stat()
        self.wait(seconds)
        after = stat()
        ticks = sum(int(after[i]) - int(before[i]) for i in (11, 12))
        return {
            "bytes_per_s": round((len(self.output) - sent) / seconds),
            "cpu": round(ticks / os.sysconf("SC_CLK_TCK") / seconds, 3),
            "rss_mb": round(int(after[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6),
        }

    def exit(self, timeout: float = 10) -> int | None:
        """The exit status, or None if the program still runs after `timeout` seconds."""
        end = time.perf_counter() + timeout
        while self.status is None:
            pid, status = os.waitpid(self.pid, os.WNOHANG)
            if pid:
                self.status = os.waitstatus_to_exitcode(status)
            elif time.perf_counter() >= end:
                break
            self.wait(0.01)
        return self.status

    def picture(self):
        from PIL import Image, ImageDraw, ImageFont

        def colour(name: str, default: str) -> str:
            name = name.removeprefix("bright").replace("brown", "gold")
            return default if name == "default" else f"#{name}" if re.fullmatch("[0-9a-f]{6}", name) else name

        self.text()
        width, height = 9, 18
        plain, bold, braille = (ImageFont.truetype(f"DejaVu{n}.ttf", 15) for n in ("SansMono", "SansMono-Bold", "Sans"))
        image = Image.new("RGB", (self.screen.columns * width, self.screen.lines * height))
        draw = ImageDraw.Draw(image)
        for y in range(self.screen.lines):
            for x in range(self.screen.columns):
                cell = self.screen.buffer[y][x]
                ink, paper = colour(cell.fg, "#dddddd"), colour(cell.bg, "#000000")
                if cell.reverse:
                    ink, paper = paper, ink
                draw.rectangle((x * width, y * height, (x + 1) * width, (y + 1) * height), paper)
                if cell.data in ("▀", "▄"):
                    top = y * height + (height // 2 if cell.data == "▄" else 0)
                    draw.rectangle((x * width, top, (x + 1) * width, top + height // 2 - 1), ink)
                    continue
                font = braille if "\u2800" <= cell.data <= "\u28ff" else bold if cell.bold else plain
                draw.text((x * width, y * height), cell.data, ink, font)
        return image
