"""Threads share a pipeline, with and without memory zones."""

import gc
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from helpers import ROOT

from spacy_biaffine.pipeline import memory_zones


@pytest.fixture(params=["today's", "released"])
def nlp(request, model):
    return spacy.load(model if request.param == "today's" else ROOT / "tests/release/37883ce/trees")


@pytest.fixture(autouse=True)
def switch_often():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    yield
    sys.setswitchinterval(interval)


def text_of(number):
    return f"Tôi không gặp khách{number} ở Phố{number} và mua mã{number}x"


def read(doc):
    return doc.text, [(t.lemma_, t.norm_, t.dep_, str(t.morph)) for t in doc]


def test_each_request_gets_its_own_words_and_they_are_freed(nlp, monkeypatch):
    monkeypatch.setattr(memory_zones, "MOST_STRINGS", 200)
    reference = spacy.load(nlp.path)
    nlp(text_of(""))
    start, sizes = len(nlp.vocab.strings), []

    def serve(number):
        with nlp.memory_zone():
            (doc,) = nlp.pipe([text_of(number)]) if number % 2 else [nlp(text_of(number))]
            sizes.append(len(nlp.vocab.strings) - start)
            return read(doc)

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(serve, range(300)))
    assert found == [read(reference(text_of(number))) for number in range(300)]
    assert max(sizes) < 400 and len(nlp.vocab.strings) - start < 30


@pytest.mark.parametrize("way", ["call", "pipe", "make_doc"])
def test_a_doc_from_outside_any_zone_outlives_another_threads_zone(nlp, way):
    entered, parsed = threading.Event(), threading.Event()

    def hold_a_zone():
        with nlp.memory_zone():
            entered.set()
            parsed.wait()

    (other := threading.Thread(target=hold_a_zone)).start()
    entered.wait()
    stream = nlp.pipe(map(text_of, [1, 2]))
    doc = (
        next(stream) if way == "pipe" else {"call": nlp, "make_doc": nlp.make_doc}[way](text_of(1))
    )
    parsed.set()
    other.join()
    with nlp.memory_zone():
        nlp(text_of(3))
    assert [doc.text, *(later.text for later in stream if way == "pipe")] == [
        text_of(number) for number in ([1, 2] if way == "pipe" else [1])
    ]
    del doc
    gc.collect()
    with nlp.memory_zone():
        pass
    assert "khách3" not in nlp.vocab.strings


def test_a_zone_may_wait_for_threads_that_enter_their_own(nlp, monkeypatch):
    monkeypatch.setattr(memory_zones, "MOST_STRINGS", 20)
    monkeypatch.setattr(memory_zones, "_FIRST_PATIENCE", 0.001)

    def serve(number):
        with nlp.memory_zone():
            return nlp(text_of(number)).text

    with nlp.memory_zone(), ThreadPoolExecutor(2) as pool:
        outer = nlp(text_of("a"))
        assert list(pool.map(serve, range(8))) == list(map(text_of, range(8)))
        assert outer.text == text_of("a")


def test_an_error_ends_the_zone_and_a_pickled_pipeline_has_its_own(nlp):
    with pytest.raises(KeyError), nlp.memory_zone():
        nlp(text_of(1))
        raise KeyError
    assert not nlp.vocab.in_memory_zone and "khách1" not in nlp.vocab.strings
    copy = pickle.loads(pickle.dumps(nlp))
    with copy.memory_zone():
        assert (
            type(copy) is type(nlp) and copy.vocab.in_memory_zone and not nlp.vocab.in_memory_zone
        )
