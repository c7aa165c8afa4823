"""Every claim against every variant, in one figure."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil
from textwrap import fill
from typing import Any

import pandas as pd

from study.analysis.claims import NOT_TESTED, JudgedClaim
from study.analysis.evidence import Evidence
from study.analysis.stability import ClaimByVariant
from study.reporting.figures import frames, style
from study.reporting.figures.style import INK, MARKERS, MUTED, RULE, Figure, short
from study.reporting.text.notation import notation_of
from study.reporting.text.scorecard import label_of

COLUMNS = 3
VERDICT_COLOURS = {
    "supported": "#00694d",
    "consistent": "#0072B2",
    "inconclusive": "#777777",
    "contradicted": "#D55E00",
    NOT_TESTED: INK,
}
SHAPES = "●■▲◆▼"  # the first of MARKERS, as text
CHANGED = "#fff0c8"
CAPTION = (
    "Each claim under each variant, with its estimate and 95% interval. The colour is the verdict "
    "on the whole claim, and a shaded row has another verdict than the default. A claim that a "
    "difference is small has a 90% interval, which must lie between the dashed lines. A claim of "
    "several parts has a marker for each."
)


def claims_against_variants(evidence: Evidence, claims: list[ClaimByVariant]) -> list[Figure]:
    """A panel for each claim, with its estimates and intervals under each variant of the study."""
    return style.in_parts(claims, 2 * COLUMNS, partial(_claims_against_variants, evidence))


def _claims_against_variants(evidence: Evidence, claims: Sequence[ClaimByVariant]) -> Figure:
    variants = [variant or "default" for variant in claims[0].judged]
    columns = min(len(claims), COLUMNS)
    rows = ceil(len(claims) / columns)
    most_parts = max(len(claim.default.checks) for claim in claims)

    def make_frame() -> pd.DataFrame:
        return frames.frame_of(
            [row for claim in claims for row in _rows(evidence, claim)], frames.NAME, "Value"
        )

    def plot(canvas: Any, frame: pd.DataFrame) -> None:
        from matplotlib.lines import Line2D
        from matplotlib.patches import Patch

        panels = style.panel_grid(canvas, len(claims), columns, sharey=True)
        for axes, claim in zip(panels, claims, strict=True):
            _panel(axes, frames.in_panel(frame, _title(claim)), evidence, claim)
        panels[0].set_yticks(range(len(variants)), [short(name, 26) for name in variants], size=7.5)
        panels[0].set_ylim(len(variants) - 0.5, -0.5)
        given = {judged.verdict for claim in claims for judged in claim.judged.values()}
        handles: dict[str, Any] = {
            verdict: Line2D([], [], color=colour, linewidth=3)
            for verdict, colour in VERDICT_COLOURS.items()
            if verdict in given
        }
        style.legend(canvas, handles | {"verdict changed": Patch(color=CHANGED)}, columns=6)

    height = 1.1 + 0.13 * most_parts + (0.1 + 0.025 * most_parts) * len(variants)
    return Figure(
        "stability-claims",
        CAPTION,
        make_frame,
        plot,
        (max(1.7 + 2.4 * columns, 5), 0.4 + rows * height),
    )


def _title(claim: ClaimByVariant) -> str:
    return f"{claim.default.number}. {claim.default.claim.text}"


def _rows(evidence: Evidence, claim: ClaimByVariant) -> Iterator[frames.Point]:
    """The estimate and the interval of each part of the claim, under each variant."""
    for row, (variant, judged) in enumerate(claim.judged.items()):
        for place, part in enumerate(judged.checks):
            factor = notation_of(evidence.measure(part.check.first)).factor
            mean, low, high = frames.scaled(part.estimate, factor)
            label, name = label_of(evidence, part.check), variant or "default"
            yield from frames.intervals((row, place), label, name, (low, high), _title(claim))
            yield from frames.points((row, place), label, name, mean, _title(claim))


def _panel(axes: Any, frame: pd.DataFrame, evidence: Evidence, claim: ClaimByVariant) -> None:
    default = claim.default
    axes.set_title(fill(short(_title(claim), 100), 28), fontsize=8)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=RULE, linewidth=0.5)
    for row, (variant, judged) in enumerate(claim.judged.items()):
        if variant in claim.depends_on:
            axes.axhspan(row - 0.5, row + 0.5, color=CHANGED, linewidth=0, zorder=0)
        _estimates(axes, frame, judged, row)
    labels = []
    for place, check in enumerate(default.claim.checks):
        notation = notation_of(evidence.measure(check.first))
        if check.expect == "close":
            for side in (-1, 1):
                edge = side * check.margin * notation.factor
                axes.axvline(edge, color=MUTED, linewidth=0.8, linestyle="--")
        unit = " (points)" if notation.percent else ""
        key = f"{SHAPES[place % len(SHAPES)]} " if len(default.checks) > 1 else ""
        labels.append(fill(key + short(label_of(evidence, check), 48) + unit, 28))
    axes.set_xlabel("\n".join(labels), fontsize=7.5)


def _estimates(axes: Any, frame: pd.DataFrame, judged: JudgedClaim, row: int) -> None:
    colour, parts = VERDICT_COLOURS[judged.verdict], len(judged.checks)
    for place in range(parts):
        height = row + style.dodge(place, parts)
        frames.error_bar(axes, frame, (row, place), height, color=colour, lw=1)
        look = {"color": colour, "marker": MARKERS[place % len(SHAPES)], "ms": 3.5}
        axes.plot(frames.points_in(frame, (row, place))[1], height, **look)
