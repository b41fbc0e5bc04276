"""Each archive is a home folder as a release wrote it. Add one for a new format; change none."""

import shutil
from datetime import date
from pathlib import Path

import pytest

from insight_agents.conversations.store import Conversations
from insight_agents.loading.load import load_files, undo
from insight_local.app import local_service

TODAY = date(2025, 4, 10)


@pytest.fixture(params=["format1.zip"])
def service(request, deps, home):
    shutil.unpack_archive(Path(__file__).with_name(request.param), home)
    return local_service(deps)


def figure(service, text, conversation=None):
    return service.ask("teas", text, conversation=conversation, today=TODAY).tables[0].rows[0][-1]


def test_a_stored_shop_answers_and_can_be_changed(service, tmp_path):
    shops = service.deps.shops
    assert shops.catalogue("teas").settings.currency == "GBP"
    assert figure(service, "Total profit") == 39 - 13.5

    april = tmp_path / "april.csv"
    april.write_text("Order ID,Date,Product,Quantity,Unit Price\nA4,2025-04-02,Sencha,1,8\n")
    load_files(shops, "teas", [april])
    assert figure(service, "Total sales") == 39 + 8
    undo(shops, "teas", shops.loads("teas")[0].id)
    assert figure(service, "Total sales") == 8


def test_a_stored_conversation_opens_and_goes_on(service):
    store = Conversations(service.deps, "teas")
    [conversation] = store.list()
    [message] = store.messages(conversation.id)

    assert message.question == "Sales of Sencha in March"
    assert message.answer.tables[0].rows[0][-1] == 8
    assert figure(service, "and in February?", conversation.id) == 16
