"""The adapter file: everything that training adds to the base encoder."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, Self

import numpy as np

from insight_agents.encoder.base import EncoderError, Floats

FORMAT = 1
FOLDER = Path(__file__).parent / "adapters"


def adapter_path(name: str) -> Path:
    return FOLDER / f"{name}.npz"


@dataclass(frozen=True)
class Head:
    """A linear classifier of the sentence or of each word; `multi` allows several labels."""

    name: str
    level: Literal["sentence", "word"]
    labels: tuple[str, ...]
    multi: bool = False


@dataclass(frozen=True)
class Adapter:
    """Trained arrays and what they mean.

    `arrays` holds `delta.NAME` (added to the base's weight NAME), `left.NAME` and `right.NAME`
    (whose product is added to it), `hints`, `head.NAME.weight` and `head.NAME.bias`, and
    whatever else the adapter's user stores with them.
    """

    base_name: str
    base_revision: str | None
    base_fingerprint: str
    heads: tuple[Head, ...]
    hints: tuple[str, ...]
    arrays: Mapping[str, Floats] = field(repr=False)
    constants: Mapping[str, float] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        about = {name: value for name, value in vars(self).items() if name != "arrays"}
        about |= {"format": FORMAT, "heads": [asdict(head) for head in self.heads]}
        stored = {name: array.astype(np.float16) for name, array in self.arrays.items()}
        # A running process may be reading the old file.
        draft = path.with_suffix(".draft")
        with draft.open("wb") as file:
            np.savez(file, allow_pickle=False, about=json.dumps(about).encode(), **stored)
        draft.replace(path)

    @classmethod
    def load(cls, path: Path, *, deltas: bool = True) -> Self:
        """Read the file; without `deltas`, skip the arrays that a built model already holds."""
        skipped = ("about",) if deltas else ("about", "delta.", "left.", "right.")
        with np.load(path) as file:
            about = json.loads(file["about"].item())
            arrays = {n: file[n].astype(np.float32) for n in file if not n.startswith(skipped)}
        if about.pop("format") > FORMAT:
            raise EncoderError(f"{path} was written by a newer release of Insight Agents.")
        about["heads"] = tuple(Head(**h | {"labels": tuple(h["labels"])}) for h in about["heads"])
        about["hints"] = tuple(about["hints"])
        return cls(**about, arrays=arrays)

    def merged(self, base: Mapping[str, Floats]) -> dict[str, Floats]:
        """The base's weights with the trained changes added."""
        weights = {**base, "hints": self.arrays["hints"]}
        for key, array in self.arrays.items():
            kind, _, name = key.partition(".")
            if kind == "delta":
                weights[name] = base[name] + array
            elif kind == "left":
                weights[name] = base[name] + array @ self.arrays[f"right.{name}"]
        return weights
