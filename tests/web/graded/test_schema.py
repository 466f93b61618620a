"""Generated requests against the graded API's own OpenAPI description."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from autograder.release.records.links import STAFF
from tests.release.homework import FIRST
from tests.web.graded.site import RIGHT

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def test_no_request_gives_a_server_error(each_site):
    site = each_site
    site.settings("--attempts", "none", "--show-marks", "now", "--show-solutions", "now")
    site.submit(FIRST, RIGHT)
    schema = schemathesis.openapi.from_dict(site.client.get("/openapi.json").json())
    operations = [each.ok() for each in schema.include(path_regex="^/api/graded/").get_all_operations()]
    assert len(operations) == 6
    for operation in operations:
        statuses = fuzz(site, operation, STAFF if operation.path.endswith("class") else FIRST)
        assert statuses - {401, 404}, "the token was never accepted"


def fuzz(site, operation, holder):
    statuses, cases = set(), operation.as_strategy()
    if operation.body:
        cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

    @given(case=cases)
    @settings(
        max_examples=50 if operation.body else 3,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    def call(case):
        response = case.call_and_validate(str(site.client.base_url), headers=site.bearer(holder), checks=CHECKS)
        statuses.add(response.status_code)

    call()
    return statuses


@pytest.mark.parametrize("text", ["\\u0000", "\\ud800", "9**9**9", "1" * 50_000], ids=range(4))
def test_awkward_text_is_stored_and_shown(each_site, text):
    site = each_site
    site.settings("--show-marks", "now")
    body = f'{{"answers": {{"1a": "{text}", "1c": "49", "2a": "{text}", "x{text}": "1"}}}}'
    headers = site.bearer(FIRST) | {"Content-Type": "application/json"}
    assert site.client.post("/api/graded/submit", content=body, headers=headers).json()["marks"]["score"] == 2
    assert [site.page(FIRST, path).status_code for path in ("", "/receipts/1")] == [200, 200]
