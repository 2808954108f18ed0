"""What the analysis finds of a data set that is one column of files or arrays."""

from dataclasses import dataclass

from infolens.analysis.contents.ranking import Ranking
from infolens.analysis.modelling import Details
from infolens.analysis.tables.details import TableDetails
from infolens.kinds.contents import ContentKind


@dataclass(frozen=True, eq=False)
class ContentDetails(Details):
    """The column's `kind`, and the `ranking` of its representations.

    For a signal with several `channels`, each of those is a column.
    """

    kind: ContentKind
    ranking: Ranking
    channels: TableDetails | None = None
