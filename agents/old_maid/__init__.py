"""Whatever picks a move at Old Maid."""

from cardnight.aliases import keep_old_attributes

keep_old_attributes(__name__)
