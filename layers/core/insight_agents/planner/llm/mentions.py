"""The names, periods and numbers in a question, found without a model, so that none is dropped."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from insight_agents.augmenter import periods
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import Period, Plan
from insight_agents.domain.question import Question
from insight_agents.errors import InvalidInput
from insight_agents.feedback.examples import periods_of
from insight_agents.llm.calls import numbers_in
from insight_agents.shops.store import ShopStore

LONGEST = 8
"""Words in a name or a period."""
_WORD = re.compile(r"[^\s?!;:()\"“”]*\w")
_EVERYDAY = {"in", "or", "me", "no", "yes", "all", "other", "may", "now", "today", "to", "on"}
"""Members and periods that are more often plain words, unless capitalised."""


@dataclass(frozen=True)
class Mention:
    words: str
    dimensions: tuple[str, ...] = ()
    """For a name, those that hold it."""
    period: Period | None = None


def mentions(question: Question, catalogue: Catalogue, store: ShopStore) -> list[Mention]:
    """From left to right, the longest run of words first."""
    words = _WORD.findall(question.text)
    runs = {
        " ".join(words[start : start + size]).casefold()
        for start in range(len(words))
        for size in range(1, LONGEST + 1)
    }
    homes: dict[str, tuple[str, ...]] = {}
    for dimension in catalogue.dimensions:
        for name in runs.intersection(map(str.casefold, store.members(catalogue, dimension.name))):
            homes[name] = (*homes.get(name, ()), dimension.name)
    found, start = [], 0
    while start < len(words):
        ends = range(min(start + LONGEST, len(words)), start, -1)
        read = (_read(" ".join(words[start:end]), homes, question) for end in ends)
        if mention := next(filter(None, read), None):
            found.append(mention)
        start += len(mention.words.split()) if mention else 1
    return found


def _read(words: str, homes: dict[str, tuple[str, ...]], question: Question) -> Mention | None:
    if words in _EVERYDAY:
        return None
    with suppress(InvalidInput):
        if period := periods.resolve(words, question.today, question.week_start):
            return Mention(words, period=period)
    # A short number is more likely a limit or a threshold than somebody's id.
    if words.casefold() in homes and len(words) > (4 if words.isdigit() else 1):
        return Mention(words, homes[words.casefold()])
    return Mention(words) if " " not in words and re.match(r"\W*\d", words) else None


def dropped(found: list[Mention], plans: list[Plan], written: str) -> Iterator[str]:
    """What the plans leave out. `written` is the model's own JSON for them."""
    numbers = numbers_in(written.replace(",", ", "))
    spans = [period for plan in plans for period in periods_of(plan)]
    for mention in found:
        if period := mention.period:
            named = re.findall(r"\w{3,}", mention.words.casefold())[-1:]
            used = any(span.start <= period.end and period.start <= span.end for span in spans)
            used = used or any(word in written.casefold() for word in named)
        elif mention.dimensions:
            used = mention.words.casefold() in written.casefold()
        else:  # 20% is 0.2, 5k is 5000, and the 3rd has an offset of 2
            forms = (
                (n, round(n / 100, 9), n * 1e3, n * 1e6, n - 1) for n in numbers_in(mention.words)
            )
            used = all(numbers.intersection(form) for form in forms)
        if not used:
            yield mention.words
