"""A2A over JSON-RPC.

The SDK's default handler keeps running tasks in memory, which a Lambda loses between requests.
This one implements the same interface over the shop's jobs and answers.
"""

from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import NoReturn

from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers import RequestHandler, validate_request_params
from a2a.server.routes.jsonrpc_dispatcher import JsonRpcDispatcher
from a2a.types import (
    CancelTaskRequest,
    GetTaskRequest,
    ListTasksRequest,
    ListTasksResponse,
    SendMessageRequest,
    SubscribeToTaskRequest,
    Task,
    TaskArtifactUpdateEvent,
    TaskState,
    TaskStatus,
    TaskStatusUpdateEvent,
)
from a2a.utils.errors import (
    PushNotificationNotSupportedError,
    TaskNotCancelableError,
    TaskNotFoundError,
    UnsupportedOperationError,
)
from a2a.utils.task import validate_page_size
from anyio.to_thread import run_sync
from starlette.requests import Request
from starlette.responses import Response

from insight_agents.api.caller import Caller
from insight_agents.doors.tasks import TaskRecord, Tasks, status

_WORKING = TaskState.TASK_STATE_WORKING


class Handler(RequestHandler):
    def __init__(self, caller: Caller) -> None:
        self._caller, self._tasks = caller, Tasks(caller)

    @validate_request_params
    async def on_message_send(self, params: SendMessageRequest, context: ServerCallContext) -> Task:
        wait = not params.configuration.return_immediately
        here = wait and self._caller.host.patience is None
        record = await run_sync(lambda: self._tasks.begin(params.message, here=here))
        return await run_sync(lambda: self._tasks.view(record, wait=wait))

    @validate_request_params
    async def on_message_send_stream(
        self, params: SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        self._require_streaming()
        async for event in self._updates(await run_sync(self._tasks.begin, params.message)):
            yield event

    async def on_subscribe_to_task(
        self, params: SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        self._require_streaming()
        record = await run_sync(self._tasks.record, params.id)
        if (await run_sync(self._tasks.view, record)).status.state != _WORKING:
            raise UnsupportedOperationError("This task is not running. Get it instead.")
        async for event in self._updates(record):
            yield event

    def _require_streaming(self) -> None:
        if not self._caller.host.streams:
            raise UnsupportedOperationError("This host cannot stream. Send, then get the task.")

    async def _updates(self, record: TaskRecord) -> AsyncGenerator[Event]:
        def update(now: TaskStatus) -> TaskStatusUpdateEvent:
            return TaskStatusUpdateEvent(task_id=record.id, context_id=record.context, status=now)

        yield Task(id=record.id, context_id=record.context, status=TaskStatus(state=_WORKING))
        step = 0
        async for event in self._caller.follow(record.answer):
            if event.kind == "status":
                step += 1
                yield update(status(record, _WORKING, event.message, step))
        task = await run_sync(self._tasks.view, record)
        for artifact in task.artifacts:
            yield TaskArtifactUpdateEvent(
                task_id=record.id, context_id=record.context, artifact=artifact, last_chunk=True
            )
        yield update(task.status)

    async def on_get_task(self, params: GetTaskRequest, context: ServerCallContext) -> Task:
        return await run_sync(lambda: self._tasks.view(self._tasks.record(params.id)))

    async def on_list_tasks(
        self, params: ListTasksRequest, context: ServerCallContext
    ) -> ListTasksResponse:
        if params.HasField("page_size"):
            validate_page_size(params.page_size)
        if params.HasField("status_timestamp_after"):
            raise UnsupportedOperationError("Tasks cannot be listed by time.")
        return await run_sync(self._page, params)

    def _page(self, params: ListTasksRequest) -> ListTasksResponse:
        records = [r for r in self._tasks.records() if params.context_id in ("", r.context)]
        page = ListTasksResponse(page_size=params.page_size or 50, total_size=len(records))
        for record in records:
            if params.page_token and record.id > params.page_token:
                continue
            if len(page.tasks) == page.page_size:
                page.next_page_token = record.id
                break
            # Its conversation may have been deleted.
            with suppress(TaskNotFoundError):
                task = self._tasks.view(record)
                if not params.status or task.status.state == params.status:
                    page.tasks.append(task)
        return page

    async def on_cancel_task(self, params: CancelTaskRequest, context: ServerCallContext) -> Task:
        await run_sync(self._tasks.record, params.id)
        raise TaskNotCancelableError

    async def on_get_extended_agent_card(self, params: object, context: object) -> NoReturn:
        raise UnsupportedOperationError

    async def _refuse_push(self, params: object, context: object) -> NoReturn:
        raise PushNotificationNotSupportedError

    on_create_task_push_notification_config = _refuse_push
    on_get_task_push_notification_config = _refuse_push
    on_list_task_push_notification_configs = _refuse_push
    on_delete_task_push_notification_config = _refuse_push


async def respond(request: Request, caller: Caller) -> Response:
    dispatcher = JsonRpcDispatcher(Handler(caller), enable_v0_3_compat=True)
    return await dispatcher.handle_requests(request)
