import contextlib
import gzip
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from base.errors import GontError
from crawler.expansion.thinning import thin
from crawler.graph.components import SiteGraph
from crawler.graph.edge_lists import HostGraph, TwoColumns

NAMES = st.sampled_from("abcdefgh")


def reachable(edges, start):
    found = {start}
    while more := {target for source, target in edges if source in found} - found:
        found |= more
    return found


@given(st.lists(st.tuples(NAMES, NAMES), max_size=16), st.sets(NAMES, max_size=3))
def test_the_community_is_what_a_seed_reaches_and_is_reached_from(edges, seeds):
    graph = SiteGraph.of(edges, seeds)
    assert graph.community(seeds) == {
        site for seed in seeds for site in reachable(edges, seed) if seed in reachable(edges, site)
    }
    near = seeds | {source for source, target in edges if target in seeds}
    near |= {target for source, target in edges if source in near}
    inner = SiteGraph.of((edge for edge in edges if near.issuperset(edge)), seeds)
    assert graph.community_near(seeds, 1) == inner.community(seeds)


@given(st.integers(1, 300), st.integers(1, 5))
def test_thinning_keeps_the_limit_and_a_logarithm_for_each_site(count, limit):
    many = [f"http://many.example/{number}" for number in range(count)]
    links = [*many, "http://one.example/"]
    kept = thin("http://page.example/", links, limit)
    assert len(kept) == 1 + min(count, limit + int(math.log(count)))
    assert set(kept) == set(thin("http://page.example/", reversed(links), limit))
    assert "http://one.example/" in kept


@pytest.mark.parametrize("separator", ["\t", ",", ";", " ", " , "])
@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))])
def test_two_columns(tmp_path, separator, pack):
    rows = [
        "Links",
        "",
        "source|target",
        "WWW.A.example|https://b.example/x",
        "b.example|пример.рф|3",
    ]
    (file := tmp_path / "links").write_bytes(pack("\r\n".join(rows).replace("|", separator)))
    links = TwoColumns(file)
    assert list(links) == [("a.example", "b.example"), ("b.example", "xn--e1afmkfd.xn--p1ai")]
    assert links.skipped == 2


@pytest.mark.parametrize("header", ["target,source", '"To URL","From URL",n', "Куда,Откуда"])
def test_a_header_may_put_the_target_first(tmp_path, header):
    (file := tmp_path / "links").write_text(f"{header}\n" + "b.example,a.example\n" * 2000)
    assert set(TwoColumns(file)) == {("a.example", "b.example")}


@given(data=st.binary(max_size=60) | st.text('a.ru1,"\t\n\r\0 ', max_size=60).map(str.encode))
def test_any_bytes_give_links_or_a_clear_error(tmp_path_factory, data):
    (file := tmp_path_factory.getbasetemp() / "fuzzed-links").write_bytes(data)
    with contextlib.suppress(GontError):
        assert all(source and target for source, target in TwoColumns(file, numbered=True))
    with contextlib.suppress(GontError):
        assert all(map(all, HostGraph([file], [file]).around({"ru.a"}, 10)))


def test_the_host_graph_gives_the_links_around_known_sites(tmp_path):
    vertices, edges = tmp_path / "vertices.txt.gz", tmp_path / "edges.txt.gz"
    hosts = ["example.far", "example.fan.blog", "example.seed", "example.seed.www", "example.out"]
    vertices.write_bytes(
        gzip.compress("".join(f"{n}\t{h}\n" for n, h in enumerate(hosts)).encode())
    )
    edges.write_bytes(gzip.compress(b"0\t1\n1\t2\n3\t4\n"))
    assert HostGraph([vertices], [edges]).around({"seed.example"}, 10) == [
        ("blog.fan.example", "seed.example"),
        ("seed.example", "out.example"),
    ]
    with pytest.raises(GontError, match="two vertex ids"):
        HostGraph([edges], [vertices]).around({"seed.example"}, 10)
    edges.write_bytes(edges.read_bytes()[:-9])
    with pytest.raises(GontError, match="Cannot read"):
        HostGraph([vertices], [edges]).around({"seed.example"}, 10)
