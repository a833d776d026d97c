"""Explains why a move of Old Maid is illegal. Only rules.py decides whether it is."""

from cardnight.envs.compiled.compiling import Struct
from cardnight.envs.language.vocabulary import counted
from cardnight.envs.old_maid.table import TAKING, cards_in_fan


def why_illegal(table: Struct, action: int) -> str:
    cards = counted(cards_in_fan(table), "card")
    if table.phase == TAKING:
        return f"Take one card from the fan, which has {cards}."
    return f"You hold only {cards}."
