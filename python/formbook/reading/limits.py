"""How much the reader takes. Each limit is far above real use."""

from formbook.errors import InputError

ROWS = 1_000_000_000
COMPETITORS = 100_000_000
COLUMNS = 100_000
NAME_LENGTH = 1_000
FIELD_LENGTH = 10_000_000
UNPACKED_BYTES = 512 * 2**20
"""Any compressed file may unpack to this, and a large one to ``UNPACKED_RATIO`` times its size."""
UNPACKED_RATIO = 200


def check(what: str, count: int, limit: int) -> None:
    """Refuse a count that is past its limit."""
    if count > limit:
        raise InputError(f"there are more than {limit:,} {what}, which is the limit")


def check_unpacked(size: int, packed_size: int) -> None:
    """Refuse a compressed file that swells as no real results do."""
    if size > (limit := max(UNPACKED_BYTES, UNPACKED_RATIO * packed_size)):
        raise InputError(
            f"the file unpacks to more than {limit:,} bytes, the limit for its size; "
            "if that is right, unpack it first"
        )
