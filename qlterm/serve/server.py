"""Listen, seat the visitors, and tell the host who is here."""

import asyncio
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

import asyncssh

from qlterm.errors import QltermError, printable
from qlterm.game import progress
from qlterm.serve.auth import Auth, Login, Ticket, host_key, new_passphrase, read_keys
from qlterm.serve.forks import fork
from qlterm.serve.limits import Limits
from qlterm.serve.session import VARIABLES, Channel, Session
from qlterm.storage.files import home

WELCOME = """Welcome to qlterm, {name}!

Your own passphrase is  {issued}

Note it down. Next time, give it in place of the class's passphrase,
and you will find your run and your stars.
(If you have one already, press ctrl+c and come back with that.)

Press Enter to begin."""


def _stars(folder: Path) -> int:
    try:
        return sum(record.stars for record in progress.read(folder).values())
    except QltermError:
        return 0


class Server:
    """Holds the seats, one for each visitor's folder."""

    def __init__(self, auth: Auth, limits: Limits) -> None:
        self.auth = auth
        self.limits = limits
        self.closing = False
        self.sessions: dict[Path, Session] = {}
        self.roster = ""

    async def greet(self, channel: Channel) -> None:
        farewell = ""
        status = 0
        connection = channel.get_extra_info("connection")
        connection.set_extra_info(greeted=True)
        try:
            farewell = await self._seat(channel)
        except QltermError as refusal:
            farewell, status = str(refusal), 1
        except (OSError, asyncssh.Error):
            farewell, status = "Sorry, the server could not start your app.", 1
        finally:
            with suppress(OSError, asyncssh.Error):
                _say(channel, farewell)
                channel.exit(status)
            asyncio.get_running_loop().call_later(2, connection.close)  # one session for each login

    async def _seat(self, channel: Channel) -> str:
        ticket: Ticket = channel.get_extra_info("ticket")
        name = printable(channel.get_extra_info("username")).replace("\n", "?")[:20]
        if channel.command is not None or channel.subsystem is not None:
            raise QltermError("This server runs qlterm and nothing else: connect without a command.")
        if channel.term_type is None:
            raise QltermError("qlterm needs a terminal: connect with `ssh -t`.")
        self._check_room(ticket)
        ticket.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # from now on, an issued passphrase works
        if ticket.issued and not await self._welcome(channel, name, ticket):
            return ""
        while earlier := self.sessions.get(ticket.folder):  # most likely a link that dropped without a word
            earlier.dismiss("You have joined from another window, and go on there.")
            await earlier.over.wait()
        self._check_room(ticket)
        session = self.sessions[ticket.folder] = Session(channel, name, ticket.folder, self.limits)
        self.report(f"{name} joined")
        try:
            await session.run()
        finally:
            del self.sessions[ticket.folder]
            session.over.set()
            self.report(f"{name} left with ★{_stars(ticket.folder)}")
        reminder = f"\nYour own passphrase is {ticket.issued}" if ticket.issued else ""
        return (session.farewell or "Your run and your stars are kept for next time.") + reminder

    def _check_room(self, ticket: Ticket) -> None:
        if self.closing:
            raise QltermError("Sorry, the server is closing.")
        if len(self.sessions.keys() - {ticket.folder}) >= self.limits.visitors:
            raise QltermError(f"Sorry, all {self.limits.visitors} seats are taken. Please try again in a while.")
        if not ticket.folder.exists() and len(list(self.auth.folder.glob("*"))) >= self.limits.folders:
            raise QltermError("Sorry, this server has no room for new visitors. Please tell its host.")

    async def _welcome(self, channel: Channel, name: str, ticket: Ticket) -> bool:
        _say(channel, WELCOME.format(name=name, issued=ticket.issued))
        with suppress(TimeoutError):
            async with asyncio.timeout(600):
                while True:
                    with suppress(asyncssh.TerminalSizeChanged, asyncssh.BreakReceived, asyncssh.SignalReceived):
                        if (key := await channel.stdin.read(1)) in (b"\r", b"\n", b"\x03", b"\x04", b""):
                            return key in (b"\r", b"\n")
        return False

    def report(self, news: str = "") -> None:
        """Print the news, and who is here whenever that or their stars have changed."""
        roster = ", ".join(f"{session.name} ★{_stars(folder)}" for folder, session in self.sessions.items())
        if news or roster != self.roster:
            with suppress(OSError):  # the host's own terminal may be gone
                here = f"{len(self.sessions)} here: {roster or 'no one'}"
                print(time.strftime("%H:%M"), f"{news}. {here}" if news else here, flush=True)
        self.roster = roster

    async def close(self) -> None:
        self.closing, sessions = True, list(self.sessions.values())
        for session in sessions:
            session.dismiss("The host has stopped the server. Your run and your stars are saved.")
        for session in sessions:
            await session.over.wait()
        await asyncio.sleep(0.2)  # for the farewells to leave


def _say(channel: Channel, text: str) -> None:
    if text:
        (channel.stdout if channel.term_type else channel.stderr).write(f"\n{text}\n".replace("\n", "\r\n").encode())


async def serve(host: str, port: int, keys: Path | None, keys_only: bool, limits: Limits) -> None:
    folder = (home() / "serve").resolve()
    auth = Auth(
        folder / "visitors",
        read_keys(keys) if keys else None,
        None if keys_only else new_passphrase(),
        3 * limits.visitors + 10,
    )
    server = Server(auth, limits)
    key = host_key(folder)
    stop = asyncio.Event()
    print("Starting the engine…", flush=True)
    fork("ready").join()
    try:
        listener = await asyncssh.listen(
            host, port, server_factory=lambda: Login(auth), process_factory=server.greet, server_host_keys=[key],
            config=None, encoding=None, line_editor=False, accept_env=VARIABLES,
            sftp_factory=None, allow_scp=False, agent_forwarding=False, x11_forwarding=False, gss_host=None,
            # The default, 10, would turn away most of a class that logs in together.
            max_startups=6 * limits.visitors + 20, per_source_max_startups=3 * limits.visitors + 10,
            max_auth_tries=10, max_sessions=1, login_timeout=120,
            keepalive_interval=15, keepalive_count_max=4, window=1 << 16,
        )  # fmt: skip
    except (OSError, UnicodeError) as error:
        raise QltermError(f"Cannot listen on {host}, port {port}: {error}. Try another --host or --port.") from error
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT:  # nohup ignores SIGHUP
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    _invite(host, listener.get_port(), auth, key)
    while not stop.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), 2)
        server.report()
    listener.close()
    await server.close()


def _invite(host: str, port: int, auth: Auth, key: asyncssh.SSHKey) -> None:
    address = socket.getfqdn() if host in ("", "0.0.0.0", "::") else host
    lines = ["", f"Visitors type:  ssh -p {port} {address}"]
    if auth.passphrase:
        lines.append(f"Passphrase:     {auth.passphrase}")
    lines += [f"Host key:       {key.get_fingerprint()}", ""]
    if host in ("127.0.0.1", "localhost", "::1"):
        lines.append("Only this machine can connect; --host 0.0.0.0 opens it to your network.")
    print("\n".join([*lines, "Ctrl+C saves every visitor's run, and stops.", ""]), flush=True)
