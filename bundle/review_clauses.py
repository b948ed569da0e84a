"""Mark the clauses of reviews whose predicate is an adjective, for the teacher to complete.

A teacher that learned from news takes "Sàn trơn, đèn mờ" for two noun phrases. In the
model-written sentences, a noun and one adjective that stand alone between commas are a clause.
New reviews are also put together from these clauses, many without commas.
"""

import random
from collections.abc import Iterator
from itertools import groupby

from spacy_biaffine.annotations.sentence import (
    DEPREL,
    FORM,
    HEAD,
    ID,
    UNKNOWN,
    UPOS,
    Row,
    Sentence,
)

COMMA, STOP = ([UNKNOWN, mark, mark, "PUNCT", mark, *[UNKNOWN] * 5] for mark in ",.")


def stretches(rows: list[Row]) -> list[list[Row]]:
    parts = groupby(rows, lambda row: row[UPOS] == "PUNCT" or row[FORM] == "nhưng")
    return [list(part) for is_break, part in parts if not is_break]


def predicate_of(rows: list[Row]) -> int | None:
    tags = [row[UPOS] for row in rows]
    is_clause = tags[0] == "NOUN" and tags.count("ADJ") == 1 and not {"VERB", "AUX"} & set(tags)
    return tags.index("ADJ") if is_clause and not rows[0][DEPREL].startswith("obl") else None


def marked(parts: list[list[Row]], rows: list[Row]) -> Sentence:
    """The rows with the arcs of those parts that are clauses, and no others."""
    predicates = list(map(predicate_of, parts))
    for number, row in enumerate(rows, start=1):
        row[ID], row[HEAD], row[DEPREL] = str(number), UNKNOWN, UNKNOWN
    root = UNKNOWN if predicates[0] is None else parts[0][predicates[0]][ID]
    for part, place in zip(parts, predicates, strict=True):
        if place is not None:
            subject, predicate = part[0], part[place]
            subject[HEAD], subject[DEPREL] = predicate[ID], "nsubj"
            is_root = part is parts[0]
            predicate[HEAD], predicate[DEPREL] = ("0", "root") if is_root else (root, "conj")
    return Sentence(rows, ["# source = model-labelled"])


def new_reviews(
    clauses: list[list[Row]], count: int, generator: random.Random
) -> Iterator[Sentence]:
    for _ in range(count if clauses else 0):
        parts = []
        for clause in generator.choices(clauses, k=generator.choice([1, 2, 2, 3, 3, 4])):
            subject = generator.choice([clause, generator.choice(clauses)])[0]
            parts.append([list(row) for row in (subject, *clause[1:])])
            parts[-1][0][FORM] = subject[FORM].lower()
        rows = sum(parts, [])
        if generator.random() < 0.6:
            rows = [row for part in parts for row in (*part, list(COMMA))][:-1] + [list(STOP)]
            rows[0][FORM] = rows[0][FORM].capitalize()
        yield marked(parts, rows)


def mark_clauses(labelled: list[Sentence], reviews: int) -> list[Sentence]:
    """The sentences with the arcs of such clauses alone, and so many new reviews."""
    written = [sentence.rows for sentence in labelled]
    clauses = [part for rows in written for part in stretches(rows) if predicate_of(part)]
    new = list(new_reviews(clauses, reviews, random.Random(0)))
    # The written ones are few, and the only commands and chat, so each counts four times.
    copies = ([list(row) for row in rows] for rows in written * 4)
    return [marked(stretches(rows), rows) for rows in copies] + new
