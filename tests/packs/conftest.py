from tests.team.conftest import built_lead, first_pack, lead, path  # noqa: F401
