import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import schemathesis
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance
from starlette.exceptions import HTTPException

from autograder import api
from autograder.bank.source import Source
from autograder.cli import main
from autograder.web import models
from autograder.web.app import create_app
from autograder.web.limits import Limits, Rate
from tests.web.servers import running

CALLS = {
    "issue": {},
    "solve": {},
    "check": {"answers": {}},
    "hint": {"part": "1a"},
    "read": {"part": "1a", "text": "1"},
}


def test_check_answers_as_the_command_does(client, tmp_path):
    answers = {"entropy": "0.652", "gain.Outlook": "0.247", "gain.Windy": "1 +", "best": "Windy"}
    (tmp_path / "a.txt").write_text("".join(f"{name}: {text}\n" for name, text in answers.items()), encoding="utf-8")
    printed = CliRunner().invoke(main, ["check", "ucla-weather", str(tmp_path / "a.txt"), "--json"]).stdout
    marked = client.post("/api/check", json={"problem": "ucla-weather", "seed": 0, "answers": answers}).json()
    assert marked == json.loads(printed)
    assert marked["parts"][0]["mistake"] == "natural-log"
    assert {part["status"] for part in marked["parts"]} == {"incorrect", "correct", "unreadable", "blank"}


@pytest.mark.parametrize("name", [entry["name"] for entry in api.list_problems()])
def test_every_entry_is_issued_solved_and_marked_in_the_stated_shapes(client, name, issued_once):
    asked = {"problem": name, "seed": 4}
    issued = models.Issued(**client.post("/api/issue", json=asked).json())
    solved = client.post("/api/solve", json=asked).json()
    assert [part.id for part in models.Solved(**solved).parts] == [part.id for part in issued.parts]
    answers = {part["id"]: part["answer"] for part in solved["parts"]}
    marked = models.Marked(**client.post("/api/check", json=asked | {"answers": answers}).json())
    assert marked.score == marked.max_score > 0


def test_a_seed_gives_the_commands_variant_and_no_seed_a_fresh_one(client):
    solved = client.post("/api/solve", json={"problem": "least-squares", "seed": 12}).json()
    assert solved.items() >= json.loads(json.dumps(api.solve("least-squares", 12))).items()
    links = {client.post("/api/issue", json={"problem": "least-squares"}).json()["link"] for _ in range(3)}
    assert len(links) > 1
    assert all(client.get(link).status_code == 200 for link in links)


def test_a_reading_and_a_hint(client):
    asked = {"problem": "ucla-weather", "part": "entropy"}
    assert client.post("/api/read", json=asked | {"text": "1/2"}).json() == {"read_as": "1/2", "error": None}
    assert "missing" in client.post("/api/read", json=asked | {"text": "1 +"}).json()["error"]
    assert client.post("/api/hint", json=asked).json()["formula"] == r"H(S) = -\sum_c p_c \log_2 p_c"
    assert "Its parts are entropy, " in client.post("/api/hint", json=asked | {"part": "x"}).json()["detail"]


def test_files_are_never_read_by_path_nor_in_place_of_a_name(tmp_path, monkeypatch):
    for name in ("split-table", "split-table.toml", "mine.toml"):
        (tmp_path / name).write_text('family = "least-squares"\n', encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert api.solve("split-table")["family"] == "least-squares"  # as the command line reads it
    with running(create_app()) as client:
        assert client.post("/api/solve", json={"problem": "split-table"}).json()["family"] == "split-table"
        for name in ("mine", "mine.toml", "./split-table", str(tmp_path / "mine.toml")[-100:], "assignments/x"):
            assert client.post("/api/solve", json={"problem": name}).status_code == 404


def test_a_withheld_problem_is_refused_everywhere_from_the_moment_it_is_withheld():
    closed = set()
    with running(create_app(withheld=lambda problem: problem.family in closed)) as client:
        assert "ucla-logistic" in client.get("/").text
        assert client.get("/practice/ucla-logistic/0").status_code == 200
        closed.add("logistic")
        for name in ("ucla-logistic", "logistic"):
            for call, more in CALLS.items():
                assert client.post(f"/api/{call}", json={"problem": name, **more}).status_code == 403
            assert client.get(f"/practice/{name}").status_code == 403
            assert client.get(f"/practice/{name}/5").status_code == 403
            assert client.post(f"/practice/{name}/5", data={"do": "solution"}).status_code == 403
        refused = client.post("/api/solve", json={"problem": "ucla-logistic"}).json()["detail"]
        assert refused == "This problem is not available at the moment. Choose another."
        assert "ucla-logistic" not in client.get("/").text + client.get("/api/topics").text


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{"problem": "logistic", "answers": {"score": "\\ud800"}}', 200),
        (b'{"problem": "logistic", "answers": {"score": NaN}}', 200),
        (b'{"problem": "logistic", "answers": {"\\ud800": "1"}}', 422),
        (b'{"problem": "\\ud800", "answers": {}}', 422),
        (b'{"problem": "logistic", "seed": 9007199254740992, "answers": {}}', 422),
        (b'{"problem": "logistic", "sead": 1, "answers": {}}', 422),
        (b"{", 422),
        pytest.param(b"[" * 100_000, 400, id="deep"),
        pytest.param(b" " * (256 * 1024 + 1), 413, id="long"),
        pytest.param([b" " * 1024] * 257, 413, id="long, in chunks"),
    ],
)
def test_an_awkward_body_gets_json_back(client, body, status):
    content = iter(body) if isinstance(body, list) else body
    response = client.post("/api/check", content=content, headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert ("detail" in response.json()) == (status != 200)


def test_draws_and_requests_are_limited_but_cached_problems_are_not_draws():
    with running(create_app(limits=Limits(requests_a_minute=5, draws_a_minute=1))) as client:
        responses = [client.post("/api/issue", json={"problem": "logistic", "seed": seed}) for seed in (1, 1, 2, 1)]
        assert [response.status_code for response in responses] == [200, 200, 429, 200]
        assert int(responses[2].headers["Retry-After"]) > 0
        assert 429 in [client.get("/healthz").status_code for _ in range(8)]


def test_the_home_page_draws_nothing_without_a_release_and_nothing_twice_with_one(monkeypatch):
    drawn, issue = [], Source.issue
    monkeypatch.setattr(Source, "issue", lambda source, seed=0: drawn.append(source.place) or issue(source, seed))
    with running(create_app()) as client:
        assert "ucla-weather" in client.get("/").text
    assert drawn == []
    with running(create_app(lambda problem: False, Limits(cached_problems=1, draws_a_minute=1))) as client:
        assert client.get("/").text == client.get("/").text
    assert drawn.count("ucla-weather") == 1


def test_a_script_is_cached_for_good_only_under_its_version(client):
    assert "immutable" in client.get("/static/form.js?v=1").headers["Cache-Control"]
    assert client.get("/static/drafts.js").headers["Cache-Control"] == "no-cache"


def test_a_rate_refills_and_is_for_one_address(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr("time.time", lambda: now[0])
    rate = Rate(2, "requests")
    one, other = {"client": ("one", 1)}, {"client": ("other", 1)}
    rate.spend(one), rate.spend(one), rate.spend(other)
    with pytest.raises(HTTPException) as refused:
        rate.spend(one)
    now[0] += int(refused.value.headers["Retry-After"])
    rate.spend(one)
    assert now == [1060]


def test_the_server_marks_while_a_draw_is_under_way(client, monkeypatch):
    cached = {"problem": "logistic", "seed": 4, "answers": {}}
    client.post("/api/check", json=cached)
    started, allowed, issue = threading.Event(), threading.Event(), Source.issue

    def held(source, seed):
        started.set()
        allowed.wait(120)
        return issue(source, seed)

    monkeypatch.setattr(Source, "issue", held)
    with ThreadPoolExecutor() as pool:
        drawing = pool.submit(client.post, "/api/issue", json={"problem": "logistic", "seed": 777})
        try:
            assert started.wait(60)
            assert client.post("/api/check", json=cached).status_code == 200
            assert not drawing.done()
        finally:
            allowed.set()
        assert drawing.result().status_code == 200


@pytest.mark.parametrize("path", ["/healthz", "/api/topics", *(f"/api/{call}" for call in CALLS)])
def test_schemathesis_finds_no_fault(client, path):
    described = client.get("/openapi.json").json()
    # With real names, so that generated bodies get past the look-up.
    for model in described["components"]["schemas"].values():
        for field, names in {"problem": ["logistic", "ucla-weather-tree", "concept"], "part": ["1a", "1b"]}.items():
            if field in model.get("properties", ()):
                model["properties"][field]["enum"] = names
    operation = schemathesis.openapi.from_dict(described)[path]["POST" if path[5:] in CALLS else "GET"]
    cases = operation.as_strategy()
    if path[5:] in CALLS:
        cases |= operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE)
    statuses = set()

    @settings(max_examples=25, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(cases)
    def call(case):
        checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
        response = case.call(base_url=str(client.base_url))
        case.validate_response(response, checks=checks)
        statuses.add(response.status_code)

    call()
    assert 200 in statuses


def test_the_command_serves_with_two_workers_and_explains_a_port_in_use(tmp_path):
    command = [sys.executable, "-m", "autograder", "serve", "--port", "0", "--workers", "2"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address = next(line.split()[0] for line in server.stdout if "http://127.0.0.1:" in line)
            with httpx.Client(timeout=60, trust_env=False) as client:  # no retry: a printed link works at once
                assert client.get(f"{address}healthz").json() == {"status": "ok"}
            second = CliRunner().invoke(main, ["serve", "--port", str(httpx.URL(address).port)])
            assert second.exit_code == 1
            assert "Choose another --port" in second.stderr
        finally:
            server.terminate()


def test_common_slips_are_refused_in_plain_words(client):
    def said(**sent):
        return client.post("/api/check", **sent).json()["detail"]

    vector = said(json={"problem": "logistic", "answers": {"1a": [1, 2]}})
    assert vector == """The answer to '1a' must be a string or a number. Send a vector as "[1, 2]"."""
    assert "Content-Type: application/json" in said(data={"problem": "logistic"})
    assert said(content="{]", headers={"Content-Type": "application/json"}).endswith("valid JSON, at character 2.")
    assert "should end in a whole number" in client.get("/practice/logistic/7)", headers={"Accept": "text/html"}).text


def test_a_quiz_that_is_mostly_withheld_still_opens_if_it_is_offered():
    app = create_app(withheld=lambda problem: problem.data != only_open.data)
    only_open = app.state.issuer.library.variant("concept", 5).problem
    with running(app) as client:
        assert client.post("/api/issue", json={"problem": "concept"}).json()["seed"] == 5


def test_how_to_type_a_table_names_its_columns_only_where_they_differ(client):
    alike, unlike = (client.get(f"/practice/{name}/0").text for name in ("classifier-scores", "network-shapes"))
    assert "Write a whole number." in alike and ": Write a whole number." not in alike
    assert "Parameters: Write a whole number." in unlike
