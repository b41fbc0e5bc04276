"""`insight chat`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

import click

from insight_agents.errors import InsightError
from insight_local.cli import asking


@click.command()
@asking.options
def command(shop: str | None, today: date | None, as_json: bool, explain: bool) -> None:
    """Have a conversation: one message a line. /new starts afresh and /quit ends.

    \b
      > sales by country last month
      > and in March?
      > why?
    """
    from insight_agents import wiring
    from insight_agents.domain.answer import Answer
    from insight_local.app import choose_shop, local_service, warm_up

    deps = wiring.current()
    warm_up(deps)
    service, shop = local_service(deps), choose_shop(deps, shop, today)
    conversation = None
    for line in _messages(shop, as_json):
        if line == "/quit":
            return
        if line == "/new":
            conversation = None
            continue
        try:
            answer = service.ask(
                shop, line, conversation=conversation, today=today, on_event=asking.show_progress
            )
            conversation = answer.conversation
        except InsightError as error:
            answer = Answer(status="error", route="presenter", text=str(error))
        asking.show(answer, as_json=as_json, explain=explain)


def _messages(shop: str, as_json: bool) -> Iterator[str]:
    if as_json or not sys.stdin.isatty():
        lines = (line.decode(errors="replace") for line in sys.stdin.buffer)
        for line in filter(None, map(str.strip, lines)):
            if not as_json:
                click.secho(f"\n> {line}", bold=True)
            yield line
        return
    with suppress(ImportError):
        import readline  # noqa: F401  (gives input() its history and line editing)
    click.echo(f"Ask about the shop {shop!r}. /new starts afresh and /quit ends.")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if line := input("\n> ").strip():
                yield line
