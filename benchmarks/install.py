"""The default install against this one: packages, size, start-up, memory and parses.

Start-up is from the start of a process on one thread to the end of its first parse. Memory is the
peak after `nlp.pipe` over newstest2019, a sentence to a Doc.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import time
from pathlib import Path

from compare import ONE_THREAD, spread
from environments import light_python, megabytes_on_disk
from public_data import asset

HEAVY = ("torch", "transformers", "sklearn")
PROGRAM = f"""
import importlib.util, sys
import spacy_biaffine
from measure import peak_megabytes
nlp = spacy_biaffine.load()
nlp("Xin chào các bạn.")
print(peak_megabytes(), flush=True)
if sys.argv[1:]:
    for _ in nlp.pipe(open(sys.argv[1], encoding="utf-8")):
        pass
    print(peak_megabytes(), *filter(importlib.util.find_spec, {HEAVY}))
"""
OPTIONS = {"cwd": Path(__file__).parent, "env": os.environ | ONE_THREAD}


def start_up(python: Path) -> float:
    start = time.perf_counter()
    with subprocess.Popen([python, "-c", PROGRAM], stdout=subprocess.PIPE, **OPTIONS) as process:
        process.stdout.readline()
        return time.perf_counter() - start


def parses(python: Path, text: Path) -> str:
    command = [python, "-m", "spacy_biaffine", "parse", text, "--probabilities"]
    return hashlib.sha256(subprocess.check_output(command, **OPTIONS)).hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--folder", type=Path, default=Path("training/peers"))
    arguments = parser.parse_args()
    news = asset("news").resolve()
    pythons = {
        "Light": light_python(arguments.folder / "light"),
        "Full": Path(sys.executable),
    }
    rounds = [list(map(start_up, pythons.values())) for _ in range(arguments.repeats + 1)][1:]
    print("| Install | Heavy packages | Installed MB | Start-up, s | MB at first parse | Peak MB |")
    print("| --- " * 6 + "|")
    for (name, python), seconds in zip(pythons.items(), zip(*rounds, strict=True), strict=True):
        output = subprocess.check_output([python, "-c", PROGRAM, news], text=True, **OPTIONS)
        first, peak, *heavy = output.split()
        size = megabytes_on_disk(python.parent.parent)
        cells = ", ".join(heavy) or "none", f"{size:,.0f}", spread(list(seconds), digits=2)
        print(f"| {name} | {' | '.join(cells)} | {float(first):.0f} | {float(peak):.0f} |")
    if parses(pythons["Light"], news) != parses(pythons["Full"], news):
        sys.exit("The light install parses differently.")
    print("\nThe light and the full install give the same CoNLL-U.")


if __name__ == "__main__":
    main()
