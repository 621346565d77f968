"""Drafting with a language model, against a server on the loopback interface. The paper is made up."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from alloyatlas.domain.errors import EndpointError, InputError

PAPER = """# A made-up alloy of four metals

## Introduction

MoNbTaW has a hardness of 455 HV [2].

## Results

HfNbTiZr has a yield strength of 0.9 GPa. Its hardness is 301 ± 6 HV. It has 280 HV at 600 °C.

Table 1. Tests.

| Alloy | UTS (MPa) |
| --- | --- |
| HfNbTiZr | 1107 |
"""


def claim(quantity, value, unit, formula="HfNbTiZr", **more):
    return {"formula": formula, "quantity": quantity, "value": value, "unit": unit, "evidence": "Trust me."} | more


def completion(content, reason="stop"):
    return json.dumps({"choices": [{"message": {"content": content}, "finish_reason": reason}]})


@pytest.fixture
def model():
    """Answers with its `status` and `body`, or hangs if `body` is None, and keeps the `requests`."""
    done = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, self.headers["Authorization"], sent))
            if server.body is None:
                done.wait(30)
                return
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(server.body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        done.set()
        server.shutdown()


@pytest.fixture
def source(table):
    return table(PAPER, "paper.md")


def test_only_values_that_the_paper_has_are_kept(atlas, model, source, tmp_path, monkeypatch):
    monkeypatch.setenv("ALLOYATLAS_API_KEY", "made-up-key")
    claims = [
        claim("yield_strength", 900, "MPa", conditions={"test_temperature": "77 K"}, processing="=annealed"),
        claim("hardness", 301, "HV"),
        claim("UTS", 1107, "MPa", formula="HfNbTi2Zr"),
        claim("hardness", 310, "HV"),
        claim("hardness", 600, "HV"),
        claim("hardness", 1107, "HV"),
        claim("ultimate_strength", 301, "MPa"),
        claim("hardness", 455, "HV", formula="MoNbTaW"),
        claim("hardness", 301, "HV", formula="Sample A"),
        claim("luck", 301, "HV"),
        claim("hardness", "high", "HV"),
        "words",
    ]
    model.body = completion(f"Here it is:\n```json\n{json.dumps({'values': claims})}\n```")
    draft = atlas.extract(source, tmp_path / "draft.csv", endpoint=model.url, model="small")
    assert [(v["quantity"], v["value"], v["evidence"]) for v in draft.values] == [
        ("yield_strength", 900, "HfNbTiZr has a yield strength of 0.9 GPa."),
        ("hardness", 301, "Its hardness is 301 ± 6 HV."),
        ("ultimate_strength", 1107, "Table 1. Tests. | Alloy | UTS (MPa) | HfNbTiZr | 1107"),
    ]
    assert draft.values[0]["conditions"] == {"test_temperature": -196.15}
    assert [bool(v["remarks"]) for v in draft.values] == [False, False, True]
    assert any("4 values as the paper does not have them" in note for note in draft.notes)
    ((path, authorization, sent),) = model.requests
    assert (path, authorization, sent["model"]) == ("/v1/chat/completions", "Bearer made-up-key", "small")
    assert "HfNbTiZr | 1107" in sent["messages"][-1]["content"]
    assert "'=annealed" in (tmp_path / "draft.csv").read_text("utf-8")
    assert atlas.import_file(tmp_path / "draft.csv").added == 3


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (500, "overloaded", "status 500: 'overloaded'"),
        (401, "made-up-key is wrong", "Set ALLOYATLAS_API_KEY"),
        (307, "", "status 307"),
        (200, "<html>", "not a JSON list"),
        (200, completion("I cannot."), "not a JSON list"),
        (200, completion(None), "not a JSON list"),
        (200, completion("[" * 100_000), "not a JSON list"),
        (200, completion('{"values": [', "length"), "cut off"),
        (200, " " * 2_000_001, "2,000,000 bytes"),
        (200, None, "timed out after 0.2 s"),
    ],
    ids=range(10),
)
def test_a_failure_is_a_message_and_writes_nothing(atlas, model, source, tmp_path, monkeypatch, status, body, message):
    monkeypatch.setenv("ALLOYATLAS_API_KEY", "made-up-key")
    model.status, model.body = status, body
    with pytest.raises(EndpointError, match=message) as raised:
        atlas.extract(source, tmp_path / "draft.csv", endpoint=model.url, timeout=0.2 if body is None else 30)
    assert "made-up-key" not in str(raised.value)
    assert len(model.requests) == 1
    assert not (tmp_path / "draft.csv").exists()


def test_a_server_that_is_down(atlas, source):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(EndpointError, match="Cannot reach"):
            atlas.extract(source, endpoint=f"http://127.0.0.1:{unheard.getsockname()[1]}")


def test_nothing_is_sent_unless_an_endpoint_is_named(atlas, model, source, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))
    assert len(atlas.extract(source).values) == 4
    with pytest.raises(InputError, match="Give --endpoint"):
        atlas.extract(source, model="small")
    with pytest.raises(InputError, match="is a URL like"):
        atlas.extract(source, endpoint="no scheme")
