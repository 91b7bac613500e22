import pytest
import users_of_concepts


@pytest.fixture(scope="package")
def user(tmp_path_factory):
    """A model that uses the emotions."""
    return users_of_concepts.save(tmp_path_factory.mktemp("user"))
