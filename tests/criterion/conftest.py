import pytest

from bench_workspace import Workspace


@pytest.fixture
def workspace(project):
    return Workspace(project)
