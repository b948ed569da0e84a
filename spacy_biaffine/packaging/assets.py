"""The public data that the workflows train on: where each file lies, and its checksum."""

import hashlib
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..io.reading import OnRead, file_checksum, open_bytes


def read_articles(archive: Path, on_read: OnRead | None = None) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the files in the archive's `viwiki` folder."""
    try:
        with open_bytes(archive, on_read) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                folder, _, name = member.name.rpartition("/")
                if folder.split("/")[-1] == "viwiki" and (file := tar.extractfile(member)):
                    yield name, file.read()
    except (tarfile.TarError, InputError):
        raise InputError(f"{archive}: not a readable tar archive. Fetch it again.") from None


def articles_checksum(archive: Path) -> str:
    """GitHub's archives are not stable byte for byte, so this covers the articles alone."""
    digests = sorted(hashlib.sha256(content).digest() for _, content in read_articles(archive))
    return hashlib.sha256(b"".join(digests)).hexdigest()


@dataclass(frozen=True)
class Asset:
    path: str
    url: str
    sha256: str
    checksum: Callable[[Path], str] = file_checksum

    def matches(self, path: Path) -> bool:
        try:
            return self.checksum(path) == self.sha256
        except InputError:
            return False


_RAW = "https://raw.githubusercontent.com"
_UD = f"{_RAW}/UniversalDependencies"
_VTB = f"{_UD}/UD_Vietnamese-VTB/4216d3aed0fa8a11d61284df0776a8a17d7fe6aa"


def _vtb(split: str, sha256: str) -> Asset:
    name = f"vi_vtb-ud-{split}.conllu"
    return Asset(f"vtb/{name}", f"{_VTB}/{name}", sha256)


def _vtb_extra(name: str, sha256: str) -> Asset:
    return Asset(f"vtb-extra/{name}", f"{_VTB}/not-to-release/{name}", sha256)


def _vtb_earlier(name: str, commit: str, sha256: str) -> Asset:
    """What the dev file held at an older commit."""
    url = f"{_UD}/UD_Vietnamese-VTB/{commit}/vi_vtb-ud-dev.conllu"
    return Asset(f"vtb-earlier/{name}.conllu", url, sha256)


def _ewt(split: str, sha256: str) -> Asset:
    name = f"en_ewt-ud-{split}.conllu"
    commit = "15d613d8447b3478787d4c278730a1e48a945efb"
    return Asset(f"graphs/{name}", f"{_UD}/UD_English-EWT/{commit}/{name}", sha256)


def _on_github(path: str, folder: str, sha256: str) -> Asset:
    return Asset(path, f"{_RAW}/{folder}/{Path(path).name}", sha256)


_LAW = (
    "undertheseanlp/resources/cbdb3c3ac065d49bd047dc55ad173181f9e846e3/"
    "resources/CP_Vietnamese-VLC/corpus"
)
VTB = {
    "train": _vtb("train", "1df180722db99b724f7368aca50597133bee28606de3394cd8d12a57da89978d"),
    "dev": _vtb("dev", "0b779257b9225575b3b30e15d64cc4ef9945a77f8cceb9f92d794b483a2752dd"),
    "test": _vtb("test", "abc1b0ea98661bbb494a8c0da123ba2fe1a3ef71322c380fe66468884d9b4285"),
}
STORY = _vtb_extra(
    "vi_vtb-ud-dev-1.conllu", "3959f1d445084cd850da1b3d311e1e06ac7916f5ff001117798a9137911bce3a"
)
EVERYDAY_TEST = _vtb_extra(
    "NewTest.conllu", "cde93a06a01f0cf9610c7ecf35abddabf349a598ed9058552d20915327787d31"
)
EARLIER_BATCHES = [
    _vtb_earlier(
        "r2.11-dev",
        "089c06d6271f7e99124a45b4c8aa5299cb9dd748",
        "ce356278d7a56af8149ffc02aebc3dcb9af59a7c523e868552a83f1925daf8de",
    ),
    _vtb_earlier(
        "s1",
        "b2de9f819040da37365b400e1189ce7cde7466eb",
        "ba0e612e3aa2ad0fffcf2be2c690137b00644db419a4b99b50eafa5362d377d4",
    ),
    _vtb_earlier(
        "s1001",
        "5d13bb57ca2d9be9cee8b41b3ba796bcd358164e",
        "18a2cf7a1938b321a36a48fc06b47ef25bead9623376cee9ad2009aad5d32702",
    ),
    _vtb_earlier(
        "s2001",
        "2a5a9c6fd2d6168bde9c1662a67c04edc16e32ec",
        "7293f23e25744e1faf8b40d85caa02eb1b26fb5eb32a633e12d9a2ad622b2581",
    ),
    _vtb_earlier(
        "s3001",
        "52359ea9fad8042b5ac463c20679e47a6f96570b",
        "543abbe629a18d9f62e986e42bae962363a76322a93e9852a6a73aecbbe9aa97",
    ),
]
_SIB200 = "dadelani/sib-200/593cea88519930f776c1a4a1980b6a35b39dca57/data/annotated/vie_Latn"
FLORES = [
    Asset(f"raw/sib200-{split}.tsv", f"{_RAW}/{_SIB200}/{split}.tsv", sha256)
    for split, sha256 in [
        ("train", "d0938c13c6d44d3c2161c591704b6bcc3debf988becd7b59f8d6fa77619f727c"),
        ("dev", "6044ac110e14c5d1ae2d61c6cde25fba3ed578d763f3987618068aa216c2c475"),
        ("test", "1de363037ff166e60f18f002555ef247cd2c80cc90fadc87c0c2ccb6612f42cc"),
    ]
]
_GIVEN_NAMES = "duyet/vietnamese-namedb/2129070dde2471a2a2c0ef24a32c6c02ebd71805"
ASSETS = [
    *VTB.values(),
    STORY,
    EVERYDAY_TEST,
    *EARLIER_BATCHES,
    _ewt("train", "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b"),
    _ewt("dev", "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6"),
    _ewt("test", "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd"),
    Asset(
        "raw/corpus.viwiki.tar.gz",
        "https://github.com/undertheseanlp/corpus.viwiki/archive/"
        "0b727cc0461e1de6435d4ec70c99dc86253e56d8.tar.gz",
        "cdb1831ff6e79a0d23981063a54b63064dadf403083e9ab150edf5c024888387",
        articles_checksum,
    ),
    _on_github(
        "raw/newstest2019-ref.vie.txt",
        "MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128",
        "dd5d16cf246da57f5ccb7490ae13b8df428e7cb53e17fa04552406d657abfe3c",
    ),
    _on_github(
        "raw/vie_sentences.tsv.bz2",
        "nrl-ai/nom-vn/867c28f77ae21c6a0ef302a8acec5b72bd15e2d0/benchmarks/data/tatoeba_vi",
        "1f5dc7134e6212b029e5ec97adc899d386f849f155a5243f3bfc512d1cf1914a",
    ),
    _on_github(
        "raw/xquad.vi.json",
        "google-deepmind/xquad/7d30520c717524000f0d9d2f9c10a069acd9d285",
        "f619a1eb11fb42d3ab0834259e488a65f585447ef6154437bfb7199d85161a04",
    ),
    _on_github(
        "raw/test.vi.jsonl",
        "cambridgeltl/xcopa/e2e9d7f105a758ee869cd13e0fe251ef93a29840/data/vi",
        "24cb28827066abb00a2f4004d86c447c4a30a9edb17938b26b61fb2385f94170",
    ),
    _on_github(
        "raw/bo-luat-dan-su.txt",
        _LAW,
        "159cb6c57be469514b118500d2f83b9e6def012c942eb7d7b5b367a0d4e92290",
    ),
    _on_github(
        "raw/bo-luat-lao-dong.txt",
        _LAW,
        "d389950ec9e4f6e05ebe50bdd7c43270b4369137c6a76f3f0674a934faa11ac4",
    ),
    _on_github(
        "words/words.txt",
        "undertheseanlp/dictionary/2c078cfc373b06e2980d324ce1d7bd13740c3319/dictionaries/wiktionary",
        "68611253f09362132e5b3d31be72c94212952f46a262feb7772863305d7601de",
    ),
    _on_github(
        "segmentation/data_vie-token.txt",
        "matbahasa/TALPCo/eb4746249830e2c0a8b192a464a74616da3e0453/vie",
        "0d95180a15fa4c63b58ba35a5e5e660f69fd62b6453706b2a8ee8522efb29af6",
    ),
    *FLORES,
    _on_github(
        "raw/en-vi-VN.xlsx",
        "bujo-eayn/MASSIVE/6e20d4e384751713991bf52c394c31afab296ea3/output",
        "f413cb05219d2e61582bfbefc93f52794423a63805c25ec2c376508eee29df15",
    ),
    Asset(
        "raw/vihos-train.csv",
        f"{_RAW}/phusroyal/ViHOS/fe31c4b304650d62bb0cb668e2fb2060fc6f98fd/"
        "data/Span_Extraction_based_version/train.csv",
        "b225cf257b5ce7c77e275ba900ffc6fee490ae0a1936afc98e250040e418adac",
    ),
    Asset(
        "raw/common-voice.txt",
        f"{_RAW}/mozilla/voice-web/e0bfbc4be9eb6a97f7dd92eb938200f09f04ba96/"
        "server/data/vi/sentence-collector.txt",
        "bac65d846339ce87c1dfe6c797e79c26a303e625f168f52dbb35f88d75c053c3",
    ),
    Asset(
        "names/places.json",
        f"{_RAW}/ThangLeQuoc/vietnamese-provinces-database/"
        "fac63085ebd479633cfad284455df8f663eefb86/"
        "json/vn_only_simplified_json_generated_data_vn_units_minified.json",
        "f6caa17e5b9cc6e6c6c11a89874b9cbf5e91e71ec4c5c0aac41e34ce9e2a3310",
    ),
    _on_github(
        "names/boy.txt",
        _GIVEN_NAMES,
        "c78d7880b4cf197b30e09330159b675c3a0faaba7694399bf871474458d6b24f",
    ),
    _on_github(
        "names/girl.txt",
        _GIVEN_NAMES,
        "939f7711ac87460eb06bcd533b121997eb038152b89adf16218d928a603669e4",
    ),
]
