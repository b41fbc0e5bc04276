"""The A2A agent card. It is public, so it says nothing about any shop."""

from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    HTTPAuthSecurityScheme,
    SecurityRequirement,
    SecurityScheme,
    StringList,
)
from starlette.responses import JSONResponse

from insight_agents.api.host import Host

_SKILLS = [
    AgentSkill(
        id="figures",
        name="Show the figures",
        description="Totals, rankings, breakdowns, series and comparisons from a shop's data.",
        tags=["sales", "orders", "traffic", "advertising", "stock"],
        examples=["Top 5 products last month", "Sales by week this quarter"],
    ),
    AgentSkill(
        id="insights",
        name="Explain and advise",
        description="Causes of a change, trends, anomalies, forecasts and what to do next.",
        tags=["diagnosis", "forecast", "recommendations"],
        examples=["Why did sales change last month?", "What should I reorder?"],
    ),
]


def card_response(host: Host, url: str) -> JSONResponse:
    card = AgentCard(
        name="Insight Agents",
        description="Answers an online seller's questions from the shop's own exports.",
        version="1",
        supported_interfaces=[
            AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=version)
            for version in ("1.0", "0.3")
        ],
        capabilities=AgentCapabilities(streaming=host.streams),
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain", "application/json"],
        skills=_SKILLS,
    )
    if host.choices() is None:
        bearer = HTTPAuthSecurityScheme(scheme="bearer", bearer_format="Cognito ID token")
        card.security_schemes["cognito"].CopyFrom(SecurityScheme(http_auth_security_scheme=bearer))
        card.security_requirements.append(SecurityRequirement(schemes={"cognito": StringList()}))
    return JSONResponse(agent_card_to_dict(card))
