"""Cuts a message into its requests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from insight_agents.planner.local.spans import AND, RANKS, Span, Spans

_POINTERS = ("their", "its", "it", "they", "those", "them")
_LINKS = ("versus", "change", "share", "not", "test")


@dataclass(frozen=True)
class Clause:
    readings: list[Spans]
    """One for each of "the mean and the median", or "the best and the worst"."""
    corrects: bool
    """It changes the request before it: "sorry, I meant 2023"."""


def clauses(spans: Spans) -> list[Clause]:
    parts: list[tuple[list[Span], bool]] = [([], False)]
    for at, span in enumerate(spans.all):
        so_far, rest = parts[-1][0], spans.all[at:]
        if _has(so_far, "metric", "verb", "dimension") or any(s.meaning == "sold" for s in so_far):
            if span.is_a("edit", "fix") and any(other.role != "edit" for other in rest):
                parts.append(([], True))
            elif _is_another(so_far, rest):
                parts.append(([], False))
        parts[-1][0].append(span)
    tails = [own[0].lead[:1] for own, _ in parts[1:]] + [spans.tail]
    return [
        Clause([Spans(reading, tail) for reading in _readings(own)], corrects)
        for (own, corrects), tail in zip(parts, tails, strict=True)
    ]


def _readings(spans: list[Span]) -> list[list[Span]]:
    """The request once for each statistic or superlative in a list of them."""
    runs: list[list[Span]] = []
    for at, span in enumerate(spans):
        is_sized = span.role == "number" and not span.lead
        if runs and spans[at - 1] is runs[-1][-1] and is_sized:
            runs[-1].append(span)
        elif span.role in ("statistic", *RANKS) and span.meaning != "more":
            is_listed = (
                runs
                and spans[at - 1] is runs[-1][-1]
                and span.lead
                and span.led_only_by(*AND, "/", "the", "my", "our")
                and not _explains(span, spans[at - 1])
            )
            runs = [*runs, [span]] if is_listed else runs if len(runs) > 1 else [[span]]
    if len(runs) == 1 and runs[0][0].lead[-2:] in (("total", "and"), ("sum", "and")):
        runs.append([])
    if len(runs) < 2:
        return [spans]
    first, listed = runs[0][0], [span for run in runs for span in run]
    sizes = [span for span in listed if span.role == "number"]
    readings = []
    for run in runs:
        own = [replace(run[0], lead=first.lead), *(run[1:] or sizes[-1:])] if run else []
        parts = [own if span is first else [] if span in listed else [span] for span in spans]
        readings.append([replace(span) for part in parts for span in part])
    return readings


def _explains(statistic: Span, rank: Span) -> bool:
    """In "which carrier is slowest, average days", the average is what the ranking goes by."""
    is_predicate = rank.role in RANKS and rank.before.role == "dimension"
    return is_predicate and statistic.role == "statistic" and statistic.lead == (",",)


def _has(spans: Sequence[Span], *roles: str) -> bool:
    return any(span.role in roles for span in spans)


def _is_another(first: Sequence[Span], second: Sequence[Span]) -> bool:
    """A second question differs from the first in its shape or in its period."""
    opener = second[0]
    if not opener.led_by("and", "?", ".", "also", ";", "plus"):
        return False
    points_back = any(s.role == "reference" or s.led_by(*_POINTERS) for s in second)
    is_narrowing = opener.role == "verb" and opener.lead == ("also",)
    if is_narrowing or (_has(first, *RANKS) and points_back):
        return False
    groups = [{s.meaning for s in side if s.role == "dimension"} for side in (first, second)]
    if _has(second, *RANKS) and groups[1] and opener.role in (*RANKS, "dimension", "number"):
        if groups[0]:
            return _has(first, *RANKS) and not groups[0] & groups[1]
        is_asked = opener.led_by("what", "which", "my", "our", "the") or opener.text == "who"
        return not _has(first, *RANKS) and (is_asked or opener.role != "dimension")
    dates = [{s.text for s in side if s.role == "period"} for side in (first, second)]
    is_dated = all(dates) and dates[0] != dates[1] and not any("that " in text for text in dates[1])
    is_asked = opener.role in ("metric", "count", "verb") and _has(second, "metric", "verb")
    return is_dated and is_asked and not _has([*first, *second], *_LINKS)
