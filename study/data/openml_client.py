"""The `openml` package, run as a process of its own: `python openml_client.py SERVER KIND ID...`.

That keeps its settings, log and cache out of the user's home folder and out of their notebook.
It prints one line of JSON for each id, and the last may be an error.
"""

import json
import sys
from functools import partialmethod
from typing import Any

CONNECT_SECONDS, SILENCE_SECONDS = 6, 12


def _ask(openml: Any, kind: str, number: int) -> dict[str, Any]:
    if kind == "suite":
        return {"datasets": openml.study.get_suite(number).data or []}
    dataset = openml.datasets.get_dataset(number, download_data=True)
    return {
        "file": str(dataset.data_file),
        "name": dataset.name,
        "target": dataset.default_target_attribute,
        "ignored": [*(dataset.ignore_attribute or []), *filter(None, [dataset.row_id_attribute])],
        "creator": dataset.creator,
    }


def main(server: str, kind: str, *numbers: str) -> None:
    import openml
    import requests

    # The client sets no time-out of its own.
    timeout = (CONNECT_SECONDS, SILENCE_SECONDS)
    requests.Session.request = partialmethod(requests.Session.request, timeout=timeout)  # type: ignore
    openml.config.server = server
    openml.config.set_retry_policy("human", 1)
    for number in numbers:
        try:
            print(json.dumps(_ask(openml, kind, int(number))), flush=True)
        except Exception as error:
            print(json.dumps({"error": _explain(error)}))
            return


def _explain(error: Exception) -> str:
    kind, text = type(error).__name__, " ".join(str(error).split())
    if "Timeout" in kind or "timed out" in text:
        return "the server did not answer in time"
    if kind in ("OpenMLHashException", "ChunkedEncodingError"):
        return "the download was cut short or damaged"
    if kind == "ConnectionError":
        return "the server cannot be reached"
    if kind in ("KeyError", "ExpatError", "OpenMLServerError"):  # what an HTML error page raises
        return "the server sent an error page, so it may be down or overloaded"
    return f"{kind}: {getattr(error, 'message', text)[:200]}"


if __name__ == "__main__":
    main(*sys.argv[1:])
