"""Who may come in, and whose folder they get. A user name proves nothing, so it is only ever a label."""

import asyncio
import hashlib
import hmac
import os
import re
import secrets
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

import asyncssh

from qlterm.errors import QltermError
from qlterm.worlds.text import as_text, read_bytes

MEMORY = 60.0  # seconds for which a wrong passphrase counts against its address
MOST_DELAY = 3.0
GRACE = 10.0  # seconds in which a login must open its session


def new_passphrase() -> str:
    """Four short, sayable words: 49 bits."""
    syllables = [secrets.choice("bdfghkmnprstvz") + secrets.choice("aeiou") for _ in range(8)]
    return "-".join(map(str.__add__, syllables[::2], syllables[1::2]))


def _letters(passphrase: str) -> bytes:
    """Capitals, spaces and hyphens do not matter."""
    return re.sub(r"[\s-]", "", passphrase.lower()).encode()


def host_key(folder: Path) -> asyncssh.SSHKey:
    """Made once, and readable only by its owner."""
    path = folder / "host_key"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            draft = folder / f".{secrets.token_hex(8)}.part"
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(asyncssh.generate_private_key("ssh-ed25519").export_private_key())
            draft.replace(path)
        path.chmod(0o600)
        return asyncssh.read_private_key(path)
    except (OSError, asyncssh.KeyImportError) as error:
        raise QltermError(f"Cannot use the host key {path}: {error}") from error


def read_keys(path: Path) -> asyncssh.SSHAuthorizedKeys:
    text = as_text(read_bytes(path, 1 << 20))
    try:
        return asyncssh.import_authorized_keys(text)
    except ValueError as error:
        raise QltermError(f"{path} holds no public key. It needs one a line, as in ~/.ssh/authorized_keys.") from error


class Ticket(NamedTuple):
    """What a login has earned: a visitor's folder."""

    folder: Path
    issued: str = ""  # the passphrase that a newcomer must be told


class Auth:
    """Turns passphrases and keys into tickets, and slows down guessing."""

    def __init__(
        self, folder: Path, keys: asyncssh.SSHAuthorizedKeys | None, passphrase: str | None, room: int
    ) -> None:
        self.folder = folder
        self.keys = keys
        self.passphrase = passphrase
        self.room, self.inside = room, set[object]()  # for connections that have logged in
        self.failures: deque[tuple[float, str]] = deque(maxlen=10_000)

    def _room(self, secret: bytes) -> Path:
        return self.folder / hashlib.sha256(secret).hexdigest()[:32]

    def delay(self, address: str) -> float:
        """Every try from an address that guesses must wait, right or wrong; but never long, and none is barred."""
        recent = sum(source == address for at, source in self.failures if at > time.monotonic() - MEMORY)
        return min(MOST_DELAY, 0.25 * recent)

    def by_passphrase(self, given: str, address: str) -> Ticket | None:
        """The class's passphrase gives a new folder, and a passphrase of one's own leads back to it."""
        if self.passphrase and hmac.compare_digest(_letters(given), _letters(self.passphrase)):
            own = new_passphrase()
            return Ticket(self._room(b"passphrase " + _letters(own)), own)
        if (room := self._room(b"passphrase " + _letters(given))).is_dir():
            return Ticket(room)
        self.failures.append((time.monotonic(), address))
        return None

    def by_key(self, key: asyncssh.SSHKey, address: str) -> Ticket | None:
        known = self.keys and self.keys.validate(key, address, address) is not None
        return Ticket(self._room(b"key " + key.public_data)) if known else None


class Login(asyncssh.SSHServer):
    """One for each connection. AsyncSSH refuses every kind of forwarding unless a method here allows it.

    A key is offered before it is proved, so the ticket is that of the latest try: AsyncSSH cancels an
    earlier one, and opens no session until one has succeeded.
    """

    def __init__(self, auth: Auth) -> None:
        self.auth = auth

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self.connection, self.address = conn, str(conn.get_extra_info("peername")[0])

    def connection_lost(self, exc: Exception | None) -> None:
        self.auth.inside.discard(self)

    def auth_completed(self) -> None:
        """AsyncSSH's own limits end here, so a login that opens no session is counted and timed by us."""
        self.auth.inside.add(self)
        crowded = len(self.auth.inside) > self.auth.room
        asyncio.get_running_loop().call_later(0 if crowded else GRACE, self._close_if_unseated, crowded)

    def _close_if_unseated(self, crowded: bool) -> None:
        if crowded or not self.connection.get_extra_info("greeted"):
            reason = "the server is full" if crowded else "this server runs qlterm and nothing else"
            self.connection.disconnect(asyncssh.DISC_BY_APPLICATION, f"Sorry, {reason}.")

    def begin_auth(self, username: str) -> bool:
        return True

    def password_auth_supported(self) -> bool:
        return self.auth.passphrase is not None

    def kbdint_auth_supported(self) -> bool:
        return False

    def public_key_auth_supported(self) -> bool:
        return self.auth.keys is not None

    async def validate_password(self, username: str, password: str) -> bool:
        await asyncio.sleep(self.auth.delay(self.address))
        return self._admit(self.auth.by_passphrase(password, self.address))

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        return self._admit(self.auth.by_key(key, self.address))

    def _admit(self, ticket: Ticket | None) -> bool:
        self.connection.set_extra_info(ticket=ticket)
        return ticket is not None
