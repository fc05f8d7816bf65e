"""The one kind of error that is shown to users instead of a traceback, and its codes."""

from importlib.util import find_spec
from typing import NamedTuple


class Handling(NamedTuple):
    status: int
    """Over HTTP."""
    try_again: bool = False
    """The trouble is the server's, and passes or is mended. A queued check waits it out."""


_TABLE = {
    Handling(400): "bad_form bad_json",
    Handling(401): "unauthorized",
    Handling(403): "cross_site forbidden",
    Handling(404): """
        link_ended not_found unknown_document unknown_run unknown_schedule unknown_seed
        unknown_topic
    """,
    Handling(408): "body_timeout",
    Handling(409): "idempotency_conflict not_running report_final schedule_exists topic_exists",
    Handling(410): "document_erased",
    Handling(413): "body_too_large",
    Handling(415): "unsupported_media_type",
    # The request was understood, and cannot be carried out.
    Handling(422): """
        ambiguous_date bad_date bad_record crashed damaged empty encrypted garbled missing_program
        picture_only timeout too_deep too_large too_many_members too_many_pages too_short
        unreadable unsupported_format

        ambiguous_author ambiguous_source bad_period erased not_confirmed

        bad_answer bad_edit bad_pair bad_range bad_report bad_request bad_webhook no_collections
        not_submitted refused remote_version text_or_file too_many_edits unknown_collection
        bad_authors no_files one_author unknown_edit unknown_source unknown_version

        already_running bad_budget bad_cron bad_edges bad_file bad_genre bad_keyword bad_language
        bad_status bad_table bad_topic bad_url bad_zone dns lease_lost no_contact no_corrections
        no_links no_seeds not_blocked not_overruled private_address rejected still_blocked
        bad_pattern nothing_to_undo topic_retired

        backup_damaged bad_call bad_folder bad_key bad_name bad_settings bad_usage busy
        cannot_listen collection_exists crawler_only demo_failed extra_missing file_exists
        folder_has_data in_cluster key_exists move_failed no_reason not_a_backup not_moved
        not_rebuilt other_index other_state service_refused too_many unknown_key unwritable
        would_lose
    """,
    Handling(429, try_again=True): "too_many_requests",
    Handling(500): "internal system_error",
    # A partner may stay away for good, and a slow search be slow again, so no check waits.
    Handling(503): "incomplete late unreachable",
    Handling(503, try_again=True): """
        database_failed database_unavailable database_unreachable disk_full index_closed
        index_damaged index_failed index_unreachable no_space not_durable other_version_running
        overloaded postings_behind recipe_changed restore_unfinished starting stopping
        unknown_format write_failed writer_replaced
    """,
}
CODES = {code: handling for handling, codes in _TABLE.items() for code in codes.split()}


class GontError(Exception):
    """`code` is stable and for programs; `message` says what happened and what to do."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message

    @property
    def handling(self) -> Handling:
        """Another version of Gont may send a code that this one does not know."""
        return CODES.get(self.code, Handling(422))


class DocumentError(GontError):
    """One document cannot be used; the others go on."""


def not_moved(setting: str, what: str) -> GontError:
    return GontError(
        "not_moved",
        f"{setting} is set, but this data folder has {what} that would be left behind. "
        "Run `gont move`, or use another data folder.",
    )


def require_cluster_extra() -> None:
    if not (find_spec("psycopg") and find_spec("redis")):
        message = "PostgreSQL and Kvrocks need the `cluster` extra: pip install '.[cluster]'."
        raise GontError("extra_missing", message)
