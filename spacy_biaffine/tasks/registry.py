"""The tasks. A new one is listed here, and gets its factory in `pipeline/factories.py`."""

from collections.abc import Sequence

from ..annotations.sentence import Sentence
from .brackets.task import BracketTask
from .graphs.task import GraphTask
from .protocol import Task
from .trees.task import TreeTask

# A treebank that has several kinds of annotation counts as the first of them.
_ALL: list[Task] = [TreeTask(), BracketTask(), GraphTask()]
TASKS = {task.name: task for task in _ALL}
TASKS_BY_FACTORY = {task.factory: task for task in _ALL}


def guess_task(gold: Sequence[Sentence]) -> Task:
    return next((task for task in _ALL if task.scoring.is_in(gold)), _ALL[0])
