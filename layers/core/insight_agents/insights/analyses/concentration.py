"""How much of the business rests on a few products, customers or places."""

import numpy as np

from insight_agents.executor.declined import Declined
from insight_agents.executor.terms import Formula
from insight_agents.generator import charts
from insight_agents.generator import format as fmt
from insight_agents.generator.presenter import is_charge
from insight_agents.insights.story import Story, heading, name
from insight_agents.insights.study import Study, too_thin

MOST = 0.8
RISKY = {"customer": 0.1, "product": 0.25}
"""The share above which losing one member would hurt. A home market or main channel gets more."""
RISKY_ELSEWHERE = 0.5


def analyse(study: Study) -> Story:
    metric = study.metric()
    if metric.bottom or not metric.adds_up:
        metric = study.metric("sales")
    period = study.period(metric, study.recent(metric, 365))
    story = Story(study, period, metric)
    fixed = {getattr(item, "dimension", None) for item in study.plan.filters}
    usual = [d for d in (study.product, study.customer, "channel", "country") if d not in fixed]
    asked = [d for d in study.plan.dimensions if study.catalogue.dimension(d)]
    varied = {d.name for d in study.catalogue.dimensions if d.count > 1}
    dimensions = asked or [
        d for d in usual if d in varied and study.has(metric.ref, d, within=[period])
    ]
    if not dimensions:
        dimensions = [study.require(study.product)]
    total = study.totals([metric.ref], period).get(metric.ref, 0)
    if total <= 0:
        raise Declined(
            "no_data",
            f"There is no positive total of {name(metric)}{story.scope} {story.when} to share out.",
        )
    for dimension in dimensions:
        _tell(story, metric, dimension, total, is_asked=bool(asked))
    if not story.tables:
        raise too_thin(f"There is only one {study.noun(dimensions[0])}{story.scope} {story.when}.")
    story.ask(
        f"Top 10 {fmt.plural(study.noun(dimensions[0]))} by {name(metric)}",
        "What should I do next?",
    )
    return story


def _tell(story: Story, metric: Formula, dimension: str, total: float, *, is_asked: bool) -> None:
    study, noun = story.study, story.study.noun(dimension)
    rows = study.by(dimension, [metric.ref], story.period).dropna(subset=metric.ref)
    rows = rows.sort_values(metric.ref, ascending=False)
    charge = None
    if dimension == study.product and len(rows) > 1 and is_charge(rows["name"].iloc[0]):
        charge = rows["name"].iloc[0]
        rows = rows[~rows["name"].map(is_charge).astype(bool)]
    if len(rows) < (1 if is_asked else 2):
        return
    values, top = rows[metric.ref].to_numpy(), rows["name"].iloc[0]
    shares, running = values / total, np.cumsum(values) / total
    is_risk = shares[0] >= RISKY.get(
        "product" if dimension == study.product else noun, RISKY_ELSEWHERE
    )
    opening = f"{'Much rests on' if is_risk else 'You do not depend on'} one {noun}"
    share = story.share(f"Share of {name(metric)}", shares[0], top)
    when = "" if story.tables else f"{story.scope} {story.when}"
    story.paragraph(f"{opening}: the largest, {top}, had {share} of {name(metric)}{when}.")
    if len(rows) > 12 and shares[0] < RISKY_ELSEWHERE:
        needed = (
            int(
                np.searchsorted(
                    np.maximum.accumulate(running), MOST * min(running.max(), 1) - 1e-12
                )
            )
            + 1
        )
        known = " of what has a known " + noun if running.max() < 0.98 and not charge else ""
        story.say(
            f"The top 10 had {story.share(f'Share of the top 10 {fmt.plural(noun)}', running[9])}, "
            "and "
            f"{story.figure('Those that make up most', needed, 'count')} of "
            f"{story.count(len(rows), noun)} made up {story.share('Most', MOST)}{known}."
        )
    if charge:
        story.notes.append(f"{charge} and similar lines look like charges, so they are not ranked.")
    table = story.table(
        f"The largest {fmt.plural(noun)}",
        [
            story.members(dimension),
            heading(metric),
            ("share", "Share", "rate"),
            ("cumulative_share", "Cumulative", "rate"),
        ],
        zip(rows["name"], values, shares, running, strict=True),
        most=20 if is_asked else 10,
    )
    story.charts = story.charts or [charts.bar(table, dimension, ["share"])]
