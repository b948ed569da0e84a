"""A parsed Doc as the plain values of `schemas.Document`. Building the models would be slower."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from spacy.tokens import Doc

from ..annotations.clauses import find_clauses
from ..annotations.docs import split_sentences
from ..annotations.extensions import get_probabilities
from ..annotations.items import PROBABILITY
from ..annotations.sentence import MISC, UNKNOWN
from ..layers.words import words_read


def readings_of(doc: Doc) -> list[str | None]:
    """For each token its restored spelling, or None where it is read as typed."""
    words = words_read([doc]) if len(doc) else []
    return [meant if is_restored else None for meant, _, is_restored in words]


def _offsets(text: str, in_utf16: bool) -> Sequence[int]:
    """For each position in the text, what the client calls it."""
    if in_utf16 and max(text, default="") > "\uffff":
        return list(accumulate((1 + (letter > "\uffff") for letter in text), initial=0))
    return range(len(text) + 1)


def describe_document(doc: Doc, text: str, *, in_utf16: bool = False) -> dict[str, Any]:
    """`text` is the Doc's, which spaCy would spell anew from the tokens."""
    offsets = _offsets(text, in_utf16)

    def stretch(start: int, end: int) -> dict[str, Any]:
        return {"text": text[start:end], "start": offsets[start], "end": offsets[end]}

    places = doc.to_array(["IDX", "LENGTH"]).cumsum(axis=1).tolist()
    readings, chances = readings_of(doc), get_probabilities(doc)
    sentences = []
    for sentence, tokens in split_sentences(doc):
        words = []
        for row, token in zip(sentence.rows, tokens, strict=True):
            number, _, lemma, pos, tag, morph, head, dep, _, _ = row
            start, end = places[token]
            if (chance := chances[token]) is not None:
                chance = round(chance, 3)
                # The clauses take their confidence from here.
                row[MISC] += f"|{PROBABILITY}={chance}"
            words.append(
                {
                    "id": int(number),
                    "text": text[start:end],
                    "start": offsets[start],
                    "end": offsets[end],
                    "reading": readings[token],
                    "lemma": lemma,
                    "pos": "" if pos == UNKNOWN else pos,
                    "tag": "" if tag == UNKNOWN else tag,
                    "morph": "" if morph == UNKNOWN else morph,
                    "head": int(head),
                    "dep": dep,
                    "arc_prob": chance,
                }
            )
        clauses = [clause.to_json() for clause in find_clauses(sentence)]
        whole = stretch(places[tokens[0]][0], places[tokens[-1]][1])
        sentences.append(whole | {"words": words, "clauses": clauses})
    entities = [stretch(e.start_char, e.end_char) | {"label": e.label_} for e in doc.ents]
    return {"text": text, "sentences": sentences, "entities": entities}
