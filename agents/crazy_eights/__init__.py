"""Whatever picks a move at Crazy Eights."""

from cardnight.aliases import keep_old_attributes

keep_old_attributes(__name__)
