"""A question as labelled stretches of words, and the refusal that reading it may end in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from insight_agents.domain.catalogue import Catalogue
from insight_agents.domain.plan import Filter, Period
from insight_agents.domain.question import Turn
from insight_agents.planner.local.vocabulary import Senses, Vocabulary
from insight_agents.planner.local.words import Number, Word, as_read, as_written
from insight_agents.planner.members import Index

GRAINS = ("day", "week", "month", "quarter", "year")
Outcome = Literal["not_understood", "beyond", "clarify", "no_data", "out_of_scope", "not_mine"]


@dataclass(eq=False)
class Span:
    role: str
    meaning: str
    words: list[Word]
    start: int
    lead: tuple[str, ...] = ()
    """The filler between the span before and this one."""
    senses: Senses = field(default_factory=dict)
    period: Period | None = None
    number: Number | None = None
    filters: list[Filter] = field(default_factory=list)
    """What a resolved member or reference keeps."""
    family: bool = False
    """It names a kind of thing, such as "mugs", and not one member."""
    counted: str | None = None
    """The dimension whose members a metric counts, when the question says "how many"."""
    statistic: str | None = None
    used: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.words)

    @property
    def text(self) -> str:
        return as_read(self.words)

    @property
    def written(self) -> str:
        return as_written(self.words)

    @property
    def entity(self) -> str | None:
        """The dimension that it names, also when it was read as a count: "customers"."""
        if self.role == "dimension" or self.counted:
            return self.counted or self.meaning
        counts = self.role == "metric" and self.meaning in ("orders", "customers", "order_items")
        return self.senses.get("dimension") if counts else None

    @property
    def is_plural(self) -> bool:
        texts = [word.text for word in self.words]
        noun = texts[texts.index("of") - 1] if "of" in texts[1:] else texts[-1]
        return noun == "people" or (noun.endswith("s") and not noun.endswith(("ss", "us")))

    def is_a(self, role: str, *meanings: str) -> bool:
        return self.role == role and (not meanings or self.meaning in meanings)

    def led_by(self, *words: str) -> bool:
        return any(word in self.lead for word in words)


NOTHING = Span("", "", [Word("", "", "")], -1, ("", "", "", "", "", ""))
"""What lies beyond either end of a question."""


class Spans:
    """The spans that are still to be accounted for, in order."""

    def __init__(self, spans: Sequence[Span], tail: tuple[str, ...] = ()) -> None:
        self.all = list(spans)
        self.tail = tail
        """The filler after the last span."""

    def __iter__(self) -> Iterator[Span]:
        return (span for span in list(self.all) if not span.used)

    def of(self, role: str, *meanings: str) -> Iterator[Span]:
        return (span for span in self if span.is_a(role, *meanings))

    def first(self, role: str, *meanings: str) -> Span | None:
        return next(self.of(role, *meanings), None)

    def take(self, role: str, *meanings: str) -> list[Span]:
        taken = list(self.of(role, *meanings))
        use(*taken)
        return taken

    def before(self, span: Span) -> Span:
        at = self.all.index(span) if span in self.all else 0
        return self.all[at - 1] if at else NOTHING

    def after(self, span: Span) -> Span:
        at = self.all.index(span) + 1 if span in self.all else len(self.all)
        return self.all[at] if at < len(self.all) else NOTHING

    def nearest(self, span: Span, fits: Callable[[Span], object], step: int = -1) -> Span | None:
        """The first unused span that fits, looking back from this one, or forward."""
        at = self.all.index(span)
        others = reversed(self.all[:at]) if step < 0 else self.all[at + 1 :]
        return next((other for other in others if not other.used and fits(other)), None)

    def trail(self, span: Span) -> tuple[str, ...]:
        """The filler that follows this span."""
        following = self.after(span)
        return self.tail if following is NOTHING else following.lead

    def says(self, *words: str) -> bool:
        return any(span.led_by(*words) for span in self.all) or any(w in self.tail for w in words)

    def absorb(self, span: Span, *others: Span) -> None:
        """Makes one span of a phrase, which then starts where its first part did."""
        parts = sorted([span, *others], key=lambda part: part.start)
        span.lead, span.start = parts[0].lead, parts[0].start
        self.all = [other for other in self.all if other not in others]
        use(*others)


def use(*spans: Span | None) -> None:
    for span in spans:
        if span and span is not NOTHING:
            span.used = True


@dataclass(frozen=True)
class Context:
    """Everything but the words."""

    catalogue: Catalogue
    vocabulary: Vocabulary
    index: Index
    today: date
    week_start: int
    is_word: Callable[[str], bool]
    previous: Turn | None = None


class Refusal(Exception):  # noqa: N818
    """Why there is no plan. `swaps` could each stand in for the words of `spans`."""

    def __init__(
        self,
        outcome: Outcome,
        message: str = "",
        spans: Sequence[Span] = (),
        swaps: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.outcome: Outcome = outcome
        self.message, self.spans, self.swaps = message, spans, swaps


def not_understood(*spans: Span) -> Refusal:
    quoted = " or ".join(dict.fromkeys(f"“{span.written[:60]}”" for span in spans[:3]))
    return Refusal("not_understood", f"I didn't understand {quoted} in that question.", spans)


def beyond(what: str) -> Refusal:
    return Refusal("beyond", f"I can't work out {what} yet.")
