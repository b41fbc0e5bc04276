import pandas as pd
import pytest

from insight_agents.domain.plan import Order
from tests.insights.shops import PRICES, Shop, flat, month, orders, rows

COSTS = pd.DataFrame({"product": list(PRICES), "unit_cost": [20, 12, 10, 6, 1]})


def counted(**levels):
    return pd.DataFrame({"date": "2025-05-31", "product": list(levels), "stock": levels.values()})


def test_the_order_covers_the_lead_time_and_a_month(home):
    shop = Shop(home, orders=flat(Kettle=10, Mug=2), stock=counted(Kettle=50, Mug=200, Tray=40))
    result = shop.ask("stock")
    kettle, mug = rows(result, "what to order")
    assert (kettle["days_of_cover"], kettle["runs_out"]) == (5, "2025-06-05")
    assert kettle["order"] == 10 * (14 + 30) - 50
    assert (mug["order"], mug["order_by"]) == (0, "2025-08-25")
    assert result.text.startswith("Order 390 units of Kettle now")
    assert "Dead stock: Tray" in result.text


@pytest.mark.parametrize(("trays", "opening"), [(40, "Dead stock: Tray"), (0, "There is no dead")])
def test_a_question_about_too_much_stock_is_answered_before_the_reorder(home, trays, opening):
    shop = Shop(home, orders=flat(Kettle=10), stock=counted(Kettle=50, Tray=trays))
    result = shop.ask("stock", order=Order(by="days_of_cover"))
    assert result.text.startswith(opening) and "Order 390 units of Kettle" in result.text


def test_days_out_of_stock_do_not_lower_the_selling_rate(home):
    table = flat(Kettle=10, Mug=2)
    is_out = (table["product"] == "Kettle") & table.date.between("2025-05-10", "2025-05-25")
    stock = table[["date", "product"]].assign(stock=100 * ~is_out)
    result = Shop(home, orders=table[~is_out], stock=stock).ask("stock")
    assert rows(result, "what to order")[0]["rate"] == 10


def test_a_product_that_sold_out_keeps_the_rate_it_had(home):
    table = flat(Kettle=10, Mug=2)
    table = table[(table["product"] == "Mug") | (table.date < "2025-05-10")]
    result = Shop(home, orders=table, stock=counted(Kettle=0, Mug=200)).ask("stock")
    assert "Order 440 units of Kettle now: it is out of stock" in result.text


def test_the_loss_maker_is_named_and_the_costs_add_up(home):
    result = Shop(home, orders=flat(), unit_costs=COSTS).ask("profit", period=month(5))
    assert "Mug (lost $124)" in result.text
    assert sum(row["amount"] for row in rows(result, "From sales")) == pytest.approx(62 * (95 - 49))
    assert any("fees" in note for note in result.notes)


def test_the_depth_at_which_discounts_lose_money_is_found(home):
    table = flat(Kettle=1, Mug=1, Tray=1).drop(columns="unit_price")
    table["discount"] = table["product"].map({"Kettle": 0, "Mug": 0.2, "Tray": 0.5})
    table["sales"] = 100 * (1 - table.discount)
    table["profit"] = table.sales - 70
    shop = Shop(home, orders=table)
    result = shop.ask("discounts", period=month(5))
    assert result.text.startswith("Discounts deeper than 20% lose money: those lines lost $620")
    assert [row["given"] for row in rows(result, "depth")] == pytest.approx([0, 620, 1550])
    assert rows(shop.ask("recommendations"), "What to do")[0]["action"] == "Cap discounts at 20%"


def test_a_campaign_is_judged_by_the_margin_of_its_own_products(home):
    # Both have an ACOS of 60%. Kettles make a margin of 50% and spoons one of 80%.
    ads = flat(Kettle=1, Spoon=1)[["date", "product"]].assign(ad_spend=3, attributed_sales=5)
    ads["campaign"] = ads["product"] + " ads"
    result = Shop(home, orders=flat(), unit_costs=COSTS, ads=ads).ask("ads")
    found = {row["campaign"]: row["break_even"] for row in rows(result, "Ads by")}
    assert found == pytest.approx({"Kettle ads": 0.5, "Spoon ads": 0.8})
    assert "Kettle ads: an ACOS of 60% against a break-even of 50% lost $15.50" in result.text


def test_without_costs_no_break_even_is_made_up(home):
    ads = flat(Mug=1)[["date"]].assign(campaign="Mugs", ad_spend=3, attributed_sales=5)
    result = Shop(home, orders=flat(), ads=ads).ask("ads")
    assert "break_even" not in rows(result, "Ads by")[0]
    assert "Load unit costs" in result.text


def test_many_returns_are_a_fault_and_one_cancelled_bulk_order_is_not(home):
    table = orders()
    back = pd.concat([table.iloc[::40], table[table["product"] == "Tray"].iloc[::4]])
    bulk = table[table["product"] == "Spoon"].tail(1).assign(quantity=900, order_id=1)
    refunds = pd.concat([back, bulk]).assign(quantity=lambda t: -t.quantity)
    text = Shop(home, orders=pd.concat([table, bulk, refunds])).ask("refunds").text
    assert "1 product came back far too often" in text and "\nTray: " in text
    assert "The largest by far was order 1 " in text


def test_actions_are_ranked_by_money_and_each_states_its_assumption(home):
    shop = Shop(home, orders=flat(), unit_costs=COSTS, stock=counted(Kettle=4, Mug=900))
    result = shop.ask("recommendations")
    actions = rows(result, "What to do")
    assert [row["action"] for row in actions] == [
        "Reorder 84 units of Kettle",
        "Reprice or drop Mug",
    ]
    assert [row["stake"] for row in actions] == pytest.approx([14 * 80, 30 * 4])
    assert result.text.count(", if ") == 2


def test_a_healthy_shop_gets_no_invented_advice(home):
    assert Shop(home, orders=orders()).ask("recommendations").text.startswith("Nothing calls")
