"""Puts one case to the product."""

import time

from insight_agents.conversations.store import Conversations
from insight_agents.evaluation.cases import Case
from insight_agents.evaluation.scores import Outcome
from insight_agents.workflow.service import Service, new_id


def run_case(service: Service, shop: str, case: Case) -> Outcome:
    conversation = new_id()
    for turn in case.turns:
        started = time.perf_counter()
        answer = service.ask(shop, turn, conversation=conversation, today=case.today)
        ms = (time.perf_counter() - started) * 1000
    Conversations(service.deps, shop).delete(conversation)
    return Outcome(case, answer, service.deps.shops.catalogue(shop), ms)
