"""What was acknowledged outlives the server."""

import psutil

from gont.service.keys import authenticate
from tests.command import Gont
from tests.crawler.web import LOOPBACK
from tests.service.calls import LATER, add, check, finished, ids, ok
from tests.service.receiver import Receiver
from tests.service.server import Server
from tests.service.texts import paragraph
from tests.waiting import wait_for


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_documents_reports_the_queue_and_webhooks_survive_kill_9(tmp_path):
    gont = Gont(
        tmp_path / "data",
        WORKERS=1,
        CRAWL__ALLOW_NETWORKS=LOOPBACK,
        SERVICE__LEASE_SECONDS=1,
        SERVICE__WEBHOOK_SECONDS=1,
        SERVICE__WEBHOOK_PAUSE=0.05,
    )
    with Receiver(status=500) as receiver:
        with Server(gont) as server:
            papers = server.new_collection("submitted")
            key = server.key_to("main", papers, role="curate")
            client = server.client(key)
            source = add(client, "main", paragraph(0))
            report = check(client, paragraph(0), webhook=receiver.url)
            wait_for(lambda: receiver.calls)
            workers = psutil.Process(server.process.pid).children(recursive=True)
            assert workers
            # Held still, so that the checks are surely unfinished when the server dies.
            for worker in workers:
                worker.suspend()
            orders = ({"text": paragraph(0), "store": papers, "author": f"{n}"} for n in range(8))
            queued = [client.post("/v1/checks", json=order, headers=LATER) for order in orders]
            assert {client.get(each.headers["location"]).status_code for each in queued} == {202}
            server.kill()
        for worker in workers:
            worker.resume()
        wait_for(lambda: all(map(is_gone, workers)))
        receiver.calls.clear()
        receiver.status = 200

        with Server(gont) as server:
            client = server.client(key)
            assert ok(client.get(f"/v1/reports/{report['id']}")) == report
            for each in queued:
                assert source in ids(ok(finished(client, each.headers["location"])))
            assert [each["documents"] for each in ok(client.get("/v1/collections"))] == [1, 8]
            wait_for(lambda: receiver.calls)
            secret = authenticate(server.engine, key).webhook_secret
            assert {event["id"] for event in receiver.events(secret)} == {report["id"]}

            def body_that_outlasts_the_signal():
                yield b'{"text": "'
                wait_for(lambda: "gont_small_requests 1" in server.client().get("/metrics").text)
                server.process.terminate()
                yield paragraph(0).encode() + b'"}'

            json = {"Content-Type": "application/json"}
            last = client.post("/v1/checks", content=body_that_outlasts_the_signal(), headers=json)
            assert source in ids(ok(last))
            assert server.process.wait(60) == 0
