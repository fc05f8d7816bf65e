"""The gate and the index."""

from pydantic import Field

from settings.section import MIB, Section

DUPLICATE_SHARE = 0.9


class IndexSettings(Section):
    """The `[index]` section."""

    url: str = Field(default="", pattern=r"^((kvrockss?|https?)://.+)?$")
    """Empty for LevelDB in the data folder; `kvrocks://host:port` of any node of a cluster; or, on
    a machine that only crawls, the `https://` addresses of the service, with commas between."""

    key: str = Field(default="", repr=False)
    """The key with which a crawler submits to the service."""

    writer_seconds: float = Field(default=10, ge=1)
    """Silence after which a cluster's writer loses its place to another."""

    duplicate_share: float = Field(default=DUPLICATE_SHARE, ge=0.75, le=1)
    """Share of a newcomer's shingles that one indexed document must hold to make it a duplicate.
    It is taken from the process that adds, unless the collection has a share of its own."""

    tail_postings: int = Field(default=4_000_000, ge=1)
    """Postings held in memory before they are written as a segment. More means fewer merges, and
    a longer start after a crash."""

    window_seconds: float = Field(default=5, ge=0)
    """How long a call waits for the windows that an older index lacks. The rest is derived in the
    background, and reports say that they are incomplete meanwhile."""

    merge_width: int = Field(default=6, ge=2)
    """Segments of one size that are merged into one. More means less writing, slower reads."""

    filter_mib: int = Field(default=2048, ge=0)
    """Memory for segments' filters, about a byte a posting. Those that do not fit go without."""

    cache_mib: int = Field(default=128, ge=0)
    """Memory for whole segments, smallest first, once they are in demand. One is read within a
    check, so much more than this would be felt."""

    reserve_mib: int = Field(default=256, ge=0)
    """Free disk space under which no more documents are taken, so that no write fails halfway."""

    def reserve_bytes(self, disk: int) -> int:
        """On a disk of this size. The default alone gives way to a small disk."""
        is_default = "reserve_mib" not in self.model_fields_set
        return min(self.reserve_mib * MIB, disk // 4) if is_default else self.reserve_mib * MIB

    @property
    def stated_duplicate_share(self) -> float | None:
        return self.duplicate_share if "duplicate_share" in self.model_fields_set else None

    @property
    def is_remote(self) -> bool:
        return self.url.startswith("http")
