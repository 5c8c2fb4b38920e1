import pytest

from learnopt.problems.milp.training.auto.paired_run import CpuShare


@pytest.fixture
def whole_core(monkeypatch):
    """Seconds that a test makes up are left as they are, however busy the machine is."""
    monkeypatch.setattr(CpuShare, "__call__", lambda _: 1.0)
