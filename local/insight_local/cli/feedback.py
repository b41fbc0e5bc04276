"""`insight feedback`."""

import click


@click.command()
@click.argument("verdict", type=click.Choice(["up", "down"]))
@click.argument("comment", default="")
@click.option("--answer", "answer_id", metavar="ID", help="An answer's id. Default: the latest.")
@click.option("--shop", metavar="NAME", help="The shop that was asked.")
def command(verdict: str, comment: str, answer_id: str | None, shop: str | None) -> None:
    """Say whether an answer was right.

    The plan of a confirmed answer becomes an example for this shop's similar questions. `down`
    removes the example, and lists the question under `insight unanswered`.

    \b
      insight feedback up
      insight feedback down "I meant net sales"
    """
    from insight_agents import wiring
    from insight_agents.conversations.store import Conversations
    from insight_agents.errors import NotFound
    from insight_agents.feedback.store import record
    from insight_local.app import choose_shop

    deps = wiring.current()
    name = choose_shop(deps, shop)
    store = Conversations(deps, name)
    if answer_id is None:
        if not (conversations := store.list()):
            raise NotFound(f"The shop {name} has not been asked anything yet.")
        answer_id = store.messages(conversations[0].id)[-1].answer.id
    given = record(deps, name, answer_id, verdict == "up", comment)
    click.echo(f"Marked as {'right' if given.helpful else 'wrong'}: {store.question(answer_id)}")
    if given.learned:
        click.echo("Its plan is now an example for this shop.")
