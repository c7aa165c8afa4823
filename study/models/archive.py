"""A skops file as data: a zip of arrays, with a schema that says what to build from them."""

import json
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np

SCHEMA = "schema.json"
Node = dict[str, Any]  # one object in the schema: its class, its state, and how skops builds it


def path_of(node: Node) -> str:
    """Give the dotted path of a node's class."""
    return f"{node['__module__']}.{node['__class__']}"


def set_path(node: Node, path: str) -> None:
    """Make a node name the class at this dotted path."""
    node["__module__"], _, node["__class__"] = path.rpartition(".")


def nodes_within(entry: Any) -> Iterator[Node]:
    """Give the nodes in a part of the schema, at any depth, each before those that it holds."""
    if isinstance(entry, dict):
        if isinstance(entry.get("__loader__"), str):
            yield entry
        entry = list(entry.values())
    if isinstance(entry, list):
        for inner in entry:
            yield from nodes_within(inner)


class Archive:
    """A model file opened as plain data, which imports nothing and builds none of its objects.

    `nodes` are all that `schema` holds from the file, at any depth. Changing one changes the
    schema. `added_paths` name the classes and functions that `node_for` has put in since.
    """

    def __init__(self, content: bytes) -> None:
        with ZipFile(BytesIO(content)) as zipped:
            self._files = {name: zipped.read(name) for name in zipped.namelist()}
        self.nodes: list[Node] = []
        self.added_paths: set[str] = set()
        self._added_nodes: dict[int, Node] = {}
        self.schema: Node = json.loads(self._files.pop(SCHEMA), object_hook=self._collect)
        if not self.nodes or self.nodes[-1] is not self.schema:
            raise ValueError("its schema describes no object")

    def _collect(self, entry: dict[str, Any]) -> dict[str, Any]:
        if isinstance(entry.get("__loader__"), str):
            if not (isinstance(entry["__module__"], str) and isinstance(entry["__class__"], str)):
                raise ValueError("one of its objects has no class")
            self.nodes.append(entry)
        return entry

    def plain_value(self, node: Node) -> Any:
        """The array of numbers, the number or the text that a node stands for."""
        if node["__loader__"] == "NdArrayNode":
            return np.load(BytesIO(self._files[node["file"]]), allow_pickle=False)[()]
        return json.loads(node["content"])

    def node_for(self, value: Any) -> Node:
        """Make a node to put in the schema. Call `list_nodes_again` after the last one."""
        from skops import io

        added = Archive(io.dumps(value))
        for node in added.nodes:
            node.pop("__id__", None)  # skops takes nodes with equal IDs for one object
            if "file" in node:
                name = f"added/{len(self._added_nodes)}.npy"
                self._files[name], node["file"] = added._files[node["file"]], name
            self._added_nodes[id(node)] = node
            self.added_paths.add(path_of(node))
        return added.schema

    def list_nodes_again(self) -> None:
        """Drop from `nodes` those that added ones have replaced."""
        if self._added_nodes:
            self.nodes = [n for n in nodes_within(self.schema) if id(n) not in self._added_nodes]

    def zipped(self, compression: int) -> bytes:
        """Give the file's bytes, with any changes to the schema."""
        buffer = BytesIO()
        with ZipFile(buffer, "w", compression) as zipped:
            for name, content in self._files.items():
                zipped.writestr(name, content)
            zipped.writestr(SCHEMA, json.dumps(self.schema))
        return buffer.getvalue()
