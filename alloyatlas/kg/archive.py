"""The complete archive: a zip of every node and edge as JSON Lines, with the workspace's models and runs."""

from __future__ import annotations

import json
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from alloyatlas.domain.errors import InputError, StoreError
from alloyatlas.kg.schema import FORMAT, LINKS, NODES, Link, Type, properties_of
from alloyatlas.kg.store import Batch, Row, Store
from alloyatlas.kg.tables import count, dump

MAX_UNPACKED_BYTES = 8 * 2**30
_FILE = re.compile(r"(?:models|runs)/[0-9a-z]+/[\w-]+\.\w+")
_PYTHON: dict[Type, type | tuple[type, ...]] = {
    "STRING": str,
    "DOUBLE": (float, int),
    "INT64": int,
    "BOOLEAN": bool,
    "STRING[]": list,
    "DOUBLE[]": list,
}


def _member(table: str | Link) -> str:
    return f"nodes/{table}.jsonl" if isinstance(table, str) else f"edges/{'.'.join(table)}.jsonl"


def _columns(table: str | Link) -> dict[str, Type]:
    if isinstance(table, str):
        return NODES[table]
    source, target = (next(iter(NODES[label].values())) for label in (table.source, table.target))
    return {"from": source, "to": target, **properties_of(table)}


def write_archive(store: Store, folder: Path, path: Path) -> int:
    """Returns the number of current records."""
    batch = store.read(dump)
    tables: dict[str | Link, list[Row]] = {label: list(nodes.values()) for label, nodes in batch.nodes.items()}
    tables.update(batch.edges.items())
    manifest = {
        "format": FORMAT,
        "tables": {_member(t): {"columns": list(_columns(t)), "rows": len(r)} for t, r in tables.items()},
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr("alloyatlas.json", json.dumps(manifest, indent=1))
        for table, rows in tables.items():
            archive.writestr(_member(table), "\n".join(sorted(map(json.dumps, rows))))
        for label, kind in (("Model", "models"), ("DesignRun", "runs")):
            for file in sorted((folder / kind).glob("*/*")):
                name = file.relative_to(folder).as_posix()
                if file.parent.name in batch.nodes[label] and _FILE.fullmatch(name):
                    archive.write(file, name)
    return len(batch.nodes["Sample"])


def restore_archive(store: Store, folder: Path, path: Path) -> int:
    """Fill an empty store from an archive, all or nothing. Returns the number of current records."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"An archive may unpack to {MAX_UNPACKED_BYTES >> 30} GB; {path.name} is larger.")
            batch = _read_tables(archive, path)
            files = {name: archive.read(name) for name in archive.namelist() if _FILE.fullmatch(name)}
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path.name} is damaged, or is not an archive from `alloyatlas export` ({error}).") from error
    with store.writing() as session:
        if any(count(session, label) for label in NODES):
            raise StoreError(f"An archive is restored only into an empty graph, and {store.name} is not empty.")
        session.create(batch)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    return len(batch.nodes["Sample"])


def _read_tables(archive: zipfile.ZipFile, path: Path) -> Batch:
    manifest = json.loads(archive.read("alloyatlas.json"))
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{path.name} has format {manifest['format']}, and this release reads up to {FORMAT}. Upgrade."
        )

    def rows(table: str | Link) -> list[Row]:
        name, columns = _member(table), _columns(table)
        lines = archive.read(name).decode().splitlines()
        found: list[Any] = json.loads(f"[{','.join(lines)}]")
        if manifest["tables"][name] != {"columns": list(columns), "rows": len(found)}:
            raise ValueError(f"{name} is not as listed")
        types = [_PYTHON[type_] for type_ in columns.values()]
        if not all(v is None or isinstance(v, t) for row in found for v, t in zip(row, types, strict=True)):
            raise ValueError(f"{name} has a value of the wrong type")
        return list(map(tuple, found))

    batch = Batch()
    for label in NODES:
        batch.nodes[label] = {row[0]: row for row in rows(label)}
    for link in LINKS:
        batch.edges[link] = rows(link)
    return batch
