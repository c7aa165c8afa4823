"""A stand-in for OpenML on loopback, for the real client to talk to."""

import hashlib
import io
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import arff
import pandas as pd

from study.data.packaged.catalog import catalog, read_table


def as_arff(table):
    attributes = [
        (name, "NUMERIC" if values.dtype.kind in "fi" else sorted(values.dropna().unique()))
        for name, values in table.items()
    ]
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return arff.dumps({"relation": "r", "attributes": attributes, "data": rows}).encode()


def as_parquet(arff_content):
    """As OpenML converts a file: nominal columns are categories, and true/false ones are flags."""
    read = arff.loads(arff_content.decode())
    table = pd.DataFrame(read["data"], columns=[name for name, _ in read["attributes"]])
    for name, kind in read["attributes"]:
        if isinstance(kind, list):
            is_flag = set(kind) == {"true", "false"}
            table[name] = table[name] == "true" if is_flag else table[name].astype("category")
    table.to_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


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
        self.parquet, self.sizes = {}, {}
        self.arff = "served"  # or "gone" from its address, or "unlisted" in the description
        self.faults = {}  # by a path such as "data/61": what its next requests get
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
            "parquet_url": f"{self.address}/parquet/{number}.pq",
            "default_target_attribute": target,
            "md5_checksum": hashlib.md5(content).hexdigest(),
        }
        if self.arff == "unlisted":
            del fields["url"], fields["md5_checksum"]
        return element("data_set_description", tags(fields) + more)

    def qualities(self, number):
        names = ("NumberOfInstances", "NumberOfFeatures", "NumberOfClasses")
        pairs = zip(names, self.sizes[number], strict=True)
        parts = [tags({"quality": tags({"name": n, "value": float(v)})}) for n, v in pairs]
        return element("data_qualities", "".join(parts))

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
        number = int(number)
        waiting = server.faults.get(f"{kind}/{number}")
        fault = waiting.pop(0) if waiting else server.fault
        if fault == "hang":
            server.released.wait(60)
        elif fault == "503":
            self.answer(503, b"<html><body><h1>Service Unavailable</h1></body></html>")
        elif fault == "107":
            self.refuse(107, "Database connection error.")
        elif kind == "study":
            self.answer(200, server.suite(number))
        elif number not in server.datasets:
            self.refuse(111, "Unknown dataset")
        elif kind == "data":
            self.answer(200, server.description(number))
        elif kind == "qualities" and number in server.sizes:
            self.answer(200, server.qualities(number))
        elif kind == "qualities":
            self.refuse(362, "No qualities found")
        elif kind == "parquet" and number in server.parquet:
            self.send_file(server.parquet[number], fault)
        elif kind == "download" and server.arff == "served":
            self.send_file(server.datasets[number][0], fault)
        else:
            self.answer(404, b"Not found")

    def refuse(self, code, message):
        self.answer(412, element("error", tags({"code": code, "message": message})))

    def send_file(self, content, fault):
        sent = content[: len(content) // 2] if fault in ("cut off", "short") else content
        self.answer(200, sent, len(content) if fault == "cut off" else None)

    def answer(self, status, body, length=None):
        self.send_response(status)
        self.send_header("Content-Type", "text/xml; charset=utf-8")
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
