"""Every colour. Values run from orange through grey to blue, which colour-blind eyes tell apart."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from rich.color import Color, blend_rgb
from rich.segment import Segment
from rich.style import Style

SHADES = 9  # few, because every change of colour costs bytes


@dataclass(frozen=True, eq=False)
class Shade:
    """The styles of a tile's text: for what matters, and for the rest."""

    ink: Style
    faint: Style


@dataclass(frozen=True, eq=False)
class Palette:
    """A theme's colours as styles, at one depth of colour."""

    text: Style
    bold: Style
    muted: Style
    track: Style  # the empty part of a gauge, and ghosts
    accent: Style
    good: Style
    alarm: Style
    gold: Style
    agent: Style
    cursor: Style
    series: tuple[Style, ...]
    tiles: dict[str, Shade]
    ramp: tuple[tuple[Shade, Shade], ...]  # from most negative to most positive; light and dark squares
    flat: bool = False  # no colour to shade with
    bands: tuple[str, ...] = ()  # a pale form of each series

    def tone(self, name: str) -> Style:
        return {"good": self.good, "alarm": self.alarm}.get(name, self.text)

    def band(self, series: Style) -> Segment:
        """One cell of a curve's confidence band."""
        if self.flat:
            return Segment("░", series + self.track)
        return Segment(" ", Style(bgcolor=self.bands[self.series.index(series)]))

    def shade(self, share: float, dark_square: bool = False) -> Shade:
        """`share` runs from -1 to 1."""
        return self.ramp[SHADES + round(max(-1, min(1, share)) * SHADES)][dark_square]


class Colours(NamedTuple):
    """A theme. Lists of numbers are picked from the 256 colours, because rounding to them makes mud."""

    background: str
    frame: str
    inks: dict[str, str]
    series: str
    tiles: dict[str, tuple[str, str]]  # paper and ink
    ramp: str  # seven stops
    ramp_256: tuple[int, ...]
    bands_256: tuple[int, ...]


LANDMARKS = {"goal": ("#008700", "#ffffff"), "cliff": ("#5f0000", "#ff8787"), "lure": ("#5f005f", "#ffafff")}
THEMES = {
    "dark": Colours(
        background="#121212",
        frame="#4e4e4e",
        inks={
            "text": "#dadada", "muted": "#949494", "track": "#444444",
            "accent": "#5fafff", "good": "#5fd7af", "alarm": "#ffaf5f", "gold": "#ffd700",
        },
        series="#5fafff #ffaf5f #5fd7af #d787d7 #ffff87 #ff8787 #bcbcbc",
        tiles=LANDMARKS | {
            "hole": ("#000000", "#949494"), "wall": ("#6c6c6c", "#808080"), "void": ("#121212", "#949494"),
            "wrong": ("#af5f00", "#ffffff"), "trail": ("#5f5f00", "#ffff5f"),
        },
        ramp="#e08a35 #a65a24 #66402b #2a2f38 #1f4c78 #2c7fb8 #8fd0f2",
        ramp_256=(208, 166, 166, 130, 130, 94, 94, 94, 236, 236, 17, 24, 24, 25, 31, 31, 32, 74, 117),
        bands_256=(17, 52, 22, 53, 58, 88, 237),
    ),
    "light": Colours(
        background="#ffffff",
        frame="#b2b2b2",
        inks={
            "text": "#262626", "muted": "#626262", "track": "#d0d0d0",
            "accent": "#005fd7", "good": "#00875f", "alarm": "#af5f00", "gold": "#af8700",
        },
        series="#005fd7 #d75f00 #00875f #af00af #878700 #d70000 #585858",
        tiles=LANDMARKS | {
            "hole": ("#303030", "#bcbcbc"), "wall": ("#808080", "#949494"), "void": ("#ffffff", "#626262"),
            "wrong": ("#ffaf5f", "#080808"), "trail": ("#ffff87", "#080808"),
        },
        ramp="#d9691a #f2a35e #f8d3ae #eceef1 #b3d4f0 #62a5df #1c62b3",
        ramp_256=(166, 208, 208, 215, 215, 223, 223, 223, 255, 255, 195, 195, 153, 153, 111, 111, 69, 26, 25),
        bands_256=(189, 223, 194, 225, 230, 224, 254),
    ),
}  # fmt: skip

_PLAIN = Shade(Style(bold=True), Style())
_FLAT_TILES = {"hole": "cyan", "goal": "green", "cliff": "red", "lure": "magenta", "wrong": "red", "trail": "yellow"}
# The terminal's own colours, which are legible on its own background.
FLAT = Palette(
    text=Style(),
    bold=Style(bold=True),
    muted=Style(),
    track=Style(dim=True),
    accent=Style(color="cyan"),
    good=Style(color="green"),
    alarm=Style(color="red", bold=True),
    gold=Style(color="yellow"),
    agent=Style(color="yellow", reverse=True, bold=True),
    cursor=Style(reverse=True),
    series=tuple(Style(color=name) for name in ("cyan", "red", "green", "magenta", "yellow", "blue")),
    tiles={"wall": _PLAIN, "void": _PLAIN}
    | {kind: Shade(Style(color=ink, bold=True), Style(color=ink)) for kind, ink in _FLAT_TILES.items()},
    ramp=((_PLAIN, _PLAIN),) * (2 * SHADES + 1),
    flat=True,
)


def _mix(first: str, second: str, share: float) -> str:
    return blend_rgb(Color.parse(first).get_truecolor(), Color.parse(second).get_truecolor(), share).hex


def _numbered(numbers: tuple[int, ...]) -> list[str]:
    return [Color.from_ansi(number).get_truecolor().hex for number in numbers]


def _on(paper: str, ink: str | None = None) -> Shade:
    red, green, blue = Color.parse(paper).get_truecolor()
    ink = ink or ("#080808" if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else "#ffffff")
    return Shade(Style(color=ink, bgcolor=paper, bold=True), Style(color=_mix(paper, ink, 0.8), bgcolor=paper))


@cache
def palette_for(name: str, depth: int) -> Palette:
    if depth < 256:
        return FLAT
    theme, stops = THEMES[name], THEMES[name].ramp.split()
    if depth == 256:
        ramp = _numbered(theme.ramp_256)
        bands = _numbered(theme.bands_256)
        checker = 0.0
    else:
        ramp = [_mix(low, high, third / 3) for low, high in pairwise(stops) for third in range(3)] + stops[-1:]
        bands, checker = [_mix(theme.background, ink, 0.2) for ink in theme.series.split()], 0.06
    inks: dict[str, Any] = {role: Style(color=ink) for role, ink in theme.inks.items()}
    return Palette(
        bold=Style(color=theme.inks["text"], bold=True),
        agent=Style(color="#080808", bgcolor="#ffd700", bold=True),
        cursor=Style(color=theme.background, bgcolor=theme.inks["accent"], bold=True),
        series=tuple(Style(color=ink) for ink in theme.series.split()),
        tiles={kind: _on(*colours) for kind, colours in theme.tiles.items()},
        ramp=tuple((_on(paper), _on(_mix(paper, "#000000", checker))) for paper in ramp),
        bands=tuple(bands),
        **inks,
    )
