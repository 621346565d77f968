"""Runs one console query on the embedded graph, in a process that its parent can kill. JSON in and out."""

import json
import sys
from decimal import Decimal
from typing import Any

import ladybug

MEMORY_BYTES = 2**30
_IDS = {"_id": "_ID", "_from": "_SRC", "_to": "_DST"}


def _plain(value: Any) -> Any:
    """Nodes and edges as the server store gives them: their properties, `_label`, `_id`, `_from` and `_to`."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    if not isinstance(value, dict):
        return value
    if "_NODES" in value:
        return {"nodes": _plain(value["_NODES"]), "relationships": _plain(value["_RELS"])}
    if "_LABEL" in value:
        ends = {name: str(value[own]) for name, own in _IDS.items() if own in value}
        return {"_label": value["_LABEL"]} | ends | {k: v for k, v in value.items() if v is not None and k[0] != "_"}
    return {str(name): _plain(item) for name, item in value.items()}


def _answer(path: str, cypher: str, rows: int, seconds: float) -> dict[str, Any]:
    try:
        database = ladybug.Database(
            path, read_only=True, buffer_pool_size=MEMORY_BYTES, throw_on_wal_replay_failure=False
        )
        connection = ladybug.Connection(database)
        connection.set_query_timeout(max(1, round(seconds * 1000)))
        result: Any = connection.execute(cypher)
        return {"columns": result.get_column_names(), "rows": _plain(result.get_n(rows))}
    except RuntimeError as error:
        return {"error": str(error)}


if __name__ == "__main__":
    json.dump(_answer(**json.load(sys.stdin)), sys.stdout, default=str)
