"""A picture of a certificate."""

from __future__ import annotations

import textwrap
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np

from iclbound._support.plots import new_figure, plain_label
from iclbound.certificates.findings import Findings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from iclbound.certificates.base import Certificate

_MOST_NAMES = 60
_LONGEST_NAME = 40
_REPORTED, _OTHERS = "#c2410c", "#3b6ea5"


def plot_certificate(
    certificate: Certificate, *, limit: float | None = None, titled: bool = True
) -> Figure:
    """Draw what was observed and its bounds, in the user's terms, and a sequence's path.

    A gate's limit is marked; `limit` marks a risk (in a comparison, a difference of risks) in its
    place. This needs the `plot` extra.
    """
    with certificate.naming_faults():
        found = certificate.findings()
    named = min(len(found.lines), _MOST_NAMES)
    heights = [1.2 + 0.19 * named] + ([] if found.path is None else [2.4])
    figure = new_figure(7.2, 0.6 + sum(heights))
    panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    if titled:
        title = textwrap.wrap(str(certificate), 84, max_lines=3)
        figure.suptitle("\n".join(map(plain_label, title)), fontsize=10)
    _draw_lines(panels[0], found)
    panels[0].set_xlabel(plain_label(f"{found.measure}, from {certificate.n:,} examples"))
    mark = found.limit if limit is None else found.ends[0] + limit * (found.ends[1] - found.ends[0])
    if mark is not None:
        panels[0].axvline(mark, color="black", linestyle="--", linewidth=1, label="limit")
    if found.path is not None:
        panels[1].plot(np.arange(1, len(found.path) + 1), found.path, color=_REPORTED)
        panels[1].set(xlabel="examples so far", ylabel=f"bound on the {found.measure}")
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    return figure


def _draw_lines(axes: Axes, found: Findings) -> None:
    lines = found.lines
    rows, few = np.arange(len(lines)), len(lines) <= _MOST_NAMES
    colours = [_REPORTED if line.reported else _OTHERS for line in lines]
    observed = np.array([line.observed for line in lines])
    ends = np.array([[_point(line.at_least), _point(line.at_most)] for line in lines]).T

    label = "to the certified bound" if np.isnan(ends).any() else "certified interval"
    starts, stops = np.where(np.isnan(ends), observed, ends)
    axes.hlines(rows, starts, stops, colors=colours, linewidth=2 if few else 0.5, label=label)
    for bounds in ends:
        axes.scatter(bounds, rows, c=colours, marker="|", s=60 if few else 4)
    axes.scatter(observed, rows, c="black", s=14 if few else 1, zorder=3, label="observed")
    for name, value in found.marks.items():
        axes.axvline(value, color="grey", linewidth=1, label=_label(name))
    if few:
        axes.set_yticks(rows, [_label(line.name) for line in lines], fontsize=8)
    else:
        axes.set_ylabel(f"{found.subject}s, by their bounds")
    axes.set_ylim(len(lines) - 0.3, -0.7)
    axes.grid(axis="x", color="0.9")
    axes.set_axisbelow(True)


def _point(bound: Decimal | None) -> float:
    return np.nan if bound is None else float(bound)


def _label(name: str) -> str:
    half = _LONGEST_NAME // 2
    return plain_label(name if len(name) <= _LONGEST_NAME else f"{name[:half]}...{name[-half:]}")
