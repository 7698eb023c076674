"""What changed in lineage between two moments."""

from lineage.diff.changes import AssetChange, Change, EdgeChange, ExpressionChange
from lineage.diff.comparing import Diff
from lineage.diff.showing import diff_lines

__all__ = ["AssetChange", "Change", "Diff", "EdgeChange", "ExpressionChange", "diff_lines"]
