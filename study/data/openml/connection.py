"""Sends requests to the OpenML server, and retries them while it is busy."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from study.core.errors import StudyError
from study.core.option_names import option
from study.data.limits import LIMITS
from study.data.openml.client import Answer

API_PATH = "/api/v1/xml"
SILENCE_SECONDS = 12.0
WAITS = (1.0, 3.0, 9.0)  # seconds before each further try


class OutageError(StudyError):
    """The server fails for now. That says nothing about the dataset."""


class RefusedError(StudyError):
    """The server works, and will not give this dataset."""


def server() -> str:
    """The address of OpenML's API, which STUDY_OPENML_SERVER can change."""
    address = (os.environ.get("STUDY_OPENML_SERVER") or "https://www.openml.org").rstrip("/")
    return address if "/api/" in address else address + API_PATH


class Connection(ExitStack):
    """Asks OpenML through the process in `client.py`.

    The client's process starts with the first question, so a full cache needs none.
    """

    def __init__(self, say: Callable[[str], None]) -> None:
        super().__init__()
        self.say = say

    def suite(self, number: int) -> Answer:
        """Fetch the ids of a suite's datasets."""
        return self._ask(f"suite {number}", ["suite", number])

    def description(self, number: int) -> Answer:
        """Fetch a dataset's description."""
        return self._ask(f"dataset {number}", ["description", number])

    def size(self, number: int) -> Answer:
        """Rows, columns and classes, as far as OpenML has counted them."""
        with suppress(StudyError):  # the file itself is measured too
            return self._ask(f"dataset {number}'s size", ["size", number])
        return {}

    def download(self, number: int, files: Sequence[tuple[str, str | None]]) -> bytes:
        """The first of a dataset's files that arrives whole."""
        path = self._scratch / "download"
        questions = [["download", url, md5, str(path), LIMITS["megabytes"]] for url, md5 in files]
        self._ask(f"dataset {number}", *questions)
        return path.read_bytes()

    def _ask(self, subject: str, *alternatives: list[Any]) -> Answer:
        """The first answer that any of the alternatives gets. Transient failures are retried."""
        for wait in (*WAITS, None):
            failures = []
            for question in alternatives:
                if "error" not in (answer := self._ask_once(question)):
                    return answer
                failures.append(answer)
            passing = [failure["error"] for failure in failures if failure["transient"]]
            if not passing:
                reason = failures[0]["error"] if failures else "it has no file"
                raise RefusedError(f"Cannot fetch OpenML {subject} from {server()}: {reason}.")
            if wait is not None:
                self.say(f"OpenML {subject}: {passing[0]}. Trying again in {wait:g} s.")
                time.sleep(wait)
        raise OutageError(
            f"Cannot fetch OpenML {subject} from {server()}: {passing[0]}. Try again later, check "
            f"STUDY_OPENML_SERVER, or use the packaged tables ({option('source', 'packaged')}), "
            "which need no network. What was fetched so far is kept."
        )

    def _ask_once(self, question: list[Any]) -> Answer:
        client = self._client
        with suppress(OSError):  # it has stopped, which is said below
            client.stdin.write(json.dumps(question).encode() + b"\n")
        for line in client.stdout:
            if line.startswith(b"{"):
                return json.loads(line)
        last_words = (self._scratch / "log").read_text("utf-8", "replace").strip()[-200:]
        raise OutageError(f"OpenML's client stopped: {last_words}")

    @cached_property
    def _scratch(self) -> Path:
        return Path(self.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))

    @cached_property
    def _client(self) -> Any:
        script = Path(__file__).with_name("client.py")
        client = subprocess.Popen(
            [sys.executable, "-P", str(script), server(), str(SILENCE_SECONDS), str(self._scratch)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.enter_context((self._scratch / "log").open("wb")),
        )
        self.enter_context(client)
        self.callback(client.kill)
        return client
