"""Time one system in this fresh process, and print the figures as JSON.

Usage: measure.py SYSTEM MODEL. It prints its loading time, then answers each line of standard
input, a JSON object that holds "paragraphs", "sentences" and "reviews".
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Stages = dict[str, Callable[[list[Any]], list[Any]]]


def load_system(system: str, model: str) -> tuple[Callable[[str], Any], Stages]:
    """A function that parses one text, and the stages that take a list of texts to trees."""
    if system == "udpipe":
        from ufal import udpipe

        weights = udpipe.Model.load(model)
        pipeline = udpipe.Pipeline(weights, "tokenize", "", "", "conllu")
        pipeline.weights = weights  # The pipeline does not keep its model alive.
        return pipeline.process, {"all": lambda texts: list(map(pipeline.process, texts))}
    if system == "spacy":
        import catalogue

        # spaCy imports every plugin on the machine. Its own pipeline must not pay for ours.
        catalogue.Registry._get_entry_points = lambda registry: []  # type: ignore[method-assign]
        import spacy

        nlp = spacy.load(model)
    else:
        import spacy_biaffine

        nlp = spacy_biaffine.load(model or None, precision=None if system == "default" else system)
    stages: Stages = {"tokenizer": lambda texts: list(nlp.pipe(texts, disable=nlp.pipe_names))}
    for name, pipe in nlp.pipeline:
        stages[name] = lambda docs, pipe=pipe: list(pipe.pipe(docs, batch_size=nlp.batch_size))
    return nlp, stages


def peak_megabytes() -> float:
    # On Linux, getrusage would include the peak of the process that started this one.
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1.024e-3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def main(system: str, model: str) -> None:
    loading, (parse, stages) = timed(load_system, system, model)
    # Loading ends with the first parse, since both sides leave work until then.
    print(json.dumps(loading + timed(parse, "Xin chào các bạn.")[0]), flush=True)
    for job in map(json.loads, sys.stdin):
        items, seconds = job["paragraphs"], {}
        for name, stage in stages.items():
            seconds[name], items = timed(stage, items)
        latencies = [timed(parse, sentence)[0] for sentence in job["sentences"]]
        items, reviews = job["reviews"], 0.0
        for stage in stages.values():
            spent, items = timed(stage, items)
            reviews += spent
        figures = {"stages": seconds, "latencies": latencies, "reviews": reviews}
        figures["memory"] = peak_megabytes()
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
