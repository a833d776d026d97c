"""Matches, statistics and reports."""

from cardnight.evaluation.contests import Contest
from cardnight.evaluation.crossing import Crossing, across
from cardnight.evaluation.exact import Exploitability, exploitability
from cardnight.evaluation.results import Evaluation
from cardnight.evaluation.review import Review
from cardnight.evaluation.saved_games import Keep
from cardnight.evaluation.standings import Standings
from cardnight.evaluation.workers import Workers

__all__ = [
    "Contest",
    "Crossing",
    "Evaluation",
    "Exploitability",
    "Keep",
    "Review",
    "Standings",
    "Workers",
    "across",
    "exploitability",
]
