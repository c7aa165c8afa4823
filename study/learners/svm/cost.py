from study.learners.learner import Learner, Size


def svm_cost(learner: Learner, size: Size) -> float:
    return 1.0
