"""Parse a draft around what is fixed in it, and write the result as CoNLL-U."""

from itertools import pairwise

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations.docs import entity_tags, set_entity_tags
from ...annotations.entities import entities_of, tags_of
from ...annotations.items import READING
from ...annotations.sentence import Sentence, set_misc_value
from ...pipeline.annotating import doc_sentences
from ..documents import readings_of
from .drafts import Draft
from .passages import ParsedPassage
from .saved import Origin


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
    tags = [word.entity or "" for word in words]
    doc = nlp(set_entity_tags(doc, tags, block_outside=True))
    # Another component, such as spaCy's morphologizer or an entity ruler, may have overruled them.
    for token, word in zip(doc, words, strict=True):
        token.pos_, token.tag_ = word.pos or token.pos_, word.tag or token.tag_
    if any(tags):
        # Whoever marks entities has also seen that the other words are none.
        found = [e for e in entities_of(entity_tags(doc)) if not any(tags[e.start : e.end])]
        set_entity_tags(doc, tags_of(entities_of(tags) + found, len(doc)))
    return doc


def to_sentences(doc: Doc, draft: Draft, passage: ParsedPassage) -> list[Sentence]:
    sentences, readings = list(doc_sentences(doc)), iter(readings_of(doc))
    for sentence, words in zip(sentences, draft.sentences(), strict=True):
        for row, reading in zip(sentence.rows, readings, strict=False):
            set_misc_value(row, READING, reading and reading.replace("|", ""))
        sentence.set_metadata("sent_id", str(Origin(passage.key, words[0].start, words[-1].end)))
        sentence.set_metadata("text", sentence.text())
        sentence.set_metadata("source", " ".join(passage.place.split()))
    return sentences
