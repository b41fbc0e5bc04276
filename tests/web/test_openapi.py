"""schemathesis against the API's own description."""

from collections import Counter

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.web.serving import BY_PRODUCT, TEAS

EXAMPLES = 8


@pytest.mark.parametrize("mode", list(GenerationMode))
def test_no_request_causes_a_server_error_or_an_undescribed_reply(new_seller, url, mode):
    seller, statuses = new_seller(TEAS), Counter()
    answer = seller.run(BY_PRODUCT)
    # Made-up ids are only ever not found, so most requests get a real one.
    real = {
        "answers": answer["id"],
        "conversations": answer["conversation"],
        "uploads": seller.json("GET", "uploads")[0]["id"],
    }

    def fuzz(operation):
        @given(operation.as_strategy(generation_mode=mode), st.integers(0, 3))
        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        def check(case, die):
            subject = case.path.split("/")[2]
            if "{id}" in case.path and subject in real and case.method != "DELETE" and die < 3:
                case.path_parameters |= {"id": real[subject], "index": 0}
            response = case.call_and_validate(
                headers={"X-Insight-Shop": seller.shop},
                checks=[not_a_server_error, response_schema_conformance],
            )
            statuses[response.status_code // 100] += 1

        check()

    for found in schemathesis.openapi.from_url(f"{url}/openapi.json").get_all_operations():
        operation = found.ok()
        if mode is GenerationMode.POSITIVE or operation.body or operation.query:
            fuzz(operation)

    assert statuses[2 if mode is GenerationMode.POSITIVE else 4] > 30
