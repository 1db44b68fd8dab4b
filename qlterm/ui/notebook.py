"""Policies and comparisons as a notebook shows them. A picture is an image, so nothing in it can act on the page."""

import base64
import math
from collections.abc import Iterable
from html import escape

import numpy as np

from qlterm.api.figures import Plot, Plotted, figure_of
from qlterm.api.policy import Policy
from qlterm.api.results import Comparison
from qlterm.ui.stills import still
from qlterm.ui.widgets.races import columns_of
from qlterm.worlds.layouts import BinnedView

MOST_TILES = 64 * 64  # of a board that is drawn unasked
MOST_ROWS = 20


def _image(picture: bytes, kind: str, what: str) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"
    return f'<img alt="{what}" style="max-width:100%;max-height:24em;vertical-align:top" src="{source}">'


def policy_html(policy: Policy) -> str:
    parts, view = [f"<p>{escape(repr(policy)[1:-1])}</p>"], policy.world.view
    if math.prod(view.shape) <= MOST_TILES or isinstance(view, BinnedView):
        parts.append(_image(still(policy.run, "arrows", ".svg"), "svg+xml", "The policy"))
    if len((history := policy.history).episodes):
        line = Plotted("exploring", history.episodes, history.returns, np.zeros(len(history.returns)))
        plot = Plot([line], "episode", "return per episode")
        parts.append(_image(figure_of(plot, "Training", "png", (6, 3.5)), "png", "Its returns"))
    return f"<div>{''.join(parts)}</div>"


def _row(cells: Iterable[str], tag: str = "td") -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def comparison_html(result: Comparison) -> str:
    shown, columns = result.leaders(MOST_ROWS), columns_of(result)
    some = f"; the best {MOST_ROWS} by late return" * (shown is not result)
    rows = [_row(["", *columns.values()], "th")]
    for variant in shown.standings:
        figures = (
            f"{mean:.4g}" + f" ±{band:.2g}" * (not math.isnan(band)) for mean, band in map(variant.summary, columns)
        )
        rows.append(_row([variant.label, *figures]))
    curves = _image(result.figure("png"), "png", "The curves")
    return f"<div><p>{escape(repr(result)[1:-1])}{some}</p>{curves}<table>{''.join(rows)}</table></div>"
