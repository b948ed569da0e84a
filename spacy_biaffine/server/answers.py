"""Parse the texts of several requests together, and render each one's answer."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from pydantic_core import to_json
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.items import Parsed, Passage
from ..pipeline.annotating import doc_sentences
from ..render.outputs import OUTPUT_FORMATS
from .documents import describe_document
from .schemas import ParseRequest

MEDIA_TYPES = {"json": "application/json", "conllu": "text/plain; charset=utf-8"}


def answer_all(nlp: Language, requests: Sequence[ParseRequest]) -> list[bytes]:
    docs = iter(nlp.pipe(text for request in requests for text in request.all_texts))
    renderers = {"json": _as_json, "conllu": _as_conllu}
    return [renderers[r.format](r, islice(docs, len(r.all_texts))) for r in requests]


def _as_json(request: ParseRequest, docs: Iterable[Doc]) -> bytes:
    documents = [
        to_json(describe_document(doc, text, in_utf16=request.offsets == "utf-16"))
        for doc, text in zip(docs, request.all_texts, strict=True)
    ]
    return documents[0] if request.texts is None else b"[%b]" % b",".join(documents)


def _as_conllu(request: ParseRequest, docs: Iterable[Doc]) -> bytes:
    conllu, output = OUTPUT_FORMATS["conllu"], io.StringIO()

    def sentences() -> Iterator[str]:
        for number, doc in enumerate(docs, start=1):
            passage = Passage("", "text", "", document=str(number) if request.texts else None)
            yield from conllu.render(Parsed(doc, list(doc_sentences(doc)), passage))

    conllu.write(output, sentences())
    return output.getvalue().encode()
