"""Sentences on scores computed elsewhere: the answer, what is missing, and the methods."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from study.analysis.imported_scores import ImportedScores
from study.core.checks import Check, messages
from study.core.wording import counted, listing
from study.reporting.text.answer import across_sentence, against_each, by_dataset_sentence
from study.reporting.text.notation import notation_of
from study.reporting.text.phrases import focus_methods
from study.stats.paired_tests import FEWEST_PAIRS


@dataclass(frozen=True)
class ScoresText:
    """All the sentences of the report that `analyse` writes."""

    scores: ImportedScores

    @cached_property
    def answer(self) -> list[str]:
        """Which learner is best, across the datasets and on each."""
        scores = self.scores
        opening = across_sentence(scores) if len(scores.datasets) > 1 else self._leader()
        untested = (
            "There is only one score for each dataset and learner, so no single dataset can be "
            "tested."
        )
        return list(filter(None, [opening, by_dataset_sentence(scores) or untested]))

    def _leader(self) -> str:
        scores, notation = self.scores, notation_of(self.scores.measure)
        means, leader = scores.scores[0], scores.leader(scores.datasets[0])
        best = [scores.labels[i] for i in np.flatnonzero(means == means[leader])]
        beaten = [x for i, x in enumerate(scores.labels) if scores.is_beaten(scores.datasets[0], i)]
        score = notation.score(means[leader])
        text = f"The best mean {notation.label} is {score}, by {listing(best)}."
        if scores.focus and scores.pairs:
            text += f" {against_each(scores, scores.focus[0], scores.datasets[0])}"
        elif beaten:
            text += f" {scores.labels[leader]} is significantly better than {listing(beaten)}."
        return text

    @cached_property
    def gap_checks(self) -> list[Check]:
        """The check on where scores are missing, and what was done about it."""
        scores = self.scores
        gaps = [
            (scores.labels[learner], name)
            for name in scores.datasets
            for learner in np.flatnonzero(np.isnan(scores.grids[name]).any(axis=0))
        ]
        left_out, by_split = (
            len(scores.datasets) - len(scores.ranked_datasets),
            scores.test_to_train,
        )
        check = Check("missing-scores", gaps=gaps, is_by_split=bool(by_split), left_out=left_out)
        return [check] if gaps else []

    @property
    def caveat(self) -> str:
        """Which scores are missing, in words. Empty if none is."""
        return " ".join(messages(self.gap_checks))

    @property
    def methods(self) -> str:
        """The paragraph of methods for a manuscript."""
        scores, ranking = self.scores, self.scores.ranking
        sentences = [
            f"We compared {len(scores.learners)} learners on "
            f"{counted(len(scores.datasets), 'dataset')} by {scores.measure.label}, where "
            f"{'lower' if scores.measure.lower_is_better else 'higher'} is better."
        ]
        if scores.test_to_train:
            ratios = dict.fromkeys(f"{f(scores.test_to_train.values()):.3g}" for f in (min, max))
            sentences.append(
                "On each dataset, each pair of learners was compared over the splits by the "
                "corrected resampled t-test (Nadeau and Bengio, 2003), with a ratio of test to "
                f"training rows of {' to '.join(ratios)}, and Holm's adjustment over all tested "
                "pairs and datasets."
            )
        if ranking:
            sentences.append("The learners were ranked on each dataset (Demšar, 2006).")
        if ranking and ranking.datasets >= FEWEST_PAIRS:
            shares = "" if scores.has_common_unit else ", as shares of each dataset's mean score"
            sentences.append(
                "The ranks were compared by the Friedman test, corrected for ties. Pairs were "
                f"compared across the datasets by a paired permutation test of the scores{shares}, "
                "with Holm's adjustment over all tested pairs."
            )
        elif len(scores.learners) == 2 and scores.across(0, 1).p is not None:
            sentences.append("Across the datasets we used a paired permutation test of the scores.")
        return " ".join([*sentences, *focus_methods(scores)])
