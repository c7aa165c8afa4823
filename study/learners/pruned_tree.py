"""One tree, pruned by cross-validation."""

from study.learners.problem import Problem
from study.learners.search import Fit, Tuned, grid_search
from study.learners.tuner import Space, Tuner


class PruningTuner(Tuner):
    def search(self, space: Space, problem: Problem, fit: Fit) -> Tuned:
        """In regression, ccp_alpha is a share of the target's variance, so that units cancel."""
        axes = dict(space.grid)
        if problem.classes == 0 and "ccp_alpha" in axes:
            axes["ccp_alpha"] = [
                alpha * float(problem.y.var()) / problem.target_scale**2
                for alpha in axes["ccp_alpha"]
            ]
        return grid_search(problem, axes, fit)
