from tests.team.conftest import built_lead, lead

__all__ = ["built_lead", "lead"]
