"""Check files of trees in the one-line notation, and name every fault."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from tree_notation import Tree, align, parse_trees, placed_lines, read_sheet, split_number

from spacy_biaffine import InputError
from spacy_biaffine.cli.commands import say, tell
from spacy_biaffine.cli.main import run_script
from spacy_biaffine.tasks.trees import validity
from spacy_biaffine.tasks.trees.validity import RELATIONS, TAGS

# Those of VTB's train set.
LABELS = """
acl acl:relcl acl:subj acl:tmod acl:tonp advcl advcl:objective advmod advmod:adj advmod:dir
advmod:neg amod appos appos:nmod aux aux:pass case cc ccomp clf clf:det compound compound:adj
compound:amod compound:apr compound:atov compound:dir compound:pron compound:prt compound:redup
compound:svc compound:verbnoun compound:vmod compound:z conj cop csubj csubj:asubj csubj:pass
csubj:vsubj dep det det:pmod discourse dislocated fixed flat flat:date flat:name flat:number
flat:redup flat:time iobj list mark mark:pcomp nmod nmod:poss nsubj nsubj:nn nsubj:pass nsubj:xsubj
nummod obj obl obl:about obl:adj obl:agent obl:comp obl:iobj obl:tmod obl:with parataxis punct root
vocative xcomp xcomp:adj xcomp:vcomp
""".split()

# A word's number, and what is wrong with it.
Faults = Iterator[tuple[int, str]]


def _shape_faults(tree: Tree) -> Faults:
    heads = {n: word.head for n, word in enumerate(tree, 1) if word.head <= len(tree)}
    roots = [n for n, head in heads.items() if not head]
    if not roots:
        yield 1, "the sentence has no root"
    yield from ((n, f"is a second root, after {roots[0]}") for n in roots[1:])
    for n, word in enumerate(tree, 1):
        if n not in heads:
            yield n, f"there is no word {word.head}"
        if (word.label == "root") != (word.head == 0):
            yield n, "head 0 and the label root go together"
        path = [n]
        while (above := heads.get(path[-1])) and above not in path:
            path.append(above)
        if above == n == min(path):
            yield n, f"is in the cycle {' > '.join(map(str, [*path, n]))}"
    for first, second in combinations(heads.items(), 2):
        (a, b), (c, d) = sorted([sorted(first), sorted(second)])
        if a < c < b < d:
            yield first[0], f"its arc from {first[1]} crosses that of {second[0]} from {second[1]}"


def _label_faults(tree: Tree) -> Faults:
    """The rules of UD that the parser keeps to, from its own tables."""
    relations, tags = {}, {}
    for n, word in enumerate(tree, 1):
        if word.tag in TAGS:
            tags[n] = TAGS.index(word.tag)
        else:
            yield n, f"{word.tag} is not a tag"
        if word.label in LABELS:
            relations[n] = RELATIONS.index(word.label.partition(":")[0])
        else:
            yield n, f"{word.label} is not a label of VTB's train set"
    for n, relation in relations.items():
        _, tag, head, label = tree[n - 1]
        if n in tags and not validity._SUITS[relation, tags[n]]:
            yield n, f"{tag} cannot be {label}"
        if not validity._MAY_GO[int(head > n), relation]:
            yield n, f"{label} must follow its head"
        if head not in relations:
            continue
        above = relations[head]
        if not validity._MAY_HEAD[above, relation]:
            yield n, f"{label} cannot hang from {head}, which is {tree[head - 1].label}"
        sisters = {m: other for m, other in relations.items() if tree[m - 1].head == head}
        for name, kind in {"subject": validity._SUBJECTS, "object": validity._OBJECTS}.items():
            if kind[relation] and any(kind[other] for m, other in sisters.items() if m < n):
                yield n, f"is a second {name} of {head}"
        is_nominal = head in tags and validity._NOMINALS[tags[head]] and validity._ARGUMENTS[above]
        is_clause = validity._MAKE_A_CLAUSE[list(sisters.values())].any()
        if RELATIONS[relation] == "obl" and is_nominal and not is_clause:
            yield n, f"{label} cannot hang from the noun {head}: use nmod"


def tree_faults(trees: list[Tree]) -> Iterator[str]:
    for index, tree in enumerate(trees, 1):
        sentence = f"sentence {index}, " if len(trees) > 1 else ""
        for n, fault in sorted([*_shape_faults(tree), *_label_faults(tree)]):
            yield f"{sentence}{n}:{tree[n - 1].form}: {fault}"


def refuse(faults: list[str]) -> None:
    for fault in faults:
        tell(fault)
    if faults:
        raise InputError(f"Faults: {len(faults)}.")


def read_checked(
    paths: list[Path], texts: dict[str, tuple[str, str]] | None = None
) -> list[tuple[str, list[Tree]]]:
    """Each line's number and trees. With the `texts` of a sheet, each line must answer one."""
    entries, faults = [], []
    places: dict[str, str] = {}
    for place, line in (placed for path in paths for placed in placed_lines(path)):
        number, notation = split_number(line)
        found = []
        if (first := places.setdefault(number if texts and number else notation, place)) != place:
            found.append(f"repeats {first}")
        try:
            trees = parse_trees(notation)
            found += tree_faults(trees)
            if texts is not None:
                if number not in texts:
                    raise InputError("the line must start with the number of a text of the sheet")
                align(trees, texts[number][1])
            entries.append((number, trees))
        except InputError as error:
            found += str(error).splitlines()
        faults += [f"{place}: {f'text {number}, ' if number else ''}{fault}" for fault in found]
    refuse(faults)
    return entries


def main(files: list[Path], sheet: Path | None = None) -> None:
    """With a `sheet`, the words must also spell its texts."""
    entries = read_checked(files, read_sheet(sheet) if sheet else None)
    sizes = [len(tree) for _, trees in entries for tree in trees]
    say(f"No faults in {len(entries):,} texts, {len(sizes):,} trees and {sum(sizes):,} words.")


if __name__ == "__main__":
    run_script(main)
