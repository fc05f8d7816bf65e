"""The endpoint does what its OpenAPI document says, whatever it is sent."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.documents import files
from tests.service.calls import add, check, ids, ok
from tests.service.texts import paragraph

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


@pytest.fixture(scope="module")
def schema(server):
    return schemathesis.openapi.from_dict(ok(server.client().get("/openapi.json")))


def test_the_document_is_valid_and_each_body_has_an_example(schema):
    schema.validate()
    for methods in schema.raw_schema["paths"].values():
        for operation in methods.values():
            if body := operation.get("requestBody"):
                described = body["content"]["application/json"]
                assert described.get("example") or described["schema"]["examples"]


def test_generated_requests_get_the_documented_answers(server, schema, shelf):
    key = server.key_to(shelf, role="curate")
    client = server.client(key)
    source = add(client, shelf, paragraph(1))
    statuses = set()
    for operation in (each.ok() for each in schema.get_all_operations()):
        real = {"id": check(client, paragraph(1))["id"], "source": source}
        modes = (
            operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode
        )

        @hypothesis.settings(
            max_examples=int(os.environ.get("TEST_API_EXAMPLES", 6)),
            suppress_health_check=list(hypothesis.HealthCheck),
            phases=[hypothesis.Phase.generate],
        )
        @hypothesis.given(hypothesis.strategies.one_of(*modes), hypothesis.strategies.booleans())
        def answers_as_documented(case, is_unknown):
            if not is_unknown:
                case.path_parameters |= {k: v for k, v in real.items() if k in case.path_parameters}  # noqa: B023
            if isinstance(case.body, dict):
                # A made-up address must not be looked up or called.
                case.body.pop("webhook", None)
            headers = {"Authorization": f"Bearer {key}"}
            answer = case.call_and_validate(server.url, headers=headers, checks=CHECKS)
            statuses.add(answer.status_code)

        try:
            answers_as_documented()
        except hypothesis.errors.Unsatisfiable:
            pytest.fail(f"Nothing could be generated for {operation.label}")
    assert statuses >= {200, 204, 404, 422}


@pytest.mark.skipif(not shutil.which("curl"), reason="The manual's commands need curl.")
def test_the_manual_leads_from_a_key_to_a_report(server, curator, shelf, tmp_path):
    source = add(curator, shelf, paragraph(1))
    (tmp_path / "essay.docx").write_bytes(files.docx([paragraph(1)]))
    manual = Path(__file__).parents[2].joinpath("docs/api.md").read_text()
    given = {"PATH": os.environ["PATH"], "URL": server.url, "KEY": server.key_to(shelf)}
    commands = manual.split("```sh")[1].split("```")[0]
    printed = subprocess.check_output(["sh", "-ec", commands], cwd=tmp_path, env=given, text=True)
    assert ids(json.loads((tmp_path / "report.json").read_text())) == [source]
    assert server.client().get(json.loads(printed[printed.rindex("{") :])["url"]).is_success


def test_probes_need_no_key(server, client):
    check(client, paragraph(1))
    anyone = server.client()
    assert ok(anyone.get("/healthz")) == {"status": "ok"}
    assert ok(anyone.get("/readyz")) == {"status": "ready"}
    metrics = anyone.get("/metrics").text
    assert 'gont_requests_total{method="POST",route="/v1/checks",status="200"}' in metrics
    assert 'gont_checks_total{status="done"}' in metrics
