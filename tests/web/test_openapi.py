"""schemathesis against the API's own description."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.web.serving import BY_PRODUCT, TEAS, Seller


@pytest.fixture(scope="module")
def seller(url):
    with Seller(url, "fuzzed") as seller:
        seller.upload({"orders.csv": TEAS})
        answer = seller.run(BY_PRODUCT)
        seller.ids = {"answers": answer["id"], "uploads": seller.json("GET", "uploads")[0]["id"]}
        yield seller


@pytest.fixture(scope="module")
def description(url):
    phases = {"phases": {"coverage": {"enabled": False}}}
    return schemathesis.openapi.from_url(
        f"{url}/openapi.json", config=schemathesis.Config.from_dict(phases)
    )


schema = schemathesis.pytest.from_fixture("description")


@schema.parametrize()
@settings(
    max_examples=12,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
def test_no_request_causes_a_server_error(case, seller):
    # Made-up ids are only ever not found, so most requests get a real one.
    real = seller.ids.get(case.path.split("/")[2])
    if real and case.method != "DELETE" and len(str(case.path_parameters.get("id", "."))) % 4:
        case.path_parameters.update({"id": real} if "{id}" in case.path else {})
    case.call_and_validate(
        headers={"X-Insight-Shop": seller.shop},
        checks=[not_a_server_error, response_schema_conformance],
    )
