"""Words a result: the answer first, then its caveats, with a chart and what to ask next."""

import re
from collections.abc import Iterator

from insight_agents.domain.answer import Result
from insight_agents.domain.catalogue import Catalogue
from insight_agents.executor import fields
from insight_agents.generator import format as fmt
from insight_agents.generator import lists, scope, totals
from insight_agents.generator.chart_choice import chart
from insight_agents.generator.follow_ups import follow_ups
from insight_agents.generator.view import View, views

_CHARGE = re.compile(
    r"(\w+ )?(postage|carriage|shipping|delivery|freight|fees?|charges?|commission)"
    r"( (fee|charge)s?)?"
    r"|manual|discount|adjust(ment| bad debt)|gift ?wrap|tips?",
    re.IGNORECASE,
)
_LOOKED_AT = 25


def present(result: Result, catalogue: Catalogue) -> Result:
    if result.status != "answered" or result.plan is None or not result.tables:
        return result
    parts = list(views(result, catalogue))
    title = _title(parts[0])
    notes = list(dict.fromkeys([*result.notes, *_charges(parts[0]), *_sources(parts[0])]))
    sentences = [sentence for view in parts for sentence in _sentences(view)]
    figures = (chart(view, f"{title} ({view.code})" if view.code else title) for view in parts)
    return result.model_copy(
        update={
            "text": " ".join([*dict.fromkeys(sentences), *notes]),
            "interpretation": scope.interpretation(result, catalogue),
            "tables": [result.tables[0].model_copy(update={"title": title})],
            "notes": notes,
            "charts": [figure for figure in figures if figure],
            "follow_ups": follow_ups(result, catalogue),
        }
    )


def is_charge(name: str) -> bool:
    """Whether a product's name is that of postage, a fee or a correction."""
    return bool(_CHARGE.fullmatch(name.strip()))


def _sentences(view: View) -> Iterator[str]:
    plan = view.plan
    if not view.rows and (plan.summary or not view.groups):
        noun = scope.metric_noun(plan.metrics[0], plan, view.catalogue)
        said = iter([f"you had no {noun}{view.scope}."])
    elif plan.summary:
        said = totals.summary(view, plan.summary)
    else:
        said = lists.listing(view) if view.groups else totals.totals(view)
    for position, sentence in enumerate(said):
        yield (
            f"In {view.code}, {sentence}" if view.code and not position else _opened(sentence, view)
        )


def _opened(sentence: str, view: View) -> str:
    """With a capital, unless it starts with a seller's own name for something, such as "iPad"."""
    names = (
        str(row[view.columns[name][0]]) for name in view.groups for row in view.rows[:_LOOKED_AT]
    )
    return (
        sentence if any(sentence.startswith(f"{name} (") for name in names) else fmt.upper(sentence)
    )


def _title(view: View) -> str:
    plan, catalogue = view.plan, view.catalogue
    shown = [ref for ref in plan.metrics if ref in view.columns]
    title = fmt.join([view.noun(ref) for ref in shown])
    groups = [fields.noun(name, plan, catalogue) for name in view.groups]
    if plan.summary and not shown:
        rows = [name for name in [*plan.dimensions, "period"] if name not in view.columns]
        title = scope.picked_words(plan, catalogue, view.kind_of(rows[:1]))
    if plan.limit and len(groups) == 1 and not plan.summary:
        title = scope.picked_words(plan, catalogue, groups[0], view.currency)
    elif groups:
        title += f" by {fmt.join(groups)}"
    dates = view.when.split(" ", 2)[2] if view.when.startswith((" in", " on", " from")) else ""
    if plan.compare:
        dates += f" against {fmt.period(plan.compare.start, plan.compare.end)}"
    return fmt.upper(f"{title}{view.where}, {dates}".removesuffix(", "))


def _charges(view: View) -> Iterator[str]:
    """In a plain table nothing marks postage, so it may turn up among the best sellers."""
    if "product" in view.groups:
        at = view.columns["product"][0]
        names = dict.fromkeys(str(row[at]) for row in view.rows[:_LOOKED_AT])
        if charges := [name for name in names if is_charge(name)]:
            looks, it = (
                ("looks like a charge", "it")
                if len(charges) == 1
                else ("look like charges", "them")
            )
            yield (
                f"{fmt.some(charges)} {looks} rather than goods. "
                f"To leave {it} out, add {it} to the shop's leave-out setting."
            )


def _sources(view: View) -> Iterator[str]:
    """Named in the text where another file could have given the same figure."""
    measures = {term.measure for ref in view.plan.metrics for term in view.formula(ref).terms}
    labels = [{s.label for s in view.catalogue.sources if m in s.measures} for m in measures]
    if (sources := view.result.sources) and any(len(holders) > 1 for holders in labels):
        yield f"{fmt.plural('Source', len(sources))}: {fmt.join(sources)}."
