"""The ways to put a treebank's sentences before a pipeline."""

import copy
from collections.abc import Sequence

from spacy.language import Language

from ..annotations.entities import ENTITY
from ..annotations.sentence import (
    DEPREL,
    DEPS,
    FEATS,
    FORM,
    HEAD,
    LEMMA,
    UNKNOWN,
    UPOS,
    XPOS,
    Sentence,
    has_space_after,
    set_misc_value,
)
from ..io.penn import COMMENT
from ..pipeline.annotating import annotate, doc_sentences
from ..progress import tracked
from ..text.normalize import space_underscores
from ..text.sentences.typing_style import typed_spaces
from ..text.spelling.spoiling import spoil

SENTENCES_PER_PARAGRAPH = 10


def respell(sentences: Sequence[Sentence], name: str) -> list[Sentence]:
    changed = copy.deepcopy(list(sentences))
    for sentence in changed:
        for row in sentence.rows:
            row[FORM] = spoil([row[FORM]], name)[0]
    return changed


def paragraphs(sentences: Sequence[Sentence], *, typed: bool) -> list[str]:
    """The sentences' text. `typed` attaches punctuation as people type it."""
    texts = []
    for sentence in sentences:
        tokens = [token for token, _ in sentence.tokens()]
        forms = [space_underscores(token[FORM]) for token in tokens]
        spaces = typed_spaces(forms) if typed else [True] * len(forms)
        texts.append(
            "".join(
                form + " " * (space and has_space_after(token))
                for form, space, token in zip(forms, spaces, tokens, strict=True)
            ).rstrip()
        )
    size = SENTENCES_PER_PARAGRAPH
    return [" ".join(texts[start : start + size]) for start in range(0, len(texts), size)]


def parse_text(nlp: Language, gold: Sequence[Sentence], *, typed: bool) -> list[Sentence]:
    texts = paragraphs(gold, typed=typed)
    docs = tracked("Parsing text", nlp.pipe(texts, batch_size=8), unit="texts", total=len(texts))
    return [sentence for doc in docs for sentence in doc_sentences(doc)]


def parse_gold_words(nlp: Language, gold: Sequence[Sentence], *, keep_tags: bool) -> list[Sentence]:
    hidden = [HEAD, DEPREL, DEPS, *(() if keep_tags else (LEMMA, UPOS, XPOS, FEATS))]
    sentences = copy.deepcopy(list(gold))
    for sentence in sentences:
        sentence.set_metadata(COMMENT, None)
        for row in sentence.nodes:
            set_misc_value(row, ENTITY, None)
            for column in hidden:
                row[column] = UNKNOWN
    parsed = annotate(nlp, sentences, keep_tags=keep_tags)
    return list(tracked("Parsing gold words", parsed, unit="sentences", total=len(sentences)))
