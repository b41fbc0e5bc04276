"""Mounts A2A and MCP. Their SDKs take a second to import, so they load on first use."""

from fastapi import APIRouter, Request, Response

from insight_agents.api.routes.common import Who

router = APIRouter(include_in_schema=False)


@router.get("/.well-known/agent-card.json")
def agent_card(request: Request) -> Response:
    from insight_agents.doors.card import card_response

    return card_response(request.app.state.host, str(request.url_for("a2a")))


@router.post("/v1/a2a")
async def a2a(request: Request, caller: Who) -> Response:
    from insight_agents.doors.a2a import respond

    return await respond(request, caller)


@router.post("/v1/mcp")
def mcp(caller: Who) -> Response:
    from insight_agents.doors.mcp import McpResponse

    return McpResponse(caller)
