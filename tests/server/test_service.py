"""The HTTP interface."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import conllu
import pytest
from helpers import INPUTS, SAMPLE
from serving import PATIENCE, in_thread

from spacy_biaffine.server import batching
from spacy_biaffine.server.guard import Access
from spacy_biaffine.server.refusals import Refused
from spacy_biaffine.server.schemas import Document, ParseRequest

TEXT = "😀 Học sinh ko đọc sách ở Hà Nội.\n\n  Trời  mưa."


def words_of(document):
    return [word for sentence in document["sentences"] for word in sentence["words"]]


def test_a_document_says_what_the_doc_says(service, served_nlp):
    document, doc = service("/parse", {"text": TEXT}), served_nlp(TEXT)
    assert Document(**document).model_dump() == document and document["text"] == TEXT
    assert [s["text"] for s in document["sentences"]] == [s.text.strip() for s in doc.sents]
    found = [
        (w["start"], w["text"], w["lemma"], w["pos"], w["dep"], w["arc_prob"])
        + (s["words"][w["head"] - 1]["start"] if w["head"] else w["start"],)
        for s in document["sentences"]
        for w in s["words"]
    ]
    assert found == [
        (t.idx, t.text, t.lemma_, t.pos_, t.dep_.lower(), round(t._.arc_prob, 3), t.head.idx)
        for t in doc
        if not t.is_space
    ]
    assert {w["text"]: w["reading"] for w in words_of(document) if w["reading"]} == {"ko": "không"}
    assert document["entities"] == [{"text": "Hà Nội", "start": 25, "end": 31, "label": "LOC"}]
    clauses = [clause for sentence in document["sentences"] for clause in sentence["clauses"]]
    assert [c["predicate"] for c in clauses] == [c.predicate.text for c in doc._.clauses] != []
    assert clauses[0]["confidence"] == pytest.approx(doc._.clauses[0].confidence, abs=0.005)


@pytest.mark.parametrize(
    "offsets, codec, size", [("characters", "utf-32", 4), ("utf-16", "utf-16", 2)]
)
def test_offsets_cut_the_words_out_of_any_text(service, offsets, codec, size):
    lines = (INPUTS / "texts.jsonl").read_text(encoding="utf-8").split("\n")
    texts = [TEXT, "", " \n", "\u200b", *(json.loads(line)["text"] for line in lines if line)]
    texts = [text.encode(errors="ignore").decode().replace("\0", "") for text in texts]
    documents = service("/parse", {"texts": texts, "offsets": offsets})
    assert [document["text"] for document in documents] == texts
    for document in documents:
        units = document["text"].encode(f"{codec}-le")
        for part in (*document["sentences"], *words_of(document), *document["entities"]):
            cut = units[part["start"] * size : part["end"] * size]
            assert cut.decode(f"{codec}-le") == part["text"]
    assert service("/parse", {"texts": []}) == []


def test_conllu_is_what_the_parse_command_writes(nlp, model, cli, tmp_path):
    (path := tmp_path / "text.txt").write_text("Học sinh đọc sách. Trời mưa.", encoding="utf-8")
    with in_thread(nlp) as client:
        one = client.send("/parse", {"text": path.read_text("utf-8"), "format": "conllu"})
        several = client.send("/parse", {"texts": ["Chim bay.", "", "Mưa."], "format": "conllu"})
        assert client("/parse", {"text": TEXT})["entities"] == []
    assert one.content == cli("parse", path, "--model", model)
    assert [
        (s.metadata["newdoc id"], s.metadata["sent_id"]) for s in conllu.parse(several.content)
    ] == [
        ("1", "1"),
        ("3", "2"),
    ]


def test_health_labels_and_the_schema(service):
    assert service("/health").items() >= {"model": "tiny", "correcting": False}.items()
    labels = service("/labels")
    assert "nsubj" in labels["dep"] and "N" in labels["tag"] and "LOC" in labels["entity"]
    schema = service("/openapi.json")
    assert set(schema["paths"]) == {"/parse", "/health", "/labels"}
    body = schema["paths"]["/parse"]["post"]["requestBody"]["content"]["application/json"]
    assert {"text", "texts"} < set(body["schema"]["properties"])
    assert "arc_prob" in schema["components"]["schemas"]["Word"]["properties"]
    for path in ("/docs", "/corrections", "/page/../app.py", "/page/gone.js"):
        assert service.send(path).status == 404


@pytest.mark.parametrize(
    "body, status, message",
    [
        (b"", 400, "not JSON"),
        (b'{"text": "secret', 400, "line 1 column"),
        (b'{"text": "secret \xff"}', 400, "UTF-8"),
        (b'{"text": "secret \\ud800"}', 400, "not JSON"),
        pytest.param(b"[" * 100_000, 400, "not JSON", id="nested"),
        (b'"secret"', 422, "The body: input should be an object"),
        ({}, 422, 'either "text" or "texts"'),
        ({"text": "secret", "texts": []}, 422, 'either "text" or "texts"'),
        ({"texts": ["secret", 1]}, 422, "texts.1: input should be a valid string"),
        ({"texts": [""] * 10_001}, 422, "at most 10000"),
        ({"txet": "secret"}, 422, "txet: extra inputs"),
        ({"text": "secret", "format": "xml"}, 422, "'json' or 'conllu'"),
        ({"text": "secret\0"}, 422, "NUL"),
    ],
)
def test_a_bad_body_gets_its_cause_and_no_echo(service, body, status, message):
    detail = service("/parse", body, status)["detail"]
    assert message in detail and "secret" not in detail


def test_a_body_past_the_limit_is_refused_however_it_is_sent(nlp, monkeypatch):
    monkeypatch.setattr(nlp, "max_length", 50)
    with in_thread(nlp, access=Access(max_body=100)) as client:
        body = b'{"text": "a"}'.ljust(100)
        assert client("/parse", body)["text"] == "a"
        for too_large in (body + b" ", iter([body, b" "])):
            assert "limit of 100 bytes" in client("/parse", too_large, 413)["detail"]
        huge = b" " * 20_000_000
        assert "limit of" in client("/parse", huge, 413, Connection="close")["detail"]
        assert "over 50 characters" in client("/parse", {"text": "a" * 51}, 413)["detail"]


def test_foreign_hosts_and_origins_are_refused(service):
    own = f"localhost:{service.port}"
    assert service("/parse", {"text": "a"}, Host=own, Origin=f"http://{own}")["text"] == "a"
    assert service("/health", Host="[::1]:80")["status"] == "ok"
    for host in ("other.test", "localhost.other.test", "other.test@localhost", "192.0.2.1", ""):
        assert "--allow-host" in service("/", None, 403, Host=host)["detail"]
    for origin in ("http://other.test", "null", "http://127.0.0.1:1"):
        assert "--allow-origin" in service("/parse", {"text": "a"}, 403, Origin=origin)["detail"]


def test_named_hosts_and_origins_are_let_in(nlp):
    site = "https://shop.test"
    with in_thread(nlp, access=Access(1000, ("parser.test",), (site,), is_public=True)) as client:
        for host in ("parser.test:8000", "192.0.2.1"):
            client("/health", Host=host)
        client("/health", None, 403, Host="other.test")
        client("/parse", {"text": "a"}, Origin="https://parser.test")
        asks = {"Access-Control-Request-Method": "POST"}
        asks["Access-Control-Request-Headers"] = "content-type"
        for response in (
            client.send("/parse", method="OPTIONS", Origin=site, **asks),
            client.send("/parse", {"text": "a"}, Origin=site),
        ):
            assert (response.status, response.headers["Access-Control-Allow-Origin"]) == (200, site)
        client("/corrections/next", {"tab": "a"}, 403, Origin=site)


def test_concurrent_requests_get_their_own_results(service, monkeypatch):
    monkeypatch.setattr(batching, "_STRINGS_PER_ZONE", 20)
    lines = (SAMPLE / "text.txt").read_text(encoding="utf-8").splitlines()
    texts = [f"{lines[n % len(lines)][:80]} Mã{n}x. " * (1 if n % 40 else 70) for n in range(120)]
    expected = service("/parse", {"texts": texts})
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda text: service("/parse", {"text": text}), texts)) == expected


def test_a_long_request_stalls_neither_health_nor_short_ones(service, monkeypatch):
    begun, may_end, answer_all = threading.Event(), threading.Event(), batching.answer_all

    def slow_if_long(nlp, requests):
        if len(requests[0].text) > batching.LONGEST_SHORT:
            begun.set()
            may_end.wait(PATIENCE)
        return answer_all(nlp, requests)

    monkeypatch.setattr(batching, "answer_all", slow_if_long)
    with ThreadPoolExecutor() as pool:
        long = pool.submit(service, "/parse", {"text": "Trời mưa. " * 600})
        assert begun.wait(PATIENCE)
        assert service("/health")["status"] == "ok" and service("/parse", {"text": "a"})
        assert not long.done()
        may_end.set()
        assert len(long.result()["sentences"]) == 600


def answer_together(nlp, texts):
    """The answers or errors of requests that are all waiting when the batcher starts."""

    async def ask():
        batcher = batching.Batcher(nlp)
        tasks = [asyncio.create_task(batcher.answer(ParseRequest(text=text))) for text in texts]
        await asyncio.sleep(0)
        with batcher.running():
            return await asyncio.gather(*tasks, return_exceptions=True)

    return asyncio.run(ask())


def test_waiting_requests_are_one_batch_and_fail_alone(nlp, monkeypatch):
    sizes = []

    def answer_all(nlp, requests):
        sizes.append(len(requests))
        return [b"%d" % int(request.text) for request in requests]

    monkeypatch.setattr(batching, "answer_all", answer_all)
    assert answer_together(nlp, "123") == [b"1", b"2", b"3"] and sizes == [3]
    first, failed, last = answer_together(nlp, "1x3")
    assert (first, type(failed), last) == (b"1", ValueError, b"3")
    monkeypatch.setattr(batching, "MOST_WAITING", 60)
    *answered, refused = answer_together(nlp, "123")
    assert answered == [b"1", b"2"] and isinstance(refused, Refused) and refused.status_code == 503


def test_new_words_do_not_pile_up(nlp, monkeypatch):
    monkeypatch.setattr(batching, "_STRINGS_PER_ZONE", 100)
    sizes, before = [], len(nlp.vocab.strings)
    with in_thread(nlp) as client:
        for number in range(60):
            client("/parse", {"text": " , ".join(f"zq{number}w{n}" for n in range(20))})
            sizes.append(len(nlp.vocab.strings) - before)
    assert max(sizes) < 400 and "zq59w0" not in nlp.vocab.strings


def test_a_failure_is_logged_without_the_text(nlp, monkeypatch, capfd):
    monkeypatch.setattr(batching, "answer_all", lambda nlp, requests: int(requests[0].text))
    with in_thread(nlp) as client:
        detail = client("/parse", {"text": "secret"}, 500)["detail"]
    log = "".join(capfd.readouterr())
    assert "ValueError at test_service.py" in log and "secret" not in log + detail
