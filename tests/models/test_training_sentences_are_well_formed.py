import random
import re
from typing import get_args

from insight_agents.domain.plan import Analysis
from insight_agents.manager import intent
from insight_agents.settings import Settings
from training.intent.templates import FOLDER, Writer, read_sections
from training.scored import is_scored

SECTIONS = read_sections(*FOLDER.glob("*.txt"))


def test_every_template_fills_in_completely():
    writer = Writer(random.Random(0), ["zebra"])
    texts = [writer.fill(line) for lines in SECTIONS.values() for line in lines * 3]
    assert [text for text in texts if re.search(r"[(){}|]", text)] == []


def test_the_sentences_and_the_router_know_exactly_the_plans_analyses():
    analyses = set(get_args(Analysis))
    headings = {heading.removeprefix("ending ") for heading in SECTIONS}
    assert headings == analyses | {"out", "presenter", "follow_up"}
    assert set(intent.encoder(Settings()).heads["analysis"].labels) == analyses


def test_a_scored_question_is_recognised_in_any_spelling():
    assert is_scored("How OLD are you?")
    assert not is_scored("how old is the zebra")
