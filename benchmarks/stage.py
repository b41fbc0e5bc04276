"""What a stand-in for a stage needs: its resources, and events as AWS sends them."""

import json
import uuid
from typing import Any

import boto3

BUCKET, TABLE, BUS = "shop-data", "records", "insight-dev"

Json = dict[str, Any]


def create_resources() -> None:
    boto3.client("s3").create_bucket(Bucket=BUCKET)
    boto3.client("events").create_event_bus(Name=BUS)
    boto3.client("dynamodb").create_table(
        TableName=TABLE,
        BillingMode="PAY_PER_REQUEST",
        KeySchema=[
            {"AttributeName": "shop", "KeyType": "HASH"},
            {"AttributeName": "key", "KeyType": "RANGE"},
        ],
        AttributeDefinitions=[{"AttributeName": n, "AttributeType": "S"} for n in ("shop", "key")],
    )


def bus_event(kind: str, source: str = "aws.events", **detail: Any) -> Json:
    return {
        "version": "0",
        "id": str(uuid.uuid4()),
        "detail-type": kind,
        "source": source,
        "detail": detail,
    }


def stored_event(key: str) -> Json:
    return bus_event("Object Created", "aws.s3", bucket={"name": BUCKET}, object={"key": key})


def gateway_event(shop: str | None, method: str, target: str, body: Any = None) -> Json:
    """A request that the gateway has let through, with the claims that it verified."""
    path, _, query = target.partition("?")
    claims = {"token_use": "id", "custom:shop": shop}
    return {
        "version": "2.0",
        "rawPath": path,
        "rawQueryString": query,
        "headers": {
            "host": "api.example.com",
            "content-type": "application/json",
            "accept": "application/json, text/event-stream",
            "accept-encoding": "gzip",
        },
        "requestContext": {
            "requestId": uuid.uuid4().hex,
            "http": {"method": method, "path": path, "sourceIp": "192.0.2.1"},
            **({"authorizer": {"jwt": {"claims": claims}}} if shop else {}),
        },
        "body": "" if body is None else json.dumps(body),
        "isBase64Encoded": False,
    }
