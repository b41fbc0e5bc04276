import pytest

from insight_agents.manager import gate, intent, router
from insight_agents.settings import Settings

SETTINGS = Settings()

ANALYSES = {
    "performance": "how is my business doing?",
    "why": "why did revenue fall in April",
    "trend": "are my orders trending up",
    "seasonality": "are teapots seasonal",
    "anomalies": "was anything unusual last week",
    "benchmark": "how does my conversion compare with similar sellers",
    "forecast": "forecast revenue for next month",
    "pace": "am I on track to beat last month",
    "stock": "what should I reorder",
    "profit": "what is eating my margin",
    "discounts": "are my discounts paying off",
    "ads": "am I wasting money on ads",
    "refunds": "do I have a returns problem",
    "customers": "are my customers loyal",
    "cohorts": "show me a cohort analysis",
    "lapsed": "which good customers have stopped buying",
    "concentration": "do I depend too much on a few customers",
    "basket": "what is bought together with teapots",
    "recommendations": "what should I focus on next",
}


@pytest.mark.parametrize(("analysis", "text"), ANALYSES.items())
def test_a_judgement_goes_to_its_analysis(analysis, text):
    routing = router.route(text, SETTINGS)
    assert (routing.route, routing.analyses, routing.both) == ("insight", [analysis], False)


@pytest.mark.parametrize(
    "text",
    [
        "top 5 countries by revenue in 2024",
        "which products lost money",
        "days of cover per SKU",
        "new customers per month",
        "sales in May against April",
    ],
)
def test_numbers_go_to_the_presenter(text):
    routing = router.route(text, SETTINGS)
    assert routing.route == "presenter"
    assert routing.confidence > 0.8
    assert routing.analyses


def test_numbers_and_a_cause_need_both_branches():
    routing = router.route("show sales by month and tell me why they fell", SETTINGS)
    assert (routing.both, routing.analyses[0]) == (True, "why")
    assert routing.confidence < 0.5


def test_two_analyses_can_be_asked_at_once():
    routing = router.route("what should I reorder and are my ads worth it?", SETTINGS)
    assert set(routing.analyses) == {"stock", "ads"}


def test_a_follow_up_rules_out_neither_branch():
    routing = router.route("and in March?", SETTINGS)
    assert routing.follow_up
    assert routing.confidence < 0.5


def test_the_gate_and_the_router_share_one_pass():
    intent.read.cache_clear()
    gate.check("units by colour", SETTINGS)
    router.route("units by colour", SETTINGS)
    assert intent.read.cache_info()[:2] == (1, 1)
