from contextlib import ExitStack, closing
from itertools import count

import pytest

from insight_agents.settings import Settings
from insight_agents.wiring import Deps
from insight_local.app import local_service
from insight_local.host import LocalHost
from tests.web.serving import HATS, TEAS, Seller, SignedInHost, serving

_numbers = count()


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    return local_service(Deps(Settings(home=tmp_path_factory.mktemp("web"), _env_file=None)))


@pytest.fixture(scope="session")
def url(service):
    with closing(LocalHost(service)) as host, serving(host.app()) as address:
        yield address


@pytest.fixture(scope="session")
def signed_in_url(service):
    with closing(SignedInHost(service)) as host, serving(host.app()) as address:
        yield address


def _stocked(url, shop, orders):
    with Seller(url, shop) as seller:
        assert seller.upload({"orders.csv": orders}, currency="USD")["state"] == "loaded"
        yield seller


@pytest.fixture(scope="session")
def teas(url):
    """Shared, so tests leave its data as it is."""
    yield from _stocked(url, "teas", TEAS)


@pytest.fixture(scope="session")
def hats(url):
    yield from _stocked(url, "hats", HATS)


@pytest.fixture
def new_seller(url, signed_in_url):
    """Makes sellers whose shops nobody else uses."""
    with ExitStack() as stack:

        def make(orders=None, *, signed_in=False):
            address, shop = signed_in_url if signed_in else url, f"shop-{next(_numbers)}"
            seller = stack.enter_context(Seller(address, shop, signed_in=signed_in))
            if orders:
                assert seller.upload({"orders.csv": orders}, currency="USD")["state"] == "loaded"
            return seller

        yield make
