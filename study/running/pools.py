"""Where trials run: on this machine's cores, or on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from study.core.errors import StudyError
from study.core.trial import Record
from study.running.job import Job, version_mismatch
from study.running.versions import library_versions, package_version
from study.running.worker import WorkerProcesses, run_on_cluster_worker

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Pool:
    """Workers that take jobs, whether local or on a cluster."""

    submit: Callable[[Job], Future[Record]]
    size: Callable[[], int]
    package: str | None = None  # what its workers must match


@contextmanager
def local_pool(jobs: int, forks: int = 0) -> Iterator[Pool]:
    """Open a pool of this many worker processes on this machine.

    The first `forks` of them start as copies of this process, where that is safe.
    """
    processes, threads = WorkerProcesses(forks), ThreadPoolExecutor(jobs)
    try:
        yield Pool(lambda job: threads.submit(processes.run, job), lambda: jobs)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        processes.close()


@contextmanager
def cluster_pool(address: str, installed: dict[str, str]) -> Iterator[Pool]:
    """Connect to a Dask cluster, and refuse it if any worker has other versions."""
    try:
        from distributed import Client
    except ImportError as error:
        raise StudyError('--scheduler needs Dask: run pip install ".[cluster]".') from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StudyError(f"Cannot reach a Dask scheduler at {address}: {error}") from error

    def size() -> int:
        try:
            return max(sum(client.nthreads().values()), 1)
        except (OSError, RuntimeError, AttributeError) as error:
            raise StudyError(
                f"Lost the Dask scheduler at {address}. Finished trials are kept: run again."
            ) from error

    with client:
        try:
            answers = client.run(
                version_mismatch,
                package_version(),
                installed,
                library_versions(),
                on_error="return",
            )
        except Exception as error:  # a worker without the package cannot even load the question
            answers = {"of this cluster": error}
        for worker, answer in answers.items():
            if answer is not None:
                reason = answer if isinstance(answer, str) else f"cannot run study ({answer})"
                raise StudyError(f"Refused: the worker {worker} {reason}. Install the same code.")
        executor = client.get_executor(pure=False)
        yield Pool(lambda job: executor.submit(run_on_cluster_worker, job), size, package_version())
