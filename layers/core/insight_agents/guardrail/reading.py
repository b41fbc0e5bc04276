"""Works out what each figure in a sentence is said to be: whose, of what, when and which way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from insight_agents.domain.metrics import METRICS
from insight_agents.guardrail import words
from insight_agents.guardrail.tokens import Token

_TIMES = ("date", "year", "period")
_PER = r"per \w+|an? (?:day|week|month|year|order|unit|customer)"
_FILLERS = words.HEDGES | {"of", "week", "same", "days"}


@dataclass(frozen=True)
class Topic:
    """What a sentence is about at some point. A clause that names nothing keeps the last one."""

    names: dict[str, str] = field(default_factory=dict)
    """The latest member of each dimension."""
    near: frozenset[str] = frozenset()
    """The members named last."""
    metrics: frozenset[str] = frozenset()
    date: Token | None = None


@dataclass(frozen=True)
class Clause:
    tokens: list[Token]
    topic: Topic
    """As it stands at the clause's end."""

    @property
    def keys(self) -> list[str]:
        return [token.key for token in self.tokens if token.kind != "name"]


@dataclass(frozen=True)
class Statement:
    token: Token
    topic: Topic
    against: Token | None
    """The baseline that its clause names: "on October", "year over year"."""
    direction: int
    lead: str
    """The word that governs it: "to", "from", "by" or "rose"."""
    after: str
    is_total: bool
    is_earlier: bool
    is_loss: bool
    is_denied: bool
    is_comparative: bool
    """As in "5% higher" and "a $20 drop"."""
    is_mean: bool
    """As in "$20 a day" and "averaged $20"."""
    qualifiers: frozenset[str] = frozenset()
    stems: frozenset[str] = frozenset()
    """Of the words around it."""
    is_joint: bool = False
    """It is given to two members at once: "A and B sold $20"."""
    near_mean: bool = False
    """Its sentence speaks of an average somewhere."""


@dataclass
class Sentence:
    tokens: list[Token]
    clauses: list[Clause] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)


def read(tokens: list[Token], dimensions: dict[str, str]) -> Iterator[Sentence]:
    """`dimensions` holds the members that figures can belong to."""
    topic = Topic()
    for run in _split(tokens):
        sentence = Sentence(run)
        if run[0].key not in words.PRONOUNS:
            points_back = run[0].key in ("that", "this")
            refers = points_back or words.PRONOUNS & {token.key for token in run}
            metrics = topic.metrics if points_back else frozenset()
            topic = Topic(topic.names if refers else {}, metrics=metrics)
        near_mean = speaks_of_mean(run)
        for clause in _clauses(_unbracketed(run)):
            joint = bool(sentence.clauses) and _joins(sentence.clauses[-1].tokens, clause)
            is_aside = sentence.clauses and all(t.kind == "number" or t.key == "to" for t in clause)
            around = sentence.clauses[-1].tokens if is_aside else clause
            for index, token in enumerate(clause):
                if token.kind == "number":
                    said = _statement(clause, index, topic, dimensions)
                    said = replace(said, qualifiers=qualifiers(around), stems=stems(around))
                    sentence.statements.append(replace(said, is_joint=joint, near_mean=near_mean))
            topic = _moved(topic, clause, len(clause), dimensions)
            sentence.clauses.append(Clause(clause, topic))
        yield sentence


def direction_of(key: str, metrics: frozenset[str]) -> int:
    if key in words.BETTER | words.WORSE:
        upside_down = any(METRICS[name].good == "down" for name in metrics)
        return 1 if (key in words.BETTER) != upside_down else -1
    return (key in words.UP) - (key in words.DOWN)


def speaks_of_mean(tokens: list[Token]) -> bool:
    text = " ".join(token.key for token in tokens if token.kind != "name")
    return bool(re.search(rf"\b(?:{_PER}|daily|each|avg|{'|'.join(words.MEANS)})\b", text))


def qualifiers(tokens: list[Token]) -> frozenset[str]:
    own = (token for token in tokens if token.kind == "word" or token.text.islower())
    keys = {word for token in own for word in token.key.split()}
    return frozenset(name for name, marks in words.QUALIFIERS.items() if marks & keys)


def stems(tokens: list[Token]) -> frozenset[str]:
    """Enough of each telling word to know it in another form."""
    keys = (words.SAME.get(t.key, t.key) for t in tokens if t.kind in ("word", "number"))
    return frozenset(key[:4] for key in keys if key not in words.HEDGES | words.LINKS | {"of", "n"})


def _unbracketed(sentence: list[Token]) -> list[Token]:
    """A figure alone in brackets belongs to the clause around it: "down $20 (5%) on May"."""
    shapes = [token.text if token.kind == "pause" else token.kind for token in sentence]
    opens = [i for i in range(len(shapes)) if shapes[i : i + 3] == ["(", "number", ")"]]
    return [token for i, token in enumerate(sentence) if i not in opens and i - 2 not in opens]


def _joins(earlier: list[Token], clause: list[Token]) -> bool:
    """Whether "and" only adds a name to one that has no figure of its own."""
    is_bare = earlier[-1].kind == "name" and all(token.kind != "number" for token in earlier)
    return is_bare and clause[0].key == "and" and [t.kind for t in clause[1:2]] == ["name"]


def _split(tokens: list[Token]) -> Iterator[list[Token]]:
    run: list[Token] = []
    for token in [*tokens, Token("stop", "")]:
        if token.kind != "stop":
            run.append(token)
        elif run:
            yield run
            run = []


def _clauses(sentence: list[Token]) -> Iterator[list[Token]]:
    run: list[Token] = []
    for token, after in zip(sentence, [*sentence[1:], Token("stop", "")], strict=True):
        pauses = token.kind == "pause" and after.key != "by"
        breaks = pauses or (token.kind == "word" and token.key in words.BREAKS)
        if breaks and run and run[-1].key != "compared":
            yield run
            run = []
        if token.kind != "pause":
            run.append(token)
    if run:
        yield run


def _lead(clause: list[Token], index: int) -> str:
    """The word before this token, past articles and hedges."""
    earlier = (t.key for t in reversed(clause[:index]) if t.key not in words.HEDGES)
    return next(earlier, "")


def _is_baseline(clause: list[Token], index: int) -> bool:
    """Whether a time is the one compared against, and not the one spoken of."""
    if clause[index].kind != "date":
        return True
    keys = [t.key for t in clause[:index] if t.key not in _FILLERS | {"in", "with", "to"}]
    verbs = [t.key for t in clause[:index] if t.kind == "word" and t.key in keys]
    is_range = " to " in clause[index].text
    moved = any(key in words.UP | words.DOWN for key in verbs[-2:])
    lead = keys[-1] if keys else ""
    if _lead(clause, index) == "on" and moved:
        # A single day says when.
        return is_range or not re.search(r"\b\d\d?(?!\d)", clause[index].text)
    return lead in words.AGAINST and not (is_range and lead in ("from", "over"))


def _moved(topic: Topic, clause: list[Token], end: int, dimensions: dict[str, str]) -> Topic:
    """The topic after reading a clause up to `end`."""
    named = {dimensions[t.text]: t.text for t in clause[:end] if _is_member(t, dimensions)}
    if named:
        topic = replace(topic, names=topic.names | named, near=frozenset(named.values()))
    for index, token in enumerate(clause[:end]):
        if token.kind == "metric":
            topic = replace(topic, metrics=frozenset({words.METRIC_OF[token.key]}))
        elif token.kind == "date" and not _is_baseline(clause, index):
            topic = replace(topic, date=token)
    return topic


def _is_member(token: Token, dimensions: dict[str, str]) -> bool:
    return token.kind == "name" and token.text in dimensions


def _statement(
    clause: list[Token], index: int, inherited: Topic, dimensions: dict[str, str]
) -> Statement:
    before = clause[:index]
    after = list(takewhile(lambda token: token.kind != "number", clause[index + 1 :]))
    topic = _moved(inherited, clause, index, dimensions)
    if before and before[-1].kind == "date":  # "on April ($20)"
        topic = replace(topic, date=before[-1])
    has_name = any(_is_member(token, dimensions) for token in before)
    has_date = topic.date is not inherited.date
    times = [i for i, t in enumerate(clause[: index + 1 + len(after)]) if t.kind in _TIMES]
    against = next((clause[i] for i in reversed(times) if _is_baseline(clause, i)), None)

    later: dict[str, str] = {}
    for position, token in enumerate(after, index + 1):
        linked = _lead(clause, position) in words.LINKS | {"of"}
        if _is_member(token, dimensions) and (linked or (not has_name and position - index < 3)):
            later.setdefault(dimensions[token.text], token.text)
        elif token.kind == "date" and (linked or not has_date):
            topic = topic if _is_baseline(clause, position) else replace(topic, date=token)
    if later:
        own = {n for n in topic.near if has_name and dimensions[n] not in later}
        topic = replace(topic, names=topic.names | later, near=frozenset({*own, *later.values()}))

    nearby = [t for t in after[:4] if t.key not in _FILLERS | {"in", "total", "more", "fewer"}]
    if nearby and nearby[0].kind == "metric":
        said = topic.metrics if any(t.kind == "metric" for t in before) else frozenset()
        direct = after[0].kind == "metric"
        metric = {words.METRIC_OF[nearby[0].key]}
        topic = replace(topic, metrics=frozenset(metric if direct else said | metric))

    keys = [token.key for token in before if token.kind == "word"]
    following = [token.key for token in after[:3] if token.kind == "word"]
    next_word = next((t.key for t in after[:2] if t.kind == "word"), "")
    trailing = direction_of(next_word, topic.metrics)
    # "More than $5" bounds a figure; it does not say which way it moved.
    bounds = {keys[i - 1] for i, key in enumerate(keys) if key == "than" and i == len(keys) - 1}
    leading = (direction_of(key, topic.metrics) for key in reversed(keys) if key not in bounds)
    lead = _lead(clause, index)
    total_words = words.TOTALS & {*keys, *following}
    return Statement(
        token=clause[index],
        topic=topic,
        against=against,
        direction=trailing or next(filter(None, leading), 0),
        lead=lead,
        after=after[0].key if after else "",
        is_total=bool(total_words) and (not (has_name or later) or "of" in keys[-3:]),
        is_earlier=bool(words.EARLIER & {lead, *keys[:1], *following[1:]} - {"from", "over"})
        or lead == "from"
        or (against is not None and against.kind != "date" and against in after),
        is_loss=bool(words.LOSS & {*keys[-3:], *following[:1]}),
        is_denied=bool(words.NEGATIONS & set(keys)),
        is_comparative=bool(trailing),
        is_mean=bool(words.MEANS & {*keys[-3:], *following[:2]})
        or bool(re.match(rf"(?:\w+ )?(?:{_PER})\b", " ".join(t.key for t in after[:3]))),
    )
