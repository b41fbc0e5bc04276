"""A question as labelled stretches of words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from insight_agents.domain.plan import Filter, Period
from insight_agents.planner.local.vocabulary import Senses
from insight_agents.planner.local.words import Number, Word, as_read, as_written

GRAINS = ("day", "week", "month", "quarter", "year")
EACH = ("by", "per", "each", "every")
WHICH = ("which", "what")
AND = ("and", ",", "&")
TOGETHER = ("combined", "together", "altogether")
RANKS = ("high", "low")
HABITS = (
    "frequent",
    "frequently",
    "often",
    "common",
    "commonly",
    "used",
    "use",
    "chosen",
    "active",
    "loyal",
)
"""Words that rank by orders."""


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
    """It stands for many members, as "mugs" does."""
    counted: str | None = None
    """The dimension whose members a metric counts, when the question says "how many"."""
    statistic: str | None = None
    used: bool = False
    row: "list[Span]" = field(default_factory=list, repr=False)
    """All the spans of its question."""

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
    def before(self) -> "Span":
        at = self.row.index(self) if self in self.row else 0
        return self.row[at - 1] if at else NOTHING

    @property
    def after(self) -> "Span":
        at = self.row.index(self) + 1 if self in self.row else len(self.row)
        return self.row[at] if at < len(self.row) else NOTHING

    @property
    def entity(self) -> str | None:
        """The dimension that it names, also when it was read as a count: "customers"."""
        if self.role == "dimension" or self.counted:
            return self.counted or self.meaning
        counts = self.is_a("metric", "orders", "customers", "order_items")
        return self.senses.get("dimension") if counts else None

    @property
    def dimension(self) -> str:
        """The dimension or column that a member's filter is on."""
        return about(self.filters[-1]) if self.filters else ""

    @property
    def is_plural(self) -> bool:
        texts = [word.text for word in self.words]
        noun = texts[texts.index("of") - 1] if "of" in texts[1:] else texts[-1]
        return noun.endswith("people") or (noun.endswith("s") and not noun.endswith(("ss", "us")))

    @property
    def is_governed(self) -> bool:
        """Whether the question ranks, counts, lists or splits by this dimension."""
        span = self
        while not span.lead and (
            span.before.role in ("member", "verb", "metric", "period") or span.before.text == "non"
        ):
            span = span.before
        if span.led_by(*EACH, "which", "list", "across") or span.lead[-1:] == ("what",):
            return True
        is_close = span.led_only_by("performing", "of", "my", "our", "the", *HABITS)
        return is_close and span.before.role in (*RANKS, "number", "count", "sort")

    def is_a(self, role: str, *meanings: str) -> bool:
        return self.role == role and (not meanings or self.meaning in meanings)

    def led_by(self, *words: str) -> bool:
        return any(word in self.lead for word in words)

    def led_only_by(self, *words: str) -> bool:
        return all(word in words for word in self.lead)

    def follows(self, *roles: str) -> bool:
        """Whether a span in one of these roles stands right before it, with no word between."""
        return not self.lead and self.before.role in roles

    def earlier(self, fits: Callable[["Span"], object]) -> "Span | None":
        """The nearest unused span before this one that fits."""
        others = self.row[: self.row.index(self)] if self in self.row else []
        return next((other for other in reversed(others) if not other.used and fits(other)), None)

    def later(self, fits: Callable[["Span"], object]) -> "Span | None":
        others = self.row[self.row.index(self) + 1 :] if self in self.row else []
        return next((other for other in others if not other.used and fits(other)), None)

    def becomes(self, role: str, meaning: str) -> None:
        self.role, self.meaning = role, meaning

    def implies(self, role: str, meaning: str, *lead: str) -> "Span":
        """A span that the question leaves unsaid, in this one's place."""
        return Span(role, meaning, self.words, self.start, lead)

    def absorb(self, *others: "Span") -> None:
        """Makes one span of a phrase, which then starts where its first part did."""
        first = min([self, *others], key=lambda part: part.start)
        self.lead, self.start = first.lead, first.start
        drop(*others)


NOTHING = Span("", "", [Word("", "", "")], -1, ("",) * 6, used=True)
"""What lies beyond either end of a question."""


class Spans:
    """The spans of one request. Iterating gives those that are still to be accounted for."""

    def __init__(self, spans: Iterable[Span], tail: tuple[str, ...] = ()) -> None:
        self.all = list(spans)
        self.tail = tail
        """The filler after the last span."""
        for span in self.all:
            span.row = self.all

    def __iter__(self) -> Iterator[Span]:
        return (span for span in list(self.all) if not span.used)

    def of(self, role: str, *meanings: str) -> list[Span]:
        return [span for span in self if span.is_a(role, *meanings)]

    def each(self, role: str, *meanings: str) -> Iterator[Span]:
        """Like `of`, for a loop that uses up or changes the spans ahead of it."""
        return (span for span in self if span.is_a(role, *meanings))

    def first(self, role: str, *meanings: str) -> Span | None:
        return next(self.each(role, *meanings), None)

    def find(self, fits: Callable[[Span], object]) -> Span | None:
        return next((span for span in self if fits(span)), None)

    def take(self, role: str, *meanings: str) -> list[Span]:
        taken = self.of(role, *meanings)
        use(*taken)
        return taken

    def has(self, *roles: str) -> bool:
        return any(span.role in roles for span in self)

    def had(self, role: str, *meanings: str) -> bool:
        """Whether the question has such a span, used or not."""
        return any(span.is_a(role, *meanings) for span in self.all)

    def says(self, *words: str) -> bool:
        """Whether one of these words is in the filler."""
        return any(span.led_by(*words) for span in self.all) or any(w in self.tail for w in words)

    def next_word(self, span: Span) -> str:
        """The filler word right after this span, if there is one."""
        trail = self.tail if span.after is NOTHING else span.after.lead
        return trail[0] if trail else ""

    def insert(self, span: Span, before: Span | None = None) -> Span:
        """Puts a span ahead of another, or of them all."""
        self.all.insert(self.all.index(before) if before else 0, span)
        span.row = self.all
        return span

    def swap(self, span: Span, parts: Sequence[Span]) -> None:
        for part in parts:
            self.insert(part, span)
        drop(span)


def use(*spans: Span | None) -> None:
    for span in spans:
        if span:
            span.used = True


def drop(*spans: Span) -> None:
    """Takes spans out of their question, so that their neighbours meet."""
    for span in spans:
        span.used = True
        if span in span.row:
            span.row.remove(span)


def about(rule: Filter) -> str:
    return rule.column if rule.kind == "number" else rule.dimension
