"""Every colour. Value is warmth on ice: it brightens from blue to gold, which colour-blind eyes can follow."""

from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from rich.color import Color, blend_rgb
from rich.segment import Segment
from rich.style import Style

from qlterm.ui.canvas import CLEAR, numbered

WARMEST = 10  # levels of value above plain ice; few, because every change of colour costs bytes
COLDEST = 2  # and below it


@dataclass(frozen=True, eq=False)
class Palette:
    """A theme's colours, at one depth of colour."""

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
    terms: dict[str, Style]  # of the update's formula, wherever they show: reward, future and new
    inks: dict[str, Style] = field(default_factory=dict)  # of kinds of tile, where there is no colour to fill with
    papers: dict[str, int] = field(default_factory=dict)  # pixels: of kinds of tile, and of marks on the board
    ramp: tuple[int, ...] = ()  # pixels: from coldest to warmest
    bands: tuple[str, ...] = ()  # a pale form of each series
    pictures: bool = False  # whether half blocks can be drawn

    @property
    def flat(self) -> bool:
        """Whether there is no colour to fill with."""
        return not self.ramp

    def tone(self, name: str) -> Style:
        return {"good": self.good, "alarm": self.alarm}.get(name, self.text)

    def team(self, number: int) -> Style:
        """Of the walkers of one of a level's teams."""
        if self.flat:
            return self.series[number] + self.cursor
        return Style(color="#080808", bgcolor=f"color({PAPERS[f'team {number}']})", bold=True)

    def band(self, series: Style) -> Segment:
        """One cell of a curve's confidence band."""
        if self.flat:
            return Segment("░", series + self.track)
        return Segment(" ", Style(bgcolor=self.bands[self.series.index(series)]))

    def warmth(self, level: int, dark_square: bool = False) -> int:
        """Level 0 is plain ice. Only that is chequered, so that no square's brightness belies its value."""
        if self.flat:
            return CLEAR
        return self.papers["dark ice"] if dark_square and not level else self.ramp[COLDEST + level]

    def paper(self, name: str) -> int:
        return self.papers.get(name, CLEAR)


class Colours(NamedTuple):
    """A theme. Numbers are picked from the 256 colours, because rounding to those makes mud."""

    background: str
    frame: str
    inks: dict[str, str]
    series: str
    ramp: str  # the two levels below ice, ice, and then every second level
    ramp_256: tuple[int, ...]
    dark_ice_256: int
    bands_256: tuple[int, ...]


PAPERS = {
    "goal": 29, "hole": 17, "wall": 242, "cliff": 52, "lure": 53, "wrong": 160, "arrow": 233,
    "flow": 231, "faint flow": 250, "hedge": 22, "card": 231, "card back": 25, "stick": 222, "hit": 25,
    "R": 160, "G": 34, "Y": 184, "B": 27, "reward": 120, "future": 213,
    "gust": 30, "team 0": 231, "team 1": 205, "team 2": 120,
    "trace 0": 74, "trace 1": 117, "trace 2": 195, "credit 0": 71, "credit 1": 77, "credit 2": 120,
    "dream": 213, "queued": 97, "backup": 231,
}  # fmt: skip
THEMES = {
    "dark": Colours(
        background="#121212",
        frame="#4e4e4e",
        inks={
            "text": "#dadada", "muted": "#949494", "track": "#444444",
            "accent": "#5fafff", "good": "#5fd7af", "alarm": "#ffaf5f", "gold": "#ffd75f",
        },
        series="#5fafff #ffaf5f #5fd7af #d787d7 #ffff87 #ff8787 #bcbcbc",
        ramp="#1c2a44 #2f4668 #456a93 #7a85a0 #ab9590 #d3a06a #f2bb52 #fff09a",
        ramp_256=(17, 24, 67, 103, 138, 174, 174, 180, 215, 221, 222, 228, 229),
        dark_ice_256=31,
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
        ramp="#34517c #5079a8 #6f9fd0 #9eaac6 #c9b2ac #e8b986 #fbce68 #fff3a6",
        ramp_256=(24, 67, 74, 110, 146, 181, 181, 216, 221, 222, 222, 228, 229),
        dark_ice_256=68,
        bands_256=(189, 223, 194, 225, 230, 224, 254),
    ),
}  # fmt: skip

_FLAT_INKS = {"hole": "cyan", "goal": "green", "cliff": "red", "lure": "magenta", "wrong": "red", "trail": "yellow"}
_FLAT_INKS |= {"R": "red", "G": "green", "Y": "yellow", "B": "blue", "hit": "cyan", "prize": "yellow"}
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
    terms={
        "reward": Style(color="green", bold=True, underline=True),
        "future": Style(color="magenta", bold=True, underline=True),
        "new": Style(reverse=True),
    },
    inks={kind: Style(color=ink) for kind, ink in _FLAT_INKS.items()} | {"stick": Style(color="yellow", reverse=True)},
)


def _mix(first: str, second: str, share: float) -> str:
    return blend_rgb(Color.parse(first).get_truecolor(), Color.parse(second).get_truecolor(), share).hex


def _pixel(colour: str) -> int:
    return int(colour.removeprefix("#"), 16)


def _true_ramp(theme: Colours) -> list[int]:
    stops = theme.ramp.split()
    warm = [_mix(low, high, half / 2) for low, high in pairwise(stops[COLDEST:]) for half in range(2)]
    return [_pixel(paper) for paper in (*stops[:COLDEST], *warm, stops[-1])]


@cache
def palette_for(name: str, depth: int, ascii_only: bool = False) -> Palette:
    if depth < 256:
        return FLAT
    if ascii_only:
        return replace(palette_for(name, depth), pictures=False)
    theme = THEMES[name]
    if depth == 256:
        bands = [Color.from_ansi(number).get_truecolor().hex for number in theme.bands_256]
        ramp, dark_ice = [numbered(number) for number in theme.ramp_256], numbered(theme.dark_ice_256)
    else:
        bands = [_mix(theme.background, ink, 0.2) for ink in theme.series.split()]
        ramp, dark_ice = _true_ramp(theme), _pixel(_mix(theme.ramp.split()[COLDEST], "#000000", 0.08))
    inks: dict[str, Any] = {role: Style(color=ink) for role, ink in theme.inks.items()}
    cursor = Style(color=theme.background, bgcolor=theme.inks["accent"], bold=True)
    terms = {term: Style(color="#080808", bgcolor=f"color({PAPERS[term]})", bold=True) for term in ("reward", "future")}
    return Palette(
        bold=Style(color=theme.inks["text"], bold=True),
        agent=Style(color="#080808", bgcolor="#ffd700", bold=True),
        cursor=cursor,
        series=tuple(Style(color=ink) for ink in theme.series.split()),
        terms=terms | {"new": cursor},
        papers={name: numbered(number) for name, number in PAPERS.items()} | {"dark ice": dark_ice},
        ramp=tuple(ramp),
        bands=tuple(bands),
        pictures=True,
        **inks,
    )
