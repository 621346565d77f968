import subprocess
import sys

import pytest

from alloyatlas.cli import output


def test_the_demo_runs_from_nothing(atlas, cli):
    result = cli("demo", "--json").json()
    assert atlas.collections() == {"mpea": 1545}
    scores = result["models"][0]["scores"]["system"]
    assert scores["mae"] < scores["baseline_mae"] / 2
    assert len(result["candidates"]) >= 10
    for candidate in result["candidates"]:
        amounts, hardness = candidate["at_percent"], candidate["predictions"]["hardness"]
        assert sum(amounts.values()) == 100
        assert len(amounts) <= 5
        assert all(amount >= 5 and amount % 0.5 == 0 for amount in amounts.values())
        assert 15 <= amounts["Cr"] <= 35
        assert candidate["predictions"]["density"]["value"] <= 7.5
        assert 0 < hardness["lower"] < hardness["value"] < hardness["upper"]
        assert hardness["nearest"][0]["doi"].startswith("10.")


def test_parse(cli):
    reading = cli("parse", "Fe50Al50", "--basis", "wt", "--json").json()
    assert reading["wt_percent"] == pytest.approx({"Al": 50, "Fe": 50})
    assert reading["reading"] == "weight percent"


def test_a_failed_import_prints_its_report_and_exits_non_zero(cli, table):
    report = cli("import", table("alloy,HV\nNi,-1\nCo,5e2\n"), "--json", ok=False).json()
    assert (report["added"], report["rejected"]) == (0, 1)
    assert {"row": 2, "column": "HV", "severity": "error"}.items() <= report["problems"][0].items()


def test_record_text_is_printed_as_text(cli, table):
    cli("import", table("id,alloy,notes\nx,Ni,[bold]a[/oops] \x1b[2J\n"))
    for shown in (cli("history", "x").stdout, cli("query", "MATCH (s:Sample) RETURN s.notes").stdout):
        assert "[bold]a[/oops]" in shown
        assert "\x1b" not in shown


def test_a_cut_result_says_so_without_spoiling_the_json(cli):
    done = cli("--json", "query", "UNWIND range(1, 9) AS i RETURN i", "--limit", 2)
    assert done.json() == [{"i": 1}, {"i": 2}]
    assert "cut at the limit of 2" in done.stderr


def test_the_workspace_is_chosen_by_option_then_environment(cli, table, tmp_path, monkeypatch):
    monkeypatch.setenv("ALLOYATLAS_WORKSPACE", "from-environment")
    cli("import", table("alloy\nNi\n"))
    cli("import", table("alloy\nNi\n"), "-w", "after")
    cli("-w", "before", "import", table("alloy\nNi\n"))
    assert {path.parent.name for path in tmp_path.glob("*/graph.lbug")} == {"from-environment", "after", "before"}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["parse", "COCrFeNi"], "Did you mean Co"),
        (["datasets", "load", "mpeaa"], "Did you mean 'mpea'"),
        (["predict", "hardness", "Ni"], "no records yet"),
        (["predict", "hardness", "Ni", "--set", "load"], "NAME=VALUE"),
        (["design", "absent.toml"], "absent.toml"),
        (["restore", "absent.zip"], "absent.zip"),
        (["query", "MATCH (n) DELETE n"], "read-only"),
        (["demo", "nothing"], "The demos are"),
    ],
)
def test_a_mistake_is_a_message(cli, arguments, said):
    assert said in cli(*arguments, ok=False).stderr


def test_a_long_table_has_a_line_to_a_row_and_no_terminal_codes(capsys):
    output.table(["Record", "Finding"], [(f"合金 {n}\nlab", "\x1b[2Jodd") for n in range(600)])
    lines = capsys.readouterr().out.splitlines()
    assert (len(lines), lines[0], lines[1]) == (601, "Record         Finding", "合金 0 lab     [2Jodd")


@pytest.mark.parametrize(
    ("module", "absent"),
    [("cli", "numpy pandas sklearn neo4j ladybug pint"), ("workspace", "numpy pyarrow pint torch streamlit")],
)
def test_heavy_libraries_load_only_when_needed(module, absent):
    script = f"import sys, alloyatlas.{module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert set(absent.split()).isdisjoint(loaded)


def test_a_command_that_has_loaded_pytorch_ends_in_silence():
    script = "import torch._dynamo, alloyatlas.cli; alloyatlas.cli.main()"
    done = subprocess.run([sys.executable, "-W", "ignore", "-c", script, "--version"], capture_output=True, check=True)
    assert done.stderr == b""


def test_graph_completion_loads_in_silence():
    done = subprocess.run([sys.executable, "-c", "import alloyatlas.learning.insights.completion"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
