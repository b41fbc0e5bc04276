"""Tokens in each kind of prompt, tool schemas included, from small shops to very large ones.

Counted with OpenAI's cl100k tokenizer, which comes with the LiteLLM extra. A provider's own
count differs, and is in every answer's trace.
"""

import csv
from collections.abc import Iterator
from dataclasses import asdict
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from insight_agents.augmenter.periods import resolve
from insight_agents.demo.shop import ensure_demo
from insight_agents.domain.plan import MemberFilter, Plan
from insight_agents.domain.question import Brief, Question, Turn
from insight_agents.generator import writer
from insight_agents.insights.run import analyse
from insight_agents.llm.aliases import Aliases
from insight_agents.llm.calls import compact
from insight_agents.llm.lite import library
from insight_agents.llm.meter import Meter
from insight_agents.loading.load import load_files
from insight_agents.loading.options import LoadOptions
from insight_agents.loop import prompt as loop
from insight_agents.loop.state import LoopState
from insight_agents.planner.llm.planner import plan_with_llm
from insight_agents.ports.llm import Prompt, Reply, ToolCall
from insight_agents.settings import Settings
from insight_agents.shops.names import DEMO
from insight_agents.shops.warehouse import open_warehouse
from insight_agents.wiring import Deps

TODAY = date(2025, 6, 10)
QUESTION = "Which five products grew fastest last quarter, among those that sold over 20 units?"
SHOPS = {"10 products": (10, 0), "50,000 products": (50_000, 0), "100 extra columns": (500, 100)}


class Recorder:
    """Makes one mistake, so that the retry's prompt is recorded too."""

    def __init__(self) -> None:
        self.prompts: list[Prompt] = []

    def complete(self, prompt: Prompt) -> Reply:
        self.prompts.append(prompt)
        wrong = {"outcome": "planned", "plans": [{"metrics": ["velocity"], "period": "May"}] * 4}
        given = {"outcome": "beyond"} if self.prompts[1:] else wrong
        return Reply(calls=(ToolCall("submit", dict(given)),))


def count(*texts: str) -> int:
    return int(library().token_counter(model="gpt-4", text="\n\n".join(texts)))


def tokens(prompt: Prompt) -> tuple[int, int]:
    """The whole prompt, and the part of it that can be cached."""
    stable = count(compact([asdict(tool) for tool in prompt.tools]), *prompt.system)
    return stable + count(prompt.user), stable


def load(deps: Deps, folder: Path, products: int, extra: int) -> str:
    name, path = f"shop{products}", folder / "orders.csv"
    more = [f"Attribute {chr(65 + n // 26)}{chr(65 + n % 26)}" for n in range(extra)]
    with path.open("w", newline="", encoding="utf-8") as file:
        lines = csv.writer(file)
        lines.writerow(["Order ID", "Order Date", "Product", "Quantity", "Unit Price", *more])
        for n in range(max(products, 1000)):
            title = f"Hand-finished stoneware piece, pattern {n % products}"
            cells = [("Matte", "Gloss", "Satin")[(n + i) % 3] for i in range(extra)]
            lines.writerow([f"A{n}", TODAY - timedelta(1 + n % 500), title, 1 + n % 4, 12, *cells])
    load_files(deps.shops, name, [path], LoadOptions(currency="USD"))
    return name


def conversation(products: list[str]) -> list[Turn]:
    """As much history as is ever kept, each turn with a busy plan and a full table."""
    plan = Plan(
        metrics=["sales", "units", "orders"],
        dimensions=["product"],
        period=resolve("last month", TODAY),
        compare=resolve("May 2024", TODAY),
        filters=[MemberFilter(dimension="product", members=products[:5], exclude=True)],
        limit=25,
    )
    shown = [{"product": name} for name in products[:25]]
    return [Turn(question=QUESTION, route="presenter", plans=[plan], shown=shown)] * 4


def prompts(deps: Deps, shop: str) -> Iterator[Prompt]:
    catalogue = deps.shops.catalogue(shop)
    question = Question(shop=shop, text=QUESTION, today=TODAY)
    history = conversation(list(deps.shops.members(catalogue, "product")))
    for turn, asked in enumerate([question, question.model_copy(update={"history": history})]):
        deps.llm = recorder = Recorder()
        plan_with_llm(asked, Brief(route="presenter"), catalogue, deps, Meter(deps, shop, "none"))
        yield recorder.prompts[turn]
    yield loop.prompt_for(LoopState(), question, catalogue)
    warehouse = open_warehouse(deps.shops, shop)
    result = analyse(Plan(analysis="performance"), warehouse, TODAY, deps.objects)
    yield writer.prompt_for(question, result, Aliases.of(result))


def main() -> None:
    print("| shop | plan | of it cacheable | plan, retried in a long chat | loop, first | write |")
    print("|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        deps = Deps(Settings(home=Path(folder) / "home", bucket=None, table=None))
        ensure_demo(deps, TODAY)
        shops = {label: load(deps, Path(folder), *size) for label, size in SHOPS.items()}
        for label, shop in {"demo": DEMO, **shops}.items():
            (whole, stable), *others = map(tokens, prompts(deps, shop))
            rest = " | ".join(f"{total:,}" for total, _ in others)
            print(f"| {label} | {whole:,} | {stable / whole:.0%} | {rest} |")


if __name__ == "__main__":
    main()
