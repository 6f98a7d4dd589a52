"""The sizes past which input is refused."""

MAX_BYTES = 4 << 30
# A cell of a workbook takes about ten times its unpacked size in memory.
MAX_WORKBOOK_BYTES = 256 << 20
MAX_CELLS = 500_000_000
MAX_NAME_CHARACTERS = 10_000
MAX_COLUMNS = 1_000_000
# A small file can describe a vast table that is nearly all gaps.
_SPARSE_CELLS = 10_000_000


def check_bytes(size: int, source: str) -> None:
    """Refuse a file that is, or unpacks to, more than `MAX_BYTES`."""
    if size > MAX_BYTES:
        raise ValueError(f"{source} holds more than {MAX_BYTES >> 30} GiB, the limit for one file")


def check_cells(rows: int, columns: int, source: str, given: int = MAX_CELLS) -> None:
    """Refuse a table that is too large, or far larger than the `given` cells it is made from."""
    if columns > MAX_COLUMNS or rows * columns > min(MAX_CELLS, _SPARSE_CELLS + 2 * given):
        raise too_large(source)


def too_large(source: str) -> ValueError:
    """State the limits on a table's size."""
    return ValueError(
        f"{source} makes too large a table: the limit is {MAX_COLUMNS:,} columns and "
        f"{MAX_CELLS:,} cells, or {_SPARSE_CELLS:,} if most of them have no value"
    )
