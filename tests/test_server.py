"""The HTTP API, on a real loopback socket."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx2
import pytest
from conftest import ROOT
from editor_driver import MAX_REQUEST_BYTES, create_corrections, create_decision, run_server

import warraq
from warraq.cli.main import main
from warraq.inference.runner import Runner
from warraq.server.scheduling import Scheduler

LINES = (ROOT / "examples" / "manuscript.txt").read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="module")
def client():
    with run_server(allowed_hosts=["library.example"]) as url, httpx2.Client(base_url=url, trust_env=False) as client:
        yield client


def test_text_endpoints_return_what_the_api_returns(client):
    assert client.post("v1/transliterate", json={"text": "וצל כתאב"}).json() == {"text": "وصل كتاب"}
    assert client.post("v1/transliterate", json={"text": []}).json() == []
    body = {"text": ["קאל עלי", ""], "glossary": {"עלי": "عليّ"}, "return_words": True}
    first, second = client.post("v1/transliterate", json=body).json()
    assert (first["text"], first["words"][1]["start"], second) == ("قال عليّ", 4, {"text": "", "words": []})
    response = client.post("v1/diacritize", json={"text": "قال الشيخ", "case_endings": False})
    assert response.json() == {"text": warraq.diacritize("قال الشيخ", case_endings=False)}
    for text in (LINES[0], "قال الشيخ في كتابه"):
        response = client.post("v1/romanize", json={"text": text, "scheme": "dmg"})
        assert response.json() == {"text": warraq.romanize(text, "dmg")}


def test_concurrent_clients_get_their_own_results(client):
    def send_line(index):
        return client.post("v1/transliterate", json={"text": LINES[index], "marks": index % 2 == 0}).json()["text"]

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(send_line, range(16)))
    assert results == [warraq.transliterate(LINES[index], marks=index % 2 == 0) for index in range(16)]


def test_scheduler_batches_requests_that_arrive_together():
    batches = []

    def convert(texts):
        batches.append(texts)
        return [text.upper() for text in texts]

    async def send_requests():
        scheduler = Scheduler()
        requests = [("x", ["a", "b"]), ("y", ["c"]), ("x", ["d"])]
        return await asyncio.gather(*(scheduler.run_batched(key, convert, texts) for key, texts in requests))

    assert asyncio.run(send_requests()) == [["A", "B"], ["C"], ["D"]]
    assert batches == [["a", "b", "d"], ["c"]]


def test_long_job_does_not_block_short_ones(client, monkeypatch):
    started, released = threading.Event(), threading.Event()
    call_runner = Runner.__call__

    def hold_long_texts(runner, texts, **options):
        if len(texts[0]) > 2000:
            started.set()
            assert released.wait(30)
        return call_runner(runner, texts, **options)

    monkeypatch.setattr(Runner, "__call__", hold_long_texts)
    with ThreadPoolExecutor(1) as pool:
        long_job = pool.submit(client.post, "v1/transliterate", json={"text": "\n".join(LINES)})
        assert started.wait(30)
        assert client.post("v1/transliterate", json={"text": "וצל"}).json() == {"text": "وصل"}
        released.set()
        assert long_job.result().status_code == 200


@pytest.mark.parametrize(
    ("endpoint", "body", "expected_name"),
    [
        ("transliterate", {"text": 3}, "text"),
        ("transliterate", {"vowels": "yes"}, "vowels"),
        ("transliterate", {"model": "diacritizer"}, "model"),
        ("transliterate", {"glossary": "glossary.tsv"}, "glossary"),
        ("transliterate", {"corrections": "corrections.json"}, "corrections"),
        ("transliterate", {"glossary": {"וצל": ""}}, "no reading"),
        ("diacritize", {"style": "ornate"}, "style"),
        ("romanize", {"scheme": "buckwalter"}, "scheme"),
    ],
)
def test_invalid_option_gets_422(client, endpoint, body, expected_name):
    response = client.post(f"v1/{endpoint}", json={"text": "וצל"} | body)
    assert response.status_code == 422
    assert expected_name in response.text


def test_file_is_converted_with_options_glossary_and_corrections(client):
    corrections = create_corrections(create_decision(["קאל", "עלי"], 0, "قائل"))
    files = {
        "file": ("מכתב.csv", "id,line\r\n1,קאל עלי\r\n".encode("cp1255")),
        "glossary": ("names.tsv", "עלי\tعالي".encode()),
        "corrections": ("c.json", json.dumps(corrections).encode()),
    }
    data = {"field": "line", "add_column": "arabic", "encoding": "cp1255", "options": '{"marks": false}'}
    response = client.post("v1/convert", files=files, data=data)
    assert response.content.decode().removeprefix("\ufeff") == "id,line,arabic\r\n1,קאל עלי,قائل عالي\r\n"


@pytest.mark.parametrize(
    ("name", "content", "data", "expected_message"),
    [
        ("a.pdf", "%PDF", {}, "PDF"),
        ("a.docx", "not a zip", {}, "a.docx"),
        ("a.txt", "English", {}, "no text in Hebrew or Arabic script"),
        ("a.txt", "וצל", {"task": "diacritization"}, "no text in Arabic script"),
        ("a.txt", "וצל", {"options": '{"glossary": "glossary.tsv"}'}, "glossary"),
        ("a.txt", "וצל", {"glossary": "glossary.tsv"}, "glossary"),
        ("a.txt", "וצל", {"options": "{"}, "JSON"),
        ("a.txt", "וצל", {"encoding": "klingon"}, "klingon"),
        ("a.txt", "וצל", {"add_column": "x"}, "not a table"),
    ],
)
def test_invalid_file_request_gets_422(client, name, content, data, expected_message):
    response = client.post("v1/convert", files={"file": (name, content.encode())}, data=data)
    assert response.status_code == 422
    assert expected_message in response.text


def test_oversized_body_gets_413_before_it_is_sent(client):
    connection = HTTPConnection(urlsplit(str(client.base_url)).netloc, timeout=30)
    connection.request("POST", "/v1/transliterate", headers={"Content-Length": str(MAX_REQUEST_BYTES + 1)})
    assert connection.getresponse().status == 413
    connection.close()
    assert client.post("v1/transliterate", content=iter([b" " * MAX_REQUEST_BYTES, b"  "])).status_code == 413


def test_only_known_hosts_and_the_same_origin_are_accepted(client):
    def get_status(**headers):
        return client.post("v1/transliterate", json={"text": "וצל"}, headers=headers).status_code

    assert get_status(host="other.example") == 400
    assert get_status(origin="http://other.example") == get_status(origin="null") == 403
    assert get_status(host="library.example", origin="https://library.example") == 200


def test_unexpected_error_is_logged_without_the_text(client, monkeypatch, caplog):
    def fail(runner, texts, **options):
        raise KeyError(texts[0])

    monkeypatch.setattr(Runner, "__call__", fail)
    assert client.post("v1/transliterate", json={"text": "אלסר"}).status_code == 500
    assert "KeyError" in caplog.text
    assert "אלסר" not in caplog.text


def test_health_and_schema(client):
    assert client.get("health").json() == {"status": "ok"}
    schema = client.get("openapi.json").json()
    assert set(schema["paths"]) == {"/v1/transliterate", "/v1/diacritize", "/v1/romanize", "/v1/convert", "/health"}
    assert "qamus" in schema["components"]["schemas"]["DiacritizeRequest"]["properties"]["style"]["enum"]


def test_command_reports_a_port_in_use(client, capsys):
    assert main(["serve", "--port", str(client.base_url.port)]) == 1
    assert "change --host or --port" in capsys.readouterr().err
