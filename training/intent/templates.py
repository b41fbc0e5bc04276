"""Reads the sentence files and fills their templates in."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

FOLDER = Path(__file__).parent / "sentences"
_WORDS = Path(__file__).parent / "words"

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")
_NEIGHBOURS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SHORTHAND = {
    "you": "u",
    "your": "ur",
    "are": "r",
    "what": "wat",
    "what's": "whats",
    "please": "plz",
    "month": "mth",
    "week": "wk",
    "year": "yr",
    "and": "&",
    "products": "prods",
    "the": "",
    "did": "",
    "is": "",
    "my": "",
    "a": "",
}


def read_sections(*paths: Path) -> dict[str, list[str]]:
    """The lines under each `[heading]`, without comments."""
    sections = defaultdict(list)
    for path in paths:
        heading = ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                heading = line.strip("[]")
            elif line and not line.startswith("#"):
                sections[heading].append(line)
    return dict(sections)


class Writer:
    """Turns templates into sentences as people type them."""

    def __init__(self, rng: random.Random, vocabulary: Sequence[str]) -> None:
        self.rng = rng
        self.slots = {
            name: [filler.strip() for line in lines for filler in line.split(";")]
            for name, lines in read_sections(_WORDS / "slots.txt").items()
        }
        self.slots["word"] = list(vocabulary)
        groups = [line.split("; ") for line in read_sections(_WORDS / "synonyms.txt")["synonyms"]]
        self.synonyms = {word: group for group in groups for word in group}

    def fill(self, template: str) -> str:
        text = template
        while _CHOICE.search(text) or _SLOT.search(text):
            text = _CHOICE.sub(lambda match: self.rng.choice(match[1].split("|")), text)
            text = _SLOT.sub(lambda match: self.rng.choice(self.slots[match[1]]), text)
        return " ".join(text.split())

    def dress(self, text: str) -> str:
        """Add greetings, back story and slips. Every class gets them, so they tell nothing."""
        chance = self.rng.random
        if text.startswith(("wh", "how")) and chance() < 0.12:
            text = f"{self.fill('{asking}')} {text}"
        if chance() < 0.07:
            text = (
                self.fill(self.rng.choice(["{story} ", "{story} ", "{story} {story} "]))
                + " "
                + text
            )
        if chance() < 0.14:
            text = f"{self.fill('{opener}')} {text}"
        if chance() < 0.1:
            text += self.fill(self.rng.choice(["?", ",", ".", ""])) + " " + self.fill("{closer}")
        elif chance() < 0.03:
            text += "? " + self.fill("{story}")
        words = [
            self.rng.choice(self.synonyms.get(word, [word])) if chance() < 0.2 else word
            for word in text.split()
        ]
        if chance() < 0.1:
            words = [_SHORTHAND.get(word, word) if chance() < 0.6 else word for word in words]
        if chance() < 0.2:
            for place in self.rng.sample(range(len(words)), 1 + len(words) // 7):
                words[place] = self._mistype(words[place])
        return " ".join(filter(None, words)) or text

    def _mistype(self, word: str) -> str:
        if len(word) < 4 or not word.isalpha():
            return word.replace("'", "")
        at = self.rng.randrange(1, len(word) - 1)
        before, letter, after = word[:at], word[at], word[at + 1 :]
        row = next((row for row in _NEIGHBOURS if letter in row), letter)
        near = row[max(row.find(letter) - 1, 0) :][:3]
        return before + self.rng.choice(
            [
                after,
                letter * 2 + after,
                after[0] + letter + after[1:],
                self.rng.choice(near) + after,
            ]
        )
