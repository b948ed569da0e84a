"""Have a teacher pipeline label raw text, for a small pipeline to learn from."""

import hashlib
import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language

from ..annotations.items import Passage
from ..annotations.sentence import FORM
from ..io.reading import file_checksum
from ..io.resumable import resumable_folder
from ..pipeline.annotating import annotate
from ..progress import progress
from ..render.outputs import write_treebanks
from ..text.normalize import normalize_word
from ..text.segmenting import format_segmented
from .raw_text import match_key, read_segmented

MODEL_LABELLED = "# source = model-labelled"
SENTENCES_PER_SHARD = 2000
_SHORTEST, _LONGEST = 4, 70
_MANIFEST = ".manifest.json"


def is_prose(words: list[str]) -> bool:
    if not _SHORTEST <= len(words) <= _LONGEST or words[-1] not in (".", "!", "?", '"', "...", ")"):
        return False
    return sum(word.islower() for word in words) >= 0.55 * len(words)


def select_sentences(
    texts: Sequence[Path], held_out: Iterable[list[str]], words: int, like: Iterable[list[str]] = ()
) -> list[list[str]]:
    """About `words` words of distinct prose, taking from each file in turn what is still needed.

    With `like`, sentences whose vocabulary resembles that treebank's are preferred.
    """
    taken = set(map(match_key, held_out))
    wanted = Counter(normalize_word(word).lower() for sentence in like for word in sentence)
    generator = random.Random(0)
    chosen: list[list[str]] = []
    for text in texts:
        candidates = list(filter(is_prose, read_segmented(text)))
        generator.shuffle(candidates)
        needed = words - sum(map(len, chosen))
        chosen += (candidates[n] for n in take_new(candidates, taken, needed, wanted, generator))
    generator.shuffle(chosen)
    return chosen


def take_new(
    candidates: list[list[str]],
    taken: set[str],
    words: float,
    wanted: Counter[str],
    generator: random.Random,
) -> Iterator[int]:
    """The places of about `words` words of candidates whose keys `taken` lacks, and then gains.

    Those with a vocabulary like the `wanted` one, if there is any, come first.
    """
    places = list(range(len(candidates)))
    if wanted:
        score = _resemblance(wanted, candidates, generator)
        places.sort(key=lambda place: score(candidates[place]), reverse=True)
    for place in places:
        if words <= 0:
            return
        if (key := match_key(candidates[place])) not in taken:
            taken.add(key)
            words -= len(candidates[place])
            yield place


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
    """Write the shards that are still missing, and yield their paths."""
    identity = {
        "teacher": [file_checksum(path) for path in sorted(Path(nlp.path or "").glob("*/model"))],
        "text": hashlib.sha256(json.dumps(sentences).encode()).hexdigest(),
    }
    with resumable_folder(output, output / _MANIFEST, identity, "*.conllu*"):
        starts = range(0, len(sentences), SENTENCES_PER_SHARD)
        shards = {
            output / f"{number:05}.conllu": sentences[start : start + SENTENCES_PER_SHARD]
            for number, start in enumerate(starts)
        }
        done = sum(len(part) for shard, part in shards.items() if shard.exists())
        with progress("Labelling", len(sentences), unit="sentences", done=done) as shown:
            for shard, part in shards.items():
                if not shard.exists():
                    _label_shard(nlp, part, shard, shown.update)
                    shown.clear()
                    yield shard


def _label_shard(
    nlp: Language, sentences: list[list[str]], shard: Path, on_sentence: Callable[[], object]
) -> None:
    passages = (Passage(format_segmented(words), "tokens", str(shard)) for words in sentences)
    labelled = []
    for sentence in annotate(nlp, passages):
        on_sentence()
        labelled.append(sentence)
        for row in sentence.rows:
            row[FORM] = normalize_word(row[FORM])
        sentence.comments = [MODEL_LABELLED]
    write_treebanks([(shard, labelled)])
