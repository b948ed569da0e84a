"""Train and score the joint model's ablations, and print them as a Markdown table."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from spacy_biaffine.cli.commands import without_quotes
from spacy_biaffine.render.tables import Table

CONFIG = Path(__file__).parent.parent / "configs" / "joint.cfg"
MODEL = "components.biaffine_parser.model"

# Where every row departs from the paper's setting, to fit in minutes on one core.
REDUCED = {
    f"{MODEL}.encoder.width": 200,
    f"{MODEL}.encoder.depth": 2,
    f"{MODEL}.arc_scorer.width": 256,
    f"{MODEL}.label_scorer.width": 64,
    f"{MODEL}.features.features.bert.feature.depth": 8,
    "training.batcher.size": 32,
    "training.optimizer.learn_rate": 0.003,
    "training.optimizer.warmup_steps": 30,
}
ROWS = {
    "BiAF baseline": {"options.without": ["elmo", "bert"]},
    "Joint": {},
    "Lowercase": {"options.lowercase": True},
    "Without ELMo": {"options.without": ["elmo"]},
    "Without BERT": {"options.without": ["bert"]},
    "Self-attention": {
        f"{MODEL}.encoder.@architectures": "spacy_biaffine.SelfAttention.v1",
        f"{MODEL}.encoder.width": 256,
        f"{MODEL}.encoder.depth": 3,
        f"{MODEL}.encoder.dropout": 0.2,
        "training.optimizer.learn_rate": 0.002,
    },
}


def run(*arguments: object) -> None:
    status = subprocess.run([sys.executable, "-m", *map(str, arguments)]).returncode
    if status:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "dev", "test", "vectors", "elmo", "encoder"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--output", type=Path, required=True, help="finished rows here are kept")
    parser.add_argument("--steps", type=int, default=400)
    arguments = vars(parser.parse_args(without_quotes(sys.argv[1:])))
    common = {
        **REDUCED,
        **{f"paths.{key}": arguments[key] for key in ("train", "dev", "vectors", "elmo")},
        "options.encoder": arguments["encoder"] or "FacebookAI/xlm-roberta-base",
        **dict.fromkeys(
            ["training.max_steps", "training.eval_frequency", "training.optimizer.steps"],
            arguments["steps"],
        ),
        # The last step is the model, so dev only shows that training works.
        "corpora.dev.limit": 100,
    }
    table = Table("", ["Model", "Gold words UAS / LAS", "Raw UAS / LAS", "Mean"], [], digits=1)
    for name, changes in ROWS.items():
        folder = arguments["output"] / name.lower().replace(" ", "-")
        scores = folder / "scores.json"
        if not scores.exists():
            overrides = [
                f"--{key}={json.dumps(value)}" for key, value in (common | changes).items()
            ]
            run("spacy", "train", CONFIG, "--output", folder, *overrides)
            model = ("--model", folder / "model-last")
            run(
                "spacy_biaffine",
                "evaluate",
                arguments["test"],
                "--both",
                *model,
                "--output",
                scores,
            )
        report = json.loads(scores.read_text())
        cells = [
            "{UAS:.1f} / {LAS:.1f}".format(**report[key]["total"]) for key in ("conllu", "raw")
        ]
        table.rows.append([name, *cells, report["average"]["Average"]])
    print(table.markdown())


if __name__ == "__main__":
    main()
