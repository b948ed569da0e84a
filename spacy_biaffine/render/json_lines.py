"""One JSON document a line, in the layout of `Doc.to_json`."""

import json
import re
from typing import Any

from ..annotations.cells import Formatted
from ..annotations.items import Parsed
from ..tasks.registry import TASKS

# Some readers end a line at these, a terminal obeys the controls, and UTF-8 has no surrogates.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def dump_line(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=Formatted.plain)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def carried_fields(parsed: Parsed) -> dict[str, Any]:
    """A record's fields, and where the item came from."""
    if (passage := parsed.passage) is None:
        (sentence,) = parsed.sentences
        fields = {"source": f"{sentence.source}:{sentence.first_line}"}
        return fields | ({"sent_id": name} if (name := sentence.metadata("sent_id")) else {})
    name = "source"
    while name in (passage.fields or ()):
        name += "_place"
    return passage.other_fields | {name: passage.place}


def beside(fields: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """The input's fields and then our `own`. A field whose name is taken gets a prefix."""
    kept = {}
    for name, value in fields.items():
        key = name
        while key in own or (key != name and key in fields):
            key = f"input_{key}"
        kept[key] = value
    return kept | own


def format_document(parsed: Parsed) -> str:
    document = parsed.doc.to_json()
    document.pop("spans", None)
    for token in document["tokens"]:
        token["text"] = document["text"][token["start"] : token["end"]]
    if "ents" in document:
        # spaCy's own `ents` stays, for `Doc.from_json`.
        spans = document["ents"]
        document["entities"] = [
            {"text": document["text"][s["start"] : s["end"]], **s} for s in spans
        ]
    for task in TASKS.values():
        task.add_to_json(parsed.doc, document)
    fields, passage = carried_fields(parsed), parsed.passage
    if passage and passage.fields and passage.text_field.lower() != "text":
        fields = passage.fields | fields
    return dump_line(beside(fields, document)) + "\n"
