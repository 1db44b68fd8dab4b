"""The process in which a program runs. Its job and its orders come by standard input, and events leave by output."""

import faulthandler
import io
import linecache
import math
import os
import pickle
import shutil
import sys
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from qlterm.recording.crashes import describe
from qlterm.recording.detours import Detours
from qlterm.recording.events import STOP, Ended, Event, Job, Order, Place, Printed, Remark
from qlterm.recording.following import Follower
from qlterm.recording.old_gym import OldGym
from qlterm.recording.recorder import Recorder
from qlterm.recording.scope import own_frames, place_of
from qlterm.recording.sources import read_program
from qlterm.recording.stand_ins import StandIns

MOST_PRINTED = 8000  # letters between two batches of events; of more, the last are kept
MOST_REMARKS = 30
LEAVE = os._exit  # the program's own call of it only raises
GRACE = 0.3  # seconds that a stop waits for the next step
CATCH_UP_SHARE = 0.1  # of the time, at most, for bringing a large table up to date


class Prints(io.TextIOBase):
    """Takes the program's prints."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.text = ""
        self.buffer = open(os.devnull, "wb")  # noqa: PTH123, SIM115

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-MOST_PRINTED:]
        return len(text)

    def fileno(self) -> int:
        return 1

    def reconfigure(self, **options: object) -> None:
        pass


class Host:
    """Runs the program, and talks to qlterm."""

    def __init__(self) -> None:
        self.orders, self.channel = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        self.job: Job = pickle.load(self.orders)
        self.order = self.job.order
        self.ordered = threading.Event()
        self.events: list[Event] = []
        self.output = Prints()
        self.recorder = Recorder(self.emit, self.job.table)
        self.recorder.on_beat, self.recorder.planted = self.beat, self.job.planted
        self.follower = Follower(self.recorder)
        self.stand_ins = StandIns(self.tell)
        self.detours = Detours(self.job)
        self._remarks: set[Remark] = set()
        self._next_catch_up = 0.0
        self._ending = threading.Lock()
        self._pid = os.getpid()

    def emit(self, event: Event) -> None:
        if self.output.text:
            self.events.append(Printed(self.output.text))
            self.output.text = ""
        self.events.append(event)

    def tell(self, text: str, place: Place | None) -> None:
        if (remark := Remark(text, place)) not in self._remarks and len(self._remarks) < MOST_REMARKS:
            self._remarks.add(remark)
            self.emit(remark)

    def send(self) -> None:
        events, self.events = self.events, []
        pickle.dump(events, self.channel)
        self.channel.flush()

    def beat(self) -> None:
        """Send the events, and wait if the program has come as far as it may."""
        recorder, now = self.recorder, time.monotonic()
        if self.order == STOP:
            self.end(Ended(finished=False))
        if self.order.until <= recorder.steps or (self.order.until == sys.maxsize and now >= self._next_catch_up):
            recorder.pause()
            self._next_catch_up = now + (time.monotonic() - now) / CATCH_UP_SHARE
        self.send()
        while self.order != STOP and self.order.until <= recorder.steps:
            self.ordered.wait()
            self.ordered.clear()
        if self.order == STOP:
            self.end(Ended(finished=False))
        recorder.due, recorder.closely = self.order.until, self.order.closely

    def listen(self, main: int) -> None:
        """On a thread of its own. If qlterm is gone, so is the program."""
        while self.order != STOP:
            try:
                self.order = Order(*pickle.load(self.orders))
            except (EOFError, OSError):
                shutil.rmtree(self.job.scratch, ignore_errors=True)
                if hasattr(os, "killpg"):
                    os.killpg(0, 9)
                LEAVE(1)
            self.recorder.due = 0
            self.ordered.set()
        threading.Event().wait(GRACE)
        frames = own_frames(sys._current_frames().get(main))
        self.end(Ended(finished=False, stuck_at=place_of(frames[0]) if frames else None))

    def end(self, ended: Ended) -> NoReturn:
        if os.getpid() == self._pid:
            self._ending.acquire()
            self.follower.enabled = False
            self.recorder.finish()
            for place in ended.crash.stack if ended.crash else [ended.stuck_at] if ended.stuck_at else ():
                self.recorder.send_source(place.file)
            self.emit(ended._replace(read_files=self.detours.read_files))
            self.send()
        LEAVE(0)

    def prepare(self) -> ModuleType:
        """All that the program finds when it starts: itself as `__main__`, and the stand-ins."""
        job = self.job
        warnings.simplefilter("ignore")
        sys.stdout = sys.stderr = self.output
        sys.argv = [job.script, *job.arguments]
        sys.path[:0] = [str(Path(job.script).parent)]
        sys.path += [job.origin, str(Path(job.origin).parent)]  # for what was not copied, and for ../lib
        sys.dont_write_bytecode = True
        if job.lifetime:  # this needs no Python, so it ends even a program that is stuck in C
            faulthandler.dump_traceback_later(job.lifetime, exit=True, file=2)
        os._exit = sys.exit  # type: ignore[assignment]
        self.stand_ins.install()
        self.detours.install()
        OldGym(job.script, self.tell).install()
        self.follower.follow_all()
        if hasattr(os, "fork"):
            os.register_at_fork(after_in_child=self._step_aside)
        self.recorder.due = job.order.until if job.order.until < sys.maxsize else math.inf
        self.recorder.closely = job.order.closely
        threading.Thread(target=self.listen, args=[threading.get_ident()], daemon=True).start()
        module = sys.modules["__main__"] = ModuleType("__main__")
        module.__file__ = job.script
        return module

    def _step_aside(self) -> None:
        """In a process that the program has forked."""
        os._exit = LEAVE
        self.follower.enabled = False
        self.recorder.tracer.stop()
        os.dup2(0, self.channel.fileno())

    def run(self) -> NoReturn:
        script = self.job.script
        program = read_program(Path(script))
        linecache.cache[script] = len(program.text), None, program.text.splitlines(keepends=True), script
        self.recorder.send_source(script)
        module, crash = self.prepare(), None
        if program.cells:
            vars(module)["display"] = print
        try:
            exec(compile(program.text, script, "exec", dont_inherit=True), vars(module))
            self.recorder.tracer.stop()
            for thread in threading.enumerate():
                if not thread.daemon and thread is not threading.current_thread():
                    thread.join()
        except SystemExit as leaving:
            self.recorder.tracer.stop()
            if leaving.code:
                said = self.output.text.strip().rpartition("\n")[2][:200]
                hint = " Its arguments go after --." * ("argument" in said)
                self.tell(f"left with sys.exit({leaving.code!r:.80}). {said}{hint}".strip(), None)
        except BaseException as error:  # a program may raise anything
            self.recorder.tracer.stop()
            crash = describe(error, self.stand_ins, Path(self.job.origin))
        with suppress(Exception):  # files that it left open
            self.recorder.pause()
            for thing in list(vars(module).values()):
                thing.flush() if isinstance(thing, io.IOBase) and not thing.closed else None
        self.end(Ended(finished=crash is None, crash=crash))


if __name__ == "__main__":
    this = sys.modules[__name__]  # kept alive, as the program takes its name
    Host().run()
