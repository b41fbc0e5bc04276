"""`insight eval`."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from insight_agents.evaluation.cases import Case
    from insight_agents.evaluation.scores import Outcome
    from insight_agents.wiring import Deps


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--shop", metavar="NAME", help="The shop for cases that name no shop or files.")
@click.option("-v", "--verbose", is_flag=True, help="Print each miss.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def command(files: tuple[Path, ...], shop: str | None, verbose: bool, as_json: bool) -> None:
    """Score answers against files of cases, or the project's own questions on the demo shop.

    The planner and model are the configured ones, so INSIGHT_LLM and INSIGHT_PLANNER=llm score
    an LLM. docs/accuracy.md describes the cases and the figures.
    """
    from insight_agents import wiring
    from insight_agents.evaluation.cases import OWN_CASES, read_cases
    from insight_agents.evaluation.scores import summarise

    cases = [case for file in files or [OWN_CASES] for case in read_cases(file)]
    outcomes = []
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for outcome in _run(cases, wiring.current(), shop, Path(scratch)):
            outcomes.append(outcome)
            if verbose and outcome.is_miss:
                click.echo(outcome.describe(), err=as_json)
    figures = summarise(outcomes)
    if as_json:
        click.echo(json.dumps(figures))
        return
    for name, value in figures.items():
        shown = f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
        click.echo(f"{name.replace('_', ' '):32}{shown:>10}")


def _run(cases: "list[Case]", own: "Deps", shop: str | None, scratch: Path) -> "Iterator[Outcome]":
    """Files, and the demo, are loaded in a scratch home. No conversation is left in a shop."""
    from insight_agents.evaluation.run import run_case
    from insight_agents.wiring import Deps
    from insight_local.app import DEMO, choose_shop, local_service
    from insight_local.cli import load

    apart = Deps(own.settings.model_copy(update={"home": scratch}))
    loaded: dict[str, str] = {}
    for case in cases:
        if case.files:
            deps, key = apart, json.dumps([case.files, case.load_args])
            if key not in loaded:
                loaded[key] = f"shop{len(loaded)}"
                given = load.command.make_context("load", [*case.files, *case.load_args]).params
                reading = {k: v for k, v in given.items() if k in load.READING}
                for file in case.files:
                    load.load_into(deps, loaded[key], [Path(file)], reading)
            name = loaded[key]
        else:
            named = case.shop or shop
            deps = apart if named == DEMO else own
            name = choose_shop(deps, named, case.today)
        yield run_case(local_service(deps), name, case)
