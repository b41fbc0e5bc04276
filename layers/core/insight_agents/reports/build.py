"""Makes a report by putting each of its questions to the ask workflow."""

from datetime import UTC, date, datetime

from insight_agents.conversations.ids import answer_prefix
from insight_agents.domain.answer import Answer
from insight_agents.domain.plan import Plan
from insight_agents.errors import Unavailable
from insight_agents.reports.page import render_page
from insight_agents.reports.review import plan_review
from insight_agents.reports.saved import SavedQuestions
from insight_agents.reports.store import Contents, Report, Reports, Section
from insight_agents.reports.tiles import tiles_of
from insight_agents.workflow.service import DEMO_NOTE, Service


def build_report(service: Service, shop: str, today: date, report_id: str) -> Report:
    """Builds and stores the review and the saved questions. The same id is built only once."""
    deps = service.deps
    reports = Reports(deps, shop)
    if report := reports.find(report_id):
        return report
    catalogue = deps.shops.catalogue(shop)
    review = plan_review(catalogue, today)

    def ask(text: str, plans: list[Plan] | None = None) -> Answer:
        answer = service.ask(shop, text, today=today, plans=plans, keep=False)
        answer.text = answer.text.removesuffix(DEMO_NOTE)  # the report says it once
        if any(table.artifact for table in answer.tables):  # no conversation will ever delete it
            deps.objects.delete_all(answer_prefix(shop, answer.id))
        return answer

    totals = ask("Show my totals", [review.totals])
    asked = [Section(title=t.title, answer=ask(t.question, [t.plan])) for t in review.topics]
    if all(section.answer.status == "error" for section in asked):
        raise Unavailable("The report's questions could not be answered just now.")
    # An analysis that the data is too thin for is left out. One that failed says so.
    sections = [s for s in asked if s.answer.status in ("answered", "error")] or asked[:1]
    sections += [
        Section(title=saved.text, answer=ask(saved.text), saved=True)
        for saved in SavedQuestions(deps, shop).list()
    ]
    report = Report(
        id=report_id,
        title=review.title,
        date=today,
        start=review.period.start,
        end=review.period.end,
        created=datetime.now(UTC),
    )
    contents = Contents(
        shop=shop,
        report=report,
        notices=review.notices,
        tiles=[tile for table in totals.tables[:1] for tile in tiles_of(table)],
        against=next((plan.compare for plan in totals.trace.plans), None),
        sections=sections,
    )
    reports.save(contents, render_page(contents))
    return report
