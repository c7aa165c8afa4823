"""How tuning went on one dataset. Each figure is a mean over the repeats."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from study.analysis.comparison import Comparison
from study.analysis.evidence import changed
from study.core.trial import Record
from study.reporting.figures.style import INK, Figure, Looks, legend, short
from study.reporting.tables.dataset_details import on_edge
from study.reporting.text.notation import Notation, notation_of

SIZE = (3.9, 2.8)
MOST_ATTRIBUTES = 10


def tuning_figures(
    comparison: Comparison, dataset: str, stem: str, looks: Looks
) -> Iterator[Figure]:
    notation, columns = (
        notation_of(comparison.measure),
        comparison.evidence.run.datasets[dataset].columns,
    )
    for learner, label, arm in zip(
        comparison.learners, comparison.labels, comparison.arms, strict=True
    ):
        sample = comparison.evidence.sample(changed(arm, preprocessing="best-cv"), dataset)
        records, look = list(sample.records.values()), looks[learner]
        if not records:
            continue
        axes, details = records[0].surface["axes"], records[0].details
        name, who = f"{stem}-{learner}", f"{label}, {sample.preprocessing} input"
        if list(axes)[:2] == ["cost", "gamma"] and "capped_in_search" in details:
            yield _heat_map(f"{name}-grid", who, records, notation)
        if "out_of_bag" in details:
            yield _out_of_bag(f"{name}-out-of-bag", who, records, notation, look["color"])
        if comparison.evidence.run.learners[learner].settings["estimator"] == "rf":
            if len(_shared_values(records, "mtry")) > 1:
                yield _mtry_curve(f"{name}-mtry", who, records, notation, look["color"])
            if len(details.get("importance", ())) == len(columns):
                names = [column.name for column in columns]
                yield _importance(f"{name}-importance", who, records, names, look["color"])


def _heat_map(name: str, who: str, records: list[Record], notation: Notation) -> Figure:
    grid = records[0].surface["axes"]
    costs, gammas = grid["cost"], grid["gamma"]

    def draw(canvas: Any) -> None:
        axes = canvas.subplots()
        scores = np.mean([record.surface["scores"] for record in records], axis=0) * notation.factor
        if "epsilon" in grid:
            scores = scores.min(axis=2) if notation.lower_is_better else scores.max(axis=2)
        colours = "cividis_r" if notation.lower_is_better else "cividis"
        mesh = axes.pcolormesh(range(len(costs)), range(len(gammas)), scores.T, cmap=colours)
        canvas.colorbar(mesh, label=f"CV {notation.title}").outline.set_visible(False)
        for record in records:
            place = costs.index(record.params["cost"]), gammas.index(record.params["gamma"])
            axes.plot(*place, "X" if on_edge(record) else "o", mfc="white", mec=INK, ms=6)
        axes.set_xticks(range(len(costs)), [f"{np.log2(cost):.2g}" for cost in costs], size=7.5)
        axes.set_yticks(range(len(gammas)), [f"{np.log2(gamma):.2g}" for gamma in gammas], size=7.5)
        axes.set(xlabel="log2 Cost", ylabel="log2 Gamma")

    caption = (
        f"{who}. Means over the repeats. The marks show the settings that they chose. Yellow is "
        "better."
    )
    if len(grid.get("epsilon", ())) > 1:
        caption += " Each cell shows its best epsilon."
    if edges := sum(bool(on_edge(record)) for record in records):
        caption += f" Winners on the grid's edge (crosses): {edges} of {len(records)}."
    return Figure(name, caption, draw, SIZE)


def _out_of_bag(
    name: str, who: str, records: list[Record], notation: Notation, colour: str
) -> Figure:
    def draw(canvas: Any) -> None:
        axes, first = canvas.subplots(), records[0].details["out_of_bag"]
        curves = np.mean([record.details["out_of_bag"]["scores"] for record in records], axis=0)
        dashes, keys = ("-", "--", "-.", ":"), {}
        for i, (size, curve) in enumerate(zip(first["nodesize"], curves, strict=True)):
            line = axes.plot(
                first["ntree"], curve * notation.factor, color=colour, ls=dashes[i % 4]
            )
            keys[f"nodesize {size}" if i == 0 else str(size)] = line[0]
        axes.set(xlabel="Trees", ylabel=f"Out-of-bag {notation.title}")
        legend(canvas, keys)

    return Figure(name, f"{who}. Means of the curves that choose ntree and nodesize.", draw, SIZE)


def _shared_values(records: list[Record], axis: str) -> list[Any]:
    """A grid can follow the columns, and a split with a marked gap has one column more."""
    grids = [record.surface["axes"][axis] for record in records]
    return [value for value in grids[0] if all(value in grid for grid in grids)]


def _mtry_curve(
    name: str, who: str, records: list[Record], notation: Notation, colour: str
) -> Figure:
    mtries = _shared_values(records, "mtry")

    def along_mtry(record: Record) -> Any:
        grid, chosen = record.surface["axes"], record.params
        ntree, nodesize = (grid[key].index(chosen[key]) for key in ("ntree", "nodesize"))
        places = [grid["mtry"].index(mtry) for mtry in mtries]
        return np.array(record.surface["scores"])[ntree, places, nodesize] * notation.factor

    def draw(canvas: Any) -> None:
        axes = canvas.subplots()
        curves = np.array([along_mtry(record) for record in records])
        axes.fill_between(
            mtries, curves.min(axis=0), curves.max(axis=0), color=colour, alpha=0.15, lw=0
        )
        axes.plot(mtries, curves.mean(axis=0), color=colour)
        axes.xaxis.get_major_locator().set_params(integer=True, nbins=6)
        axes.set(xlabel="mtry", ylabel=f"CV {notation.title}")

    return Figure(name, f"{who}. The mean over the repeats, and their range.", draw, SIZE)


def _importance(
    name: str, who: str, records: list[Record], names: list[str], colour: str
) -> Figure:
    def draw(canvas: Any) -> None:
        axes = canvas.subplots()
        shares = np.mean([record.details["importance"] for record in records], axis=0)
        top = np.argsort(-shares, kind="stable")[:MOST_ATTRIBUTES][::-1]
        axes.barh(range(len(top)), 100 * shares[top], color=colour)
        axes.set_yticks(range(len(top)), [short(names[i], 20) for i in top])
        axes.set_xlabel("Importance (%)")

    caption = f"{who}. Share of the fall in impurity, which favours attributes with many values."
    return Figure(name, caption, draw, SIZE)
