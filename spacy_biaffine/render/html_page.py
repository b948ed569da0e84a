"""One self-contained page of parses, drawn with displaCy."""

from html import escape

from ..annotations.edges import Edge, read_edges
from ..annotations.entities import read_entities
from ..annotations.glossary import ENTITY_MEANINGS, MEANINGS
from ..annotations.items import NUMBER, PROBABILITY
from ..annotations.sentence import (
    DEPREL,
    FORM,
    HEAD,
    UPOS,
    XPOS,
    Sentence,
    has_space_after,
    misc_value,
    tag_of,
)
from ..io.penn import read_brackets
from ..text.controls import visible

_DOUBTFUL = 0.5
HEADER = f"""<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Parses</title>
<style>
body {{ font-family: system-ui, sans-serif; margin: 1.5rem; color: #1a1a1a; background: white }}
figure {{ margin: 2rem 0 }}
figcaption {{ font-weight: 600; margin-bottom: 0.5rem; overflow-wrap: anywhere }}
mark {{ background: #fdecc8; border-radius: 0.25em; padding: 0 0.2em }}
mark small {{ margin-left: 0.3em; font-size: 0.65em; color: #555 }}
figure div {{ overflow-x: auto }}
.displacy-tag {{ font-size: 0.75em; fill: #555 }}
.displacy-label {{ letter-spacing: 0.12em }}
.doubtful {{ color: #c2410c }}
.doubtful .displacy-arc {{ stroke-dasharray: 5 4 }}
</style>
</head>
<body>
<p><span class="doubtful">Dashed arcs</span> have a probability below {_DOUBTFUL}.
Point at an arc or a word to see its probability and what its label means.</p>
"""
FOOTER = "</body>\n</html>\n"


def _text(value: str) -> str:
    return escape(visible(value))


def draw_figure(sentence: Sentence) -> str:
    """The sentence's tree. Without one, its brackets or its graph."""
    if all(row[HEAD].isdecimal() for row in sentence.words):
        edges = [
            Edge(int(row[HEAD]) - 1 if int(row[HEAD]) else None, index, row[DEPREL])
            for index, row in enumerate(sentence.words)
        ]
        drawing = _draw_edges(sentence.words, edges)
    elif tree := read_brackets(sentence):
        drawing = f"<pre>{_text(tree.pretty())}</pre>"
    else:
        drawing = _draw_edges(sentence.nodes, read_edges(sentence))
    caption = f"<figcaption>{_mark_entities(sentence)}</figcaption>"
    return f"<figure>{caption}<div>{drawing}</div></figure>\n"


def _mark_entities(sentence: Sentence) -> str:
    if not (entities := read_entities(sentence)):
        return _text(sentence.text())
    words = [_text(row[FORM]) for row in sentence.words]
    for start, end, label in entities:
        words[start] = f'<mark title="{_text(ENTITY_MEANINGS.get(label, label))}">{words[start]}'
        words[end - 1] += f"<small>{_text(label)}</small></mark>"
    spaces = (" " * has_space_after(row) for row in sentence.words)
    return "".join(map(str.__add__, words, spaces)).strip()


def _draw_edges(rows: list[list[str]], edges: list[Edge]) -> str:
    from spacy.displacy.render import DependencyRenderer

    chances = [misc_value(row, PROBABILITY) for row in rows]
    arcs = [edge for edge in edges if edge.head is not None]
    tops = {edge.dependent for edge in edges if edge.head is None}

    def mark(markup: str, word: int | None, *terms: str) -> str:
        """Show the terms' meanings on hover, and the probability of the arc to `word`."""
        chance = None if word is None else chances[word]
        lines = [] if chance is None else [f"{float(chance):.2f}"]
        lines += [_text(f"{term}: {MEANINGS[term]}") for term in terms if term in MEANINGS]
        kind = ' class="doubtful"' if chance is not None and float(chance) < _DOUBTFUL else ""
        return f"<g{kind}><title>{'&#10;'.join(lines)}</title>{markup}</g>" if lines else markup

    class Renderer(DependencyRenderer):
        def render_word(self, text: str, tag: str, lemma: str | None, i: int) -> str:
            markup = super().render_word(text, tag, lemma, i)
            return mark(markup, i if i in tops else None, rows[i][UPOS], rows[i][XPOS])

        def render_arrow(self, label: str, start: int, end: int, direction: str, i: int) -> str:
            markup = super().render_arrow(label, start, end, direction, i)
            return mark(markup, arcs[i].dependent, arcs[i].label)

    widest = max([*(9 * len(row[FORM]) for row in rows), *(11 * len(arc.label) for arc in arcs)])
    distance = min(max(widest + 30, 120), 260)
    options = {"distance": distance, "offset_x": distance // 2, "word_spacing": 24}
    # displaCy escapes the words, but not tags and labels.
    return Renderer({**options, "font": "inherit"}).render_svg(
        f"s{NUMBER}",
        [
            {"text": visible(row[FORM]), "tag": _text(tag_of(row)) + " · root" * (index in tops)}
            for index, row in enumerate(rows)
        ],
        [
            {
                "start": min(head or 0, dependent),
                "end": max(head or 0, dependent),
                "label": _text(label),
                "dir": "left" if dependent < (head or 0) else "right",
            }
            for head, dependent, label in arcs
        ],
    )
