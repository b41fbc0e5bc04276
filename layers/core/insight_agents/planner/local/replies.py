"""The questions offered with a refusal, and the seller's choice among them."""

from collections.abc import Sequence

from insight_agents.domain.catalogue import Catalogue
from insight_agents.planner.local.context import Refusal
from insight_agents.planner.local.vocabulary import general, phrase
from insight_agents.planner.local.words import Word, as_written
from insight_agents.planner.members import forms, tokens

_JOINERS = frozenset(
    [
        "by",
        "in",
        "for",
        "of",
        "from",
        "on",
        "with",
        "to",
        "the",
        "per",
        "and",
        "were",
        "was",
        "are",
        "that",
        "a",
        ",",
        "at",
    ]
)


def rewordings(refusal: Refusal, words: Sequence[Word]) -> list[str]:
    """The question with each stand-in for the words at fault, or without those words."""
    if not refusal.spans:
        return []
    if refusal.swaps:
        span = refusal.spans[0]
        before, after = as_written(words[: span.start]), words[span.end :]
        rest = after[0].gap + as_written(after) if after else ""
        return [f"{before} {swap}{rest}".strip() for swap in refusal.swaps]
    dropped = {at for span in refusal.spans for at in range(span.start, span.end)}
    for span in refusal.spans:
        at = span.start - 1
        while 0 <= at < len(words) and words[at].text in _JOINERS:
            dropped.add(at)
            at -= 1
    kept = [word for at, word in enumerate(words) if at not in dropped]
    return [as_written(kept)] if kept else []


def starters(catalogue: Catalogue) -> list[str]:
    if "sales" not in catalogue.measures:
        return []
    ranked = ["What are my top 10 products?"] if catalogue.dimension("product") else []
    return ["Show my sales by month", *ranked]


def chosen(reply: str, choices: Sequence[str]) -> str | None:
    """The offered question that a reply picks, by its place or by words that only it has."""
    if not choices:
        return None
    known = general()
    words = [word for word in phrase(reply) if word.isalnum()]
    words = [w for w in words if not known.roles(w).keys() & {"filler", "edit"} or w == "all"]
    if len(words) == 1:
        place = words[0] if words[0].isdigit() else known.roles(words[0]).get("ordinal", "")
        if place == "-1" or (place.isdigit() and 0 < int(place) <= len(choices)):
            return choices[int(place) - (place != "-1")]
    wanted = tokens(" ".join(word for word in words if word != "meant"))
    fits = [
        choice
        for choice in choices
        if all(set(forms(word)) & set(tokens(choice)) for word in wanted)
    ]
    return fits[0] if wanted and len(fits) == 1 else None
