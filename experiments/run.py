"""Run one step of this folder's project from the checkout, for the main project's workflows.

Usage: run.py NAME=VALUE... STEP. A project's own steps always run in its folder, where the user's
relative paths would be wrong.
"""

import sys
from pathlib import Path

from weasel.cli.run import check_rerun, run_commands, update_lockfile
from weasel.util import load_project_config

from spacy_biaffine.cli.commands import without_quotes


def main(*arguments: str) -> None:
    *assignments, name = without_quotes(arguments)
    overrides = {f"vars.{k}": v for k, v in (a.split("=", 1) for a in assignments)}
    project = load_project_config(Path(__file__).parent, overrides=overrides | {"vars.root": "."})
    step = next(step for step in project["commands"] if step["name"] == name)
    # Under another name, since the step that called this has the same.
    step["name"] = f"experiments/{name}"
    if check_rerun(Path.cwd(), step):
        run_commands(step["script"])
        update_lockfile(Path.cwd(), step)


if __name__ == "__main__":
    main(*sys.argv[1:])
