"""R's randomForest and e1071 on the reference run's exported splits, with its chosen parameters.

    python benchmarks/agreement.py

R reads only what `export splits` wrote, and does its own preprocessing. Each forest is refitted
under several seeds, here and in R, to show its run-to-run spread. Needs R with both packages.
"""

import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import common
import numpy as np
import pandas as pd

from study.learners.registry import LEARNERS
from study.protocol.treatments import make_split
from study.reporting.splits_export import export_splits
from study.running.stored_runs import load_run

SEEDS = 5


def our_forest_errors(run):
    for cell, trial in run.plan.items():
        if (cell.learner, cell.preprocessing) == ("rf", "raw"):
            dataset, forest = run.datasets[cell.dataset], LEARNERS["rf"]
            problem, test = (
                common.problem_of(trial, dataset, forest),
                make_split(dataset, trial).test,
            )
            training = problem.training()
            for seed in range(SEEDS):
                model = forest.fitter(problem)(
                    run.record(cell).params, training, trial.stream(str(seed))
                )
                wrong = model.predict(training.transform(dataset.X[test])) != dataset.y[test]
                yield cell.dataset, "ours", seed, wrong.mean()


def main():
    run = load_run(common.HERE.parent, "reference")
    run = replace(run, plan={s: t for s, t in run.plan.items() if s.experiment == "generalisation"})
    with TemporaryDirectory() as scratch:
        folder = export_splits(run, Path(scratch))
        kinds = [
            (d.name, " ".join(map(str, np.flatnonzero(d.categorical) + 1)))
            for d in run.datasets.values()
        ]
        pd.DataFrame(kinds, columns=["dataset", "categorical"]).to_csv(folder / "kinds.csv")
        in_r = subprocess.Popen(["Rscript", common.HERE / "agreement.R", folder, str(SEEDS)])
        errors = list(our_forest_errors(run))
        assert in_r.wait() == 0
        answers = pd.read_csv(folder / "r.csv", dtype={"labels": str})

    agreed = []
    for answer in answers.itertuples():
        record, classes = run.records[answer.key], np.array(run.datasets[answer.dataset].classes)
        labels = np.array(answer.labels.split("|"))
        if answer.model == "svm":
            agreed += [(answer.dataset, same) for same in labels == classes[record.predictions]]
        else:
            error = np.mean(labels != classes[record.truth])
            errors.append((answer.dataset, answer.model, answer.seed, error))

    frame = pd.DataFrame(errors, columns=["dataset", "model", "seed", "error"])
    by_seed = 100 * frame.groupby(["dataset", "model", "seed"]).error.mean()
    table = by_seed.groupby(["dataset", "model"]).agg(["mean", "std"]).unstack()
    table.columns = [f"{model} {statistic}" for statistic, model in table.columns]
    shares = pd.DataFrame(agreed).groupby(0)[1]
    table["SVM same %"] = 100 * shares.mean()
    common.print_table(table.loc[list(run.datasets), sorted(table.columns)])
    print(f"\nSVM: the same on {np.mean([same for _, same in agreed]):.4%} of {len(agreed)} rows")
    print("Forest: test error (%) over the repeats, as mean and SD over seeds.")
    print("codes: R on our integer codes. factors: R splitting categories natively.")


if __name__ == "__main__":
    main()
