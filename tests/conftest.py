from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=60, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has an empty current folder and data folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QLTERM_HOME", str(tmp_path / "home"))
    for name in ("QLTERM_SAVES", "QLTERM_THEME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture
def cases():
    return Path(__file__).parent / "cases"
