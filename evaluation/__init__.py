"""Matches, statistics and reports."""

from cardnight.evaluation.contests import Contest
from cardnight.evaluation.exact import Exploitability, exploitability
from cardnight.evaluation.results import Evaluation
from cardnight.evaluation.saved_games import Keep
from cardnight.evaluation.workers import Workers

__all__ = ["Contest", "Evaluation", "Exploitability", "Keep", "Workers", "exploitability"]
