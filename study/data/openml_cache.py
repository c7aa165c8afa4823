"""Downloads from OpenML, each kept as one zip file whose checksums are verified on every read."""

import io
import json
import os
import subprocess
import sys
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from study.errors import StudyError
from study.files import require_writable, write_files

Kind = Literal["dataset", "suite"]
Download = tuple[dict[str, Any], str]  # what OpenML says of it, and its ARFF text
API_PATH = "/api/v1/xml"


def server() -> str:
    address = (os.environ.get("STUDY_OPENML_SERVER") or "https://www.openml.org").rstrip("/")
    return address if "/api/" in address else address + API_PATH


def entry_path(cache: Path, kind: Kind, number: int) -> Path:
    return cache / f"openml-{kind}-{number}.zip"


def fetch(
    cache: Path, kind: Kind, numbers: Sequence[int], pinned: Collection[int] = ()
) -> dict[int, Download]:
    """From the cache where it is whole, else from the server.

    An id means something else on another host, except a pinned one, whose content is checked.
    """

    def cached(number: int) -> Download | None:
        entry = _read(entry_path(cache, kind, number))
        fits = entry and entry[0]["id"] == number
        same_host = entry and entry[0]["host"] == urlsplit(server()).hostname
        return entry if fits and (same_host or number in pinned) else None

    found = {number: entry for number in numbers if (entry := cached(number))}
    if lacking := [number for number in dict.fromkeys(numbers) if number not in found]:
        found |= _download(cache, kind, lacking)
    return found


def _read(path: Path) -> Download | None:
    try:
        with ZipFile(path) as entry:
            return json.loads(entry.read("about.json")), entry.read("data.arff").decode()
    except (OSError, BadZipFile, KeyError, ValueError, EOFError, RuntimeError, zlib.error):
        return None


def _download(cache: Path, kind: Kind, numbers: list[int]) -> dict[int, Download]:
    require_writable(cache)
    client = Path(__file__).with_name("openml_client.py")
    found = {}
    with TemporaryDirectory() as scratch:
        # Without the last setting, the client would take Parquet, which has no checksum.
        settings = dict.fromkeys(("OPENML_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), scratch)
        done = subprocess.run(
            [sys.executable, "-P", str(client), server(), kind, *map(str, numbers)],
            env=os.environ | settings | {"OPENML_SKIP_PARQUET": "true"},
            capture_output=True,
            text=True,
        )
        answers = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        answers.append({"error": f"the client stopped ({done.stderr.strip()[-200:]})"})
        for number, about in zip(numbers, answers, strict=False):
            if "error" in about:
                raise StudyError(
                    f"Cannot fetch OpenML {kind} {number} from {server()}: {about['error']}. Try "
                    "again later, check STUDY_OPENML_SERVER, or use the packaged tables "
                    "(--source packaged), which need no network."
                )
            text = Path(about.pop("file")).read_text("utf-8") if kind == "dataset" else ""
            found[number] = about | {"id": number, "host": urlsplit(server()).hostname}, text
            write_files(cache, {entry_path(cache, kind, number).name: _zipped(found[number])})
    return found


def _zipped(download: Download) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as entry:
        entry.writestr("about.json", json.dumps(download[0]))
        entry.writestr("data.arff", download[1])
    return buffer.getvalue()
