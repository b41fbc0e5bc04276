"""`insight report`: the weekly review as a page."""

from datetime import datetime
from pathlib import Path

import click

from insight_agents.augmenter.calendar import today_in
from insight_agents.errors import InvalidInput
from insight_agents.reports.build import build_report
from insight_agents.reports.saved import SavedQuestions
from insight_agents.reports.store import Reports
from insight_agents.workflow.service import new_id
from insight_local.app import choose_shop, local_service


@click.command()
@click.option("--shop", help="The shop to review.")
@click.option("--today", type=click.DateTime(["%Y-%m-%d"]), help="Review as of this day.")
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the page here, and not only among the shop's reports.",
)
@click.option("--open", "browse", is_flag=True, help="Show the page in a browser.")
@click.option("--save", metavar="QUESTION", multiple=True, help="Add this to every report.")
@click.option("--forget", metavar="ID", multiple=True, help="Remove a saved question.")
@click.option("--saved", is_flag=True, help="List the saved questions, and make no report.")
def command(
    shop: str | None,
    today: datetime | None,
    out: Path | None,
    browse: bool,
    save: tuple[str, ...],
    forget: tuple[str, ...],
    saved: bool,
) -> None:
    """Make the weekly business review, with your saved questions, as one HTML page.

    \b
    insight report --open
    insight report --shop teas --out review.html
    insight report --save "Top 5 products last week"
    """
    service = local_service()
    deps, day = service.deps, today.date() if today else None
    shop = choose_shop(deps, shop, day)
    questions = SavedQuestions(deps, shop)
    for question_id in forget:
        questions.remove(question_id)
    for text in save:
        questions.add(text)
    if saved or forget:
        lines = [f"{question.id}  {question.text}" for question in questions.list()]
        click.echo("\n".join(lines) or "No questions are saved.")
        return

    day = day or today_in(deps.shops.catalogue(shop).settings.timezone)
    report, reports = build_report(service, shop, day, new_id()), Reports(deps, shop)
    page = out or deps.objects.local_path(reports.key(report.id))
    if out:
        try:
            out.write_text(reports.html(report.id), encoding="utf-8")
        except OSError as error:
            raise InvalidInput(f"{out} cannot be written: {error.strerror}.") from error
    click.echo(page)
    if browse:
        click.launch(page.resolve().as_uri())
