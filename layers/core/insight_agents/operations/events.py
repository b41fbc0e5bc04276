"""The events of a stage's bus, and sending things at most once."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from botocore.exceptions import ClientError, ConnectionError

from insight_agents.errors import Unavailable
from insight_agents.ports.records import Records

if TYPE_CHECKING:
    from insight_agents.operations.aws import Aws

SOURCE = "insight-agents"
DATA_LOADED = "Data Loaded"
REPORT_REQUESTED = "Report Requested"
REPORT_COMPLETED = "Report Completed"


def publish(aws: "Aws", kind: str, detail: dict[str, Any]) -> None:
    entry = {"Source": SOURCE, "DetailType": kind, "Detail": json.dumps(detail)}
    sent = aws.client("events").put_events(Entries=[entry | {"EventBusName": aws.stage.event_bus}])
    if sent["FailedEntryCount"]:  # the call itself succeeds either way
        raise Unavailable("EventBridge did not accept the event.")


def once(records: Records, shop: str, name: str, send: Callable[[], object]) -> None:
    """Sends unless `name` was sent before.

    A refusal frees the name for a retry. After a timeout nobody knows whether it went, so the name
    stays taken.
    """
    key = f"sent/{name}"
    if records.claim(shop, key, {}):
        try:
            send()
        except (ClientError, ConnectionError, Unavailable):
            records.delete(shop, key)
            raise
