"""Ask UD's own validator about parses. It is under the GPL, so the package never calls it."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language

from spacy_biaffine.pipeline.annotating import doc_sentences


def validator_faults(nlp: Language, texts: Iterable[str]) -> list[list[str]]:
    """For each sentence of the parsed texts, its errors up to level 3."""
    parsed = [sentence for doc in nlp.pipe(texts) for sentence in doc_sentences(doc)]
    for number, sentence in enumerate(parsed):
        sentence.comments = [f"# sent_id = {number}", f"# text = {sentence.text()}"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "parsed.conllu")
        path.write_text("".join(map(str, parsed)), encoding="utf-8")
        validator = Path(sys.executable).with_name("udvalidate")
        command = [validator, "--lang", "vi", "--level", "3", "--max-err", "0", path]
        report = subprocess.run(command, capture_output=True, text=True).stderr
    assert "*** PASSED ***" in report or "*** FAILED ***" in report, report
    faults: list[list[str]] = [[] for _ in parsed]
    for line in report.splitlines():
        if "WARNING" not in line and (sentence := re.search(r"Sent (\d+)", line)):
            faults[int(sentence[1])].append(line)
    return faults
