"""Each trial runs in a worker process, so a crash or a time-out costs only that trial."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import BrokenExecutor
from multiprocessing import resource_tracker

from loky import ProcessPoolExecutor, process_executor
from threadpoolctl import threadpool_limits

from study.core.garbage import collect_seldom
from study.core.option_names import COMMAND
from study.core.own_process import IS_OWN_PROCESS
from study.core.trial import Record
from study.running.job import Job, run_job

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# loky would take a large kernel matrix for a leak, warn, and restart the worker.
WORKER_SETTINGS = ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
PR_SET_PDEATHSIG = 1


class WorkerProcesses:
    """One worker process for each thread that calls `run`, replaced when it dies."""

    def __init__(self, forks: int = 0) -> None:
        self._forked = forked_workers(forks)  # they are used first
        self._workers: dict[int, ProcessPoolExecutor] = {}
        self._lock = threading.Lock()
        self._closed = False

    def run(self, job: Job) -> Record:
        """Run a job in this thread's worker. A crash or a time-out gives a failed record."""
        from study.running.one_trial import reason_for

        start = time.perf_counter()
        try:
            worker = self._worker()
            start = time.perf_counter()
            return worker.submit(run_job, job).result(job.timeout)
        except TimeoutError:
            reason = f"Timed out after {job.timeout:g} s."
        except BrokenExecutor as error:
            codes = [line for line in str(error).splitlines() if "exit codes" in line]
            reason = " ".join(["The worker process crashed or was killed.", *codes])
        except Exception as error:
            reason = reason_for(error)
        self._stop(threading.get_ident())
        return Record(job.trial.key, round(time.perf_counter() - start, 3), error=reason)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for thread in list(self._workers):
            self._stop(thread)
        for worker in self._forked:
            worker.shutdown(kill_workers=True)

    def _stop(self, thread: int) -> None:
        if worker := self._workers.pop(thread, None):
            worker.shutdown(kill_workers=True)

    def _worker(self) -> ProcessPoolExecutor:
        if worker := self._workers.get(threading.get_ident()):
            return worker
        with self._lock:
            if self._closed:
                raise RuntimeError("The run has stopped.")
            worker = self._forked.pop() if self._forked else new_worker()
            self._workers[threading.get_ident()] = worker
            ready = worker.submit(_import_learners)
        ready.result()  # imports do not count against a trial's time
        return worker


def new_worker() -> ProcessPoolExecutor:
    """Start one worker process, from a thread other than the main one.

    A script that uses it needs no main guard.
    """
    worker = ProcessPoolExecutor(
        1, initializer=_follow_parent, initargs=(os.getpid(),), env=WORKER_SETTINGS
    )
    if hasattr(signal, "pthread_sigmask"):
        # The child inherits the mask, so Ctrl-C is the parent's alone even during start-up.
        resource_tracker.ensure_running()  # starting it later would lift the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    return worker


def can_fork() -> bool:
    """Whether a worker may start as a copy of this process, and so need not import anything again.

    A user's program may hold threads or devices that do not survive that, as may other systems.
    """
    return sys.platform == "linux" and IS_OWN_PROCESS.is_set()


def forked_workers(count: int) -> list[ProcessPoolExecutor]:
    """Start this many copies of this process as workers, or none if that is not safe.

    Call it from the main thread, while no other is at work.
    """
    if count < 1 or not can_fork():
        return []
    context = multiprocessing.get_context("fork")
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    workers = []
    try:
        for _ in range(count):
            worker = ProcessPoolExecutor(
                1, context=context, initializer=_become_worker, initargs=(os.getpid(),)
            )
            worker.submit(os.getpid).result()  # it forks here, and is idle before the next does
            workers.append(worker)
    except (OSError, BrokenExecutor):
        pass  # new workers take their place, and report the cause if it lasts
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return workers


def _become_worker(parent: int) -> None:
    """Give a copy of the parent the settings that a new worker starts with."""
    os.environ |= WORKER_SETTINGS
    threadpool_limits(1)  # for the libraries that have read their settings already
    process_executor._MAX_MEMORY_LEAK_SIZE = float(WORKER_SETTINGS["LOKY_MAX_MEMORY_LEAK_SIZE"])
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    COMMAND.set("")
    gc.freeze()  # collecting the parent's objects would copy their memory
    _follow_parent(parent)


def _import_learners() -> None:
    collect_seldom()
    import study.learners.registry
    import study.running.one_trial  # noqa: F401


def _follow_parent(parent: int) -> None:
    """End with the parent, even if it is killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # unlike the thread below, this needs no turn at the GIL
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:  # it died while this process was starting
            os._exit(1)

    def watch() -> None:
        import psutil

        try:
            psutil.Process(parent).wait()
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


_CLUSTER_PROCESSES = WorkerProcesses()


def run_on_cluster_worker(job: Job) -> Record:
    """Run a job on a Dask worker, in a child process that may crash without harm to it."""
    # Dask's nanny marks its workers as daemons, and a daemon may start no process.
    multiprocessing.current_process().daemon = False
    return _CLUSTER_PROCESSES.run(job)
