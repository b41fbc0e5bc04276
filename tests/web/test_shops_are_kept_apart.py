import re

import httpx
import pytest

from tests.web.serving import BY_PRODUCT, HATS, TEAS, Seller


def operations(url):
    paths = httpx.get(f"{url}/openapi.json", trust_env=False).json()["paths"]
    listed = [(method.upper(), path) for path, methods in paths.items() for method in methods]
    return [*listed, ("POST", "/v1/a2a"), ("POST", "/v1/mcp")]


def test_every_route_needs_sign_in(signed_in_url):
    with httpx.Client(base_url=signed_in_url, trust_env=False) as nobody:
        statuses = {
            (method, path): nobody.request(method, re.sub("{.*?}", "0", path)).status_code
            for method, path in operations(signed_in_url)
        }

    assert len(statuses) > 30
    assert statuses == dict.fromkeys(statuses, 401)


@pytest.mark.parametrize("signed_in", [False, True])
def test_no_route_shows_or_changes_another_shops_things(new_seller, service, url, signed_in):
    owner, other = new_seller(TEAS, signed_in=signed_in), new_seller(HATS, signed_in=signed_in)
    key, asked = {"Idempotency-Key": "same"}, {"question": "By product", "plans": [BY_PRODUCT]}
    answer = owner.json("POST", "ask", asked, headers=key)
    (upload,) = owner.json("GET", "uploads")
    ids = {
        "answers": answer["id"],
        "conversations": answer["conversation"],
        "jobs": owner.work("POST", "shop/exports")["id"],
        "uploads": upload["id"],
        "loads": upload["load"],
        "saved-questions": owner.json("POST", "saved-questions", {"question": "Green Tea"})["id"],
        "reports": owner.work("POST", "reports")["id"],
    }
    owner.json("GET", "scorecard")
    bodies = {
        "ask": asked,
        "feedback": {"helpful": True},
        "saved-questions": {"question": "Sales"},
        "uploads": {"files": [{"name": "more.csv", "size": 9}]},
        "settings": {"lead_time_days": 3},
    }
    query = {
        "dimension": "product",
        "words": "last month",
        "confirm": other.shop,
        "shop": owner.shop,
    }
    if signed_in:
        other.headers["X-Insight-Shop"] = owner.shop

    def held():
        objects = service.deps.objects
        keys = objects.keys(f"shops/{owner.shop}/") + objects.keys(f"uploads/{owner.shop}/")
        return service.deps.records.scan(owner.shop), {key: objects.get(key) for key in keys}

    before = held()
    # Deleting the caller's own shop comes last. The doors have tests of their own.
    for method, path in sorted(operations(url)[:-2], key=lambda o: o == ("DELETE", "/v1/shop")):
        named = "{id}" in path
        address = path.format(id=ids[path.split("/")[2]], index=0) if named else path
        body = bodies.get(path.rpartition("/")[2], {}) if method in ("POST", "PATCH") else None
        headers = key if path == "/v1/ask" else {}
        response = other.request(method, address, json=body, params=query, headers=headers)

        assert response.status_code == 404 if named else response.is_success, (path, response.text)
        assert not [secret for secret in ("Green Tea", *ids.values()) if secret in response.text]
        if response.status_code == 202:
            other.until(f"jobs/{response.json()['id']}", lambda job: job["state"] != "working")
    assert held() == before


def test_another_shops_conversation_id_carries_no_history(teas, hats):
    theirs = teas.ask("Sales of Green Tea in March 2025")["conversation"]

    answer = hats.ask("and by region?", conversation=theirs)

    assert "Green Tea" not in str(answer)
    assert len(teas.json("GET", f"conversations/{theirs}/messages")) == 1


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "shop.example"},
        {"Host": "127.0.0.1.shop.example"},
        {"Origin": "https://shop.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
@pytest.mark.parametrize("route", ["GET conversations", "POST ask", "POST mcp", "POST a2a"])
def test_the_laptop_refuses_other_sites(teas, headers, route):
    method, path = route.split()

    response = teas.request(method, f"/v1/{path}", headers=headers)

    assert (response.status_code, response.json()["error"]["code"]) == (403, "forbidden")


def test_the_laptop_answers_its_own_page(teas, url):
    assert teas.get("/v1/conversations", headers={"Origin": url}).status_code == 200


@pytest.mark.parametrize("name", ["../teas", "teas/answers", "."])
def test_a_shops_name_cannot_be_a_path(url, name):
    with Seller(url, name) as seller:
        assert seller.get("/v1/shop").status_code == 400
