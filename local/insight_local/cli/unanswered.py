"""`insight unanswered`."""

import json

import click


@click.command()
@click.option("--shop", metavar="NAME", help="The shop that was asked.")
@click.option("--cases", is_flag=True, help="Print them as cases for `insight eval`, one a line.")
def command(shop: str | None, cases: bool) -> None:
    """List the questions that were declined, failed or marked as wrong, newest first.

    \b
      insight unanswered --cases > owed.jsonl     (then add the right `rows` to each)
      insight eval owed.jsonl
    """
    from insight_agents import wiring
    from insight_agents.feedback.store import unanswered
    from insight_local.app import choose_shop

    deps = wiring.current()
    name = choose_shop(deps, shop)
    entries = unanswered(deps, name)
    if not entries:
        click.echo("No question is waiting for an answer.", err=True)
    for entry in entries:
        if cases:
            case = {"id": entry.answer, "shop": name, "today": str(entry.today)}
            click.echo(json.dumps(case | {"turns": entry.turns}))
        else:
            status = "marked as wrong" if entry.status == "answered" else entry.status
            reason = "".join(c if c.isprintable() else " " for c in entry.reason)
            click.echo(f"{entry.today}  {entry.turns[-1]}\n            {status}: {reason}")
