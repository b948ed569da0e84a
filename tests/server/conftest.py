import pytest
from serving import in_thread

import spacy_biaffine


@pytest.fixture(scope="session")
def served_nlp(model):
    """The tiny pipeline, which here also knows one place."""
    nlp = spacy_biaffine.load(model)
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "Hà Nội"}])
    return nlp


@pytest.fixture(scope="module")
def service(served_nlp):
    with in_thread(served_nlp) as client:
        yield client
