"""Matches, statistics and reports."""

from cardnight.evaluation.contests import Contest
from cardnight.evaluation.jobs import Workers
from cardnight.evaluation.results import Evaluation

__all__ = ["Contest", "Evaluation", "Workers"]
