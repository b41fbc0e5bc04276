"""Runs a state machine definition in this process.

It knows the part of the States Language that our machines use, and refuses the rest rather than
guess. Branches run one after the other, which is quicker than threads for steps this short.
"""

import json
import logging
import re
import time
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Invoke = Callable[[str, Any], Any]

MAX_STATE = 256 * 1024
_FLOW = {"Type", "Comment", "Next", "End"}
_WORK = _FLOW | {"ResultSelector", "ResultPath", "OutputPath", "Retry", "Catch"}
_FIELDS = {
    "Task": _WORK | {"Resource", "Parameters"},
    "Parallel": _WORK | {"Branches"},
    "Map": _WORK | {"ItemsPath", "ItemSelector", "ItemProcessor", "MaxConcurrency"},
    "Pass": _FLOW | {"Parameters"},
    "Choice": {"Type", "Comment", "Choices", "Default"},
}
_TESTS = {"StringEquals": str, "BooleanEquals": bool}
_UNCATCHABLE = {"States.Runtime", "States.DataLimitExceeded", "States.Timeout"}

log = logging.getLogger(__name__)


class ExecutionFailed(Exception):
    def __init__(self, error: str, cause: str) -> None:
        super().__init__(f"{error}: {cause}")
        self.error, self.cause = error, cause


class Runner:
    def __init__(self, definition: Json, invoke: Invoke) -> None:
        _check(definition)
        self._definition, self._invoke = definition, invoke

    def run(self, data: Any) -> Any:
        deadline = time.monotonic() + self._definition.get("TimeoutSeconds", 300)
        return self._machine(self._definition, data, deadline)

    def _machine(self, machine: Json, data: Any, deadline: float) -> Any:
        name = machine["StartAt"]
        while name:
            if time.monotonic() > deadline:
                raise ExecutionFailed("States.Timeout", "The execution ran out of time.")
            state = machine["States"][name]
            if state["Type"] == "Choice":
                chosen = (rule["Next"] for rule in state["Choices"] if _holds(rule, data))
                name = next(chosen, state["Default"])
                continue
            try:
                result = self._retrying(state, data, deadline)
            except ExecutionFailed as failure:
                if not (catcher := _matching(state.get("Catch", []), failure)):
                    raise
                caught = {"Error": failure.error, "Cause": failure.cause}
                name, data = catcher["Next"], _place(catcher.get("ResultPath", "$"), data, caught)
                continue
            if "ResultSelector" in state:
                result = _fill(state["ResultSelector"], result)
            data = _place(state.get("ResultPath", "$"), data, result)
            name, data = state.get("Next"), _select(state.get("OutputPath", "$"), data)
        return data

    def _retrying(self, state: Json, data: Any, deadline: float) -> Any:
        attempt = 0
        while True:
            try:
                return self._work(state, data, deadline)
            except ExecutionFailed as failure:
                retrier = _matching(state.get("Retry", []), failure)
                if not retrier or attempt >= retrier["MaxAttempts"]:
                    raise
                time.sleep(retrier["IntervalSeconds"] * retrier["BackoffRate"] ** attempt)
                attempt += 1

    def _work(self, state: Json, data: Any, deadline: float) -> Any:
        if state["Type"] == "Parallel":
            return [self._machine(branch, data, deadline) for branch in state["Branches"]]
        if state["Type"] == "Map":
            contexts = ({"Map": {"Item": {"Value": v}}} for v in _select(state["ItemsPath"], data))
            items = [_fill(state["ItemSelector"], data, context) for context in contexts]
            return [self._machine(state["ItemProcessor"], item, deadline) for item in items]
        parameters = _fill(state["Parameters"], data)
        return parameters if state["Type"] == "Pass" else self._call(parameters)

    def _call(self, parameters: Json) -> Json:
        payload = _over_the_wire(parameters["Payload"])
        try:
            output = self._invoke(parameters["FunctionName"], payload)
        except ExecutionFailed:
            raise
        except Exception as error:
            log.debug("%s failed", parameters["FunctionName"], exc_info=True)
            kind = type(error).__name__
            cause = json.dumps({"errorMessage": str(error), "errorType": kind})
            raise ExecutionFailed(kind, cause) from error
        return {"Payload": _over_the_wire(output)}


def _check(machine: Json) -> None:
    for name, state in machine["States"].items():
        unknown = set(state) - _FIELDS.get(state["Type"], set())
        for rule in state.get("Choices", []):
            unknown |= set(rule) - {"Variable", "Next", *_TESTS}
        if state["Type"] == "Task" and state["Resource"] != "arn:aws:states:::lambda:invoke":
            unknown.add(state["Resource"])
        if unknown:
            raise ValueError(f"State {name!r} uses what this runner lacks: {sorted(unknown)}")
        ways = [state, *state.get("Choices", []), *state.get("Catch", [])]
        targets = {way[key] for way in ways for key in ("Next", "Default") if key in way}
        if missing := (targets | {machine["StartAt"]}) - set(machine["States"]):
            raise ValueError(f"State {name!r} leads to {sorted(missing)}, which is not there")
        for inner in [*state.get("Branches", []), *filter(None, [state.get("ItemProcessor")])]:
            _check(inner)


def _over_the_wire(value: Any) -> Any:
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    if len(text) > MAX_STATE:
        raise ExecutionFailed("States.DataLimitExceeded", "A state is over 256 KiB.")
    return json.loads(text)


def _matching(rules: list[Json], failure: ExecutionFailed) -> Json | None:
    names = {failure.error} if failure.error in _UNCATCHABLE else {failure.error, "States.ALL"}
    return next((rule for rule in rules if names & set(rule["ErrorEquals"])), None)


def _holds(rule: Json, data: Any) -> bool:
    value = _select(rule["Variable"], data)
    return any(
        isinstance(value, kind) and value == rule[test]
        for test, kind in _TESTS.items()
        if test in rule
    )


def _select(path: str, data: Any) -> Any:
    try:
        for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", path):
            data = data[key or int(index)]
    except (KeyError, IndexError, TypeError):
        raise ExecutionFailed("States.Runtime", f"The path {path} finds nothing.") from None
    return data


def _fill(template: Json, data: Any, context: Json | None = None) -> Json:
    return {
        key.removesuffix(".$"): _select(value, context if value.startswith("$$") else data)
        if key.endswith(".$")
        else value
        for key, value in template.items()
    }


def _place(path: str, data: Any, result: Any) -> Any:
    return result if path == "$" else {**data, path.removeprefix("$."): result}
