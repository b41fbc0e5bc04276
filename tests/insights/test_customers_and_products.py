import pandas as pd
import pytest

from tests.insights.shops import Shop, flat, orders, rows


def bought(**dates):
    lines = [(day, who) for who, days in dates.items() for day in days]
    table = pd.DataFrame(lines, columns=["date", "customer_name"])
    return table.assign(order_id=table.index + 1, product="Mug", quantity=1, unit_price=100)


VISITS = bought(
    Weekly=[f"2025-01-{day:02}" for day in (1, 8, 15, 22, 29)],
    Seldom=["2025-01-02", "2025-02-10", "2025-03-20"],
    Loyal=["2025-02-03", "2025-03-03", "2025-05-03", "2025-05-31"],
    Once=["2025-02-04"],
    Fresh=["2025-05-10"],
)


def test_new_and_returning_customers_and_what_each_brought(home):
    result = Shop(home, orders=VISITS).ask("customers")
    found = [(row["kind"], row["customers"], row["sales"]) for row in rows(result, "New and")]
    assert found == [("Returning", 1, 200), ("New", 1, 100)]


def test_a_cohort_shows_only_the_months_it_has_reached(home):
    february = rows(Shop(home, orders=VISITS).ask("cohorts"), "cohort")[1]
    assert list(february.values()) == ["February 2025", 2, 0.5, 0, 0.5, None]


def test_silence_is_measured_against_each_customers_own_gap(home):
    result = Shop(home, orders=VISITS).ask("lapsed")
    assert [(row["customer"], row["gap"]) for row in rows(result, "quiet")] == [("Weekly", 7)]


def test_old_data_does_not_make_everyone_lapsed(home):
    result = Shop(home, orders=VISITS).ask("lapsed", today=pd.Timestamp("2027-01-01").date())
    assert len(rows(result, "quiet")) == 1


def test_dependence_on_one_product_is_called_a_risk(home):
    result = Shop(home, orders=flat(Kettle=3, Mug=3)).ask("concentration")
    assert result.text.startswith(
        "Much rests on one product: the largest, Kettle, had 80% of sales"
    )
    assert [row["cumulative_share"] for row in rows(result, "products")] == pytest.approx([0.8, 1])


def test_a_pair_must_beat_chance_and_not_just_be_two_best_sellers(home):
    table = orders().assign(order_id=lambda t: t.order_id // 3)
    spoons = table[table["product"] == "Teapot"].assign(product="Spoon", unit_price=5.0)
    shop = Shop(home, orders=pd.concat([table, spoons]))
    assert [row["pair"] for row in rows(shop.ask("basket"), "together")] == ["Spoon + Teapot"]
    (pair,) = rows(shop.ask("basket", only={"product": "Teapot"}), "together")
    assert (pair["pair"], pair["confidence"]) == ("Teapot + Spoon", 1)
    assert shop.ask("basket", only={"product": "Kettle"}).text.startswith("No pair")
