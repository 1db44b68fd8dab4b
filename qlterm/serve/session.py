"""Carry bytes between one SSH channel and one visitor's pseudo-terminal."""

import asyncio
import os
import re
import signal
import termios
import tty
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import asyncssh

from qlterm.serve.forks import fork
from qlterm.serve.limits import Limits

VARIABLES = ("COLORTERM", "NO_COLOR", "LANG", "LC_ALL")  # all that a visitor may set
RESTORE = (
    b"\x1b[?1000l\x1b[?1003l\x1b[?1006l\x1b[?1015l\x1b[?1004l\x1b[?2004l\x1b[<u\x1b[?7h\x1b[?1049l\x1b[?25h\x1b[0m"
)
Channel = asyncssh.SSHServerProcess[bytes]


async def readable(descriptor: int) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(descriptor)


class Session:
    """One visitor, from the start of their app to its end."""

    def __init__(self, channel: Channel, name: str, folder: Path, limits: Limits) -> None:
        self.channel = channel
        self.name = name
        self.folder = folder
        self.limits = limits
        self.farewell = ""
        self.dismissed = asyncio.Event()
        self.over = asyncio.Event()

    def dismiss(self, farewell: str) -> None:
        self.farewell = self.farewell or farewell
        self.dismissed.set()

    async def run(self) -> None:
        """Until the app ends. However that comes about, it is given time to autosave, and no process is left."""
        self.master, slave = os.openpty()
        try:
            os.set_blocking(self.master, False)
            tty.setraw(slave)  # keys typed before the app starts wait for it, unechoed
            self._resize(*self.channel.term_size[:2])
            offered = {name: self.channel.env.get(name) for name in VARIABLES} | {"TERM": self.channel.term_type}
            environment = {
                name: value for name, value in offered.items() if value and re.fullmatch(r"[\w.@+-]{1,40}", value)
            }
            await self._attend(fork("visit", os.ttyname(slave), self.folder, environment, self.limits))
        finally:
            os.close(self.master)
            os.close(slave)

    async def _attend(self, app: Any) -> None:
        ended, dismissed = asyncio.create_task(readable(app.sentinel)), asyncio.create_task(self.dismissed.wait())
        relays = [asyncio.create_task(self._relay(one_way)) for one_way in (self._keys, self._pictures)]
        try:
            await asyncio.wait([ended, dismissed], return_when=asyncio.FIRST_COMPLETED)
            for number in (signal.SIGTERM, signal.SIGKILL):
                if not ended.done():
                    with suppress(ProcessLookupError):
                        os.kill(app.pid, number)
                    await asyncio.wait([ended], timeout=10)
        finally:
            for task in (ended, dismissed, *relays):
                task.cancel()
            await asyncio.wait([ended, dismissed, *relays])
        app.join(1)
        with suppress(OSError, asyncssh.Error):
            self.channel.stdout.write(os.read(self.master, 1 << 16))
        if app.exitcode:
            with suppress(OSError, asyncssh.Error):
                self.channel.stdout.write(RESTORE)
            self.farewell = "Sorry, your app stopped unexpectedly. Come back to go on from its last autosave."

    async def _relay(self, one_way: Callable[[], Any]) -> None:
        with suppress(OSError, asyncssh.Error):
            await one_way()
        self.dismissed.set()

    async def _keys(self) -> None:
        loop = asyncio.get_running_loop()
        touched = loop.time()
        while True:
            try:
                async with asyncio.timeout_at(touched + 60 * self.limits.idle_minutes):
                    data = await self.channel.stdin.read(4096)
            except asyncssh.TerminalSizeChanged as change:
                self._resize(change.width, change.height)
            except (asyncssh.BreakReceived, asyncssh.SignalReceived):
                pass
            except TimeoutError:
                self.dismiss(
                    f"You were idle for {self.limits.idle_minutes:g} minutes. Your run is saved: come back soon!"
                )
                return
            else:
                if not data:
                    return
                touched = loop.time()
                with suppress(BlockingIOError):  # nobody types faster than the app reads
                    os.write(self.master, data)
                await asyncio.sleep(len(data) / 20_000)

    async def _pictures(self) -> None:
        """While the link is stalled nothing is read, so the app drops frames and no one else waits."""
        while True:
            await readable(self.master)
            with suppress(BlockingIOError):
                self.channel.stdout.write(os.read(self.master, 1 << 16))
            await self.channel.stdout.drain()

    def _resize(self, width: int, height: int) -> None:
        most = self.limits.window
        termios.tcsetwinsize(self.master, (min(height or 24, most[1]), min(width or 80, most[0])))
