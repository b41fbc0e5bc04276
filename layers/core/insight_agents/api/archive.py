"""Everything that a shop has with us, as plain files."""

from pathlib import Path

from pydantic import TypeAdapter

from insight_agents.conversations.store import Conversations, Message
from insight_agents.loading.export import export_shop
from insight_agents.reports.saved import SavedQuestions
from insight_agents.reports.store import Reports
from insight_agents.wiring import Deps


def write_archive(deps: Deps, shop: str, folder: Path) -> None:
    for part in ("data", "conversations", "reports"):
        (folder / part).mkdir(parents=True)
    export_shop(deps.shops, shop, folder / "data")
    settings = deps.shops.catalogue(shop).settings
    (folder / "settings.json").write_text(settings.model_dump_json(indent=2), "utf-8")
    saved = "".join(f"{question.text}\n" for question in SavedQuestions(deps, shop).list())
    (folder / "saved-questions.txt").write_text(saved, "utf-8")
    conversations, messages = Conversations(deps, shop), TypeAdapter(list[Message])
    for conversation in conversations.list():
        path = folder / "conversations" / f"{conversation.id}.json"
        path.write_bytes(messages.dump_json(conversations.messages(conversation.id)))
    reports = Reports(deps, shop)
    for report in reports.list():
        path = folder / "reports" / f"{report.date}-{report.id}.html"
        path.write_text(reports.html(report.id), "utf-8")
