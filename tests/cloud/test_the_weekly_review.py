"""What a report covers, and how its page and its mail read."""

import re
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

from insight_agents import wiring
from insight_agents.domain.answer import Answer, Table, TableColumn
from insight_agents.domain.catalogue import Catalogue, ShopSettings, Source
from insight_agents.errors import InvalidInput
from insight_agents.generator import charts
from insight_agents.reports.drawing import drawings
from insight_agents.reports.mail import compose
from insight_agents.reports.page import render_page
from insight_agents.reports.review import plan_review
from insight_agents.reports.saved import MAX_SAVED, SavedQuestions
from insight_agents.reports.store import Contents, Report, Section
from insight_agents.reports.tiles import tiles_of
from insight_local.cli.main import main
from tests.cloud.sellers import orders

MARKUP = '<img src="x" onerror="alert(1)">'
WEDNESDAY = date(2025, 4, 16)
day = date.fromisoformat


def catalogue(first, last, grain="day", week_start=0):
    covered = [(day(first), day(last))]
    source = Source(
        view="v", label="v", platform="p", rank=0, grain=grain, covered=covered, measures=["sales"]
    )
    settings = ShopSettings(week_start=week_start)
    return Catalogue(shop="teas", version="1", sources=[source], settings=settings)


def table(rows, kind="label"):
    sales = TableColumn(name="y", label="Sales", kind="money", unit="USD")
    columns = [TableColumn(name="x", label="X", kind=kind), sales]
    return Table(title="Sales", columns=columns, rows=rows)


@pytest.mark.parametrize(
    ("loaded", "start", "end", "is_behind"),
    [
        (catalogue("2025-01-01", "2025-04-16"), "2025-04-07", "2025-04-13", False),
        (catalogue("2025-01-01", "2025-04-13"), "2025-04-07", "2025-04-13", False),
        (catalogue("2025-01-01", "2025-04-12"), "2025-03-31", "2025-04-06", True),
        (catalogue("2025-01-01", "2025-04-15", week_start=6), "2025-04-06", "2025-04-12", False),
        (catalogue("2025-01-01", "2025-03-31", "month"), "2025-03-01", "2025-03-31", False),
        (catalogue("2025-04-10", "2025-04-15"), "2025-04-10", "2025-04-15", False),
    ],
)
def test_a_review_covers_the_latest_whole_period_that_is_loaded(loaded, start, end, is_behind):
    review = plan_review(loaded, WEDNESDAY)
    assert (review.period.start, review.period.end) == (day(start), day(end))
    assert bool(review.notices) == is_behind


def test_there_is_no_review_before_the_first_sale():
    with pytest.raises(InvalidInput, match="no sales before"):
        plan_review(catalogue("2025-05-01", "2025-05-31"), WEDNESDAY)


def test_bars_are_in_proportion_and_losses_go_left():
    (drawn,) = drawings(charts.bar(table([["a", 300], ["b", -100], ["c", None]]), "x", ["y"]))
    assert [(b.label, b.start, b.size) for b in drawn.bars] == [("a", 25, 75), ("b", 0, 25)]
    assert drawn.bars[1].value == "-$100.00"


def test_a_waterfalls_steps_start_where_the_last_ended():
    (drawn,) = drawings(charts.waterfall(table([["a", 100], ["b", -40]]), "x", "y", total="Net"))
    assert [(b.start, b.size) for b in drawn.bars] == [(0, 100), (60, 40), (0, 60)]


def test_a_gap_in_a_series_is_not_drawn_over():
    rows = [[f"2025-03-0{n}", value] for n, value in enumerate([0, 40, None, 20, 10], 1)]
    (drawn,) = drawings(charts.line(table(rows, "time"), "x", ["y"]))
    assert drawn.shapes[0].path == "M10.00,100.00L30.00,0.00M70.00,50.00L90.00,75.00"


def test_sellers_text_stays_text_and_nothing_is_fetched_or_run():
    data = table([[MARKUP, 5], ["Mug", 3]])
    figure = charts.bar(data, "x", ["y"], title=MARKUP)
    answer = Answer(status="answered", text=MARKUP, tables=[data], charts=[figure])
    dates = dict.fromkeys(("date", "start", "end"), WEDNESDAY)
    report = Report(id="r", title="Review", created=datetime.now(UTC), **dates)
    contents = Contents(shop="teas", report=report, sections=[Section(title=MARKUP, answer=answer)])
    page = render_page(contents)
    mail = compose(contents, page, "from@example.com", "to@example.com")

    for html in (page, mail.get_body(["html"]).get_content()):
        assert "&lt;img" in html and "$5.00" in html
        assert not re.search(r"<(img|script|link|iframe)|url\(|https?:", html)
    assert next(mail.iter_attachments()).get_content().splitlines() == page.splitlines()


def test_the_tiles_show_growth_for_amounts_and_points_for_rates():
    kinds = {"sales": "money", "sales_growth": "rate", "orders": "count", "orders_growth": "rate"}
    kinds |= {"conversion": "rate", "conversion_change": "points"}
    columns = [TableColumn(name=name, label=name, kind=kind) for name, kind in kinds.items()]
    tiles = tiles_of(Table(title="", columns=columns, rows=[[50, 0.25, 3, None, 0.04, -0.02]]))
    assert [(tile.value, tile.change, tile.is_up) for tile in tiles] == [
        ("50.00", "+25%", True),
        ("3", "", None),
        ("4%", "-2 points", False),
    ]


def test_a_question_is_saved_once_and_only_so_many_are(deps):
    saved = SavedQuestions(deps, "teas")
    assert saved.add("Top  products") == saved.add("top products")
    for n in range(MAX_SAVED - 1):
        saved.add(f"Top {n} products")
    with pytest.raises(InvalidInput, match="Remove one first"):
        saved.add("Sales")
    assert SavedQuestions(deps, "hats").list() == []


def test_the_command_writes_the_page_with_the_saved_questions(deps, tmp_path):
    def insight(*arguments):
        with wiring.using(deps):
            return CliRunner().invoke(main, arguments, catch_exceptions=False).stdout

    (file := tmp_path / "orders.csv").write_text(orders())
    insight("load", str(file))
    page = Path(insight("report", "--save", "What are my total sales?").strip()).read_text()
    assert "353.50" in page and "3,535" in page

    assert "No questions" in insight("report", "--forget", insight("report", "--saved").split()[0])
    insight("report", "--out", str(tmp_path / "review.html"))
    assert "saved questions" not in (tmp_path / "review.html").read_text()
