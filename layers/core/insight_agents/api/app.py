"""The one app behind both API Gateway and `insight serve`."""

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from insight_agents.api import page
from insight_agents.api.guards import BodyLimit, SafeHeaders, page_policy
from insight_agents.api.host import Host
from insight_agents.api.problems import RESPONSES, handle_errors
from insight_agents.api.routes import answers, conversations, doors, reports, shop, uploads
from insight_agents.workflow.service import Service


def create_app(service: Service, host: Host) -> FastAPI:
    app = FastAPI(
        title="Insight Agents",
        version="1",
        description="Ask a shop's data questions in plain words.",
        # The interactive pages would load scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service, app.state.host = service, host
    # This only describes the token. The gateway checks it, and the host reads its claims.
    bearer = HTTPBearer(bearerFormat="Cognito ID token", auto_error=False)
    security = [Depends(bearer)] if host.choices() is None else []
    for subject in (answers, conversations, shop, uploads, reports):
        app.include_router(subject.router, prefix="/v1", responses=RESPONSES, dependencies=security)
    app.include_router(doors.router)
    app.include_router(page.router)
    handle_errors(app)
    app.add_middleware(BodyLimit)
    app.add_middleware(SafeHeaders, policy=page_policy(host))
    return app
