import pytest

import alloyatlas
from alloyatlas.learning.task import Task, pull


@pytest.fixture(scope="session")
def examples(_trained_folder):
    """90 synthetic hardness values."""
    return alloyatlas.open(_trained_folder).store.read(pull, Task("hardness", "synthetic"))
