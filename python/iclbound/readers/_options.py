"""What the caller has said about a table."""

from collections.abc import Iterable
from dataclasses import dataclass

from iclbound.readers._names import is_id_name

Names = str | Iterable[str]


@dataclass(frozen=True)
class Options:
    """The arguments of `read_table`."""

    id: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    metric: str | None = None
    missing: str = "refuse"
    candidate_column: str | None = None
    value_column: str | None = None
    header: bool | None = None
    sheet: str | None = None
    skip_blank_rows: bool = False
    all_text: bool = False
    """Whether every cell stays as it is printed, as `read_records` wants."""

    def __post_init__(self) -> None:
        if self.missing not in ("refuse", "fail"):
            raise ValueError(f"missing must be 'refuse' or 'fail', not {self.missing!r}")
        if self.candidate_column is not None and self.value_column is None:
            raise ValueError("--candidate-column needs --value-column, the column of results")
        for name in (self.id, self.metric, self.candidate_column, self.value_column, self.sheet):
            if not isinstance(name, str | None):
                raise TypeError(f"a column, metric or sheet is named by a string, not by {name!r}")

    def is_text(self, name: str) -> bool:
        """Say whether a column stays text: where it names things, "007" and "7" differ."""
        keys = [key for key in (self.id, self.candidate_column) if key is not None]
        named = any(name == key or name in map(str.strip, key.split(",")) for key in keys)
        return self.all_text or named or not name or is_id_name(name)


def as_names(names: Names) -> tuple[str, ...]:
    """Accept one name or several."""
    return (names,) if isinstance(names, str) else tuple(map(str, names))
