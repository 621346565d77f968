"""A write that is cut short gives a clear error, and leaves the graph as it was and fit to use."""

import contextlib
import random
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import alloyatlas
from alloyatlas.domain.errors import StoreError
from alloyatlas.domain.files import replacing
from alloyatlas.kg import versions
from alloyatlas.kg.embedded import EmbeddedStore
from alloyatlas.kg.history import Signature
from alloyatlas.kg.store import Batch
from alloyatlas.kg.tables import read_nodes
from tests.support import faults, neo4j_server
from tests.support.synthetic import synthetic_rows, write_rows


def test_neo4j_restarts_during_a_write(server, tmp_path, monkeypatch):
    with contextlib.nullcontext(server) if server.kill else neo4j_server.from_jars(tmp_path / "own", "1g") as own:
        for name, value in own.environment.items():
            monkeypatch.setenv(name, value)
        with alloyatlas.open(tmp_path / "atlas") as atlas:
            atlas.import_file(write_rows(tmp_path / "first.csv", synthetic_rows(5)))
            before, second, log = (
                atlas.records(),
                write_rows(tmp_path / "second.csv", synthetic_rows(7, 1)),
                versions.log_change,
            )
            with monkeypatch.context() as patch:
                # The records are written by now, and not yet committed.
                patch.setattr(versions, "log_change", lambda *a, **k: (own.kill(), log(*a, **k))[1])
                try:
                    with pytest.raises(StoreError, match=r"Cannot reach Neo4j.*Nothing was changed"):
                        atlas.import_file(second)
                finally:
                    own.launch()
            assert atlas.records() == before
            assert atlas.import_file(second).added == 7
        own.wipe()


def with_room(room, *arguments):
    """Runs a command for which no file can grow past `room` bytes, which fails a write as a full disk does."""
    done = subprocess.run(
        [sys.executable, "-B", "-m", "alloyatlas", *map(str, arguments)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in done.stderr
    return done


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    return faults.prepare(tmp_path_factory.mktemp("prepared"))


@pytest.mark.parametrize("command", ["correct", "import again", "vocabulary merge", "migration"])
def test_a_command_that_is_cut_off_is_stored_whole_or_not_at_all(prepared, command, tmp_path):
    for _, status, state in faults.outcomes(
        prepared, command, tmp_path / "tried", random.Random(command), ["kill", "disk"]
    ):
        assert state in (["after"] if status == 0 else ["before", "after"])


def test_a_full_disk_is_an_error_and_loses_nothing(prepared, tmp_path):
    folder = faults.start(prepared, "withdraw", tmp_path / "tried")
    done = faults.run("withdraw", folder, room=faults.size(folder) // 2)
    assert (done.returncode, "disk" in done.stderr) == (1, True)
    assert faults.held(folder) == faults.held(prepared)


def test_a_reader_waits_for_no_writer_and_sees_no_half(atlas, table):
    atlas.import_file(table("id,alloy,HV\na,Ni,100\n"))
    with ThreadPoolExecutor(1) as pool, atlas.store.writing() as session:
        versions.withdraw(session, [atlas.records()[0].id], Signature("tester", "test"))
        assert pool.submit(atlas.query, "MATCH (s:Sample) RETURN count(s) AS n").result().rows == [{"n": 1}]
    assert atlas.records() == []


def test_a_file_that_is_open_elsewhere_is_replaced_once_it_is_free(tmp_path, monkeypatch):
    refusals, rename = [PermissionError(), PermissionError()], Path.replace

    def as_on_windows(draft, target):
        if refusals:
            raise refusals.pop()
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with replacing(tmp_path / "file", patience=60) as draft:
        draft.write_text("new")
    assert (tmp_path / "file").read_text() == "new"


def test_the_graph_opens_in_8_gb_of_address_space(tmp_path, table):
    script = "import alloyatlas, sys; a = alloyatlas.open('atlas'); a.import_file(sys.argv[1]); print(a.query('MATCH (s:Sample) RETURN count(s) AS n').rows)"
    done = subprocess.run(
        [sys.executable, "-c", script, table("alloy,HV\nNi,100\n")],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (8 * 10**9, 8 * 10**9)),
        capture_output=True,
        text=True,
    )
    assert done.stdout == "[{'n': 1}]\n", done.stderr


def test_the_disk_fills_during_an_export(trained, tmp_path):
    (tmp_path / "backup.zip").write_text("the last backup")
    done = with_room(5000, "export", tmp_path / "backup.zip", "-w", trained.folder)
    assert (done.returncode, (tmp_path / "backup.zip").read_text()) == (1, "the last backup")


def _store_file(store, number):
    batch, content = Batch(), random.Random(number).randbytes(2_000_000)
    batch.node("File", path=f"models/{number}/weights.safetensors", content=content)
    with store.writing() as session:
        session.create(batch)
    return content


def test_each_stored_file_takes_its_own_room_and_no_more(tmp_path):
    store = EmbeddedStore(tmp_path)
    contents = [_store_file(store, number) for number in range(6)]
    assert [content for _, content in sorted(store.read(read_nodes, "File"))] == contents
    assert store.path.stat().st_size < len(contents[0])
    assert sum(file.stat().st_size for file in tmp_path.glob("graph.files/*")) == sum(map(len, contents))


def test_a_change_that_fails_takes_away_its_new_files_and_keeps_the_others(tmp_path):
    store, batch = EmbeddedStore(tmp_path), Batch()
    content = _store_file(store, 0)
    batch.node("File", path="runs/a/same.json", content=content)
    batch.node("File", path="runs/a/new.json", content=b"{}")
    batch.rows("DesignRun", "HAS_FILE", "File").append(("no such run", "runs/a/new.json"))
    with pytest.raises(StoreError), store.writing() as session:
        session.create(batch)
    assert [file.read_bytes() for file in tmp_path.glob("graph.files/*")] == [content]


@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.write_bytes(b"cut short")])
def test_an_archive_is_not_written_without_a_stored_file(tmp_path, harm):
    atlas = alloyatlas.open(tmp_path / "atlas")
    _store_file(atlas.store, 0)
    harm(*tmp_path.glob("atlas/graph.files/*"))
    with pytest.raises(StoreError, match="missing or damaged"):
        atlas.export(tmp_path / "backup.zip")
    assert not (tmp_path / "backup.zip").exists()
