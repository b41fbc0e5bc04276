"""The fact check: everything that a model's prose states must be in the result.

It errs towards refusing. A refused sentence costs a rewrite or the template; a wrong one that
passes costs the seller's trust.
"""

import re
from collections.abc import Iterator

from insight_agents.domain.answer import Result
from insight_agents.domain.question import Question
from insight_agents.guardrail import words
from insight_agents.guardrail.evidence import Evidence
from insight_agents.guardrail.figures import mismatch, with_value, within
from insight_agents.guardrail.reading import Sentence, Statement, read
from insight_agents.guardrail.tokens import Token, tokenize
from insight_agents.guardrail.trends import unsupported

MAX_LENGTH = 3000
_LIST_MARK = re.compile(r"^\s*(?:\d\d?[.)]|[-•])\s", re.MULTILINE)
_COUNTING = {"top", "bottom", "first", "last", "next", "past", "latest"}
_UNITS = {"percent", "per", "point", "points", "dollar", "pound", "euro", "order", "customer", "in"}


def faults(question: Question, result: Result, prose: str) -> list[str]:
    """What is wrong with the prose, worded for the model that wrote it."""
    if len(prose) > MAX_LENGTH:
        return ["it is too long"]
    evidence = Evidence(question, result)
    members = {name: evidence.names[name] for name in evidence.subjects}
    template = [sentence for tokens in evidence.wording for sentence in read(tokens, members)]
    known = {_keys(sentence) for sentence in template}
    asides = [said for sentence in template for said in sentence.statements]

    found: list[str] = []
    stated = False
    for sentence in read(tokenize(_LIST_MARK.sub("", prose), evidence.names), members):
        if _keys(sentence) in known:
            stated |= bool(sentence.statements)
            continue
        for said in sentence.statements:
            complaint = mismatch(said, evidence)
            stated |= complaint is None
            if complaint and not any(_repeats(said, aside, evidence) for aside in asides):
                found.append(f"{said.token.text} {complaint}")
        found += _strangers(sentence.tokens, evidence)
        found += unsupported(sentence, evidence)
    if "[[" in prose and "[[" not in "".join(evidence.names):
        found.append("it uses a [[name]] that was not given")
    if not found and not stated and (evidence.claims or not prose.strip()):
        found.append("it gives none of the figures")
    return list(dict.fromkeys(found))


def _keys(sentence: Sentence) -> tuple[str, ...]:
    return tuple(token.key for token in sentence.tokens)


def _repeats(said: Statement, aside: Statement, evidence: Evidence) -> bool:
    """Whether it repeats a number that only the template's wording holds: "top 10", "28 days"."""
    if said.token.figure != aside.token.figure or said.token.figure is None:
        return False
    if said.lead == aside.lead and said.lead in _COUNTING:
        return True
    return (
        not with_value(said.token.figure, evidence.claims)
        and (said.after == aside.after != "" or said.lead == aside.lead != "")
        and said.direction == aside.direction
        and (not aside.topic.near or said.topic.near == aside.topic.near)
        and (said.after == aside.after or said.topic.metrics == aside.topic.metrics)
    )


def _strangers(tokens: list[Token], evidence: Evidence) -> Iterator[str]:
    """Names, dates and spelled-out figures that the result does not hold."""
    blank = Token("stop", "")
    for before, token, after in zip([blank, *tokens], tokens, [*tokens[1:], blank], strict=False):
        if token.kind == "date" and not _is_known_date(token, evidence):
            yield f'"{token.text}" is not among the dates given'
        if token.kind != "word":
            continue
        key = token.key.removesuffix("'s")
        if _is_spelled_figure(before, token, after):
            yield f'"{token.text}" is a figure in words: give the figure itself, in digits'
        elif key == "respectively":
            yield 'put each figure beside its own name, without "respectively"'
        elif key in evidence.words or key.removesuffix("s") in evidence.words or key == "i":
            continue
        elif any(letter.isnumeric() for letter in key):
            yield f'"{token.text}" is not among the figures or names given'
        elif not token.text.islower() and key.strip("_"):
            opens = before is blank or before.text == ":"
            if not (opens and {key, token.key} & words.OPENERS and not token.text[1:].isupper()):
                yield f'"{token.text}" is not a name that was given; if it is no name, reword'


def _is_spelled_figure(before: Token, token: Token, after: Token) -> bool:
    if token.key == "one":
        return after.kind == "metric" or after.key in _UNITS | words.FRACTIONS
    if token.key in words.FRACTIONS:
        return before.key == "a" and (after.key in ("of", "") or after.kind != "word")
    return token.key in words.NUMBER_WORDS


def _is_known_date(token: Token, evidence: Evidence) -> bool:
    meant = evidence.spans(token)
    ends = {day for span in evidence.dates for day in span}
    return within(evidence.dates, meant) or any(a == b and a in ends for a, b in meant)
