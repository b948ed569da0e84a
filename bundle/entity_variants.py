"""Labelled sentences with other names in them, and typed in other ways."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from entity_labels import Labelled
from entity_sources import asset_path, normalise

from spacy_biaffine.io.reading import read_lines
from spacy_biaffine.text.spelling.spoiling import spoil

# A stretch of text, and its label or "".
Piece = tuple[str, str]
# A kind of unit and its name, such as ("Quận", "Ba Đình").
Place = tuple[str, str]

_HABITS = {
    (): 50,
    ("lowercase",): 20,
    ("lowercase", "no-diacritics"): 20,
    ("no-diacritics",): 4,
    ("lowercase", "chat"): 4,
    ("title-case",): 1,
    ("uppercase",): 1,
}
_FAMILIES = (
    "Nguyễn Nguyễn Nguyễn Trần Trần Lê Lê Phạm Hoàng Huỳnh Phan Vũ Võ Đặng Bùi Đỗ Hồ Ngô Dương Lý "
    "Đinh Trịnh Đoàn Lương Mai Trương Cao Tạ Hà Lâm Tô Đào Vương Phùng Châu Lưu"
).split()
_UNIT = re.compile(r"(?i)(thành phố|thị xã|thị trấn|tỉnh|quận|huyện|phường|xã|tp\.?) ?(.+)")
_SHORT_UNITS = {"Thành phố": ["TP ", "TP.", "TP. "], "Quận": ["Q.", "Q. "], "Phường": ["P.", "P. "]}
_BODIES = (
    "UBND,Ủy ban nhân dân,HĐND,Công an,Tòa án nhân dân,Bệnh viện,Bệnh viện Đa khoa,Sở Xây dựng,"
    "Sở Y tế,Sở Giáo dục và Đào tạo,Trung tâm Y tế,Trung tâm Văn hóa,Điện lực,Hội Nông dân"
).split(",")
_NAMED_BODIES = "Công ty,Công ty TNHH,Công ty cổ phần,Trường THPT,Đại học,Bệnh viện".split(",")
_SITES = "thôn,ấp,khu phố,chợ,cầu,sân bay,bến xe,khu công nghiệp,chung cư,khách sạn".split(",")


def _pick(choices: str) -> str:
    return random.choice(choices.split("|"))


def _time() -> str:
    hour, minute = random.randint(1, 12), random.randrange(10, 60, 5)
    clock = _pick(f"{hour}h|{hour}h|{hour}h{minute}|{hour} giờ|{hour} giờ {minute}|{hour} rưỡi")
    late = _pick(f"{hour + 11}h|{hour + 11}h{minute}|{hour + 11}:{minute}|{hour + 11} giờ {minute}")
    part = _pick("sáng|trưa|chiều|tối|đêm")
    day = f"{part} {_pick('nay|mai|qua')}"
    return random.choice([clock, late, f"{clock} {part}", f"{clock} {day}", day])


def _money() -> str:
    few, many = random.randint(1, 20), random.randint(2, 199) * 5
    return _pick(
        f"{many}k|{few}k|{few}tr|{few}tr{few % 9 + 1}|{few} triệu|{few} triệu rưỡi|{few} củ|"
        f"{many} nghìn|{many} ngàn|{many}.000đ|{many}.000 đồng|{few},5 tỷ đồng|{many} USD|${many}"
    )


def _date() -> str:
    day, month, year = random.randint(1, 31), random.randint(1, 12), random.randint(1950, 2035)
    mark = _pick("/|/|-|.")
    short = f"{day}{mark}{month}"
    return _pick(f"ngày {short}|ngày {short}{mark}{year}|{short}{mark}{year}|tháng {month}/{year}")


def _read_addresses(path: Path) -> list[list[Place]]:
    """Each ward, with its district and its province."""
    addresses = (
        [_UNIT.fullmatch(normalise(unit["FullName"])) for unit in (ward, district, province)]
        for province in json.loads(path.read_bytes())
        for district in province["District"]
        for ward in district["Ward"] or ()
    )
    return [[(m[1].capitalize(), m[2]) for m in units] for units in addresses if all(units)]


def _with_unit(place: Place) -> str:
    unit, name = place
    forms = [f"{unit.lower()} "] * 5 + [f"{unit} "] + _SHORT_UNITS.get(unit, [])
    return random.choice(forms) + (str(int(name)) if name.isdecimal() else name)


class Swapper:
    """Gives an entity's stand-in: another mention with its label, or one made from the lists."""

    def __init__(self, sentences: Iterable[Labelled], assets: Path | None) -> None:
        mentions = defaultdict(set)
        for sentence in sentences:
            for start, end, label in sentence.spans:
                mentions[label].add(sentence.text[start:end])
        self.mentions = {label: sorted(found) for label, found in mentions.items()}
        self.makers: dict[str, Callable[[str], list[Piece]]] = {
            "TIME": lambda _: [(_time(), "TIME")],
            "MONEY": lambda _: [(_money(), "MONEY")],
            "DATE": lambda _: [(_date(), "DATE")],
        }
        if assets:
            lists = (read_lines(asset_path(assets, name)) for name in ("boy.txt", "girl.txt"))
            self.given = [normalise(name) for names in lists for name in names if name.strip()]
            self.addresses = _read_addresses(asset_path(assets, "places.json"))
            self.makers |= {"PER": self._person, "LOC": self._place, "ORG": self._body}

    def __call__(self, text: str, label: str) -> list[Piece]:
        if label in self.makers and random.random() < (0.25 if label in ("DATE", "ORG") else 0.5):
            return self.makers[label](text)
        return [(random.choice(self.mentions[label]), label)]

    def _full_name(self) -> str:
        given = random.choice(self.given)
        middle = _pick(f"Văn {given.split()[-1]}|Thị {given.split()[-1]}|Thị {given}")
        return f"{random.choice(_FAMILIES)} {random.choice([given, given, middle])}"

    def _person(self, text: str) -> list[Piece]:
        parts = self._full_name().split()
        if random.random() < 0.08:
            return [("".join(f"{part[0]}." for part in parts)[: random.choice([-1, None])], "PER")]
        length = len(text.split())
        return [(" ".join(parts[-length:] if length < 3 else parts), "PER")]

    def _place(self, text: str) -> list[Piece]:
        units = random.choice(self.addresses)[random.choice([0, 1, 1, 2, 2]) :]
        name = units[0][1]
        if name.isdecimal() or random.random() < (0.8 if _UNIT.fullmatch(text) else 0.3):
            name = _with_unit(units[0])
        elif len(units) == 3:
            street = _pick(f"đường|phố|{random.randint(1, 300)}|số {random.randint(1, 300)} đường")
            name = _pick(f"{random.choice(_SITES)} {name}|{street} {self._full_name()}")
        pieces = [(name, "LOC")]
        while (units := units[1:]) and random.random() < 0.5:
            is_bare = not units[0][1].isdecimal() and random.random() < 0.3
            pieces += [(", ", ""), (units[0][1] if is_bare else _with_unit(units[0]), "LOC")]
        return pieces

    def _body(self, text: str) -> list[Piece]:
        place = random.choice(random.choice(self.addresses)[1:])
        if random.random() < 0.4:
            return [(f"{random.choice(_NAMED_BODIES)} {random.choice(self.given)}", "ORG")]
        is_bare = not place[1].isdecimal() and random.random() < 0.4
        return [(f"{random.choice(_BODIES)} {place[1] if is_bare else _with_unit(place)}", "ORG")]


def vary(sentence: Labelled, swapper: Swapper, share: float) -> Labelled:
    """Swap that `share` of its entities, and type it with one writer's habits."""
    pieces: list[Piece] = []
    done = 0
    for start, end, label in sentence.spans:
        mention = sentence.text[start:end]
        pieces.append((sentence.text[done:start], ""))
        pieces += swapper(mention, label) if random.random() < share else [(mention, label)]
        done = end
    (habits,) = random.choices(list(_HABITS), list(_HABITS.values()))
    if sentence.text.islower() and random.random() < 0.7:
        habits = (*habits, "lowercase")
    return respelled([*pieces, (sentence.text[done:], "")], sentence, habits)


def respelled(pieces: list[Piece], like: Labelled, habits: Iterable[str]) -> Labelled:
    text, spans = "", []
    for piece, label in pieces:
        typed = " ".join(spoil(piece.split(" "), *habits))
        spans += [(len(text), len(text) + len(typed), label)] * bool(label)
        text += typed
    return like._replace(text=text, spans=spans)


def bare(sentence: Labelled) -> Labelled:
    """In lower case without diacritics."""
    edges = [0, *(edge for span in sentence.spans for edge in span[:2]), len(sentence.text)]
    labels = ["", *(label for span in sentence.spans for label in (span[2], ""))]
    pieces = [(sentence.text[edges[i] : edges[i + 1]], label) for i, label in enumerate(labels)]
    return respelled(pieces, sentence, ("lowercase", "no-diacritics"))
