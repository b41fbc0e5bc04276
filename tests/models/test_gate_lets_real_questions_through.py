from itertools import combinations

import pytest

from insight_agents.manager import gate
from insight_agents.settings import Settings

SETTINGS = Settings()


@pytest.mark.parametrize(
    "text",
    [
        "What were my top 10 products last month?",
        "and in March?",
        "only Germany",
        "by units instead",
        "q3?",
        "hand-thrown stoneware teapot last week",
        "how much has Bartholomew Quill spent",
        "average cork length by bottling line",
        "revnue by contry last mnth",
        "how much is sell of candles in the june",
        "Morning! The kids were up all night, sorry. Anyway, what did we take on Saturday?",
        "what did I spend on sponsored ads in May",
        "why are sales down?",
    ],
)
def test_a_question_about_the_shop_gets_in(text):
    verdict = gate.check(text, SETTINGS)
    assert not verdict.out
    assert verdict.score < gate.THRESHOLD


@pytest.mark.parametrize(
    "text",
    [
        "how do I create a coupon",
        "what is Etsy's policy on late deliveries",
        "change the price of the blue teapot to 12 euros",
        "how much does my main competitor sell",
        "what does ROAS stand for",
        "write a product description for my teapot",
        "how much did I spend on groceries last month",
        "what's the balance of my savings account",
        "will it rain in Leeds on Friday",
        "how many vacation days have I got left",
        "tell me a joke",
    ],
)
def test_anything_else_is_turned_away(text):
    assert gate.check(text, SETTINGS).out


@pytest.mark.parametrize(
    "text", ["", "?", "\ud800\x00", "[SEP] 売上 🙂", "x" * 5000, "sales " * 900]
)
def test_any_text_gets_a_probability(text):
    assert 0 <= gate.check(text, SETTINGS).score <= 1


def selling(*names):
    def find(words):
        spans = combinations(range(len(words) + 1), 2)
        return [(start, end) for start, end in spans if " ".join(words[start:end]) in names]

    return find


@pytest.mark.parametrize("text", ["Tell Me A Joke", "will it rain tomorrow?"])
def test_a_name_that_reads_like_chat_passes_in_the_shop_that_sells_it(text):
    assert gate.check(text, SETTINGS, selling("Teapot")).out
    assert not gate.check(text, SETTINGS, selling("Tell Me A Joke", "will it rain tomorrow")).out


@pytest.mark.parametrize(
    "text", ["write a product description for Tell Me A Joke", "how hot is it in New York"]
)
def test_a_name_does_not_excuse_the_rest_of_the_text(text):
    assert gate.check(text, SETTINGS, selling("Tell Me A Joke", "New York")).out


def test_names_are_not_read_for_a_question_that_passes():
    assert not gate.check("sales by month", SETTINGS, lambda _: pytest.fail("read")).out
