"""The steps of a deployed report run: choose the shops, then build and deliver for each."""

import json
from functools import partial
from hashlib import blake2b
from typing import Any

from insight_agents.augmenter.calendar import today_in
from insight_agents.errors import InvalidInput, NotFound
from insight_agents.operations import events
from insight_agents.operations.aws import Aws
from insight_agents.reports.build import build_report
from insight_agents.reports.mail import compose
from insight_agents.reports.store import Reports

Json = dict[str, Any]
MAX_RECIPIENTS = 10


def choose_shops(aws: Aws, event: Json) -> Json:
    """Writes the list that the map reads: the event's `detail.shop`, or else every shop."""
    detail, settings = event.get("detail") or {}, aws.deps.settings
    if unknown := detail.keys() - {"shop", "key"}:  # a misspelt `shop` must not mail every shop
        raise InvalidInput(f"A report event's detail has `shop` and `key`, not {sorted(unknown)}.")
    shops = [aws.deps.shops.catalogue(detail["shop"]).shop] if "shop" in detail else None
    is_new_data = event["detail-type"] == events.DATA_LOADED
    run = "" if is_new_data else _name(str(detail.get("key") or event["id"]))
    items = [{"id": event["id"], "shop": s, "run": run} for s in shops or aws.deps.shops.names()]
    key = f"runs/{_name(event['id'])}.json"
    aws.deps.objects.put(key, json.dumps(items).encode(), "application/json")
    return {"bucket": settings.bucket, "key": key, "wait": aws.stage.report_delay * is_new_data}


def build(aws: Aws, item: Json) -> Json:
    """A report is named after its cause, so a redelivered event finds it made.

    For new data the cause is the latest load, which a burst of uploads has in common.
    """
    shop, shops = item["shop"], aws.deps.shops
    try:
        today = today_in(shops.catalogue(shop).settings.timezone)
        report_id = item["run"] or _name(latest_load(aws, shop) or "")
        build_report(aws.service, shop, today, report_id)
    except (InvalidInput, NotFound):  # no sales yet, or deleted since the run began
        return {**item, "report": None}
    return {**item, "report": report_id}


def deliver(aws: Aws, item: Json) -> None:
    shop, report_id, deps = item["shop"], item["report"], aws.deps
    if report_id is None:
        return
    reports = Reports(deps, shop)
    where = {"bucket": deps.settings.bucket, "key": reports.key(report_id)}
    detail = {"shop": shop, "report": report_id, **where}
    announce = partial(events.publish, aws, events.REPORT_COMPLETED, detail)
    events.once(deps.records, shop, f"report/{report_id}/event", announce)

    addresses = dict.fromkeys(deps.shops.catalogue(shop).settings.report_emails)
    if not (sender := aws.stage.report_sender) or not addresses:
        return
    contents, page = reports.contents(report_id), reports.html(report_id)
    ses, refusals = aws.client("sesv2"), []
    for address in list(addresses)[:MAX_RECIPIENTS]:
        send = partial(
            ses.send_email,
            FromEmailAddress=sender,
            Destination={"ToAddresses": [address]},
            Content={"Raw": {"Data": compose(contents, page, sender, address).as_bytes()}},
        )
        try:
            events.once(deps.records, shop, f"report/{report_id}/{_name(address.lower())}", send)
        except ses.exceptions.ClientError as refusal:  # the other addresses still get theirs
            refusals.append(refusal)
    if refusals:
        raise refusals[0]


def announce_new_data(aws: Aws, shop: str) -> None:
    """Tells the bus of the shop's latest load, unless that was done."""
    if load := latest_load(aws, shop):
        announce = partial(events.publish, aws, events.DATA_LOADED, {"shop": shop})
        events.once(aws.deps.records, shop, f"load/{load}", announce)


def latest_load(aws: Aws, shop: str) -> str | None:
    shops = aws.deps.shops
    loads = shops.loads(shop) if shops.exists(shop) else []
    return loads[-1].id if loads else None


def _name(text: str) -> str:
    return blake2b(text.encode(), digest_size=10).hexdigest()
