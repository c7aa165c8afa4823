"""The wording of the checks on places."""

from typing import Any

from study.core.checks.grouping import ONE_SIDE, way_out
from study.core.option_names import option

GROUPING_CODES = ("places-clumped", "places-spread")  # they say how the rows are split


def _both(columns: list[str]) -> str:
    return " and ".join(map(repr, columns))


def _area_to_map(area: str, is_assumed: bool) -> str:
    other = f" To map another area, give its places with {option('predict_at')}."
    return f"The area to be mapped is taken to be {area}.{other * is_assumed}"


def _tests_unlike_map(area: str, to_sample: float, to_training: float, in_degrees: bool) -> str:
    on_map, in_tests = (
        (f"{length:,.0f}" if length >= 100 else f"{length:.2g}") + " km" * in_degrees
        for length in (to_sample, to_training)
    )
    return (
        f"The scores may be too {'good' if to_training < to_sample else 'poor'} for a map of "
        f"{area}. A place there lies on average {on_map} from the nearest sampled one, but a test "
        f"row {in_tests} from the nearest training row."
    )


WORDING: dict[str, dict[str, Any]] = {
    "caution": {
        "may-be-coordinates": lambda columns: (
            f"If {_both(columns)} are places on a map, the rows lie in clumps, and the scores may "
            f"be too good for other places. Pass {option('coordinates', ','.join(columns))} if so."
        ),
        "few-places": lambda columns, count: (
            f"{_both(columns)} give only {count} distinct place(s), too few for spatial folds, so "
            "the scores are for those places. To test at a new one, name a column of sites with "
            f"{option('centre')}."
        ),
        "places-in-strip": lambda columns: (
            f"By {_both(columns)} the rows lie along a strip, such as a coast or a road. The "
            "scores are for other places on it, and may be far too good for the land beside it. "
            f"To map that, give its places with {option('predict_at')}."
        ),
        "tests-unlike-map": _tests_unlike_map,
        "rows-without-place": "{count} row(s) have missing or impossible coordinates, and are kept "
        "together as one cluster. If they come from other clusters, the scores may be too good.",
    },
    "decision": {
        "places-clumped": lambda columns, count, area, is_assumed, is_named: (
            f"By {_both(columns)} the rows lie in clumps, so each of {count:,} clusters of nearby "
            f"rows is {ONE_SIDE}. {_area_to_map(area, is_assumed)}{way_out() * (not is_named)}"
        ),
    },
    "note": {
        "places-spread": lambda columns, area, is_assumed: (
            f"By {_both(columns)} the test rows lie far enough from the training rows without "
            f"spatial folds. {_area_to_map(area, is_assumed)}"
        ),
    },
}
