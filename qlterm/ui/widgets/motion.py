"""What a screen remembers from frame to frame: how far a step has been acted out, and where recent walks went."""

import time
from collections import deque
from dataclasses import replace

from qlterm.lab.frame import Frame, Mode, Scene
from qlterm.worlds.model import Ints

LOOK_BACK = (1, 3, 6)  # frames. A walk counts once for each of these that it is newer than, so it fades.


class Motion:
    """Without `animated`, each step is shown as it ends."""

    def __init__(self, animated: bool) -> None:
        self.animated = animated
        self._followable = True
        self._began = self._seconds = 0.0
        self._visits: deque[Ints] = deque(maxlen=max(LOOK_BACK))

    def follow(self, before: Frame, now: Frame) -> None:
        self._followable = now.step_seconds > 0
        if now.scene.move != before.scene.move or now.step_seconds > max(before.step_seconds, 1):
            sudden = now.mode is Mode.REWINDING or now.mode is not before.mode or (before.running and not now.running)
            self._began = time.monotonic()
            self._seconds = now.step_seconds if self.animated and now.scene.move and not sudden else 0.0
        elif before.running and not now.running:  # a pause is still at once
            self._seconds = 0.0
        flowing = now.running and now.mode is Mode.TRAINING and not self._followable and now.world is before.world
        if not flowing:
            self._visits.clear()
        elif now.progress.step > before.progress.step:
            self._visits.appendleft(before.progress.visits)

    @property
    def acting(self) -> bool:
        return time.monotonic() < self._began + self._seconds

    @property
    def moment(self) -> float | None:
        """From 0 to 1; None while steps come too fast to follow."""
        if not self._followable:
            return None
        return min(1.0, (time.monotonic() - self._began) / self._seconds) if self._seconds else 1.0

    @property
    def earlier_visits(self) -> tuple[Ints, ...]:
        return tuple(self._visits[min(back, len(self._visits)) - 1] for back in LOOK_BACK) if self._visits else ()


def before_the_update(scene: Scene) -> Scene:
    """While value is still on its way, the move has its old one."""
    if (passing := scene.passing) is None:
        return scene
    q = scene.q.copy()
    if q[passing.state, passing.action] == passing.new:
        q[passing.state, slice(None) if scene.by_state else passing.action] = passing.old
    return replace(scene, q=q)
