"""A stand-in for OpenML on loopback, for the real client to talk to."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import arff
import pandas as pd

from study.data.packaged import catalog, read_table


def as_arff(table):
    attributes = [
        (name, "NUMERIC" if values.dtype.kind in "fi" else sorted(values.dropna().unique()))
        for name, values in table.items()
    ]
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return arff.dumps({"relation": "r", "attributes": attributes, "data": rows}).encode()


def as_on_openml(name):
    """A packaged table with other names and order, and with OpenML's own quirks."""
    entry, table = catalog()[name], read_table(name).sample(frac=1, random_state=0)
    table.columns = [*(f"V{i}" for i in range(table.shape[1] - 1)), entry.openml_target]
    for column in entry.openml_drop:
        table.insert(0, column, "x")
    if name == "wine":
        table = table[[table.columns[-1], *table.columns[:-1]]]
    if name == "haberman":
        table["V1"] = pd.Series(table["V1"].astype(int).astype(str), dtype=object)
    return as_arff(table)


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.datasets, self.suites, self.requests = {}, {}, []
        self.fault, self.released = None, threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def offer(self, number, content, target="class", more=""):
        self.datasets[number] = content, target, more

    def stop(self):
        self.released.set()
        self.shutdown()
        self.server_close()

    def description(self, number):
        content, target, more = self.datasets[number]
        fields = {
            "id": number,
            "name": f"set{number}",
            "version": 1,
            "description": "",
            "format": "ARFF",
            "licence": "Public",
            "url": f"{self.address}/download/{number}",
            "parquet_url": f"{self.address}/never/{number}.pq",
            "default_target_attribute": target,
            "md5_checksum": hashlib.md5(content).hexdigest(),
        }
        return element("data_set_description", tags(fields) + more)

    def suite(self, number):
        fields = dict.fromkeys(("name", "description", "status", "creation_date", "creator"), "1")
        members = "".join(tags({"data_id": member}) for member in self.suites[number])
        parts = {
            "id": number,
            "main_entity_type": "task",
            "data": members,
            "tasks": tags({"task_id": 1}),
        }
        return element("study", tags(fields | parts))


def tags(fields):
    return "".join(f"<oml:{key}>{value}</oml:{key}>" for key, value in fields.items())


def element(name, body):
    return f'<oml:{name} xmlns:oml="http://openml.org/openml">{body}</oml:{name}>'.encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        kind, number = re.search(r"(\w+)/(\d+)", self.path.removeprefix("/api/v1/xml")).groups()
        if server.fault == "hang":
            server.released.wait(60)
        elif server.fault == "503":
            self.answer(503, b"<html><body><h1>Service Unavailable</h1></body></html>")
        elif kind == "study":
            self.answer(200, server.suite(int(number)))
        elif int(number) not in server.datasets:
            self.answer(412, element("error", tags({"code": 111, "message": "Unknown dataset"})))
        elif kind == "data":
            self.answer(200, server.description(int(number)))
        else:
            content = server.datasets[int(number)][0]
            half = content[: content.rindex(b"\n", 0, len(content) // 2)]
            promised = len(content) if server.fault == "cut off" else None
            self.answer(200, half if server.fault in ("cut off", "short") else content, promised)

    def answer(self, status, body, length=None):
        self.send_response(status)
        self.send_header("Content-Type", "text/xml; charset=utf-8")
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
