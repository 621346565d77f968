import pytest

from tests.support.dashboard import Visitor


@pytest.fixture
def visit(browser):
    """Opens a dashboard's address. No page may raise a script error or ask anything of another machine."""
    visitors = []

    def visitor(address, path=""):
        visitors.append(Visitor(browser, address))
        return visitors[-1].open(path)

    yield visitor
    assert [trouble for each in visitors for trouble in each.trouble] == []
