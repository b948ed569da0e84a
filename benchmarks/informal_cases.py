"""Check a parse against a case of `tests/inputs/everyday.jsonl` or `informal.jsonl`."""

from typing import Any

from spacy.tokens import Doc


def _has_clause(doc: Doc, wanted: dict[str, Any]) -> bool:
    return any(
        all(str(getattr(clause, key)) == str(value) for key, value in wanted.items())
        for clause in doc._.clauses
    )


def faults(case: dict[str, Any], doc: Doc) -> list[str]:
    """The keys of the case whose values the Doc does not have."""
    sentences = [s for s in doc.sents if not all(token.is_space for token in s)]
    arcs = {(token.text, token.dep_.partition(":")[0], token.head.text) for token in doc}
    checks = {
        "words": lambda words: set(words) <= {token.text for token in doc},
        "sentences": lambda count: len(sentences) == count,
        "starts": lambda words: set(words) <= {sentence[0].text for sentence in sentences},
        "pos": lambda tags: tags.items() <= {t.text: t.pos_ for t in doc}.items(),
        "norm": lambda norms: all(
            {t.norm_ for t in doc if t.text == w} == {norms[w]} for w in norms
        ),
        "arcs": lambda wanted: set(map(tuple, wanted)) <= arcs,
        "clauses": lambda clauses: all(_has_clause(doc, wanted) for wanted in clauses),
    }
    return [key for key, check in checks.items() if key in case and not check(case[key])]
