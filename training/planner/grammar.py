"""Expands the frames in `frames/` into sentences whose words carry their roles.

A file holds rules. `= name` starts one, and each line after it is an alternative, with an
optional weight (`3* ...`). Within a line:
    (a|b|)          one of these            [a]             a, half the time
    <role words>    words in this role      {name}          another rule
    {role.meaning}  a phrase from the planner's vocabulary; `*` is any meaning, `*+` a plural
    {@kind}         something invented, such as a product's name: see inventions.py
    LP, RP          brackets
Words outside any `<role>` are filler.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from insight_agents.planner.local.vocabulary import entries, plural
from training.planner.inventions import Inventor

FRAMES = Path(__file__).parent / "frames"
_TOKEN = re.compile(r"\{[^}]*\}|<\w+ |[()\[\]|>]|[^{}()\[\]|<>]+")
_CLOSERS = {"(": ")", "[": "]", "<": ">"}


@dataclass(frozen=True)
class Piece:
    text: str
    role: str
    known: str | None = None
    """What the shop's catalogue would say of it, if it was invented."""


@dataclass(frozen=True)
class _Group:
    options: "list[list[_Group | str]]"
    role: str | None = None


class Grammar:
    def __init__(self, rng: random.Random, inventor: Inventor) -> None:
        self._rng, self._inventor = rng, inventor
        self._rules: dict[str, list[_Group]] = {}
        for path in sorted(FRAMES.glob("*.txt")):
            for line in path.read_text(encoding="utf-8").splitlines():
                if line.startswith("= "):
                    options = self._rules.setdefault(line[2:], [])
                elif line and not line.startswith("# "):
                    weight = re.match(r"(\d+)\*", line)
                    tokens = iter(_TOKEN.findall(line[weight.end() if weight else 0 :]))
                    options += [_parse(tokens, None, line)] * (int(weight[1]) if weight else 1)

    def expand(self, rule: str) -> list[Piece]:
        """Pieces in order. Spaces are in their texts, so that "5" and "k" can make "5k"."""
        return list(self._expand(f"{{{rule}}}", "filler"))

    def _expand(self, node: _Group | str, role: str) -> Iterator[Piece]:
        if isinstance(node, _Group):
            for child in self._rng.choice(node.options):
                yield from self._expand(child, node.role or role)
        elif not node.startswith("{"):
            yield Piece(node.replace("LP", "(").replace("RP", ")"), role)
        elif node.startswith("{@"):
            text, known = self._inventor.invent(*node[2:-1].split())
            yield Piece(text, role, known)
        elif "." in node:
            yield self._from_vocabulary(*node[1:-1].split("."))
        else:
            yield from self._expand(self._rng.choice(self._rules[node[1:-1]]), role)

    def _from_vocabulary(self, role: str, meaning: str) -> Piece:
        meanings = entries()[role]
        texts = meanings[self._rng.choice(list(meanings)) if meaning[0] == "*" else meaning]
        # The commonest phrases come first.
        text = texts[int(len(texts) * self._rng.random() ** 1.5)]
        countable = role == "metric" and meaning in ("orders", "customers", "order_items")
        if (meaning == "*+" or countable) and not text.endswith("s"):
            text = plural(text)
        return Piece(text, "period" if role == "time" else role)


def _parse(tokens: Iterator[str], opener: str | None, line: str) -> _Group:
    options: list[list[_Group | str]] = [[]]
    for token in tokens:
        if opener and token == _CLOSERS[opener[0]]:
            if opener == "[":
                options += [[]] * len(options)
            return _Group(options, opener[1:].strip() or None)
        if token in _CLOSERS.values():
            break
        if token == "|":
            options.append([])
        else:
            options[-1].append(_parse(tokens, token, line) if token[0] in _CLOSERS else token)
    else:
        if not opener:
            return _Group(options)
    raise ValueError(f"Unbalanced brackets in: {line}")
