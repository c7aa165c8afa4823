"""One tree, pruned by cross-validation."""

from study.learners.learner import Learner
from study.learners.problem import Problem
from study.learners.search import Tuned, grid_search


def tune_pruned_tree(learner: Learner, problem: Problem) -> Tuned:
    """In regression the grid's ccp_alpha is a share of the target's variance, so units cancel."""
    axes = dict(learner.grid)
    if problem.classes == 0 and "ccp_alpha" in axes:
        axes["ccp_alpha"] = [
            alpha * float(problem.y.var()) / problem.unit**2 for alpha in axes["ccp_alpha"]
        ]
    return grid_search(problem, axes, learner.fitter(problem))
