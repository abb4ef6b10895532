import os

import pytest

# No client may look for credentials beyond this machine.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture(scope="session")
def spark():
    from mediaprint.engine.session import start_session

    return start_session(small=True)
