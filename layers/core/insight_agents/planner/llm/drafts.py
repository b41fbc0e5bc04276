"""Plans as a model writes them: periods in words, and members as the seller spelled them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from insight_agents.augmenter import calendar, periods
from insight_agents.domain.plan import Period, Plan
from insight_agents.domain.question import Question
from insight_agents.errors import InvalidInput
from insight_agents.llm.aliases import Aliases
from insight_agents.llm.calls import Mistake, compact, explained
from insight_agents.ports.llm import Json

MAX_DEPTH = 3
_KINDS = {
    "filters": {"members": "members", "text": "contains", "plan": "subset", "op": "number"},
    "derived": {"end": "days", "column": "band"},
}

Members = Callable[[str, str], list[str]]
"""The exact members that a name means in a dimension."""


def to_plan(draft: Any, question: Question, members: Members, depth: int = 0) -> Plan:
    """Raises Mistake, and whatever `members` raises."""
    if not isinstance(draft, dict) or depth > MAX_DEPTH:
        raise Mistake(f"A plan is a JSON object, nested at most {MAX_DEPTH} deep.")
    fields = {key: value for key, value in draft.items() if value not in (None, "", [], {})}
    future = fields.get("analysis") in ("forecast", "pace")
    period, compare = _periods(fields.get("period"), fields.get("compare"), question, future)
    fields |= {"period": period, "compare": compare}
    fields["derived"] = _kinded(fields, "derived")
    fields["filters"] = _filters(fields, question, members, depth)
    if isinstance(whole := draft.get("share_of"), dict):
        own = _period(whole["period"], question) if whole.get("period") else period
        filters = _filters(whole, question, members, depth)
        fields["share_of"] = whole | {"period": own, "filters": filters}
    try:
        return Plan.model_validate(fields)
    except ValidationError as error:
        raise explained(error) from error


def _kinded(fields: Json, name: str) -> list[Json]:
    items = fields.get(name) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise Mistake(f"{name} is a list of objects.")
    kinds = _KINDS[name]
    for item in items:
        if not kinds.keys() & item.keys():
            raise Mistake(f"Each of {name} needs one of: {', '.join(kinds)}.")
    return [item | {"kind": next(kinds[key] for key in kinds if key in item)} for item in items]


def _filters(fields: Json, question: Question, members: Members, depth: int) -> list[Json]:
    filters = _kinded(fields, "filters")
    for rule in filters:
        if rule["kind"] == "subset":
            rule["plan"] = to_plan(rule["plan"], question, members, depth + 1)
        elif rule["kind"] == "members" and isinstance(rule.get("dimension"), str):
            names = rule["members"] if isinstance(rule["members"], list) else [rule["members"]]
            found = (member for name in names for member in members(rule["dimension"], str(name)))
            rule["members"] = list(dict.fromkeys(found))
    return filters


def _periods(
    words: Any, baseline: Any, question: Question, future: bool
) -> tuple[Period | None, Period | None]:
    period = _period(words, question, future=future) if words else None
    if not baseline:
        return period, None
    if period is None:
        raise Mistake("compare needs a period.")
    with suppress(InvalidInput):
        today, week_start = question.today, question.week_start
        if not future and (
            pair := periods.resolve_pair(str(words), str(baseline), today, week_start)
        ):
            return pair
    return period, _period(baseline, question, anchor=period)


def _period(
    words: Any, question: Question, *, anchor: Period | None = None, future: bool = False
) -> Period | None:
    if not isinstance(words, str | int):
        raise Mistake('A period is words, such as "last month".')
    if periods.is_all_time(words := str(words)):
        return None
    try:
        period = periods.resolve(
            words, question.today, question.week_start, anchor=anchor, future=future
        )
    except InvalidInput as error:
        raise Mistake(f"{error} If the seller wrote that, ask them to clarify.") from error
    if period is None:
        raise Mistake(
            f"The period {compact(words)} was not understood. Say it more plainly, "
            'or as "YYYY-MM-DD to YYYY-MM-DD".'
        )
    return period


def to_draft(plan: Plan, say: Callable[[Period], str], aliases: Aliases) -> Json:
    """A plan in the form that the model writes, to be shown as an example or an earlier turn."""
    draft = plan.model_dump(mode="json", exclude_defaults=True)
    for name, period in (("period", plan.period), ("compare", plan.compare)):
        if period:
            draft[name] = say(period)
    scopes = [(plan.filters, draft)]
    if plan.share_of:
        whole = plan.share_of.period
        draft["share_of"]["period"] = say(whole) if whole else "all time"
        scopes.append((plan.share_of.filters, draft["share_of"]))
    for filters, fields in scopes:
        for rule, shown in zip(filters, fields.get("filters", []), strict=True):
            shown.pop("kind", None)
            if rule.kind == "members":
                shown["members"] = [aliases.hide(rule.dimension, name) for name in rule.members]
            elif rule.kind == "subset":
                shown["plan"] = to_draft(rule.plan, say, aliases)
    return draft


def exactly(period: Period) -> str:
    """Words that mean these dates on any day."""
    name = calendar.name(period)
    return calendar.dates(period) if name[0].isdigit() and not name.isdigit() else name
