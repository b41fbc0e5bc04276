"""What `ask` and `chat` share: their options, and showing one answer."""

import sys
from collections.abc import Callable
from datetime import date, datetime
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from insight_agents.conversations.events import Event
    from insight_agents.domain.answer import Answer

F = TypeVar("F", bound=Callable[..., Any])
_CLEAR_LINE = "\r\x1b[K"


def _day(ctx: click.Context, param: click.Parameter, value: datetime | None) -> date | None:
    return value.date() if value else None


def options(command: F) -> F:
    for option in (
        click.option("--explain", is_flag=True, help="Show the plan, the SQL and the timings."),
        click.option("--json", "as_json", is_flag=True, help="Print each answer as a JSON line."),
        click.option(
            "--today",
            type=click.DateTime(["%Y-%m-%d"]),
            callback=_day,
            metavar="YYYY-MM-DD",
            help="Answer as if it were this day.",
        ),
        click.option("--shop", metavar="NAME", help="The shop to ask."),
    ):
        command = option(command)
    return command


def show_status(message: str) -> None:
    """Replaces the terminal's status line. An empty message clears it."""
    if sys.stderr.isatty():
        click.secho(_CLEAR_LINE + message, dim=True, nl=False, err=True)


def show_progress(event: "Event") -> None:
    if event.kind == "status":
        show_status(event.message)


def show(answer: "Answer", *, as_json: bool, explain: bool) -> None:
    show_status("")
    if as_json:
        click.echo(answer.model_dump_json().encode())
    else:
        from insight_local.cli.render import render

        render(answer, explain=explain)
