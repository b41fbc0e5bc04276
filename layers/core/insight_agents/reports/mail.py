"""A report as an email."""

from email.message import EmailMessage
from email.policy import SMTP

from insight_agents.reports.page import heading, render_email, render_text
from insight_agents.reports.store import Contents


def compose(contents: Contents, page: str, sender: str, recipient: str) -> EmailMessage:
    """Plain text, plain HTML, and the page with its charts attached."""
    message = EmailMessage(policy=SMTP.clone(cte_type="7bit"))
    message["Subject"], message["From"], message["To"] = heading(contents), sender, recipient
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(render_text(contents))
    message.add_alternative(render_email(contents), subtype="html")
    message.add_attachment(page, subtype="html", filename=f"review-{contents.report.end}.html")
    return message
