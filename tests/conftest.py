import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=30,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # Shrinking a slow twin's failure takes minutes.
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real results files. They are not part of the project."""
    if not os.environ.get("FORMBOOK_DATA"):
        pytest.skip("FORMBOOK_DATA is not set")
    return Path(os.environ["FORMBOOK_DATA"]).resolve()
