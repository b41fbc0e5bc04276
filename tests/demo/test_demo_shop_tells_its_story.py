from datetime import date, timedelta

from insight_agents.conversations.store import Conversations
from insight_agents.shops.names import DEMO
from insight_local.app import choose_shop, local_service

TODAY = date(2026, 6, 15)


def test_a_new_user_gets_demo_answers_that_say_so_and_follow_the_date(deps):
    service = local_service(deps)

    def ask(text, today=TODAY):
        return service.ask(choose_shop(deps, None, today), text, today=today)

    stock_out = ask("Why did sales drop last month?")
    assert stock_out.demo
    assert "Demo data" in stock_out.text
    assert stock_out.causes[0].member == "Cast Iron Skillet 12 inch"
    assert "out of stock" in stock_out.text
    assert "price" in ask("Why did units of the Pour-Over Coffee Set fall in March?").text
    assert deps.shops.catalogue(DEMO).span() == (date(2024, 4, 1), TODAY - timedelta(1))

    earlier = TODAY - timedelta(40)
    assert ask("Sales yesterday", earlier).status == "answered"
    assert deps.shops.catalogue(DEMO).span() == (date(2024, 3, 1), earlier - timedelta(1))
    assert Conversations(deps, DEMO).answer(stock_out.id) == stock_out
