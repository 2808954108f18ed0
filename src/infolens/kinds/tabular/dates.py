"""Dates: a trend in seconds, and the hour, the weekday, the day and the month."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from infolens.core.state import stored
from infolens.kinds.base import ChosenFeatures, Features, Kind, refuse_cells
from infolens.kinds.tabular.plain import in_seconds

_DATES = {"datetime", "datetime64", "date"}
_SECONDS_A_WEEK = 7 * 24 * 3600
# Within one week, or one year, the trend already tells the weekday, or the month.
_WEEKS_NEEDED = {"hour": 0, "weekday": 1, "day of the month": 9, "month": 52}


@stored("date-kind")
@dataclass(frozen=True)
class Date(Kind):
    """Dates by the clock of a time `zone`. One that names no zone is taken to be in that one."""

    zone: str = "UTC"

    name = "date"
    whole = "trend"
    cells = "date"

    @classmethod
    def recognise(cls, cells: pd.Series) -> Self | None:
        if cells.dtype.kind not in "MO" or pd.api.types.infer_dtype(cells) not in _DATES:
            return None
        zone = getattr(cells.dtype, "tz", None)
        return cls() if zone is None else cls(pa.lib.tzinfo_to_string(zone))

    def read(self, cells: pd.Series) -> pd.Series:
        if cells.dtype == object and pd.api.types.infer_dtype(cells) == "datetime":
            with suppress(TypeError, ValueError):  # Those with a time zone are read as text.
                cells = cells.astype("datetime64[us]")  # pandas 2 parses no year past 2262.
        if cells.dtype.kind == "M":
            return self._seconds(cells)
        text = cells.astype(object).where(cells.notna(), "").map(str).astype(str).str.strip()
        dated = text.str.match(r"\d{4}\D").to_numpy(bool)
        zoned = text.str.contains(r":.*(?:Z|[+-]\d\d:?\d*)$").to_numpy(bool)
        seconds = np.full(len(cells), np.nan)
        for rows, utc in ((dated & zoned, True), (dated & ~zoned, False)):
            dates = pd.to_datetime(text[rows], format="ISO8601", errors="coerce", utc=utc)
            seconds[rows] = self._seconds(dates)
        unfit = np.isnan(seconds) & (text != "").to_numpy(bool)
        refuse_cells(cells, unfit, "dates", "Write them as 2024-01-31 or 2024-01-31 18:30.")
        return pd.Series(seconds, cells.index, name=cells.name)

    def extract(self, cells: pd.Series) -> Features:
        seconds = cells.to_numpy(np.float64)
        whole_seconds = np.floor(seconds).astype(np.int64).view("datetime64[s]")
        dates = pd.DatetimeIndex(whole_seconds, tz="UTC").tz_convert(self.zone)
        parts = {
            "trend": seconds,
            "hour": np.asarray(dates.hour) + np.asarray(dates.minute) / 60,
            "weekday": dates.day_of_week,
            "day of the month": dates.day,
            "month": dates.month,
        }
        return Features({name: np.asarray(part, np.float64) for name, part in parts.items()})

    def fit(self, features: Features) -> ChosenFeatures:
        """The parts that vary, and that the column itself does not tell as the trend."""
        spans = {name: np.fmax.reduce(x) - np.fmin.reduce(x) for name, x in features.parts.items()}
        weeks = spans["trend"] / _SECONDS_A_WEEK
        return ChosenFeatures(
            tuple(name for name, least in _WEEKS_NEEDED.items() if weeks >= least and spans[name])
        )

    def _seconds(self, dates: pd.Series) -> pd.Series:
        if dates.dt.tz is None and self.zone != "UTC":
            winter = np.zeros(len(dates), bool)
            dates = dates.dt.tz_localize(self.zone, ambiguous=winter, nonexistent="shift_forward")
        return in_seconds(pd.to_datetime(dates, utc=True) - pd.Timestamp(0, unit="s", tz="UTC"))
