"""`kegcl serve`, over loopback."""

import json
import re
import signal
import socket
import threading
from copy import copy

import pytest
import requests

from kegcl._io.checksums import folder_checksums
from kegcl.errors import KegclError
from kegcl.qa._answering.predicting import Predictor
from kegcl.qa._serving.work_queue import BusyError, WorkQueue
from tests.commands import kegcl_in, start
from tests.factories import question

CHEESE = {"question": "What is cheese made of?", "choices": ["milk", "wood", "sand"]}
FISH = {"question": "Where does a fish live?"}


def post(url, path, body, **options):
    return requests.post(url + path, json=body, timeout=60, **options)


def scores(reply):
    return [each["score"] for each in reply["choices"]]


@pytest.mark.parametrize("asked", [CHEESE, FISH, CHEESE | {"passage": "Cows give milk."}])
def test_an_answer_is_that_of_python(url, sample_model, asked):
    reply, expected = post(url, "/answer", asked).json(), sample_model.answer(**asked)
    assert [each["text"] for each in reply["choices"]] == expected.question.choices
    assert [each["probability"] for each in reply["choices"]] == pytest.approx(
        expected.probabilities
    )
    assert reply["answer"] == reply["choices"][expected.index]


def test_a_bad_question_fails_no_other(url, sample_model):
    bad = [
        {"question": "Zzz qqq?"},
        {"question": "Why?", "choices": ["one"]},
        {"choices": ["a", "b"]},
        "Why?",
        CHEESE | {"remove": [["cheese", "made of", "sand"]]},
        CHEESE | {"choises": []},
    ]
    first, *faults, last = post(url, "/answer", {"questions": [CHEESE, *bad, FISH]}).json()[
        "answers"
    ]
    for reply, asked in ((first, CHEESE), (last, FISH)):
        assert scores(reply) == pytest.approx(sample_model.answer(**asked).scores, abs=1e-5)
    causes = [
        "names nothing",
        "2 to 100",
        "question: Field required",
        "an object",
        "no fact",
        "choises",
    ]
    assert [cause in each["error"] for cause, each in zip(causes, faults, strict=True)] == [
        True
    ] * 6


def test_a_question_that_names_nothing_makes_no_other_be_scored_twice(url, monkeypatch):
    scored, score = [], Predictor._score

    def counted(predictor, questions):
        scored.extend(each.text for each in questions)
        return score(predictor, questions)

    monkeypatch.setattr(Predictor, "_score", counted)
    reply = post(url, "/answer", {"questions": [CHEESE, {"question": "Zzz qqq?"}, CHEESE]})
    assert ["error" in each for each in reply.json()["answers"]] == [False, True, False]
    assert scored.count(CHEESE["question"]) == 2


def test_an_edit_counts_for_its_question_alone(url, sample_model):
    edits = {"remove": [["cheese", "made of", "milk"]], "add": [["zorblat", "made of", "wood"]]}
    asked = CHEESE | {"question": "What are cheese and zorblat made of?"}
    before = post(url, "/explain", asked).json()
    edited = copy(sample_model)
    edited.remove_fact(*edits["remove"][0])
    edited.add_fact(*edits["add"][0])
    reply = post(url, "/explain", asked | edits).json()
    assert scores(reply) == pytest.approx(edited.answer(**asked).scores, abs=1e-6)
    assert "added" in {each["source"] for each in reply["choices"][1]["facts"]}
    assert scores(reply) != scores(before)
    assert post(url, "/explain", asked).json() == before


def test_explanations_and_facts_are_those_of_the_commands(url, sample_run):
    asked = kegcl_in(
        sample_run, "ask", CHEESE["question"], *["-c", "milk", "-c", "wood", "-c", "sand", "--json"]
    )
    assert post(url, "/explain", CHEESE).json() == json.loads(asked.stdout)
    found = json.loads(kegcl_in(sample_run, "facts", "cheese", "-n", 3, "--json").stdout)["facts"]
    assert post(url, "/facts", {"text": "cheese", "count": 3}).json() == {"facts": found}


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 400),
        (b"\xff\xfe\xff", 400),
        (b"[" * 100_000, 400),
        (b"[]", 422),
        (b'{"question": "\\ud800", "choices": ["a", "b"]}', 422),
        (b'{"\\ud800": 1}', 422),
        (b'{"question": " ", "choices": ["a", "b"]}', 422),
        (b'{"question": "Why?", "choices": []}', 422),
        (json.dumps(CHEESE | {"question": "a " * 100_000}), 422),
        (json.dumps(CHEESE | {"add": [["a", "is a", "b"]] * 21}), 422),
        (json.dumps(CHEESE | {"add": [["a", "orbits", "b"]]}), 422),
        (json.dumps({"questions": [CHEESE] * 65}), 413),
        (b" " * (1 << 20) + b"{}", 413),
        (iter([b" " * (1 << 20), b"{}"]), 413),
    ],
    ids=lambda each: str(each)[:20].partition(" at ")[0],
)
def test_a_bad_request_gets_a_4xx_that_says_why(url, body, status):
    reply = requests.post(f"{url}/answer", data=body, timeout=60)
    assert (reply.status_code, [*reply.json()]) == (status, ["error"])


def test_other_names_and_other_sites_are_refused(serving, sample_model):
    with serving(sample_model, hosts=["Lab-Machine"]) as url:
        port = url.rpartition(":")[2]
        for headers, status in [
            ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}, 200),
            ({"Host": "lab-machine"}, 200),
            ({"Host": f"[::1]:{port}"}, 200),
            ({"Host": "other.example"}, 403),
            ({"Host": "["}, 403),
            ({"Origin": "http://other.example"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
        ]:
            assert post(url, "/answer", CHEESE, headers=headers).status_code == status, headers


def test_with_a_token_every_post_needs_it(serving, sample_model):
    with serving(sample_model, token="secret") as url:
        for path in ("/answer", "/explain", "/facts", "/view"):
            for given in ("", "Bearer wrong", "Basic secret", "Bearer \xe9"):
                assert post(url, path, CHEESE, headers={"Authorization": given}).status_code == 401
        assert post(url, "/answer", CHEESE, headers={"Authorization": "bearer secret"}).ok
        assert requests.get(f"{url}/health").json() == {"status": "ok", "waiting": 0}


def test_the_description_has_every_route_and_every_schema_that_it_names(url):
    text = requests.get(f"{url}/openapi.json").text
    api, page = json.loads(text), requests.get(f"{url}/docs").text
    assert api["paths"].keys() == {"/answer", "/explain", "/facts", "/health"}
    assert {*re.findall(r'schemas/(\w+)"', text)} == api["components"]["schemas"].keys()
    assert "It takes Asked or Many." in page
    assert not re.search(r"""(src|href)=["']?(https?:)?//""", page)


@pytest.fixture
def held():
    """A queue whose thread is busy until `go` is set, with the batches that it then ran."""
    batches, started, go = [], threading.Event(), threading.Event()

    def answer_many(questions):
        batches.append([each.text for each in questions])
        if "bad" in batches[-1]:
            raise KegclError("bad")
        return batches[-1]

    queue = WorkQueue(answer_many, batch_size=3, room=7)
    queue.submit([lambda: (started.set(), go.wait())])
    started.wait()
    yield queue, go, batches
    go.set()
    queue.close()


def test_questions_that_wait_share_batches_and_a_fault_stays_with_its_own(held):
    queue, go, batches = held
    jobs = [question(text, "ab") for text in ("a", "bad", "c", "d")] + [
        lambda: "alone",
        question("e", "ab"),
    ]
    futures = [queue.submit([job])[0] for job in jobs]
    with pytest.raises(BusyError):
        queue.submit(jobs[:2])
    assert len(queue) == 6
    go.set()
    assert [str(each.exception() or each.result()) for each in futures] == [
        "a",
        "bad",
        "c",
        "d",
        "alone",
        "e",
    ]
    assert isinstance(futures[1].exception(), KegclError)
    assert (batches[0], batches[-2:]) == (["a", "bad", "c"], [["d"], ["e"]])


def test_a_full_queue_gives_503_at_once(serving, sample_model, held, monkeypatch):
    queue, go, _ = held
    monkeypatch.setattr("kegcl.qa._serving.app.WorkQueue", lambda _: queue)
    go.set()
    with serving(sample_model) as url:
        reply = post(url, "/answer", {"questions": [CHEESE] * 8})
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")


def test_a_port_in_use_is_one_line(sample_run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = kegcl_in(sample_run, "serve", "--port", taken.getsockname()[1])
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert "try --port" in result.output


@pytest.mark.slow
def test_the_command_finishes_a_request_on_sigterm_and_changes_no_file(sample_run):
    before, body = folder_checksums(sample_run / "none"), json.dumps(CHEESE).encode()
    with start(sample_run, "kegcl serve --port 0", cold=True) as server:
        try:
            url = next(
                found[0]
                for line in server.stdout
                if (found := re.search(r"http://127.0.0.1:\d+", line))
            )
            with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as client:
                head = (
                    f"POST /answer HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
                )
                client.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
                assert b"100 Continue" in client.recv(1000)
                server.send_signal(signal.SIGTERM)
                with pytest.raises(requests.ConnectionError):
                    [requests.get(f"{url}/health") for _ in range(10_000)]
                client.sendall(body)
                assert b'"answer": {' in client.makefile("rb").read()
            assert server.wait(60) == 0
        finally:
            server.kill()
    assert folder_checksums(sample_run / "none") == before
