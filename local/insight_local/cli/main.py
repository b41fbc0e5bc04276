"""The `insight` command. Subcommands are imported on use, so that `--help` is instant."""

import logging
import os
from importlib import import_module
from typing import Any

import click

from insight_agents.errors import InsightError

COMMANDS = {
    "load": "Load exports into a shop.",
    "ask": "Ask one question.",
    "chat": "Have a conversation, with follow-ups.",
    "serve": "Open the chat page and the HTTP API.",
    "report": "Write the weekly business review.",
    "loads": "List what a shop has loaded.",
    "undo": "Take a load back.",
    "shop": "List, change, export or delete shops.",
    "feedback": "Say whether an answer was right.",
    "unanswered": "List the questions that got no answer.",
    "eval": "Score answers against a file of cases.",
    "mcp": "Serve other agents over MCP on stdio.",
    "doctor": "Check model files, credentials and model access.",
    "cloud": "Manage and ask a deployed stage.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"insight_local.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except (InsightError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="insight-agents")
def main() -> None:
    """Ask your shop's exports questions in plain words.

    \b
      insight ask "How is my business doing?"     (the demo shop, until you load your own)
      insight load ~/Downloads/orders_export.csv
      insight ask "Top 10 products last month"
    """
    if os.environ.get("INSIGHT_DEBUG"):
        logging.basicConfig()
        logging.getLogger("insight_local").setLevel(logging.DEBUG)
