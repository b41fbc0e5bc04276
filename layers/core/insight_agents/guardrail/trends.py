"""Checks what prose says without a figure: that something rose, led or beat something else."""

from collections.abc import Iterator
from itertools import pairwise

from insight_agents.guardrail import words
from insight_agents.guardrail.evidence import Claim, Evidence
from insight_agents.guardrail.figures import is_about, measures
from insight_agents.guardrail.reading import Clause, Sentence, Topic, direction_of

_MOVES = words.ROSE | words.FELL | words.BETTER | words.WORSE
_PHRASAL = {"make", "makes", "made", "making", "stock", "follow", "add", "adds", "break", "breaks"}
_CHANGING = words.UP | words.DOWN | words.LOSS | {"change", "mover", "effect"}
_FLAT = 0.02


def unsupported(sentence: Sentence, evidence: Evidence) -> Iterator[str]:
    for clause in sentence.clauses:
        yield from _movement(clause, sentence, evidence)
        yield from _rank(clause, evidence)
        if not words.SUPPOSING & {token.key for token in sentence.tokens}:
            yield from _invented(clause, evidence)
    yield from _from_to(sentence)
    yield from _comparison(sentence, evidence)


def _invented(clause: Clause, evidence: Evidence) -> Iterator[str]:
    """A cause that the analysis did not find, or news of a metric that it did not look at."""
    keys = set(clause.keys)
    is_causal = bool(keys & words.CAUSAL) and not keys & words.NEGATIONS
    causes = evidence.result.causes
    for token in clause.tokens:
        if token.kind == "metric" and (is_causal or keys & _MOVES):
            if words.METRIC_OF[token.key] not in evidence.metrics:
                yield f'the figures say nothing of "{token.text}"'
        elif is_causal and causes is not None and token.text in evidence.subjects:
            blamed = {cause.member for cause in causes}
            if token.text not in blamed:
                yield f'"{token.text}" was not found to be a cause'


def _movement(clause: Clause, sentence: Sentence, evidence: Evidence) -> Iterator[str]:
    keys = clause.keys
    figures = [said for said in sentence.statements if any(said.token is t for t in clause.tokens)]
    if any(said.direction and said.lead not in ("to", "from") for said in figures):
        return  # its figure has been checked, direction and all
    for index, key in enumerate(keys):
        if key not in _MOVES | words.FLAT or _PHRASAL & set(keys[max(index - 2, 0) : index]):
            continue
        moves = _moves(clause.topic, evidence)
        if key in words.FLAT:
            supported = any(abs(move) <= _FLAT for move in moves) or key in evidence.words
        else:
            way = direction_of(key, clause.topic.metrics)
            way *= -1 if words.NEGATIONS & set(keys[:index]) else 1
            told = any(direction_of(word, frozenset()) == way for word in evidence.words)
            supported = any(move * way > 0 for move in moves) if moves else told
        if not supported:
            yield f'"{key}" is not the direction that the figures show'


def _moves(topic: Topic, evidence: Evidence) -> list[float]:
    """The changes that a topic could mean: stated ones, else the steps of its series."""
    claims = [c for c in evidence.claims if is_about(topic, c) and measures(topic, c)]
    dates = evidence.spans(topic.date) if topic.date else set()
    changes = [c for c in claims if c.is_change and (c.spans & dates or not c.elsewhen)]
    if changes:
        # An effect such as "price: +$20" is not the metric's own change.
        own = [c for c in changes if c.metrics == topic.metrics] or changes
        return [claim.value for claim in own]
    series: dict[object, list[Claim]] = {}
    for claim in claims:
        if claim.group and claim.spans and not claim.is_change:
            series.setdefault(claim.group, []).append(claim)
    moves = []
    for points in series.values():
        points.sort(key=lambda claim: min(claim.spans))
        steps = [(a, b) for a, b in pairwise(points) if b.spans & dates]
        for first, last in steps or [(points[0], points[-1])] * (len(points) > 1):
            moves.append((last.value - first.value) / (abs(first.value) or 1))
    return moves


def _from_to(sentence: Sentence) -> Iterator[str]:
    for one, two in pairwise(sentence.statements):
        if (
            {one.lead, two.lead} == {"from", "to"}
            and one.direction
            and one.topic.metrics == two.topic.metrics
        ):
            start, end = (one, two) if one.lead == "from" else (two, one)
            a, b = (
                said.token.figure.size * (said.token.figure.sign or 1) if said.token.figure else 0
                for said in (start, end)
            )
            if (b - a) * one.direction <= 0:
                yield f"going from {start.token.text} to {end.token.text} is the other direction"


def _rivals(claim: Claim, evidence: Evidence) -> list[Claim]:
    return [other for other in evidence.claims if other.group == claim.group]


def _ranked(topic: Topic, evidence: Evidence) -> list[Claim]:
    """The cells by which a topic can be ranked: those of the metric named, else the first."""
    claims = [c for c in evidence.claims if c.group and is_about(topic, c) and measures(topic, c)]
    if topic.metrics or evidence.result.causes:
        return claims
    order = evidence.result.plan and evidence.result.plan.order
    return claims if order or any(c.is_change for c in claims) else claims[:1]


def _rank(clause: Clause, evidence: Evidence) -> Iterator[str]:
    keys = set(clause.keys)
    word = next((key for key in clause.keys if key in words.HIGHEST | words.LOWEST), None)
    counts = any(a.key == word and b.kind == "number" for a, b in pairwise(clause.tokens))
    topic = clause.topic
    if not word or counts or keys & words.NOT_FIRST - {"by"} or clause.keys[:2] == ["led", "by"]:
        return
    if topic.near:
        claims = _ranked(topic, evidence)
        if topic.metrics and not (keys & _CHANGING or evidence.result.causes):
            claims = [claim for claim in claims if not claim.is_change] or claims
    elif topic.date:
        dates = evidence.spans(topic.date)
        claims = [c for c in evidence.claims if c.group and c.elsewhen and c.spans & dates]
        claims = [claim for claim in claims if measures(topic, claim)]
    else:
        return
    for claim in claims:
        # With two dimensions, "best" may be within either one.
        shared = [{name} for name in claim.subjects] if len(claim.subjects) > 1 else [set()]
        for names in shared:
            values = [c.value for c in _rivals(claim, evidence) if names <= c.subjects]
            best = max(values) if word in words.HIGHEST else min(values)
            sized = claim.is_change or claim.value < 0  # the biggest fall is the lowest figure
            if claim.value == best or (
                sized and word in ("biggest", "largest", "led") and claim.value == min(values)
            ):
                return
    if claims:
        yield f'"{word}" is not how the figures rank it'


def _comparison(sentence: Sentence, evidence: Evidence) -> Iterator[str]:
    """ "A beat B", "A sold more than B" and "A trailed B"."""
    places = [i for i, t in enumerate(sentence.tokens) if t.text in evidence.subjects]
    metrics = sentence.clauses[-1].topic.metrics if sentence.clauses else frozenset()
    for left, right in pairwise(places):
        between = {token.key for token in sentence.tokens[left + 1 : right]}
        way = bool(between & words.AHEAD) - bool(between & words.BEHIND)
        if "than" in between:
            way = bool(between & {"more", "higher"}) - bool(between & {"less", "fewer", "lower"})
        names = sentence.tokens[left].text, sentence.tokens[right].text
        ones, twos = (
            _ranked(Topic({"": name}, frozenset({name}), metrics), evidence) for name in names
        )
        pairs = [(a, b) for a in ones for b in twos if a.group == b.group]
        if (
            way
            and pairs
            and not any(
                (a.value - b.value) * way > 0
                or (a.is_change and (abs(a.value) - abs(b.value)) * way > 0)
                for a, b in pairs
            )
        ):
            yield "two members are compared the wrong way round"
