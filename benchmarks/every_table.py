"""Takes each packaged table through `compare` with its report, `fit` and `predict`.

tox -e tables [-- NAME ...]
"""

import sys
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

import study
from study.data.packaged.catalog import catalog, read_table


def go_through(name: str, folder: Path) -> None:
    result = study.compare(name, repeats=1, out=folder, report=True, verbose=False)
    if result.failures:
        raise RuntimeError(f"Trials failed: {result.failures}")
    table, model = read_table(name), folder / "model.skops"
    for learner in result.scores["learner"].unique():
        study.fit(result, learner, output=model, verbose=False)
        predicted = study.predict(model, table, verbose=False)["prediction"]
        # A row with no value at all gets no prediction.
        if predicted.count() != table.iloc[:, :-1].notna().any(axis=1).sum():
            raise RuntimeError(f"{learner} predicted {predicted.count()} of {len(table)} rows.")


def main(names: list[str]) -> int:
    failed = []
    for name in names:
        start = time.perf_counter()
        try:
            with TemporaryDirectory() as folder:
                go_through(name, Path(folder))
        except Exception:
            traceback.print_exc()
            failed.append(name)
        print(f"{name}: {time.perf_counter() - start:.0f} s", flush=True)
    print(f"{len(names) - len(failed)} of {len(names)} tables passed.", *failed)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(catalog())))
