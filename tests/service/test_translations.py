"""Translated text over HTTP."""

from bench.paraphrase_samples import written
from tests.service.calls import add, check

FRESCO = next(each for each in written(held_out=True) if each["id"].endswith("fresco"))


def test_a_translation_is_found_unless_the_check_is_quick(server, shelf, curator):
    add(curator, shelf, FRESCO["original"])
    client = server.client(server.key_to(shelf))
    full, quick = (check(client, FRESCO["retold"], quick=each) for each in (False, True))
    assert full["translated"] > 0.75 and full["blocks"][0]["closeness"] == "translated"
    assert quick["sources"] == [] and quick["searched_for"] == ["copied"]
