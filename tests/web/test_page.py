"""The page in headless Chromium."""

import base64
import hashlib
import json
import re
import shutil
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, RedirectResponse
from playwright.sync_api import expect, sync_playwright

from insight_agents.api.host import SignIn
from insight_local.app import local_service
from insight_local.host import LocalHost
from tests.web.serving import FORMULA, MARKUP, TEAS, SignedInHost, serving
from tests.web.test_uploads import TWO_AMOUNTS, UNDATED

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 90_000

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the policy, a pop-up or an outside request."""
    faults = []
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda r: "://127.0.0.1:" in r.url or faults.append(r.url))
        yield page
    assert faults == []


@pytest.fixture
def fresh_url(deps):
    with closing(LocalHost(local_service(deps))) as host, serving(host.app()) as url:
        yield url


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def choose_file(page, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)


def answer(page, number):
    found = page.locator("article.answer").nth(number)
    expect(found).to_be_visible()
    return found


def ask(page, question):
    number = page.locator("article.answer").count()
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")
    return answer(page, number)


def test_a_seller_uploads_asks_follows_up_downloads_and_finds_it_all_again(page, fresh_url):
    page.goto(fresh_url)
    expect(page.get_by_role("button", name="Try the demo shop")).to_be_visible()
    choose_file(page, "orders.csv", TEAS)
    expect(page.locator("section.upload")).to_contain_text("6 rows")
    press(page, "See your shop")
    expect(page.locator(".tile").first).to_contain_text("76.50")

    first = ask(page, "Sales by product in March 2025")
    expect(first.locator(".chart .point")).to_have_count(4)
    expect(first.locator(".chart")).to_contain_text("<img src=x")
    expect(first.locator("td.label")).to_have_text(["Green Tea", "Black Tea", MARKUP, FORMULA])
    for _ in range(2):
        press(first.locator("thead"), re.compile("^Sales"))
    expect(first.locator("td.number")).to_have_text(["7.00", "9.50", "60.00", "100.00"])
    with page.expect_download() as saved:
        press(first, "Download CSV")
    assert f"'{FORMULA}" in saved.value.path().read_text("utf-8-sig")
    first.get_by_text("How was this worked out").click()
    expect(first.locator("pre").last).to_contain_text("SELECT")
    press(first, "This helped")
    expect(page.locator("#toast")).to_contain_text("saved")
    expect(ask(page, "and in February 2025?").locator("td.number")).to_have_text(["20.00", "15.00"])

    page.goto(fresh_url)
    page.get_by_role("link", name="Sales by product in March 2025").click()
    expect(page.locator(".question")).to_have_text([re.compile("March"), re.compile("February")])
    expect(answer(page, 0).get_by_label("This helped")).to_have_attribute("aria-pressed", "true")
    expect(answer(page, 1).locator(".chart .point")).to_have_count(2)
    assert page.locator("main img").count() == 0


def test_files_dropped_on_the_demo_start_a_shop_of_the_sellers_own(page, fresh_url, deps):
    page.goto(fresh_url)
    press(page, "Try the demo shop")
    expect(page.locator(".tile")).to_have_count(6)
    dragged = page.evaluate_handle(
        "t => { const d = new DataTransfer(); d.items.add(new File([t], 'a.csv')); return d }",
        TEAS,
    )
    page.locator("main").dispatch_event("drop", {"dataTransfer": dragged})
    press(page, "See your shop")

    ask(page, "Sales of tea")
    page.get_by_role("button", name=re.compile("Black Tea$")).click()
    expect(answer(page, 1).locator("dd")).to_have_text("75.00")
    assert (deps.shops.names(), len(deps.shops.loads("demo"))) == (["default", "demo"], 1)


def test_the_reading_of_a_question_is_changed_with_a_click(page, url, teas):
    page.goto(f"{url}/?shop=teas")
    press(ask(page, "Sales by product in March 2025"), "by product")
    page.get_by_label("Show").select_option("units")
    page.get_by_label("Dates").fill("February 2025")
    page.get_by_label("Only where").select_option("region")
    page.get_by_label("Is", exact=True).fill("north")
    press(page, "Update")

    expect(answer(page, 1).locator("td")).to_have_text(["Green Tea", "2"])
    page.locator(".turn").last.locator(".suggestions button").first.click()
    expect(answer(page, 2)).to_have_class(re.compile("answered"))


def test_a_column_is_corrected_a_period_given_and_a_load_undone(page, url, new_seller):
    seller = new_seller()
    page.goto(url)
    page.get_by_label("Shop").select_option(label="New shop…")
    page.get_by_label("Name").fill(seller.shop)
    press(page, "Create")
    choose_file(page, "till.csv", TWO_AMOUNTS)
    page.get_by_text("Check or correct").click()
    page.get_by_label("Takings").select_option("sales")
    with page.expect_response(re.compile("/v1/loads$")):
        press(page, "Load again")
    assert seller.sales() == 36

    press(page, "Undo")
    press(page, "Undo the load")
    expect(page.locator("main")).not_to_contain_text("till.csv")
    choose_file(page, "report.csv", UNDATED)
    page.get_by_label("First day").fill("2025-03-01")
    page.get_by_label("Last day").fill("2025-03-31")
    press(page, "Load again")
    expect(page.get_by_role("button", name="See your shop")).to_be_visible()
    assert seller.sales() == 62.5


def test_a_saved_question_reaches_the_report_and_settings_are_kept(page, url, new_seller):
    seller = new_seller(TEAS)
    page.goto(f"{url}/?shop={seller.shop}")
    press(ask(page, "Units by region"), "Add to the weekly report")
    press(page, "Add")
    page.get_by_role("link", name="Reports").click()
    press(page, "Make a report now")
    with page.expect_popup() as report:
        press(page, "Open")
    expect(report.value.locator("body")).to_contain_text("Units by region")

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Not sales").fill("Black Tea")
    press(page, "Save settings")
    expect(page.locator("#toast")).to_have_text("Settings saved.")
    assert seller.sales() == 136.5


def test_on_a_phone_the_keyboard_alone_asks_and_nothing_overflows(page, url, teas):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{url}/?shop=teas")
    expect(page.locator(".tile").first).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("Sales by product\n")
    expect(answer(page, 0).locator(".chart .point")).to_have_count(4)

    assert page.locator("main").evaluate("main => main.scrollWidth") <= 360
    page.get_by_label("Menu").press("Enter")
    page.get_by_role("link", name="Your data").press("Enter")
    expect(page.locator("main")).to_contain_text("orders.csv")
    expect(page.locator("#side")).to_be_hidden()


def stand_in_for_cognito():
    """Gives a token only to the holder of the verifier behind the challenge."""
    app, asked = FastAPI(), SimpleNamespace()

    @app.get("/oauth2/authorize")
    def authorize(redirect_uri: str, state: str, code_challenge: str):
        asked.challenge = code_challenge
        return RedirectResponse(f"{redirect_uri}?code=the-code&state={state}")

    @app.post("/oauth2/token")
    async def token(request: Request):
        form = dict(parse_qsl((await request.body()).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        assert (form["code"], proof.decode().rstrip("=")) == ("the-code", asked.challenge)
        tokens = {"id_token": "token-of-hats", "refresh_token": "again", "expires_in": 3600}
        return JSONResponse(tokens, headers={"access-control-allow-origin": "*"})

    return app


def test_behind_sign_in_the_token_names_the_shop_and_progress_is_polled(page, service, hats):
    with serving(stand_in_for_cognito()) as domain, closing(SignedInHost(service)) as host:
        host.sign_in = SignIn(domain=domain, client_id="page")
        with serving(host.app()) as url:
            page.goto(f"{url}/?shop=teas")
            expect(page.get_by_role("button", name="Sign out")).to_be_visible()
            with page.expect_response(re.compile("/events$")) as progress:
                reply = ask(page, "Sales by product")

            expect(reply.locator("td.label")).to_have_text(["Straw Hat", "Wool Cap"])
            assert "events" in json.loads(progress.value.text())
            assert "code=" not in page.url
