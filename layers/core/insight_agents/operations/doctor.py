"""Tries each thing that the product depends on, and says what is wrong with it."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from insight_agents.errors import InsightError, Unavailable
from insight_agents.generator.format import counted
from insight_agents.ports.llm import Prompt
from insight_agents.settings import Settings
from insight_agents.wiring import Deps

if TYPE_CHECKING:
    from insight_agents.operations.deployed import Deployed


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str


def examine(settings: Settings, stage: str | None = None) -> Iterator[Finding]:
    """This computer's setup, or with `stage` a deployed one. AWS is called only if it is used."""
    if stage:
        yield from _examine_stage(stage)
        return
    yield (home := _try("Data folder", partial(_home, settings)))
    yield _try("Model files", partial(_models, settings))
    if not home.ok:
        return
    deps = Deps(settings)
    yield _try("Shops", partial(_shops, deps))
    if settings.llm.startswith("bedrock/") or settings.guardrail_id:
        yield (credentials := _try("AWS credentials", _credentials))
        if not credentials.ok:
            return
    yield _try("Language model", partial(_llm, deps))
    if settings.guardrail_id:
        yield _try("Guardrail", partial(_guardrail, deps))


def _examine_stage(stage: str) -> Iterator[Finding]:
    from insight_agents.operations.deployed import Deployed, explained

    yield (credentials := _try("AWS credentials", _credentials))
    if not credentials.ok:
        return
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with explained():
                deployed = Deployed(stage, Path(scratch))
        except InsightError as error:
            yield Finding("Stage", False, str(error))
            return
        yield Finding("Stage", True, deployed.outputs["Url"])
        yield _try("Shops", explained()(partial(_shops, deployed.deps)))
        yield _try("Language model", partial(_llm, deployed.deps))
        yield _try("Dead letters", explained()(partial(_dead_letters, deployed)))


def _try(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, check())
    except (InsightError, OSError) as error:
        return Finding(subject, False, str(error))


def _home(settings: Settings) -> str:
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=settings.home).close()
    except OSError as error:
        advice = "Set INSIGHT_HOME to a folder that you can write to."
        raise Unavailable(f"{settings.home}: {error.strerror}. {advice}") from error
    return str(settings.home)


def _models(settings: Settings) -> str:
    from insight_agents.encoder.adapter import FOLDER
    from insight_agents.encoder.base import EncoderError
    from insight_agents.encoder.runtime import Encoder

    if not (adapters := sorted(FOLDER.glob("*.npz"))):
        raise Unavailable(f"The trained weights are missing from {FOLDER}. Install again.")
    try:
        for adapter in adapters:
            Encoder(adapter, settings.model_dir, settings.encoder_dir).read(["sales"])
    except EncoderError as error:
        raise Unavailable(str(error)) from error
    return f"{counted(len(adapters), 'model')} in {settings.model_dir}"


def _shops(deps: Deps) -> str:
    names = deps.shops.names()
    for name in names:
        try:
            deps.shops.catalogue(name)
        except (InsightError, ValueError) as error:
            reason = error if isinstance(error, InsightError) else "Its manifest is damaged."
            raise Unavailable(f"The shop {name} does not open. {reason}") from error
    return counted(len(names), "shop")


def _credentials() -> str:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import NoRegionError

    from insight_agents.operations.deployed import explained

    with explained():
        session = boto3.Session()
        if not session.region_name:
            raise NoRegionError
        quick = Config(connect_timeout=5, read_timeout=5, retries={"total_max_attempts": 1})
        caller = session.client("sts", config=quick).get_caller_identity()
    return f"{caller['Arn']} in {session.region_name}"


def _llm(deps: Deps) -> str:
    if deps.llm is None:
        return "none: everyday questions need none. Set INSIGHT_LLM for the rest."
    try:
        deps.llm.complete(Prompt("doctor", ("Reply with one word.",), "Ready?", max_tokens=16))
    except Unavailable as error:
        # Sellers are spared the provider's own words, but they are what an operator needs.
        raise Unavailable(
            f"{deps.settings.llm}: {error} {error.__cause__ or ''}".strip()
        ) from error
    return f"{deps.settings.llm} answers"


def _guardrail(deps: Deps) -> str:
    from insight_agents.guardrail.remote import guardrail_of

    name = f"{deps.settings.guardrail_id}, version {deps.settings.guardrail_version}"
    if guardrail_of(deps).judge("Sales rose last week.") == "unavailable":
        raise Unavailable(f"{name} cannot be applied. Check its id and bedrock:ApplyGuardrail.")
    return name


def _dead_letters(deployed: "Deployed") -> str:
    queue, name = deployed.outputs["DeadLetters"], "ApproximateNumberOfMessages"
    found = deployed.client("sqs").get_queue_attributes(QueueUrl=queue, AttributeNames=[name])
    if waiting := int(found["Attributes"][name]):
        raise Unavailable(f"{counted(waiting, 'event')} failed for good. See {queue}")
    return "none"
