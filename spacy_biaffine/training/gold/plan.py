"""Choose a run's train and dev sets from the treebanks that it names and the open ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...annotations.sentence import STYLE, Sentence, check_tree
from ...errors import InputError
from ...io.conllu import read_conllu
from ...io.treebanks import read_treebank
from ...packaging.assets import EARLIER_BATCHES, EVERYDAY_TEST, STORY, VTB, Asset
from .cleaning import Conventions, capitalise
from .overlap import HeldOut, SeenSentences
from .splitting import split_at_random

GOLD_CHOICES = ("auto", "standard", "all")
# The rest of the story, and of VTB's dev set, is held out.
_STORY_SENTENCES = 1200
_DEV_SHARES = (85, 15)


@dataclass
class Part:
    """What training takes from one file."""

    source: str
    sentences: list[Sentence]
    left_out: int = 0


@dataclass
class Gold:
    parts: list[Part]
    dev: list[Sentence]
    test: list[Sentence]
    # Every sentence that some score is taken on.
    held_out: list[Sentence]

    @property
    def train(self) -> list[Sentence]:
        return [sentence for part in self.parts for sentence in part.sentences]


@dataclass(frozen=True)
class Plan:
    train: Path
    dev: Path
    test: Path
    # Where the open treebanks are fetched to.
    folder: Path
    # "auto" adds the open gold to VTB's train set, and to no other.
    choice: str = "auto"

    def _is(self, path: Path, asset: Asset) -> bool:
        return path.resolve() == (self.folder / asset.path).resolve()

    @property
    def adds_open_gold(self) -> bool:
        is_ours = self._is(self.train, VTB["train"])
        return self.choice == "all" or (self.choice == "auto" and is_ours)

    @property
    def files(self) -> list[Path]:
        assets = [*VTB.values(), STORY, EVERYDAY_TEST, *EARLIER_BATCHES] * self.adds_open_gold
        added = (self.folder / asset.path for asset in assets)
        return list(dict.fromkeys([self.train, self.dev, self.test, *added]))

    def describe(self) -> list[str]:
        added = "yes" if self.adds_open_gold else "no"
        return [
            f"Train: {self.train}",
            f"Dev:   {self.dev}",
            f"Test:  {self.test}",
            f"Adds the open gold of UD Vietnamese-VTB and its source: {added}",
        ]

    def read(self) -> Gold:
        train, dev, test = map(read_treebank, (self.train, self.dev, self.test))
        gold = Gold([Part(str(self.train), train)], dev, test, dev + test)
        return self._add_open_gold(gold) if self.adds_open_gold else gold

    def _add_open_gold(self, given: Gold) -> Gold:
        def read(asset: Asset) -> list[Sentence]:
            return list(read_conllu(self.folder / asset.path))

        vtb = {name: read(asset) for name, asset in VTB.items()}
        conventions, story = Conventions(vtb["train"]), read(STORY)
        for sentence in vtb["dev"] + story:
            conventions.apply(sentence)
        dev_added, dev_rest = split_at_random(vtb["dev"], _DEV_SHARES)
        dev = dev_rest if self._is(self.dev, VTB["dev"]) else given.dev
        others = vtb["test"] + dev_rest + story[_STORY_SENTENCES:] + read(EVERYDAY_TEST)
        held_out = list({str(s): s for s in _trees(dev + given.test + others)}.values())
        forbidden = HeldOut(dev + given.test + others)

        def part(path: str, sentences: list[Sentence], style: str | None) -> Part:
            kept = [sentence for sentence in _trees(sentences) if not forbidden.repeat(sentence)]
            for sentence in kept:
                sentence.set_metadata(STYLE, style)
            return Part(str(self.folder / path), kept, len(sentences) - len(kept))

        # Text to parse gets the unmarked style, which is that of the train set that was named.
        is_ours = self._is(self.train, VTB["train"])
        vtb_style = None if is_ours else "vtb"
        parts = [
            *([] if is_ours else given.parts),
            part(VTB["train"].path, vtb["train"], vtb_style),
            part(VTB["dev"].path, dev_added, "dev"),
            part(STORY.path, story[:_STORY_SENTENCES], "story"),
        ]
        seen = SeenSentences(given.train + vtb["train"] + vtb["dev"] + story + others)
        for batch in EARLIER_BATCHES:
            sentences, new = read(batch), []
            for sentence in sentences:
                conventions.apply(sentence)
                capitalise(sentence)
                sentence.set_metadata("text", sentence.text())
                if not seen.repeat(sentence):
                    seen.add(sentence)
                    new.append(sentence)
            # Only the first was in a release of UD, and has the style of its train set.
            parts.append(
                part(batch.path, new, vtb_style if batch is EARLIER_BATCHES[0] else "early")
            )
            parts[-1].left_out += len(sentences) - len(new)
        return Gold(parts, dev, given.test, held_out)


def _trees(sentences: Iterable[Sentence]) -> list[Sentence]:
    """The story never went through UD's validation."""
    trees = []
    for sentence in sentences:
        try:
            trees.append(check_tree(sentence))
        except InputError:
            continue
    return trees
