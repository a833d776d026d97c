"""The card table, where a person plays: one game model, shown in a browser or a terminal."""

from cardnight.aliases import keep_old_attributes

keep_old_attributes(__name__)
