"""Keeps the demo shop loaded up to yesterday."""

from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from insight_agents.shops.names import DEMO
from insight_agents.wiring import Deps


def ensure_demo(deps: Deps, today: date) -> None:
    if _is_current(deps, today):
        return
    from filelock import FileLock

    from insight_agents.demo.simulation import write_exports
    from insight_agents.loading.load import load_files
    from insight_agents.loading.options import LoadOptions

    with FileLock(deps.settings.home / ".demo.lock"), TemporaryDirectory() as folder:
        if _is_current(deps, today):
            return
        files = write_exports(Path(folder), today)
        # Its story moves with the date, so the old data goes whole. Conversations stay.
        old = next((load.id for load in deps.shops.history(DEMO).loads), None)
        load_files(deps.shops, DEMO, files, LoadOptions(currency="USD", demo=True), replaces=old)


def _is_current(deps: Deps, today: date) -> bool:
    span = deps.shops.catalogue(DEMO).span("sessions") if deps.shops.exists(DEMO) else None
    return span is not None and span[1] == today - timedelta(days=1)
