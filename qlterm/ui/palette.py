"""Every colour. Values run from orange through grey to blue, which colour-blind eyes tell apart."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from rich.color import Color, blend_rgb
from rich.segment import Segment
from rich.style import Style

SHADES = 9  # few, because every change of colour costs bytes


@dataclass(frozen=True, eq=False)
class Shade:
    ink: Style
    faint: Style


@dataclass(frozen=True, eq=False)
class Palette:
    background: str
    frame: str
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
    bands: tuple[str, ...] = ()  # for each series, where a pale mix of its colour cannot be shown

    def tone(self, name: str) -> Style:
        return {"good": self.good, "alarm": self.alarm}.get(name, self.text)

    def band(self, series: Style) -> Segment:
        """One cell of a curve's confidence band."""
        if self.flat or series.color is None:
            return Segment("░", series + self.track)
        if self.bands:
            return Segment(" ", Style(bgcolor=self.bands[self.series.index(series)]))
        return Segment(" ", Style(bgcolor=_mix(self.background, series.color.name, 0.2)))

    def shade(self, share: float, dark_square: bool = False) -> Shade:
        """`share` runs from -1 to 1."""
        return self.ramp[SHADES + round(max(-1, min(1, share)) * SHADES)][dark_square]


def _mix(first: str, second: str, share: float) -> str:
    return blend_rgb(Color.parse(first).get_truecolor(), Color.parse(second).get_truecolor(), share).hex


def _on(paper: str, ink: str | None = None) -> Shade:
    red, green, blue = Color.parse(paper).get_truecolor()
    ink = ink or ("#080808" if 0.3 * red + 0.59 * green + 0.11 * blue > 135 else "#ffffff")
    return Shade(Style(color=ink, bgcolor=paper, bold=True), Style(color=_mix(paper, ink, 0.72), bgcolor=paper))


def _ramp(stops: str, checker: float) -> tuple[tuple[Shade, Shade], ...]:
    """Seven stops make 19 shades, if there are not 19 already."""
    colours = stops.split()
    if len(colours) == 7:
        colours = [_mix(a, b, third / 3) for a, b in pairwise(colours) for third in range(3)] + colours[-1:]
    return tuple((_on(colour), _on(_mix(colour, "#000000", checker))) for colour in colours)


def _palette(
    background: str, frame: str, inks: str, series: str, tiles: dict[str, str], ramp: str, checker: float
) -> Palette:
    text, muted, track, accent, good, alarm, gold = (Style(color=ink) for ink in inks.split())
    return Palette(
        background, frame, text, text + Style(bold=True), muted, track, accent, good, alarm, gold,
        agent=Style(color="#080808", bgcolor="#ffd700", bold=True),
        cursor=Style(color=background, bgcolor=accent.color, bold=True),
        series=tuple(Style(color=ink) for ink in series.split()),
        tiles={kind: _on(*colours.split()) for kind, colours in tiles.items()},
        ramp=_ramp(ramp, checker),
    )  # fmt: skip


def _dark(ramp: str, checker: float) -> Palette:
    return _palette(
        "#121212", "#4e4e4e", "#dadada #949494 #444444 #5fafff #5fd7af #ffaf5f #ffd700",
        "#5fafff #ffaf5f #5fd7af #d787d7 #ffff87 #ff8787 #bcbcbc",
        {"hole": "#000000 #949494", "goal": "#008700 #ffffff", "wall": "#6c6c6c #808080", "cliff": "#5f0000 #ff8787",
         "wrong": "#af5f00", "trail": "#5f5f00 #ffff5f", "void": "#121212 #949494"},
        ramp, checker,
    )  # fmt: skip


def _light(ramp: str, checker: float) -> Palette:
    return _palette(
        "#ffffff", "#b2b2b2", "#262626 #626262 #d0d0d0 #005fd7 #00875f #af5f00 #af8700",
        "#005fd7 #d75f00 #00875f #af00af #878700 #d70000 #585858",
        {"hole": "#303030 #bcbcbc", "goal": "#008700 #ffffff", "wall": "#808080 #949494", "cliff": "#5f0000 #ff8787",
         "wrong": "#ffaf5f", "trail": "#ffff87", "void": "#ffffff #626262"},
        ramp, checker,
    )  # fmt: skip


RAMPS = {
    "dark": "#e08a35 #a65a24 #66402b #2a2f38 #1f4c78 #2c7fb8 #8fd0f2",
    "light": "#d9691a #f2a35e #f8d3ae #eceef1 #b3d4f0 #62a5df #1c62b3",
}
# Picked from the 256 colours, because rounding a smooth ramp to them turns it to mud.
BANDS_256 = {"dark": (17, 52, 22, 53, 58, 88, 237), "light": (189, 223, 194, 225, 230, 224, 254)}
RAMPS_256 = {
    "dark": (208, 166, 166, 130, 130, 94, 94, 94, 236, 236, 17, 24, 24, 25, 31, 31, 32, 74, 117),
    "light": (166, 208, 208, 215, 215, 223, 223, 223, 255, 255, 195, 195, 153, 153, 111, 111, 69, 26, 25),
}
_PLAIN = Shade(Style(bold=True), Style())
FLAT = Palette(
    "#121212", "#4e4e4e", Style(), Style(bold=True), Style(), Style(dim=True),
    Style(color="cyan"), Style(color="green"), Style(color="red", bold=True), Style(color="yellow"),
    agent=Style(color="yellow", reverse=True, bold=True),
    cursor=Style(reverse=True),
    series=tuple(Style(color=name) for name in ("cyan", "red", "green", "magenta", "yellow", "blue")),
    tiles=dict.fromkeys(("wall", "void"), _PLAIN) | {
        kind: Shade(Style(color=colour, bold=True), Style(color=colour))
        for kind, colour in {"hole": "cyan", "goal": "green", "cliff": "red", "wrong": "red", "trail": "yellow"}.items()
    },
    ramp=((_PLAIN, _PLAIN),) * (2 * SHADES + 1),
    flat=True,
)  # fmt: skip


@cache
def palette_for(theme: str, colours: int) -> Palette:
    if colours < 256:
        return FLAT
    make = _light if theme == "light" else _dark
    if colours == 256:
        ramp, bands = (
            [Color.from_ansi(n).get_truecolor().hex for n in numbers[theme]] for numbers in (RAMPS_256, BANDS_256)
        )
        return replace(make(" ".join(ramp), 0), bands=tuple(bands))
    return make(RAMPS[theme], 0.06)
