"""The `evaluate` command."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..annotations.entities import has_entity_tags
from ..annotations.sentence import Sentence
from ..errors import InputError
from ..evaluation.entities import labels_in
from ..evaluation.reports import (
    Report,
    Treebanks,
    format_report,
    report_both,
    report_entities,
    report_pairs,
    report_trees,
)
from ..io.reading import list_files
from ..io.treebanks import read_treebank
from ..io.writing import check_outputs, open_output
from ..render.suffixes import check_suffix
from ..tasks.protocol import Task
from ..tasks.registry import TASKS, guess_task
from ..tasks.scoring import PUNCTUATION_TAGS
from .commands import add_command, say, tell
from .options import (
    AsJson,
    Encoding,
    GpuId,
    ModelName,
    NoRestore,
    PrecisionName,
    WordsFile,
    choice,
    flag,
    model_choice,
    needs_given_tags,
    output_option,
    refuse_together,
)

_ENTITIES = "entities"


def add_commands(app: typer.Typer) -> None:
    add_command(app, "evaluate", evaluate)


def _read_all(paths: list[str], encoding: str | None) -> Treebanks:
    files = [str(file) for path in paths for file in list_files(path) or [Path(path)]]
    if len(set(files)) < len(files):
        raise InputError(f"{max(files, key=files.count)} is given twice.")
    return {file: read_treebank(file, encoding) for file in files}


def _choose_task(name: str | None, gold: Treebanks, predicted: list[Task] | None) -> Task:
    """`predicted` holds the model's tasks, if there is a model."""
    sentences = sum(gold.values(), [])
    task = TASKS[name] if name else guess_task(sentences)
    if predicted and task not in predicted and not name:
        # A file may hold several kinds of annotation.
        task = next((other for other in predicted if other.scoring.is_in(sentences)), task)
    # A pipeline that only tags still gets the scores of its words and tags.
    if (
        predicted is not None
        and task not in predicted
        and (predicted or not task.scoring.aligns_words)
    ):
        raise InputError(f"The pipeline does not predict {task.name}.")
    return task


def _is_about_entities(name: str | None, gold: list[Sentence]) -> bool:
    """Whether they are all that is scored."""
    has_syntax = any(task.scoring.is_in(gold) for task in TASKS.values())
    if name != _ENTITIES and (name or has_syntax or not has_entity_tags(gold)):
        return False
    if not labels_in(gold):
        raise InputError(f"{gold[0].source}: no gold entities found.")
    return True


def _first_given(flags: dict[str, Any]) -> str | None:
    return next((name for name, value in flags.items() if value), None)


def evaluate(
    gold: Annotated[list[str], typer.Argument(help="Annotated files, or folders of them")],
    task: Annotated[
        str | None, choice([*TASKS, _ENTITIES], "--task", help="Default: what the files have")
    ] = None,
    system: Annotated[
        list[str] | None, typer.Option(metavar="FILE...", help="Parses, one for each gold file")
    ] = None,
    model: ModelName = None,
    precision: PrecisionName = None,
    gpu_id: GpuId = -1,
    words: WordsFile = None,
    no_restore: NoRestore = False,
    raw: Annotated[bool, flag("--raw", "Give the model the text, and not the words")] = False,
    typed: Annotated[bool, flag("--typed", "Like --raw, with punctuation attached")] = False,
    both: Annotated[bool, flag("--both", "Score on words and on raw text, and average")] = False,
    by_length: Annotated[bool, flag("--by-length", "Add scores by sentence length")] = False,
    respell: Annotated[str | None, choice(["lowercase", "no-diacritics"], "--respell")] = None,
    keep_tags: Annotated[bool, flag("--keep-tags", "Give the model the gold tags")] = False,
    ignore_tags: Annotated[
        list[str] | None,
        typer.Option(metavar="TAG...", help="Left out of brackets. Default: evalb's punctuation"),
    ] = None,
    as_json: AsJson = False,
    output: Annotated[str | None, output_option("Also write the JSON here")] = None,
    encoding: Encoding = None,
) -> None:
    """Score a pipeline, or its output: trees, graphs, brackets or entities."""
    from_text = {"--raw": raw, "--typed": typed, "--both": both}
    refuse_together(from_text | {"--by-length": by_length})
    check_outputs(
        [output] if output else [], inputs=[*gold, *(system or ()), *filter(None, [words])]
    )
    check_suffix(output or "", ["json"], "JSON")
    treebanks = _read_all(gold, encoding)
    gold_sentences = sum(treebanks.values(), [])
    entities_alone = _is_about_entities(task, gold_sentences)

    def choose(predicted: list[Task] | None) -> Task | None:
        """None for entities alone."""
        if entities_alone:
            if by_length:
                raise InputError("--by-length is for trees.")
            return None
        chosen = _choose_task(task, treebanks, predicted)
        option = _first_given(from_text | {"--by-length": by_length})
        if option and not chosen.scoring.aligns_words:
            raise InputError(
                f"{option} is for trees. For {chosen.name} by length, use analyze scores."
            )
        return chosen

    def score(chosen: Task | None, parses: list[list[Sentence]]) -> Report:
        if chosen is None:
            return report_entities(treebanks, parses)
        if chosen.scoring.aligns_words:
            report = report_trees(treebanks, parses, by_length)
        else:
            report = report_pairs(treebanks, parses, chosen, ignore_tags or PUNCTUATION_TAGS)
        if not task and labels_in(gold_sentences) and any(map(has_entity_tags, parses)):
            report[_ENTITIES] = report_entities(treebanks, parses)
        return report

    if system:
        others = {"--respell": respell, "--keep-tags": keep_tags, "--words": words}
        others["--no-restore"] = no_restore
        if option := _first_given({"--model": model} | from_text | others):
            raise InputError(f"{option} is for running a model, so it cannot go with --system.")
        files = [file for path in system for file in list_files(path)]
        if len(files) != len(treebanks):
            raise InputError(
                f"There are {len(treebanks)} gold files but {len(files)} system files."
            )
        report = score(choose(None), [read_treebank(file, encoding) for file in files])
    else:
        from ..evaluation import protocols
        from ..pipeline.inspection import finds_entities, missing_tags, tasks_of

        if (raw or typed) and keep_tags:
            raise InputError(
                "Raw text has no tags, so --keep-tags cannot go with --raw or --typed."
            )
        if words and not any(from_text.values()):
            raise InputError(
                "--words changes how text is split, so it needs --raw, --typed or --both."
            )
        nlp = model_choice(model, precision, gpu_id, words, no_restore).load()
        chosen = choose(tasks_of(nlp))
        if entities_alone and not finds_entities(nlp):
            raise InputError("The pipeline does not predict entities.")
        first = next(iter(treebanks.values()))[0]
        given = first.text() if raw or typed else first
        if not keep_tags and (keep_tags := needs_given_tags(missing_tags(nlp), given)):
            tell(
                "The pipeline predicts no tags of its own, so on gold words it reads the gold ones."
            )
        if respell:
            treebanks = {name: protocols.respell(s, respell) for name, s in treebanks.items()}
        reports = []
        if any(from_text.values()):
            parses = [protocols.parse_text(nlp, s, typed=typed) for s in treebanks.values()]
            reports.append(score(chosen, parses))
        if not (raw or typed):
            parse = partial(protocols.parse_gold_words, nlp, keep_tags=keep_tags)
            reports.append(score(chosen, list(map(parse, treebanks.values()))))
        report = report_both(*reports) if both else reports[0]
    text = json.dumps(report, indent=2)
    if output:
        with open_output(output) as file:
            print(text, file=file)
    say(text if as_json else format_report(report))
