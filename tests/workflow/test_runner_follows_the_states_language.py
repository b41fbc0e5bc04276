import pytest

from insight_local import runner
from insight_local.runner import ExecutionFailed, Runner


def task(**fields):
    return {
        "Type": "Task",
        "Resource": "arn:aws:states:::lambda:invoke",
        "Parameters": {"FunctionName": "f", "Payload.$": "$"},
        "OutputPath": "$.Payload",
        "End": True,
        **fields,
    }


def machine(first, **others):
    return {"StartAt": "First", "States": {"First": first, **others}}


def failing(*errors):
    queue = list(errors)

    def invoke(name, payload):
        if queue:
            raise queue.pop(0)
        return "done"

    return invoke


CAUGHT = {"Type": "Pass", "Parameters": {"error.$": "$.failure.Error"}, "End": True}


def catching(name):
    return [{"ErrorEquals": [name], "ResultPath": "$.failure", "Next": "Caught"}]


def test_retries_back_off_and_then_give_up(monkeypatch):
    waits = []
    monkeypatch.setattr(runner.time, "sleep", waits.append)
    retry = [{"ErrorEquals": ["OSError"], "IntervalSeconds": 1, "MaxAttempts": 2, "BackoffRate": 3}]
    definition = machine(task(Retry=retry))

    assert Runner(definition, failing(OSError(), OSError())).run({}) == "done"
    assert waits == [1, 3]
    with pytest.raises(ExecutionFailed, match="OSError"):
        Runner(definition, failing(*[OSError()] * 3)).run({})


def test_catch_matches_a_class_by_its_own_name_as_step_functions_does():
    definition = machine(task(Catch=catching("LookupError")), Caught=CAUGHT)

    assert Runner(definition, failing(LookupError())).run({}) == {"error": "LookupError"}
    with pytest.raises(ExecutionFailed, match="KeyError"):
        Runner(definition, failing(KeyError())).run({})


def test_a_state_over_256_kib_fails_and_states_all_does_not_catch_it():
    definition = machine(task(Catch=catching("States.ALL")), Caught=CAUGHT)

    with pytest.raises(ExecutionFailed, match="DataLimitExceeded"):
        Runner(definition, lambda name, payload: "x" * 256 * 1024).run({})


def test_handlers_see_json_and_not_each_others_objects():
    assert Runner(machine(task()), lambda name, payload: payload).run({"a": (1, 2)}) == {
        "a": [1, 2]
    }


@pytest.mark.parametrize(
    "state",
    [task(InputPath="$.a"), task(Next="Nowhere"), {"Type": "Wait", "Seconds": 1, "End": True}],
)
def test_what_the_runner_does_not_know_is_refused_before_anything_runs(state):
    with pytest.raises(ValueError, match="First"):
        Runner(machine(state), failing())
