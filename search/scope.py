"""What part of the index a check may see."""

from base.errors import GontError
from indexer.contract import Collection, Index
from search.report.model import Options


def scope_of(index: Index, options: Options) -> tuple[list[Collection], int]:
    """The collections and the version that the options ask for."""
    version, collections = index.version(), index.collections()
    for asked in (options.as_of, options.since):
        if asked is not None and not 0 <= asked <= version:
            message = f"There is no version {asked}: the index is at version {version}."
            raise GontError("unknown_version", message)
    if options.as_of is not None:
        version = options.as_of
    if options.collections is None:
        return [known for known in collections if known.made <= version], version
    for name in sorted({*options.collections} - {known.name for known in collections}):
        raise GontError("unknown_collection", f'There is no collection named "{name}".')
    return [known for known in collections if known.name in options.collections], version
