"""What IAM would say to a function's call, since moto lets everything through."""

from fnmatch import fnmatchcase

_S3_ACTIONS = {
    "HeadObject": "GetObject",
    "ListObjectsV2": "ListBucket",
    "DeleteObjects": "DeleteObject",
    **dict.fromkeys(
        ["CreateMultipartUpload", "UploadPart", "CompleteMultipartUpload"], "PutObject"
    ),
}
_RENAMED = {"bedrock-runtime": "bedrock", "stepfunctions": "states", "sesv2": "ses"}
_ACTIONS = {"Converse": "InvokeModel", "Invoke": "InvokeFunction", **_S3_ACTIONS}


def allowed_actions(needs):
    wanted = {
        **needs.objects,
        **{f"dynamodb:{action}": True for action in needs.records},
        **dict.fromkeys(["ses:SendEmail", "ses:SendRawEmail"], needs.mails),
        **{
            f"sqs:{a}": needs.background
            for a in ("SendMessage", "GetQueueAttributes", "GetQueueUrl")
        },
        "s3:ListBucket": needs.reads,
        "bedrock:InvokeModel": needs.llm,
        "bedrock:ApplyGuardrail": needs.guardrail,
        "states:StartSyncExecution": needs.asks,
        "lambda:InvokeFunction": needs.invokes,
        "events:PutEvents": needs.publishes,
    }
    return {action for action, is_wanted in wanted.items() if is_wanted}


def refusal(needs, service, operation, params):
    """The action and keys of a call that the role does not allow, or None."""
    action = f"{_RENAMED.get(service, service)}:{_ACTIONS.get(operation, operation)}"
    keys = []
    if action in needs.objects:
        keys = [item["Key"] for item in params.get("Delete", {"Objects": [params]})["Objects"]]
    covered = all(any(fnmatchcase(key, p) for p in needs.objects[action]) for key in keys)
    return None if covered and action in allowed_actions(needs) else (action, *keys)
