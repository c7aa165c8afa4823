"""A skops file as data: a zip of arrays, with a schema that says what to build from them."""

import json
from io import BytesIO
from typing import Any
from zipfile import ZipFile

SCHEMA = "schema.json"
Node = dict[str, Any]  # one object in the schema: its class, its state, and how skops builds it


def path_of(node: Node) -> str:
    return f"{node['__module__']}.{node['__class__']}"


def set_path(node: Node, path: str) -> None:
    node["__module__"], _, node["__class__"] = path.rpartition(".")


class Archive:
    """Opening one imports nothing, and builds none of its objects.

    `nodes` are all that `schema` holds, at any depth. Changing one changes the schema.
    """

    def __init__(self, content: bytes) -> None:
        with ZipFile(BytesIO(content)) as zipped:
            self._files = {name: zipped.read(name) for name in zipped.namelist()}
        self.nodes: list[Node] = []
        self.schema: Node = json.loads(self._files.pop(SCHEMA), object_hook=self._collect)
        if not self.nodes or self.nodes[-1] is not self.schema:
            raise ValueError("its schema describes no object")

    def _collect(self, entry: dict[str, Any]) -> dict[str, Any]:
        if isinstance(entry.get("__loader__"), str):
            if not (isinstance(entry["__module__"], str) and isinstance(entry["__class__"], str)):
                raise ValueError("one of its objects has no class")
            self.nodes.append(entry)
        return entry

    def zipped(self, compression: int) -> bytes:
        buffer = BytesIO()
        with ZipFile(buffer, "w", compression) as zipped:
            for name, content in self._files.items():
                zipped.writestr(name, content)
            zipped.writestr(SCHEMA, json.dumps(self.schema))
        return buffer.getvalue()
