"""Made-up members, products and columns, with what a catalogue would know about each."""

import random
import string
import tomllib
from collections.abc import Sequence
from pathlib import Path

from insight_agents.planner.local.vocabulary import general, plural

Invention = tuple[str, str | None]


class Inventor:
    def __init__(self, rng: random.Random, english: Sequence[str]) -> None:
        self._rng = rng
        self._english = [word for word in english if word not in general().words]
        text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
        self._lists: dict[str, list[str]] = {
            name: [item.strip() for item in items.split(",")]
            for name, items in tomllib.loads(text).items()
        }

    def invent(self, kind: str, *bounds: str) -> Invention:
        rng = self._rng
        match kind:
            case "number":
                return str(rng.randint(*map(int, bounds))), None
            case "word":
                return self._word(), None
            case "name":
                return self._name(), "name" if rng.random() < 0.9 else None
            case "product":
                return self._product(), "name" if rng.random() < 0.7 else "name_word"
            case "fragment":
                return self._fragment(), "name_word" if rng.random() < 0.9 else None
            case "stranger":
                return rng.choice([self._word, self._name, self._fragment])(), None
            case "digits":
                return str(rng.randint(1, 10 ** rng.randint(2, 6))), rng.choice(["name", None])
            case "code":
                return self._code(), rng.choice(["name", "name", None])
            case "column" | "columns":
                name = self._column("columns")
                return plural(name) if kind == "columns" else name, "dimension"
            case "measure":
                return self._column("measures"), "metric"
        raise ValueError(f"Nothing is invented by the name {kind}.")

    def _pick(self, name: str) -> str:
        return self._rng.choice(self._lists[name])

    def _word(self) -> str:
        return self._rng.choice(self._english)

    def _name(self) -> str:
        draw = self._rng.random()
        if draw < 0.7:
            return self._pick("members")
        if draw < 0.8:
            return f"{self._pick('given_names')} {self._word()}"
        return " ".join(self._word() for _ in range(self._rng.randint(1, 2)))

    def _fragment(self) -> str:
        rng = self._rng
        good = self._pick("goods") if rng.random() < 0.75 else self._word()
        before = rng.choice(["", "", self._pick("qualities"), self._word()])
        after = self._pick("sizes") if rng.random() < 0.12 else ""
        return f"{before} {plural(good) if rng.random() < 0.5 else good} {after}".strip()

    def _product(self) -> str:
        rng = self._rng
        words = [
            self._pick("qualities") if rng.random() < 0.6 else self._word()
            for _ in range(rng.randint(1, 3))
        ]
        size = self._pick("sizes") if rng.random() < 0.45 else ""
        return " ".join([*words, self._pick("goods"), size]).strip()

    def _code(self) -> str:
        rng = self._rng
        letters = ["".join(rng.choices(string.ascii_uppercase, k=rng.randint(2, 4))) for _ in "ab"]
        digits = rng.randint(1, 99999)
        shapes = ["{0}-{2}", "{0}-{1}", "{0}{2}", "{2}", "B0{0}{2}", "{0}-{1}-{2}", "{2}{0}"]
        return rng.choice(shapes).format(*letters, digits)

    def _column(self, name: str) -> str:
        return self._pick(name) if self._rng.random() < 0.8 else self._word()
