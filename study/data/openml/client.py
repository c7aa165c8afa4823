"""The `openml` package, run as a process of its own: `python client.py SERVER SECONDS HOME`.

That keeps its settings, log and cache out of the user's home folder and out of their notebook.
Each line of input is a question in JSON, and gets one line in answer. Nothing is tried twice here.
"""

import hashlib
import json
import os
import sys
from functools import partialmethod
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

DATABASE_BUSY = 107  # OpenML's own error code
PARQUET_MARK = b"PAR1"  # the first and the last bytes of such a file
DAMAGED = "the download was cut short or damaged"
ERROR_PAGE = "the server sent an error page, so it may be down or overloaded"
# Where the package looks for its settings, the user's key among them, on one system or another.
HOMES = ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "OPENML_CACHE_DIR")
Answer = dict[str, Any]


def _failure(reason: str, transient: bool) -> Answer:
    return {"error": reason, "transient": transient}


def _xml(path: str) -> ElementTree.Element:
    # The package's dataset objects leave out the status, and need an ARFF file to exist.
    from openml._api_calls import _perform_api_call

    return ElementTree.fromstring(_perform_api_call(path, "get"))


def suite(number: int) -> Answer:
    """The ids of a suite's datasets."""
    from openml.study import get_suite

    return {"datasets": get_suite(number).data or []}


def description(number: int) -> Answer:
    """A dataset's name, status, default target, ignored columns, creators and files."""
    root = _xml(f"data/{number}")

    def every(*tags: str) -> list[str]:
        return [e.text.strip() for tag in tags for e in root.findall("{*}" + tag) if e.text]

    def one(*tags: str) -> str | None:
        return next(iter(every(*tags)), None)

    if not one("name"):
        return _failure(ERROR_PAGE, transient=True)
    files = [(one("url"), one("md5_checksum")), (one("parquet_url", "minio_url"), None)]
    return {
        "name": one("name"),
        "status": one("status"),
        "target": one("default_target_attribute"),
        "ignored": every("ignore_attribute", "row_id_attribute"),
        "creator": every("creator"),
        "files": [file for file in files if file[0]],  # the one with a checksum first
    }


def size(number: int) -> Answer:
    """A dataset's numbers of rows, columns and classes, as far as OpenML has counted them."""
    qualities = {
        quality.findtext("{*}name"): (quality.findtext("{*}value") or "").partition(".")[0]
        for quality in _xml(f"data/qualities/{number}")
    }
    names = {"NumberOfInstances": "rows", "NumberOfFeatures": "columns"}
    names["NumberOfClasses"] = "classes"
    return {ours: int(qualities[n]) for n, ours in names.items() if qualities.get(n, "").isdigit()}


def download(url: str, md5: str | None, path: str, most_megabytes: int) -> Answer:
    """Save a file to `path`, and check that it is whole.

    As bytes: the package would check its own UTF-8 copy of a file against the checksum.
    """
    import requests

    with requests.get(url, stream=True) as response, Path(path).open("wb") as file:
        if (status := response.status_code) != 200:
            is_busy = status >= 500 or status in (408, 429) or b"code>107<" in response.content
            return _failure(ERROR_PAGE if is_busy else f"its file gives HTTP {status}", is_busy)
        for chunk in response.iter_content(2**20):
            file.write(chunk)
            if file.tell() > most_megabytes * 1e6:
                reason = f"its file has more than the limit of {most_megabytes} megabytes"
                return _failure(reason, transient=False)
    content = Path(path).read_bytes()
    if md5:
        is_whole = hashlib.md5(content, usedforsecurity=False).hexdigest() == md5
    elif content.startswith(PARQUET_MARK):
        is_whole = content.endswith(PARQUET_MARK)
    else:
        is_whole = b"@data" in content.lower()
    return {} if is_whole else _failure(DAMAGED, transient=True)


def _explain(error: Exception) -> Answer:
    """Turn an exception into a reason in words, and say whether trying again may help."""
    kind, text = type(error).__name__, " ".join(str(error).split())
    if isinstance(code := getattr(error, "code", None), int) and kind.startswith("OpenML"):
        message = getattr(error, "message", text).removesuffix(" - None").rstrip(".")
        return _failure(f"{message[:200]} (code {code})", transient=code == DATABASE_BUSY)
    if "Timeout" in kind or "timed out" in text:
        return _failure("the server did not answer in time", transient=True)
    if kind in ("ChunkedEncodingError", "ContentDecodingError"):
        return _failure(DAMAGED, transient=True)
    if kind in ("ConnectionError", "ProxyError", "SSLError"):
        return _failure("the server cannot be reached", transient=True)
    if kind in ("KeyError", "ExpatError", "ParseError", "OpenMLServerError"):  # from an HTML page
        return _failure(ERROR_PAGE, transient=True)
    # An unknown failure counts as passing, so that no dataset is written off for it.
    return _failure(f"{kind}: {text[:200]}", transient=True)


def main(server: str, seconds: str, home: str) -> None:
    """Answer the questions on standard input until it ends."""
    # Not before Python has started, which finds the user's own site-packages by their home.
    os.environ.update(dict.fromkeys(HOMES, home))
    import openml
    import requests

    # The client sets no time-out of its own.
    timeout = (float(seconds) / 2, float(seconds))  # to connect, and of silence
    requests.Session.request = partialmethod(requests.Session.request, timeout=timeout)  # type: ignore
    openml.config.server = server
    openml.config.set_retry_policy("human", 1)
    questions: dict[str, Any] = {f.__name__: f for f in (suite, description, size, download)}
    for line in sys.stdin:
        question, *arguments = json.loads(line)
        try:
            answer = questions[question](*arguments)
        except Exception as error:
            answer = _explain(error)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
