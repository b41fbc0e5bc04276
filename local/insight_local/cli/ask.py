"""`insight ask`."""

from contextlib import ExitStack
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from insight_local.cli import asking
from insight_local.cli.load import load_into, reading_options


@click.command()
@click.argument("words", nargs=-1, metavar="QUESTION")
@click.option(
    "--data",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    metavar="FILE...",
    help="Answer from these files, and keep nothing.",
)
@asking.options
@reading_options
def command(
    words: tuple[str, ...],
    data: tuple[Path, ...],
    shop: str | None,
    today: date | None,
    as_json: bool,
    explain: bool,
    **reading: Any,
) -> None:
    """Ask one question. The options of `insight load` apply to --data.

    \b
      insight ask "Top 10 products last month"
      insight ask "Why did sales drop in March?" --data orders.csv costs.xlsx
    """
    # In `--data a.csv b.csv`, only the first file belongs to the option as click sees it.
    more = [word for word in words if data and len(words) > 1 and _is_file(word)]
    question = " ".join(word for word in words if word not in more)
    if not question:
        raise click.UsageError('Give a question, such as "sales last month".')
    if data and shop:
        raise click.UsageError("Use --shop or --data, not both.")
    if not data and any(reading.values()):
        raise click.UsageError("The options for reading files need --data.")

    from insight_agents import wiring
    from insight_local.app import DEFAULT, choose_shop, local_service, warm_up

    deps = wiring.current()
    warm_up(deps)
    with ExitStack() as stack:
        if data:
            home = Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
            deps, shop = wiring.Deps(deps.settings.model_copy(update={"home": home})), DEFAULT
            load_into(deps, shop, [*data, *map(Path, more)], reading)
        answer = local_service(deps).ask(
            choose_shop(deps, shop, today), question, today=today, on_event=asking.show_progress
        )
    asking.show(answer, as_json=as_json, explain=explain)
    if answer.status == "error":
        raise SystemExit(1)


def _is_file(word: str) -> bool:
    path = Path(word)
    return len(word) < 255 and (path.exists() or (" " not in word and path.suffix[1:].isalpha()))
