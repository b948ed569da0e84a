"""Have a teacher pipeline label raw text, for a small pipeline to learn from."""

import hashlib
import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language

from ..errors import InputError
from ..formats.conllu import FORM, Sentence
from ..formats.files import file_checksum, open_output
from ..formats.inputs import Passage
from ..pipeline.annotating import annotate
from ..text.normalize import normalize_word, strip_diacritics
from .raw_text import format_segmented, read_segmented

SENTENCES_PER_SHARD = 2000
_SHORTEST, _LONGEST = 4, 70
_MANIFEST = ".manifest.json"


def match_key(words: Iterable[str]) -> str:
    """Equal for sentences that differ only in spacing, punctuation, case or diacritics."""
    return "".join(filter(str.isalnum, strip_diacritics(normalize_word(" ".join(words))).lower()))


def _is_prose(words: list[str]) -> bool:
    if not _SHORTEST <= len(words) <= _LONGEST or words[-1] not in (".", "!", "?", '"', "...", ")"):
        return False
    return sum(word.islower() for word in words) >= 0.55 * len(words)


def select_sentences(
    texts: Sequence[Path], held_out: Iterable[Sentence], words: int, like: Iterable[Sentence] = ()
) -> list[list[str]]:
    """About `words` words of distinct prose, taking from each file in turn what is still needed.

    With `like`, sentences whose vocabulary resembles that treebank's are preferred.
    """
    taken = {match_key(row[FORM] for row in sentence.words) for sentence in held_out}
    wanted = Counter(normalize_word(row[FORM]).lower() for s in like for row in s.words)
    generator = random.Random(0)
    chosen = []
    for text in texts:
        candidates = list(filter(_is_prose, read_segmented(text)))
        generator.shuffle(candidates)
        if wanted:
            candidates.sort(key=_resemblance(wanted, candidates, generator), reverse=True)
        for sentence in candidates:
            if words <= 0:
                break
            if (key := match_key(sentence)) not in taken:
                taken.add(key)
                chosen.append(sentence)
                words -= len(sentence)
    generator.shuffle(chosen)
    return chosen


def _resemblance(
    wanted: Counter[str], candidates: list[list[str]], generator: random.Random
) -> Callable[[list[str]], float]:
    """The mean chance that a word comes from the treebank and not the text, plus some noise."""
    found = Counter(word.lower() for sentence in candidates for word in sentence)
    ratio = found.total() / wanted.total()
    chance = {w: ratio * wanted[w] / (ratio * wanted[w] + count) for w, count in found.items()}
    return lambda words: (
        sum(chance[w.lower()] for w in words) / len(words) + generator.gauss(0, 0.03)
    )


def label_shards(nlp: Language, sentences: list[list[str]], output: Path) -> Iterator[Path]:
    """Write the shards that are still missing, each atomically, and yield their paths."""
    _check_same_job(nlp, sentences, output)
    for number, start in enumerate(range(0, len(sentences), SENTENCES_PER_SHARD)):
        shard = output / f"{number:05}.conllu"
        batch = sentences[start : start + SENTENCES_PER_SHARD]
        if shard.exists():
            continue
        passages = (Passage(format_segmented(words), "tokens", str(shard)) for words in batch)
        with open_output(shard) as file:
            for sentence in annotate(nlp, passages):
                for row in sentence.rows:
                    row[FORM] = normalize_word(row[FORM])
                sentence.comments = ["# source = model-labelled"]
                file.write(str(sentence))
        yield shard


def _check_same_job(nlp: Language, sentences: list[list[str]], output: Path) -> None:
    weights = sorted(Path(nlp.path or "").glob("*/model"))
    job = {
        "teacher": [file_checksum(path) for path in weights],
        "text": hashlib.sha256(json.dumps(sentences).encode()).hexdigest(),
    }
    manifest = output / _MANIFEST
    output.mkdir(parents=True, exist_ok=True)
    if not manifest.exists():
        with open_output(manifest) as file:
            json.dump(job, file)
    elif json.loads(manifest.read_text()) != job:
        raise InputError(f"{output} was labelled by another teacher or from other text. Delete it.")
