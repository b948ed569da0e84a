"""What a teacher makes of sentences: its trees, and the rivals that it nearly chose."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from teacher_standoff import PARTS, Analysis, Taught

from spacy_biaffine.layers.parser_model import encoding
from spacy_biaffine.layers.words import sentence_layout, sentence_lengths
from spacy_biaffine.runtime.backend import present
from spacy_biaffine.tasks.layout import Batch, Sentences
from spacy_biaffine.tasks.trees.task import TreeTask

PARSER = "biaffine_parser"
_WORDS_PER_BATCH = 1000
# A rival with a smaller share is not worth storing.
_LEAST_SHARE = 0.1


def _rivals(scores: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, its best column but the chosen one, and that one's parts of the two."""
    rows = np.arange(len(scores))
    own = scores[rows, chosen]
    scores[rows, chosen] = -np.inf
    shares = (1 + np.tanh((scores.max(axis=1) - own) / 2)) / 2
    # The choice of a whole tree outweighs what one word would prefer.
    parts = np.rint(PARTS * shares.clip(max=0.5)).astype(int) * (shares >= _LEAST_SHARE)
    return scores.argmax(axis=1), parts


def _analyses(batch: Batch, sentences: Sentences, task: TreeTask) -> Iterator[Analysis]:
    """Without the treebank's own tags, which may come from another component."""
    labels, tags = (sentences.settings["labels"][key] for key in ("DEP", "POS"))
    choice = task.decode(batch, sentences)
    sentence, word, head, label = choice.pairs.T
    best_tags = batch.tag_scores[sentences.tag_kinds.index("POS")].argmax(axis=1)
    arcs = batch.scores.arcs()[sentence, word]
    arcs[~present(batch.scores.lengths, arcs.shape[1])[sentence]] = -np.inf
    arcs[np.arange(len(word)), word] = -np.inf
    rival, head_parts = _rivals(arcs, head)
    other, label_parts = _rivals(batch.scores.labels(choice.pairs[:, :3]), label)
    rival_label = batch.scores.labels(np.column_stack([sentence, word, rival])).argmax(axis=1)
    for n, tag in enumerate(best_tags if choice.tags is None else choice.tags):
        one = Analysis(tags[tag], "", 0, "ROOT")
        if head[n]:
            one = one._replace(head=int(head[n] - word[n]), label=labels[label[n]])
            if label_parts[n]:
                one = one._replace(other_label=labels[other[n]], label_parts=int(label_parts[n]))
        if head_parts[n]:
            one = one._replace(
                other_head=int(rival[n] - word[n]) if rival[n] else 0,
                other_head_label=labels[rival_label[n]] if rival[n] else "ROOT",
                head_parts=int(head_parts[n]),
            )
        yield one


def opinions(teacher: Language, docs: list[Doc]) -> list[list[Taught]]:
    """For each Doc, its sentences. No token may be whitespace."""
    for _, component in teacher.pipeline[: teacher.pipe_names.index(PARSER)]:
        docs = list(component.pipe(docs, batch_size=len(docs)))  # type: ignore[attr-defined]
    parser: Any = teacher.get_pipe(PARSER)
    settings = teacher.get_pipe_config(PARSER)
    task = TreeTask(settings["joint_heads"], settings["valid_ud"])
    starts, is_word = sentence_layout(docs)
    lengths, tokens = sentence_lengths(starts, is_word), [token for doc in docs for token in doc]
    kinds = parser.assigned_tags
    sentences = Sentences(
        parser.cfg, docs, starts, np.arange(len(tokens)), lengths, tag_kinds=kinds
    )
    found: dict[int, Analysis] = {}
    with encoding(parser.model, task, sentences, _WORDS_PER_BATCH) as batches:
        for batch in batches:
            words = batch.words.tolist()
            own_tags = [tokens[word].tag_ for word in words]
            if "TAG" in kinds and (names := parser.label_data["TAG"]):
                own_tags = [names[n] for n in batch.tag_scores[kinds.index("TAG")].argmax(axis=1)]
            for word, one, tag in zip(
                words, _analyses(batch, sentences, task), own_tags, strict=True
            ):
                found[word] = one._replace(xpos=tag)
    analyses = (found[word] for word in range(len(tokens)))
    return [
        [Taught([t.text for t in span], list(islice(analyses, len(span)))) for span in doc.sents]
        for doc in docs
    ]
