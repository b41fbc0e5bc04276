"""The names, periods and numbers in a question, found without a model, so that none is dropped."""

import re
from calendar import month_name
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from insight_agents.augmenter import periods
from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import Period, Plan
from insight_agents.domain.question import Question
from insight_agents.errors import InvalidInput
from insight_agents.feedback.examples import periods_of
from insight_agents.llm.calls import compact, numbers_in
from insight_agents.planner.members import Match, find_members, index_of
from insight_agents.shops.store import ShopStore

LONGEST_PERIOD = 8
_WORD = re.compile(r"[^\s?!;:()\"“”]*\w")
_DATED = re.compile(
    rf"\b(?:\d{{4}}|[qh][1-4]|last|past|this|since|yesterday|[ymq]td|{'|'.join(month_name[1:])})\b",
    re.IGNORECASE,
)
"""Without one of these, words that can be a period mostly are not: "second", "a day", "fall"."""
_EVERYDAY = {"yes", "all", "any", "other", "may"}
"""Members and periods that are more often plain words, unless capitalised."""


@dataclass(frozen=True)
class Mention:
    words: str
    members: tuple[Match, ...] = ()
    period: Period | None = None


def mentions(question: Question, catalogue: Catalogue, store: ShopStore) -> list[Mention]:
    """From left to right, the longest run of words first."""
    words = _WORD.findall(question.text)
    names = set(index_of(catalogue, store).whole_names(words))
    ends = dict(sorted(names))

    def read(start: int, end: int) -> Mention | None:
        text = " ".join(words[start:end])
        if text in _EVERYDAY or (text.isalpha() and len(text) < 3 and not text.isupper()):
            return None
        with suppress(InvalidInput):
            period = periods.resolve(text, question.today, question.week_start)
            if period and _DATED.search(text):
                return Mention(text, period=period)
        # A short number is more likely a limit or a threshold than somebody's id.
        if (start, end) in names and len(text) > (4 if text.isdigit() else 1):
            members = tuple(find_members(text, catalogue, store))
            # "was" is not the state of WA in the plural.
            is_code = len(text) < 5 and all(len(match.name) > len(text) + 1 for match in members)
            return None if is_code and text.islower() else Mention(text, members)
        return Mention(text) if end == start + 1 and re.match(r"\W*\d", text) else None

    found, start = [], 0
    while start < len(words):
        last = max(min(start + LONGEST_PERIOD, len(words)), ends.get(start, 0))
        mention = next(filter(None, (read(start, end) for end in range(last, start, -1))), None)
        found += [mention] if mention else []
        start += len(mention.words.split()) if mention else 1
    return found


def dropped(found: list[Mention], plans: list[Plan], written: str) -> Iterator[str]:
    """What the plans leave out. `written` is the model's own JSON for them."""
    numbers = numbers_in(written.replace(",", ", "))
    resolved = compact([plan.model_dump() for plan in plans])
    spans = [period for plan in plans for period in periods_of(plan)]
    for mention in found:
        if period := mention.period:
            named = re.findall(r"\w{3,}", mention.words.casefold())[-1:]
            used = any(span.start <= period.end and period.start <= span.end for span in spans)
            used = used or any(word in written.casefold() for word in named)
        elif mention.members:
            used = mention.words.casefold() in written.casefold()
            used = used or any(compact(match.name) in resolved for match in mention.members)
        else:  # 20% is 0.2, 5k is 5000, and the 3rd has an offset of 2
            forms = (
                (n, round(n / 100, 9), n * 1e3, n * 1e6, n - 1) for n in numbers_in(mention.words)
            )
            used = all(numbers.intersection(form) for form in forms)
        if not used:
            yield mention.words
