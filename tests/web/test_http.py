import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from numbered import Numbered, steps
from tgcm_tf import ServingError
from tgcm_tf.cli import main
from tgcm_tf.core.caller import Abandoned, Caller, warn, working_for
from tgcm_tf.core.threads import thread_count
from tgcm_tf.web import HttpServer, create_app, jobs, request_queue
from tgcm_tf.web.jobs import ROUTES
from tgcm_tf.web.scheduler import MAX_REQUESTS
from web_client import call, receive, send

TEA = ["Finally she drank it.", "Ana came home cold.", "First she boiled some water.", "Then she made tea."]
CAKE = "Ana wanted a cake. She went to the shop for flour. Then she went home and baked it. It tasted great."
SHEET = "".join(f"{label}. {sentence}\n" for label, sentence in zip("ABCD", TEA, strict=True))


@pytest.fixture(scope="module")
def held():
    """A server whose own model waits at a gate."""
    model, gate = Numbered(), threading.Event()
    reading = model._engine.reading
    model._engine.reading = lambda sentences: (reading(sentences), gate.wait(60))[0]
    with HttpServer(app := create_app(model), port=0) as server:
        yield SimpleNamespace(url=server.url, gate=gate, read=model.read, queue=app.state.queue)
        gate.set()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("command", "body"),
    [
        ("order", {"sentences": TEA}),
        ("order --top 2 --first 2 --aim tau", {"text": SHEET, "top": 2, "first": 2, "aim": "tau"}),
        ("order", {"sentences": SHEET.splitlines()}),
        ("order", {"text": f"{' '.join(TEA)}\n\n{' '.join(TEA[1:])}"}),
        ("score --model careful", {"text": " ".join(TEA), "model": "careful"}),
        ("insert Hello.", {"sentences": TEA, "sentence": "Hello."}),
        ("odd", {"text": SHEET}),
        ("review --threshold 0.5", {"text": " ".join(TEA), "threshold": 0.5}),
        ("solve", {"text": SHEET}),
        ("quiz --count 1 --seed 3 --model bundled", {"text": CAKE, "count": 1, "seed": 3, "model": "bundled"}),
    ],
)
def test_a_route_answers_as_its_command_and_its_schema_say(command, body, web, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text(body.get("text") or json.dumps(body["sentences"]))
    main([*command.split(), "text", "--json"])
    printed, name = list(map(json.loads, capsys.readouterr().out.splitlines())), command.split()[0]
    answer = call(web, f"/{name}", body).value
    assert printed
    assert answer == (printed if name in ("review", "solve", "quiz") or len(printed) > 1 else printed[0])
    assert call(web, f"/{name}", [body, body]).value == [answer, answer]
    (route,) = (each for each in ROUTES if each.job.__name__ == name)
    TypeAdapter(route.answer).validate_json(json.dumps(answer))


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/order", b"{", 400, "not valid JSON"),
        ("/order", b"\xff\xfe\xfd", 400, "not valid JSON"),
        ("/order", b"[" * 100_000, 400, "nested too deeply"),
        ("/order", b'{"sentences": ["\\ud800"]}', 400, "sentence"),
        ("/order", ["One."], 400, "Item 0 of the list: Expected an object"),
        ("/order", {}, 400, "Give either"),
        ("/order", {"sentences": "One. Two."}, 400, "sentences: Input should be a valid list"),
        ("/order", {"sentences": ["One.", " "]}, 400, "sentence 2 is blank"),
        ("/order", {"sentences": ["One."] * 101}, 400, "more than 100 sentences"),
        ("/order", {"sentences": TEA, "bean": 2}, 400, "bean: Unknown field"),
        ("/order", {"sentences": TEA, "first": 9}, 400, "first must be"),
        ("/order", {"sentences": TEA, "top": 10**6}, 400, "top:"),
        ("/order", {"sentences": ["word " * 9000], "top": 1000}, 400, "orders at most"),
        ("/order", {"sentences": TEA, "model": "runs/mine"}, 400, "Unknown model"),
        ("/order", [{"text": "One."}, {"text": ""}], 400, "Item 1 of the list: text: there is no text"),
        ("/order", b" " * (request_queue.MAX_BODY + 1), 413, "over 4,000,000 bytes"),
        ("/insert", {"sentences": TEA}, 400, "sentence: Field required"),
        ("/insert", {"into": TEA, "sentence": "Hello."}, 400, "into: Unknown field"),
        ("/odd", {"sentences": TEA[:2]}, 400, "three sentences"),
        ("/review", {"text": " "}, 400, "no text"),
        ("/review", {"text": "One.", "format": "pdf"}, 400, "Unknown format"),
        ("/solve", {"text": "a\0b"}, 400, "NUL"),
        ("/order", None, 405, "Not Allowed"),
        ("/static/../app.py", None, 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_request_gets_its_cause(path, body, status, cause, web):
    response = call(web, path, body)
    assert response.status == status
    assert cause in response.value["error"]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20) | st.sampled_from(["csv", "json"]),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)
FIELDS = st.dictionaries(
    st.sampled_from("sentences text sentence id format top last threshold".split()), VALUES, max_size=2
)


@given(FIELDS, st.text('AB1.() \n{}[]",:<p>#', max_size=30))
def test_no_body_is_a_fault_of_the_server(held, fields, text):
    held.gate.set()
    for route in ROUTES:
        assert call(held, f"/{route.job.__name__}", {"text": text} | fields).status in (200, 400)


def test_warnings_reach_each_caller_in_a_header(web):
    german = ["Der Hund lief\r\nX-Other: müde davon.", "Am Abend kam er müde zurück."]
    for response in (call(web, "/order", {"sentences": german, "model": "bundled"}) for _ in range(2)):
        (warning,) = json.loads(response.headers["Tgcm-Warnings"])
        assert "another language" in warning
        assert "müde" in warning
        assert "X-Other" not in response.headers
    assert "Tgcm-Warnings" not in call(web, "/order", {"sentences": TEA}).headers


def test_warnings_that_do_not_fit_in_the_header_are_counted():
    with working_for(caller := Caller(lambda: False)):
        for number in range(8):
            warn(f"Warning {number}.")
    *shown, rest = json.loads(request_queue._warnings_header(caller)["Tgcm-Warnings"])
    assert shown == [f"Warning {number}." for number in range(5)]
    assert rest.startswith("And 3 more.")


def test_clients_at_once_get_their_own_answers(web, light):
    paragraphs = [TEA[: 2 + number % 3] for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda each: call(web, "/order", {"sentences": each}).value, paragraphs)
    assert list(answers) == [light.order(each).to_dict() for each in paragraphs]


def test_a_full_queue_refuses_and_abandoned_work_is_dropped(held):
    held.gate.clear()
    held.read.clear()
    waiting = [send(held, "/order", [{"sentences": steps(1, 2)}] * 50) for _ in range(MAX_REQUESTS)]
    until(lambda: held.queue._requests == MAX_REQUESTS)
    refused = call(held, "/order", {"sentences": steps(1)})
    assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
    assert call(held, "/health").value["models"] == ["own", "careful", "bundled", "thorough", "multilingual"]
    for connection in waiting:
        connection.close()
    call(held, "/health")
    held.gate.set()
    until(lambda: held.queue._requests == 0)
    assert len(held.read) < 2 * MAX_REQUESTS  # of 3,200
    assert call(held, "/order", {"sentences": steps(2, 1)}).value["order"] == [1, 0]


def test_requests_that_never_pause_do_not_hold_up_a_short_one(held):
    held.gate.clear()
    held.read.clear()
    long = [send(held, "/score", {"sentences": steps(1, 2)}) for _ in range(thread_count() + 2)]
    until(lambda: held.read)
    assert call(held, "/order", {"sentences": TEA, "model": "bundled"}).value["order"] == [1, 2, 3, 0]
    assert held.queue._requests == len(long)
    held.gate.set()
    assert {receive(each).status for each in long} == {200}


def test_a_download_holds_up_only_those_who_asked_for_that_model(monkeypatch):
    started, finished, loads = threading.Event(), threading.Event(), []

    def load(name, engine):
        loads.append(name)
        if name == "thorough":
            started.set()
            finished.wait()
        return Numbered()

    monkeypatch.setattr(jobs, "load", load)
    with HttpServer(create_app(), port=0) as server:
        try:
            waiting = [send(server, "/order", {"sentences": steps(2, 1), "model": "thorough"}) for _ in range(8)]
            assert started.wait(60)
            for name in "bundled", "multilingual":
                assert call(server, "/order", {"sentences": steps(2, 1), "model": name}).value["order"] == [1, 0]
        finally:
            finished.set()
        assert [receive(each).value["order"] for each in waiting] == [[1, 0]] * 8
    assert loads.count("thorough") == 1


def test_a_judge_stops_within_a_paragraph(careful):
    looks = iter([False, False, True])
    with pytest.raises(Abandoned), working_for(Caller(lambda: next(looks))):
        careful.order([f"A thing number {word} is here." for word in "one two six ten".split()])


def test_a_body_that_never_comes_gives_up_its_place(held, monkeypatch):
    monkeypatch.setattr(request_queue, "BODY_SECONDS", 0.05)
    connection = send(held, "/health")
    connection.getresponse().read()
    connection.request("POST", "/order", headers={"Content-Length": "9"})
    assert receive(connection).status == 408


def test_the_schema_has_every_route_and_each_reference_resolves(web):
    schema = call(web, "/openapi.json").value
    assert set(schema["paths"]) == {f"/{name}" for name in "order score insert odd review solve quiz health".split()}
    references = {part.partition('"')[0] for part in json.dumps(schema).split('"$ref": "')[1:]}
    assert references == {f"#/components/schemas/{name}" for name in schema["components"]["schemas"]}
    assert "threshold" in json.dumps(schema["paths"]["/review"]["post"]["requestBody"])
    ordering = schema["components"]["schemas"]["Ordering"]
    assert set(ordering["required"]) == set(call(web, "/order", {"sentences": TEA}).value)
    assert ordering["properties"]["alternatives"]["items"] == {"$ref": "#/components/schemas/Ordering"}


def events(server, name, body):
    response = call(server, f"/page/{name}", body)
    assert response.status == 200
    return list(map(json.loads, response.value.splitlines()))


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("order", b"{", "not valid JSON"),
        ("review", {"text": "One.", "model": "runs/mine"}, "Unknown model"),
        ("write", {"text": "One. Two.", "orders": {"0": [0, 0]}}, "each index"),
        ("mend", {"text": "One. Two.", "findings": [{"line": 1}]}, "findings.0.file"),
        ("upload", {"name": "a.docx", "content": "T25lLg=="}, "is not one"),
        ("upload", {"name": "a.md", "content": ""}, "there is no text"),
        ("comments", {"name": "a.txt", "content": "T25lLg==", "findings": []}, "a.txt: is not"),
    ],
)
def test_a_stream_ends_with_the_cause_of_its_refusal(name, body, cause, web):
    assert cause in events(web, name, body)[-1]["error"]


def test_a_finding_is_taken_only_for_the_text_that_it_is_about(web):
    text = "The queen lays all the eggs. The queen lays all the eggs."
    (finding,) = call(web, "/review", {"text": text}).value
    assert events(web, "mend", {"text": text, "findings": [finding]})[0] == {"text": text[:28], "left": []}
    for body in {"text": f"\n{text}", "findings": [finding]}, {"text": text, "findings": [finding | {"order": [7]}]}:
        assert "does not fit" in events(web, "mend", body)[-1]["error"]


def test_a_stream_that_is_abandoned_stops_and_gives_up_its_place(held):
    held.gate.clear()
    held.read.clear()
    connection = send(held, "/page/order", {"text": "\n\n".join([" ".join(steps(2, 1))] * 50)})
    with connection.getresponse() as response:
        assert json.loads(response.readline())["total"] == 50
    connection.close()
    call(held, "/health")
    held.gate.set()
    until(lambda: held.queue._requests == 0)
    assert len(held.read) < 50


def test_a_request_that_the_server_stops_under_is_told_so(monkeypatch):
    model, gate = Numbered(), threading.Event()
    reading = model._engine.reading
    model._engine.reading = lambda sentences: (reading(sentences), gate.wait(60))[0]
    monkeypatch.setattr(jobs, "load", lambda *_, **__: model)
    monkeypatch.setattr("tgcm_tf.web.server._GRACE_SECONDS", 0.01)
    with HttpServer(create_app(), port=0) as server:
        waiting = send(server, "/order", {"sentences": steps(2, 1)})
        until(lambda: model.read)
    gate.set()
    response = receive(waiting)
    assert (response.status, response.value) == (503, {"error": "The server is stopping."})


def test_a_taken_port_is_named(web):
    with pytest.raises(ServingError, match="the port is taken"):
        HttpServer(None, port=int(web.url.rpartition(":")[2]))


def test_the_command_serves_on_loopback_without_tensorflow_until_it_is_terminated():
    code = "import sys; sys.modules.update(tensorflow=None, grpc=None); from tgcm_tf.cli import main; sys.exit(main())"
    with subprocess.Popen([sys.executable, "-c", code, "serve", "--port", "0"], stdout=subprocess.PIPE) as process:
        try:
            server = SimpleNamespace(url=process.stdout.readline().decode().split()[-1])
            assert server.url.startswith("http://127.0.0.1:")
            assert call(server, "/order", {"sentences": TEA}).value["order"] == [1, 2, 3, 0]
        finally:
            process.terminate()
    assert process.returncode == 0
