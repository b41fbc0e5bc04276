"""Records in a DynamoDB table with the keys `shop` and `key`, and the TTL attribute `expires`."""

import json
import math
import time
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from insight_agents.ports.records import Record, expiry

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

Item = dict[str, Any]


class DynamoRecords:
    def __init__(self, client: "DynamoDBClient", table: str) -> None:
        self._client, self._table = client, table

    def get(self, shop: str, key: str) -> Record | None:
        found = self._client.get_item(
            TableName=self._table, Key=_key(shop, key), ConsistentRead=True
        )
        return _record(item) if (item := found.get("Item")) and _is_live(item) else None

    def put(self, shop: str, key: str, record: Record, ttl: float | None = None) -> None:
        self._client.put_item(TableName=self._table, Item=_item(shop, key, record, ttl))

    def claim(self, shop: str, key: str, record: Record, ttl: float | None = None) -> bool:
        try:
            self._client.put_item(
                TableName=self._table,
                Item=_item(shop, key, record, ttl),
                ConditionExpression="attribute_not_exists(shop) OR expires <= :now",
                ExpressionAttributeValues={":now": {"N": str(time.time())}},
            )
        except self._client.exceptions.ConditionalCheckFailedException:
            return False
        return True

    def add(self, shop: str, key: str, amount: float, ttl: float | None = None) -> float:
        values, update = {":amount": {"N": f"{amount:.12f}"}}, "ADD #total :amount"
        if expires := _expires(ttl):
            values[":expires"] = expires
            update += " SET expires = if_not_exists(expires, :expires)"
        done = self._client.update_item(
            TableName=self._table,
            Key=_key(shop, key),
            UpdateExpression=update,
            ExpressionAttributeNames={"#total": "total"},
            ExpressionAttributeValues=values,
            ReturnValues="ALL_NEW",
        )
        return float(done["Attributes"]["total"]["N"])

    def scan(
        self, shop: str, prefix: str = "", *, last: int | None = None
    ) -> list[tuple[str, Record]]:
        live = filter(_is_live, self._newest_first(shop, prefix, last))
        return [(item["key"]["S"], _record(item)) for item in islice(live, last)][::-1]

    def delete(self, shop: str, key: str) -> None:
        self._client.delete_item(TableName=self._table, Key=_key(shop, key))

    def delete_all(self, shop: str, prefix: str = "") -> None:
        for item in self._newest_first(shop, prefix, None):
            self.delete(shop, item["key"]["S"])

    def _newest_first(self, shop: str, prefix: str, page_size: int | None) -> Iterator[Item]:
        query: dict[str, Any] = {
            "KeyConditionExpression": "shop = :shop",
            "ExpressionAttributeValues": {":shop": {"S": shop}},
            "PaginationConfig": {"PageSize": page_size},
        }
        if prefix:
            query["KeyConditionExpression"] += " AND begins_with(#key, :prefix)"
            query["ExpressionAttributeNames"] = {"#key": "key"}
            query["ExpressionAttributeValues"][":prefix"] = {"S": prefix}
        for page in self._client.get_paginator("query").paginate(
            TableName=self._table, ConsistentRead=True, ScanIndexForward=False, **query
        ):
            yield from page["Items"]


def _key(shop: str, key: str) -> Item:
    return {"shop": {"S": shop}, "key": {"S": key}}


def _expires(ttl: float | None) -> Item | None:
    return None if (at := expiry(ttl)) is None else {"N": str(math.floor(at))}


def _item(shop: str, key: str, record: Record, ttl: float | None) -> Item:
    item = {**_key(shop, key), "body": {"S": json.dumps(record)}}
    return {**item, "expires": expires} if (expires := _expires(ttl)) else item


def _record(item: Item) -> Record:
    return json.loads(item["body"]["S"]) if "body" in item else {"total": float(item["total"]["N"])}


def _is_live(item: Item) -> bool:
    """DynamoDB takes up to a few days to remove what has expired."""
    return "expires" not in item or float(item["expires"]["N"]) > time.time()
