"""Matches, statistics and reports."""

from cardnight.aliases import keep_old_attributes
from cardnight.evaluation.contests import Contest
from cardnight.evaluation.results import Evaluation
from cardnight.evaluation.saved_games import Keep
from cardnight.evaluation.workers import Workers

__all__ = ["Contest", "Evaluation", "Keep", "Workers"]

keep_old_attributes(__name__)
