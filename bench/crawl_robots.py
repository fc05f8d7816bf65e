"""Google's expected answers for robots.txt, through Protego alone and through the crawler."""

import base64
import time

from protego import Protego

from base.urls import absolute_url
from bench import corpus
from bench.crawl_webs import parse_arguments
from crawler.manners.robots import Robots


def main():
    parse_arguments(__doc__)
    cases = [case for case in corpus.records("robots/conformance") if case["type"] == "STANDARD"]
    alone = ours = 0
    for case in cases:
        body, agent = base64.b64decode(case["robotstxt_b64"]), case["useragent"]
        plain = Protego.parse(body.decode("utf-8-sig", "ignore"))
        alone += plain.can_fetch(case["url"], agent) == case["allowed"]
        url = absolute_url(case["url"])
        if url and Robots(body, agent).allows(url) == case["allowed"]:
            ours += 1
        else:
            print(f"{case['file']}: {agent!r} at {case['url']}, expected {case['allowed']}")
    print(f"Of {len(cases)} standard answers, Protego alone gives {alone} and the crawler {ours}.")

    bodies = [base64.b64decode(file["robotstxt_b64"]) for file in corpus.records("robots/real")]
    started = time.process_time()
    closed = sum(not Robots(body).allows("http://example.org/") for body in bodies)
    each = (time.process_time() - started) / len(bodies) * 1000
    print(f"{len(bodies)} real files read in {each:.1f} ms each; {closed} close their front page.")


if __name__ == "__main__":
    main()
