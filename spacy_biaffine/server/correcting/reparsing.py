"""Parse a draft around what is fixed in it, and write the result as CoNLL-U."""

from itertools import pairwise

from spacy.language import Language
from spacy.tokens import Doc, Span

from ...annotations.sentence import Sentence, set_misc_value
from ...pipeline.annotating import doc_sentences
from ..documents import readings_of
from .drafts import OUTSIDE, Draft
from .passages import ParsedPassage
from .saved import Origin

# UD's key in MISC for the spelling that was meant.
_READING = "CorrectForm"


def parse_draft(nlp: Language, draft: Draft, text: str) -> Doc:
    """The Doc has a token for each of the draft's words, and no other."""
    words = draft.words
    doc = Doc(
        nlp.vocab,
        words=[text[word.start : word.end] for word in words],
        spaces=[word.end < following.start for word, following in pairwise(words)] + [False],
        sent_starts=[True, *(word.starts_sentence for word in words[1:])],
    )
    indices = {word.start: index for index, word in enumerate(words)}
    for token, word in zip(doc, words, strict=True):
        if word.reading:
            token.norm_ = word.reading.lower()
        token.pos_, token.tag_ = word.pos or "", word.tag or ""
        token._.fixed_head = None if word.head is None else indices[word.head]
        token._.fixed_dep = word.dep
    _fix_entities(doc, draft)
    doc = nlp(doc)
    # Another component, such as spaCy's morphologizer or an entity ruler, may have overruled them.
    for token, word in zip(doc, words, strict=True):
        token.pos_, token.tag_ = word.pos or token.pos_, word.tag or token.tag_
    _fix_entities(doc, draft, is_final=True)
    return doc


def _fix_entities(doc: Doc, draft: Draft, *, is_final: bool = False) -> None:
    """In the end, a user who has marked entities has also seen that the other words are none."""
    tags = [word.entity for word in draft.words]
    if not any(tags):
        return
    entities: list[Span] = []
    for start, tag in enumerate(tags):
        if tag and tag.startswith("B-"):
            end = start + 1
            while tags[end : end + 1] == [f"I-{tag[2:]}"]:
                end += 1
            entities.append(Span(doc, start, end, tag[2:]))
    if is_final:
        found = [span for span in doc.ents if not any(tags[span.start : span.end])]
        doc.set_ents(entities + found, default="outside")
    else:
        outside = [doc[index : index + 1] for index, tag in enumerate(tags) if tag == OUTSIDE]
        doc.set_ents(entities, outside=outside, default="unmodified")


def to_sentences(doc: Doc, draft: Draft, passage: ParsedPassage) -> list[Sentence]:
    sentences, readings = list(doc_sentences(doc)), iter(readings_of(doc))
    for sentence, words in zip(sentences, draft.sentences(), strict=True):
        for row, reading in zip(sentence.rows, readings, strict=False):
            set_misc_value(row, _READING, reading and reading.replace("|", ""))
        sentence.set_metadata("sent_id", str(Origin(passage.key, words[0].start, words[-1].end)))
        sentence.set_metadata("text", sentence.text())
        sentence.set_metadata("source", " ".join(passage.place.split()))
    return sentences
