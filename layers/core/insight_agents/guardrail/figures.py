"""Decides whether a figure, as a sentence states it, is one of the result's."""

from collections.abc import Collection

from insight_agents.domain.catalogue import Span
from insight_agents.generator.format import symbol
from insight_agents.guardrail import words
from insight_agents.guardrail.evidence import Claim, Evidence
from insight_agents.guardrail.reading import Statement, Topic
from insight_agents.guardrail.tokens import Figure

_BY = {"by", "off", "adding", "added"}
_KINDS = {
    "money": {"money"},
    "percent": {"rate"},
    "points": {"points"},
    "bare": {"money", "count", "ratio", "days"},
}


def with_value(figure: Figure, claims: list[Claim]) -> list[Claim]:
    return [
        claim
        for claim in claims
        if claim.kind in _KINDS[figure.form]
        and figure.shows(claim.value)
        and (not figure.symbol or symbol(claim.unit).strip().endswith(figure.symbol))
    ]


def mismatch(said: Statement, evidence: Evidence) -> str | None:
    """What is wrong with a statement, in words for the model, or None."""
    assert said.token.figure
    claims = with_value(said.token.figure, evidence.claims)
    tests = (
        (_whose, "is not the figure of the member that it is given to"),
        (_of_what, "is not a figure of that metric"),
        (_per_what, "mixes up a total and an average"),
        (_how_real, "mixes up what happened with what was expected, usual or a bound"),
        (_when, "is not the figure for that time"),
        (_which_way, "has the wrong direction, or mixes up a level and a change"),
        (_which_one, "could be taken for another figure: use the words of its label beside it"),
    )
    if not claims:
        return "is not among the figures given"
    for test, complaint in tests:
        if not (claims := [claim for claim in claims if test(said, claim, evidence)]):
            return complaint
    return None


def is_about(topic: Topic, claim: Claim) -> bool:
    named = claim.alone or claim.subjects <= set(topic.names.values())
    return named and topic.near <= claim.subjects


def measures(topic: Topic, claim: Claim) -> bool:
    return not (topic.metrics and claim.metrics) or bool(topic.metrics & claim.metrics)


def within(inner: Collection[Span], outer: Collection[Span]) -> bool:
    return any(first <= start and end <= last for start, end in inner for first, last in outer)


def _whose(said: Statement, claim: Claim, evidence: Evidence) -> bool:
    if said.is_total and not claim.subjects:
        return True
    return not said.is_joint and is_about(said.topic, claim)


def _of_what(said: Statement, claim: Claim, evidence: Evidence) -> bool:
    if not claim.metrics and not claim.is_change:
        # A figure of nothing in particular is not a metric whose own figure is known.
        return not any((name, claim.kind) in evidence.measured for name in said.topic.metrics)
    is_paid = said.lead in ("for", "worth") and said.topic.metrics <= {"units", "orders"}
    return measures(said.topic, claim) or (is_paid and "sales" in claim.metrics)


def _per_what(said: Statement, claim: Claim, evidence: Evidence) -> bool:
    if claim.kind not in ("money", "count"):
        return True
    if claim.is_mean:
        return said.near_mean
    # A change is often against an average; a model's own column may be one under any name.
    return not said.is_mean or claim.is_change or evidence.result.ad_hoc


def _how_real(said: Statement, claim: Claim, evidence: Evidence) -> bool:
    if claim.is_change:
        return True
    if claim.qualifier:
        return claim.qualifier in said.qualifiers
    has_twin = any((mark, claim.kind) in evidence.qualified for mark in said.qualifiers)
    return claim.elsewhen or not (claim.metrics and has_twin)


def _when(said: Statement, claim: Claim, evidence: Evidence) -> bool:
    date = evidence.spans(said.topic.date) if said.topic.date else set()
    against = said.against
    if claim.is_change:
        if against and against.kind == "date" and claim.baselines:
            if not within(claim.baselines, evidence.spans(against)):
                return False
        elif against and against.kind != "date" and claim.bases and against.kind not in claim.bases:
            return False
        # "From October to November" reads as one range.
        both = {(first, end) for first, _ in claim.baselines for _, end in claim.spans}
        if said.topic.date:
            return not claim.spans or bool(date & (claim.spans | both))
        return not claim.elsewhen
    if not claim.elsewhen:
        if said.lead == "from" and evidence.baseline:
            return False
        return not (said.topic.date and claim.spans) or bool(date & claim.spans)
    if date & claim.spans:
        return True
    if against and against.kind == "date":
        return (bool(claim.bases) and within(claim.spans, evidence.spans(against))) or bool(
            claim.spans & evidence.spans(against)
        )
    # A baseline needs no date after "from" or "against", unless the sentence gives it a wrong one.
    dated_otherwise = bool(said.topic.date) and not date & evidence.period
    is_baseline = bool(claim.bases or claim.spans & evidence.baseline)
    right_basis = not against or against.kind in claim.bases
    return said.is_earlier and is_baseline and right_basis and not dated_otherwise


def _which_way(said: Statement, claim: Claim, evidence: Evidence) -> bool:
    assert said.token.figure
    if said.is_denied:
        return False
    sign = (claim.value > 0) - (claim.value < 0)
    written = said.token.figure.sign
    if written and written != sign:
        return False
    as_change = said.is_comparative or said.lead in words.ROSE | words.FELL | _BY
    # A model names its own columns, so there a change cannot always be told from a level.
    if claim.is_change or (evidence.result.ad_hoc and as_change and claim.kind != "count"):
        if said.lead in ("to", "from") and said.direction:
            return False
        stated = -1 if said.is_loss else said.direction
        if written and stated == 1:  # "growth of -5%"
            return said.lead not in words.ROSE or sign > 0
        if stated or written:
            return (stated or written) == sign or not sign
        return not sign or (sign > 0 and bool(said.stems & (claim.stems | {"chan"})))
    if as_change and said.direction:
        return False
    if sign < 0:
        return bool(written) or said.is_loss
    return not said.is_loss or not claim.metrics & {"profit", "margin"}


def _which_one(said: Statement, claim: Claim, evidence: Evidence) -> bool:
    """Figures that nothing above tells apart, such as a mean and a median, go by their labels."""
    figure = said.token.figure
    assert figure
    rivals = [
        other
        for other in evidence.claims
        if _identity(other, evidence) == _identity(claim, evidence)
        and not figure.shows(other.value)
    ]
    if claim.qualifier == "range" and claim.stems & {"lowe", "high"}:
        is_upper = said.lead in ("to", "and") or "high" in said.stems
        return is_upper == ("high" in claim.stems)
    telling = (claim.stems - other.stems for other in rivals)
    return all(not own or own & said.stems for own in telling)


def _identity(claim: Claim, evidence: Evidence) -> tuple[object, ...]:
    scope = claim.subjects, claim.metrics, claim.spans, claim.baselines
    marks = () if evidence.result.ad_hoc else (claim.is_mean, claim.qualifier)
    return (claim.kind, claim.is_change, *marks, *scope)
