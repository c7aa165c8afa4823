"""What the command `status` prints. It opens less of a run than `study.load`, and so is quicker."""

from study.api.with_options import with_options
from study.options.runs import LoadOptions
from study.running.stored_plans import chosen_run, load_trials


@with_options()
def status_lines(options: LoadOptions) -> list[str]:
    """Say how many of a stored run's trials are done, and why any failed."""
    trials, experiments = load_trials(options.out, chosen_run(options))
    lines = []
    for place, (name, done, missing, failed) in enumerate(trials.progress(experiments)):
        subject = f"  {name}" if place else f"Run {trials.name!r}"
        lines.append(f"{subject}: {done} done, {missing} missing, {failed} failed")
    return lines + [f"{count} failed, {reason}" for reason, count in trials.failures().items()]
