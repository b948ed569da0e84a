"""One JSON document a line, in the layout of `Doc.to_json`."""

import json
import re
from typing import Any

from .parsed import Parsed

# Some readers end a line at these, a terminal obeys the controls, and UTF-8 has no surrogates.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def dump_line(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def format_document(parsed: Parsed) -> str:
    from .extensions import get_constituents, get_graph, get_probabilities

    doc, passage = parsed.doc, parsed.passage
    document = doc.to_json()
    document.pop("spans", None)
    for token, probability in zip(document["tokens"], get_probabilities(doc), strict=True):
        token["text"] = document["text"][token["start"] : token["end"]]
        if probability is not None:
            token["arc_prob"] = round(probability, 3)
    if (edges := get_graph(doc)) is not None:
        document["edges"] = [edge._asdict() for edge in edges]
    if (spans := get_constituents(doc)) is not None:
        document["constituents"] = [span._asdict() for span in spans]
    if passage is None:
        (sentence,) = parsed.sentences
        fields = {"source": f"{sentence.source}:{sentence.first_line}"}
        fields |= {"sent_id": name} if (name := sentence.metadata("sent_id")) else {}
    else:
        fields = {"source": passage.place} if passage.fields is None else passage.fields
    kept = {}
    for name, value in fields.items():
        key = name
        while key in document or (key != name and key in fields):
            key = f"input_{key}"
        kept[key] = value
    return dump_line(kept | document) + "\n"
