"""Chatwoot's and Intercom's traffic with the fakes, against the vendors' OpenAPI descriptions.

The descriptions are not ours to ship. See docs/contributing.md for where they are looked for.
"""

import gzip
import json
from pathlib import Path

import pytest
import yaml

from tests.connectors import fakes
from tests.connectors.server import COLLEAGUE, CUSTOMER, HOUR, ME
from tests.connectors.support import Window, link, pulled

SPECS = Path(__file__).parents[3] / "shared/helpdesks/specs"
# What Chatwoot's source has and its description lacks.
UNDESCRIBED_PATHS = ("/macros", "/articles")
UNDESCRIBED_PARAMETERS = {"before", "sort_by", "updated_within"}


def without_nulls(value):
    """Both descriptions refuse nulls that their own servers send."""
    if isinstance(value, dict):
        return {key: without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def traffic(home, fake, opened):
    link(fake)
    talk = fake.add(*(f"Message {n}" for n in range(21)), assignee=ME, open=True)
    fake.say(talk, CUSTOMER, "", files=["tent.jpg"])
    fake.say(talk, COLLEAGUE, "Careful", note=True)
    fake.add("Hello")
    fake.page_size, fake.canned, fake.pages = 1, {"A": "a", "B": "b"}, {1: ("T", "Text", True)}
    pulled(home)
    fake.now += HOUR
    fake.delete(fake.talks[2])
    pulled(home)
    window = opened(Window(home))
    window.poll()
    for note in (False, True):
        assert window.send(window.read(talk.id), "Hi *you*", note=note).state == "sent"
    return fake.log


@pytest.mark.skipif(not SPECS.is_dir(), reason=f"the vendors' descriptions are not in {SPECS}")
@pytest.mark.parametrize(
    ("kind", "file"),
    [(fakes.Chatwoot, "chatwoot.json.gz"), (fakes.Intercom, "intercom-2.16.yaml.gz")],
    ids=["chatwoot", "intercom"],
)
def test_requests_and_answers_match_the_description(home, opened, kind, file):
    from openapi_core import Config, OpenAPI
    from openapi_core.exceptions import OpenAPIError
    from openapi_core.testing import MockRequest, MockResponse

    spec = yaml.load(gzip.decompress((SPECS / file).read_bytes()), yaml.CSafeLoader)
    spec = json.loads(json.dumps(spec, default=str)) | {"servers": [{"url": "/"}]}
    api = OpenAPI.from_dict(spec, config=Config(spec_validator_cls=None))

    def validate(request, answer):
        sent = MockRequest(
            "http://127.0.0.1",
            request.method,
            request.path,
            args=request.query,
            # Rails takes a hyphen in a header's name for an underscore.
            headers={
                k.replace("Api-Access-Token", "api_access_token"): v
                for k, v in request.headers.items()
            },
            data=request.raw,
        )
        api.validate_request(sent)
        body = json.dumps(without_nulls(answer.body)).encode()
        api.validate_response(sent, MockResponse(body, answer.status))

    fake = opened(kind())
    log = {(r.method, r.path, *r.query, r.raw): (r, a) for r, a in traffic(home, fake, opened)}
    described = json.dumps(spec["paths"])
    for request, answer in log.values():
        if kind is fakes.Intercom or not request.path.endswith(UNDESCRIBED_PATHS):
            validate(request, answer)
            # The validator lets unknown parameters pass.
            for name in request.query.keys() - UNDESCRIBED_PARAMETERS:
                assert f'"name": "{name}"' in described

    request, answer = next(each for each in log.values() if fake.is_write(each[0]))
    for wrong in (
        (request._replace(raw=b'{"private": "yes"}'), answer),
        (request, answer._replace(body={"id": [], "created_at": "now"})),
    ):
        with pytest.raises(OpenAPIError):
            validate(*wrong)
