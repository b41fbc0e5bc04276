"""The HTTP API's host on AWS: Cognito names the shop, S3 takes files, Lambda runs jobs."""

import json
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from insight_agents.api.host import DATA_JOBS, Forbidden, Job, NotSignedIn, SignIn, UploadTarget
from insight_agents.operations.aws import Aws

if TYPE_CHECKING:
    from starlette.requests import Request

SHOP_CLAIM = "custom:shop"
UPLOAD_SECONDS = 900
LINK_SECONDS = 300
PATIENCE = 24
"""Seconds, which leaves room for a cold start inside the gateway's limit."""


def claims(event: dict[str, Any]) -> dict[str, str]:
    """What the gateway verified. Headers are never read, so a public route has no claims."""
    authorizer = event.get("requestContext", {}).get("authorizer") or {}
    return dict(authorizer.get("jwt", {}).get("claims") or {})


def is_over_limit(aws: Aws, event: dict[str, Any]) -> bool:
    """Keeps one shop from using up the stage's throttle. Reading and polling are not counted."""
    shop = claims(event).get(SHOP_CLAIM)
    if not shop or event["requestContext"]["http"]["method"] == "GET":
        return False
    used = aws.deps.records.add(shop, f"requests/{int(time.time() // 60)}", 1, ttl=120)
    return used > aws.stage.shop_requests_per_minute


class AwsHost:
    streams = False

    def __init__(self, aws: Aws) -> None:
        self._aws, self._bucket = aws, aws.deps.settings.bucket
        self.patience = None if aws.deps.settings.llm == "none" else PATIENCE
        self.sign_in = SignIn(domain=aws.stage.sign_in_domain, client_id=aws.stage.client_id)

    @cached_property
    def storage_origin(self) -> str:
        url = urlsplit(self.upload_target("uploads/", 0).url)
        return f"{url.scheme}://{url.netloc}"

    def shop(self, request: "Request") -> str:
        if not (verified := claims(request.scope.get("aws.event", {}))):
            raise NotSignedIn("Sign in first.")
        if verified.get("token_use") != "id":
            raise Forbidden("Send the ID token: an access token does not name your shop.")
        if not verified.get(SHOP_CLAIM):
            raise Forbidden("Your account belongs to no shop. Ask whoever runs this service.")
        return verified[SHOP_CLAIM]

    def choices(self) -> None:
        return None

    def upload_target(self, key: str, size: int) -> UploadTarget:
        form = self._aws.client("s3").generate_presigned_post(
            self._bucket,
            key,
            Conditions=[["content-length-range", size, size]],
            ExpiresIn=UPLOAD_SECONDS,
        )
        return UploadTarget(url=form["url"], method="POST", fields=form["fields"])

    def link(self, key: str, filename: str, *, inline: bool = False) -> str:
        disposition = f"{'inline' if inline else 'attachment'}; filename*=UTF-8''{quote(filename)}"
        wanted = {"Bucket": self._bucket, "Key": key, "ResponseContentDisposition": disposition}
        s3 = self._aws.client("s3")
        return str(s3.generate_presigned_url("get_object", wanted, ExpiresIn=LINK_SECONDS))

    def start(self, shop: str, job: Job) -> None:
        stage = self._aws.stage
        self._aws.client("lambda").invoke(
            FunctionName=stage.loader_function if job.kind in DATA_JOBS else stage.jobs_function,
            InvocationType="Event",
            Payload=json.dumps({"id": job.id, "shop": shop, "job": job.model_dump()}),
        )
