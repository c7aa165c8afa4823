"""A Study, typed and validated. A study file has the same keys."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    field_serializer,
    model_validator,
)

from study.core.checks import Check
from study.core.dataset import Dataset
from study.core.plain_data import plain
from study.core.protocol import Protocol
from study.core.settings import Settings
from study.data.source import DataSource
from study.evaluation.preprocessing import Encoding
from study.evaluation.remedies import REMEDIES
from study.evaluation.resampling import RESAMPLINGS, Resampling, resampling_of
from study.evaluation.treatments import TREATMENTS
from study.learners.registry import PAPERS_LEARNERS
from study.metrics.registry import METRICS

# The variant of the trials that lack the columns of `added_value`. It changes nothing else.
WITHOUT_ADDED = "without the added columns"


def _one_of(names: Any) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"{name!r} is not one of {', '.join(names)}")
        return name

    return AfterValidator(check)


def _or_just(key: str) -> BeforeValidator:
    """Lets a bare string stand for a table with that one key."""
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


_listed = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
_filled = Field(min_length=1)

Preprocessing = Literal["raw", "scaled", "standardised"]
MetricName = Annotated[str, _one_of(METRICS)]
RemedyName = Annotated[str, _one_of(REMEDIES)]
Names = Annotated[tuple[str, ...], _listed]


def with_known_names(protocol: Protocol) -> Protocol:
    for key, known in (("metric", METRICS), ("resampling", RESAMPLINGS)):
        if (name := getattr(protocol, key)) is not None and name not in known:
            raise ValueError(f"the {key} {name!r} is not one of {', '.join(known)}")
    return protocol


class Experiment(Settings):
    title: str = ""
    treatment: Annotated[str, _one_of(TREATMENTS)] = "none"
    levels: Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], _listed, _filled] = (0.0,)
    noise: Literal["flip", "shuffle"] = "flip"
    trigger: float = Field(
        default=0.5, ge=0, le=1
    )  # minority rows are deleted above this class ratio
    preprocessing: Annotated[tuple[Preprocessing | Literal["suitable"], ...], _listed, _filled] = (
        "raw",
        "scaled",
    )
    extra_preprocessing: dict[str, tuple[Preprocessing, ...]] = {}  # shown, and never chosen
    remedies: Annotated[tuple[RemedyName, ...], _listed, _filled] = ("none",)
    metric: MetricName | None = None
    datasets: Names | None = None
    skip_datasets: Names = ()
    learners: Names | None = None

    @model_validator(mode="after")
    def _levels_fit_treatment(self) -> "Experiment":
        if (self.treatment == "none") == any(self.levels):
            raise ValueError("a treatment needs levels above 0, and such levels need a treatment")
        if self.treatment != "training-share":
            if 1 in self.levels:
                raise ValueError("levels must be less than 1")
        elif len(self.levels) < 2 or 0 in self.levels or self.levels[-1] != 1:
            raise ValueError("training-share needs levels above 0 that end at 1, as in [0.5, 1]")
        return self

    def takes_dataset(self, name: str) -> bool:
        return name not in self.skip_datasets and name in (self.datasets or [name])

    def takes_learner(self, name: str) -> bool:
        return name in (self.learners or [name])

    def preprocessings(self, suitable: str) -> tuple[str, ...]:
        """The preprocessings to choose among, given a learner's `suitable_preprocessing`."""
        ways = ",".join(suitable if way == "suitable" else way for way in self.preprocessing)
        return tuple(dict.fromkeys(ways.split(",")))


class LearnerSpec(Settings):
    """A shipped learner with changes, or under `estimator` any scikit-learn estimator."""

    base: str | None = None
    estimator: str | None = None
    label: str | None = None
    params: dict[str, Any] = {}
    grid: dict[str, Annotated[list[Any], _listed, _filled]] = {}
    encoding: Encoding | None = None

    @field_serializer("params", "grid", when_used="json")
    def _as_plain_data(self, values: dict[str, Any]) -> Any:
        return plain(values)


class TreatmentChanges(Settings):
    """The keys of an experiment that a variant may change. The Experiment checks their values."""

    levels: Any = None
    noise: Any = None
    trigger: Any = None


class TuningChanges(Settings):
    """The keys of a learner that a variant may change."""

    params: dict[str, Any] = {}
    grid: dict[str, Annotated[list[Any], _listed, _filled]] = {}


class Variant(Settings):
    """Named changes under which the study is run again. Any other key is one of the Protocol."""

    model_config = ConfigDict(extra="allow")

    about: str = ""
    experiment: dict[str, TreatmentChanges] = {}
    learner: dict[str, TuningChanges] = {}
    in_place_of_raw: dict[str, Preprocessing] = {}  # by learner

    @property
    def protocol_changes(self) -> dict[str, Any]:
        return self.model_extra or {}


class Arm(Settings):
    """One side of a comparison: a score for each dataset and split.

    `preprocessing` may be chosen instead of named. `cv`: by CV score within each split, which also
    chooses among several learners. `best-cv`: by mean CV score. `best`: by the mean of `score`.
    """

    learner: Annotated[Names, _filled]
    experiment: str = "generalisation"
    preprocessing: Preprocessing | Literal["cv", "best-cv", "best"] = "cv"
    level: float | None = None  # the experiment's last
    remedy: RemedyName = "none"
    score: str = "test"  # test, cv, bias, variance, or one of a record's measures
    rise: bool = False  # minus the same score without the treatment
    variant: str = ""


class ClaimPart(Settings):
    """One testable part of a claim: an entry under its `checks` in a study file."""

    label: str = ""
    first: Arm
    second: Arm | float
    expect: Literal["lower", "higher", "close", "no-difference", "mean-higher"]
    margin: float = Field(default=0.01, gt=0)
    task: Literal["binary", "multiclass"] | None = None
    dataset: str | None = None  # judged on this one alone
    relative: bool = False  # also state the relative change

    @property
    def arms(self) -> list[Arm]:
        return [side for side in (self.first, self.second) if isinstance(side, Arm)]


class Claim(Settings):
    text: str
    source: str = "no figures"
    checks: Annotated[tuple[ClaimPart, ...], _filled]

    @property
    def arms(self) -> list[Arm]:
        return [arm for check in self.checks for arm in check.arms]

    @property
    def names_a_variant(self) -> bool:
        return any(arm.variant for arm in self.arms)

    @model_validator(mode="before")
    @classmethod
    def _hand_down(cls, claim: Any) -> Any:
        """`expect` and the arm keys under `both` stand once for all of a claim's checks."""
        if not isinstance(claim, dict) or not isinstance(claim.get("checks"), list):
            return claim
        claim = dict(claim)
        both = claim.pop("both", {})
        shared = {"expect": claim.pop("expect")} if "expect" in claim else {}

        def with_both(arm: Any) -> Any:
            arm = {"learner": arm} if isinstance(arm, str) else arm
            return both | arm if isinstance(arm, dict) and isinstance(both, dict) else arm

        def completed(check: Any) -> Any:
            if not isinstance(check, dict):
                return check
            arms = {side: with_both(check[side]) for side in ("first", "second") if side in check}
            return shared | check | arms

        return claim | {"checks": [completed(check) for check in claim["checks"]]}


class Quick(Settings):
    """What `--quick` cuts down to."""

    datasets: Names | None = None  # of the packaged ones; the user's own all stay
    repeats: int = Field(default=2, ge=1)
    folds: int = Field(default=3, ge=2)


def _check_repeats(repeats: Any) -> Any:
    if repeats != "auto" and not (type(repeats) is int and 1 <= repeats <= 1000):
        raise ValueError(f"give a whole number from 1 to 1000, or 'auto', not {repeats!r}")
    return repeats


class Study(Settings):
    name: str
    title: str = ""
    note: str = ""  # a line to stand beside the verdict
    layout: Literal["paper", "wide", "general"] = "general"
    datasets: Annotated[tuple[Annotated[DataSource, _or_just("data")], ...], _listed] = ()
    learners: Annotated[Names, _filled] = PAPERS_LEARNERS
    experiments: Annotated[Names, _filled] = ("generalisation",)
    repeats: Annotated[int | Literal["auto"], BeforeValidator(_check_repeats)] = 10
    protocol: Annotated[Protocol, AfterValidator(with_known_names)] = Protocol()
    variant: dict[str, dict[str, Any]] = {}  # each holds the keys of a Variant
    learner: dict[str, LearnerSpec] = {}
    experiment: dict[str, Experiment] = {}
    claims: tuple[Claim, ...] = ()
    quick: Quick = Quick()
    added_value: Names = ()  # columns without which generalisation is run again
    focus: str = ""  # the learner that is tested against each other one, in place of all pairs
    ranked_by: MetricName = "error"  # in a benchmark
    rivals: Names = ()  # of a benchmark, as they were when it began
    _decisions: tuple[Check, ...] = ()  # private, since no study file can set them

    @property
    def decisions(self) -> tuple[Check, ...]:
        """The checks on settings that were chosen for the user, such as the metric."""
        return self._decisions

    def with_decisions(self, decisions: Iterable[Check]) -> "Study":
        """A copy that has these `decisions`."""
        study = self.model_copy()
        study._decisions = tuple(decisions)
        return study

    @model_validator(mode="after")
    def _experiments_are_defined(self) -> "Study":
        for name in self.experiments:
            if name not in self.experiment:
                raise ValueError(
                    f"experiments: {name!r} is not one of {', '.join(self.experiment)}"
                )
        return self

    @property
    def arms(self) -> list[Arm]:
        """Every side of every claim."""
        return [arm for claim in self.claims for arm in claim.arms]

    def variant_of(self, variant: str) -> Variant:
        return Variant.model_validate(
            {} if variant in ("", WITHOUT_ADDED) else self.variant[variant]
        )

    def protocol_of(self, variant: str) -> Protocol:
        if not variant:
            return self.protocol
        changes = self.variant_of(variant).protocol_changes
        return Protocol.model_validate(self.protocol.model_dump() | changes)

    def experiment_of(self, name: str, variant: str) -> Experiment:
        if not (changes := self.variant_of(variant).experiment.get(name)):
            return self.experiment[name]
        keys = self.experiment[name].model_dump() | changes.model_dump(exclude_unset=True)
        return Experiment.model_validate(keys)

    def resampling_on(self, dataset: Dataset, experiment: str, variant: str = "") -> Resampling:
        metric = {"metric": self.metric_on(dataset, experiment)}
        return resampling_of(self.protocol_of(variant).model_copy(update=metric), dataset)

    def metric_on(self, dataset: Dataset, experiment: str) -> str:
        chosen = self.experiment[experiment].metric or self.protocol.metric
        return chosen or plain_metric(bool(dataset.classes))


def plain_metric(has_classes: bool) -> str:
    """Where none is chosen."""
    return "error" if has_classes else "rmse"
