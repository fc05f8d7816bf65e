import pytest
from sqlalchemy import select

from base.errors import GontError
from database.tables.service import webhooks
from gont.service.keys import authenticate
from gont.service.metrics import Metrics
from gont.service.webhooks import Webhooks
from tests.service.calls import LATER, ok, refusal
from tests.service.receiver import Receiver
from tests.service.texts import paragraph
from tests.waiting import wait_for


def test_a_webhook_is_signed_and_retried_until_it_is_taken(server, shelf):
    key = server.key_to(shelf)
    client = server.client(key)
    with Receiver(status=302) as receiver:
        order = {"text": paragraph(1), "webhook": receiver.url}
        queued = ok(client.post("/v1/checks", json=order, headers=LATER), 202)
        wait_for(lambda: len(receiver.calls) >= 2)
        receiver.status = 204
        state = select(webhooks.c.last_result, webhooks.c.due_at).filter_by(id=queued["id"])
        with server.engine.connect() as connection:
            wait_for(lambda: tuple(connection.execute(state).one()) == ("delivered", None))
        first, *others = receiver.events(authenticate(server.engine, key).webhook_secret)
    assert (first["id"], first["status"]) == (queued["id"], "done")
    assert others == [first] * len(others)
    assert ok(client.get(first["location"]))["id"] == queued["id"]


@pytest.mark.parametrize("address", ["ftp://127.0.0.1/", "http://me:pw@127.0.0.1/", "/hook", ""])
def test_a_webhook_is_a_plain_web_address(client, address):
    answer = client.post("/v1/checks", json={"text": paragraph(1), "webhook": address})
    assert refusal(answer) == (422, "bad_webhook")


def test_by_default_a_webhook_may_not_be_private(settings):
    sender = Webhooks(settings, None, Metrics())
    with Receiver() as receiver:
        for address in (receiver.url, receiver.url.replace("127.0.0.1", "localhost")):
            with pytest.raises(GontError, match="public address"):
                sender.vet(address)
