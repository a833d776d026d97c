"""The card table in a terminal."""

from cardnight.table.terminal.session import play_in_terminal

__all__ = ["play_in_terminal"]
