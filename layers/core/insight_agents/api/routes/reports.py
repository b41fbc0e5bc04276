"""Reports, and the questions saved for them."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from pydantic import Field

from insight_agents.api.guards import REPORT_POLICY
from insight_agents.api.requests import Body
from insight_agents.api.routes.common import JobStatus, Key, PathId, Who, status_of
from insight_agents.domain.base import Model
from insight_agents.reports.saved import MAX_LENGTH, SavedQuestion, SavedQuestions
from insight_agents.reports.store import Report, Reports

router = APIRouter(tags=["Reports"])


class Link(Model):
    url: str


class NewSavedQuestion(Body):
    question: str = Field(min_length=1, max_length=MAX_LENGTH)


@router.get("/reports")
def list_reports(caller: Who) -> list[Report]:
    return Reports(caller.deps, caller.shop).list()


@router.post("/reports", status_code=202)
def make_report(caller: Who, key: Key = None) -> JobStatus:
    """Makes the business review now, with the saved questions."""
    return status_of(caller.start("report", {}, key), caller)


@router.get("/reports/{id}", responses={200: {"content": {"text/html": {}}}})
def get_report(id: PathId, caller: Who) -> HTMLResponse:
    page = Reports(caller.deps, caller.shop).html(id)
    return HTMLResponse(page, headers={"content-security-policy": REPORT_POLICY})


@router.get("/reports/{id}/link")
def link_to_report(id: PathId, caller: Who) -> Link:
    """A short-lived address at which a browser can open the report."""
    key = Reports(caller.deps, caller.shop).key(id)
    return Link(url=caller.host.link(key, "report.html", inline=True))


@router.get("/saved-questions")
def list_saved_questions(caller: Who) -> list[SavedQuestion]:
    return SavedQuestions(caller.deps, caller.shop).list()


@router.post("/saved-questions", status_code=201)
def save_question(body: NewSavedQuestion, caller: Who) -> SavedQuestion:
    return SavedQuestions(caller.deps, caller.shop).add(body.question)


@router.delete("/saved-questions/{id}", status_code=204)
def remove_saved_question(id: PathId, caller: Who) -> None:
    SavedQuestions(caller.deps, caller.shop).remove(id)
