"""Carries a model as JSON when it is small, and by reference when it is not."""

import json
from typing import Any, TypeVar

from pydantic import BaseModel

from insight_agents.ports.objects import Objects

MAX_INLINE = 80_000
"""Bytes. Two branches' parcels and the request must fit Step Functions' 256 KiB together."""

Parcel = dict[str, Any]
M = TypeVar("M", bound=BaseModel)


def pack(model: BaseModel, objects: Objects, key: str) -> Parcel:
    data = model.model_dump_json()
    # Runtimes may escape what is not ASCII, at up to three bytes for each one.
    if len(data) < MAX_INLINE and (data.isascii() or len(data.encode()) * 3 < MAX_INLINE):
        return {"inline": json.loads(data)}
    objects.put(key, data.encode(), "application/json")
    return {"object": key}


def unpack(kind: type[M], parcel: Parcel, objects: Objects) -> M:
    if "object" in parcel:
        return kind.model_validate_json(objects.get(parcel["object"]))
    return kind.model_validate(parcel["inline"])
