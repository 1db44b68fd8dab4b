"""The range of a chart's upright axis, for the terminal and for figures alike."""

from collections.abc import Sequence

import numpy as np

from qlterm.worlds.model import Floats


def value_range(curves: Sequence[Floats], also: float | None = None) -> tuple[float, float]:
    """The first episodes are often a hundred times worse than the rest, and may run off the scale."""
    values = np.concatenate([curve[~np.isnan(curve)] for curve in curves] + [np.array([] if also is None else [also])])
    if not len(values):
        return 0.0, 1.0
    low, high = np.sort(values)[[len(values) // 10, -1 - len(values) // 10]]
    reach = 1.5 * (high - low) + 0.5 * min(abs(low), abs(high)) or np.inf
    low, high = min(0, max(values.min(), low - reach)), min(values.max(), high + reach)
    low, high = (low, high) if also is None else (min(low, also), max(high, also))
    return (
        (float(low), float(high)) if high - low > 1e-9 else (float(min(low, 0)), float(max(high, low + 1e-9, 0) or 1))
    )
