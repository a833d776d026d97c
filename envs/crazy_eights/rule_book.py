"""The rules in force at a table of Crazy Eights, as sentences. They mention no other rule."""

from collections.abc import Collection, Iterator

from cardnight.envs.cards import RANK_LETTERS, STANDARD_NAMES, SUIT_NAMES
from cardnight.envs.crazy_eights.options import SEVEN_RULES, CrazyEightsOptions
from cardnight.envs.crazy_eights.rules import CARDS_FOR_A_JOKER
from cardnight.envs.crazy_eights.table import DRAWS, WILD_POINTS, power_and_number
from cardnight.envs.language.vocabulary import RANK_WORDS, a_card_of, any_of, counted, listed
from cardnight.envs.language.wording import HOW_TO_PLAY, RuleLine

WILD, POWERS, CARDS, SCORING = "Wild cards", "Cards with a power", "The cards", "Scoring"
LAST_CARD = "The last card"

_EFFECTS = {
    "skip": "the next player misses a turn",
    "reverse": "play changes direction",
    "again": "you may play one more card that fits",
}


def rules_in_force(options: CrazyEightsOptions) -> list[RuleLine]:
    groups = _turn, _wild, _powers, _last_card, _cards, _scoring
    return [line for group in groups for line in group(options)]


def _turn(options: CrazyEightsOptions) -> Iterator[RuleLine]:
    must = (
        "You may draw although a card fits." if options.free_draw else "You must play if you can."
    )
    draw = "draw one card. You may play it if it fits."
    if options.draw == "until_playable":
        limit = f", but no more than {options.draw_limit} cards" if options.draw_limit else ""
        draw = f"go on drawing until a card fits{limit}. You may play that card."
    yield RuleLine(HOW_TO_PLAY, must)
    yield RuleLine(HOW_TO_PLAY, f"If nothing fits, {draw}")


def _wild(options: CrazyEightsOptions) -> Iterator[RuleLine]:
    wild = [card for card in options.cards if card[0] == options.wild]
    jokers = "jokers" in options.special
    penalties = jokers or any(power.startswith("draw") for power in options.card_powers.values())
    fits = f"fits on any card{', unless you have a penalty to take' * penalties}."
    rank = a_card_of(options.wild).capitalize()
    yield RuleLine(WILD, f"{rank} {fits} You name the next suit.", wild[:1])
    if jokers:
        text = f"The next player takes {CARDS_FOR_A_JOKER} cards, names the suit and has a turn."
        yield RuleLine(WILD, f"A joker {fits} {text}", ["JK"])


def _powers(options: CrazyEightsOptions) -> Iterator[RuleLine]:
    powers = options.card_powers
    for power in sorted({*powers.values()}, key=power_and_number):
        cards = [card for card in powers if powers[card] == power]
        kind, number = power_and_number(power)
        effect = _EFFECTS.get(power) or f"the next player takes {counted(number, 'card')}"
        text = f"After {any_of(cards, options.cards)}, {effect}."
        text += " With two players that changes nothing." * (
            power == "reverse" and options.players == 2
        )
        if kind == DRAWS:
            text += _stacking(options, cards)
        yield RuleLine(POWERS, text, [*{card[0]: card for card in reversed(cards)}.values()][::-1])
    if powers:
        yield RuleLine(POWERS, "The card that is turned up at the deal has no power.")


def _stacking(options: CrazyEightsOptions, cards: Collection[str]) -> str:
    ranks = {card[0] for card in cards}
    answers = [
        card
        for card, power in options.card_powers.items()
        if card[0] in ranks and power.startswith("draw")
    ]
    if not options.stacking or len(answers) * options.decks == len(ranks):
        return " The penalty cannot be passed on."
    answer = any_of(answers, options.cards) if len(ranks) == 1 else "such a card of the same rank"
    return f" They may instead pass the penalty on with {answer}, and the penalties add up."


def _last_card(options: CrazyEightsOptions) -> Iterator[RuleLine]:
    if "last_card" in options.special:
        yield RuleLine(LAST_CARD, SEVEN_RULES["last_card"])
    barred = ["a card that has a power"] * bool(options.card_powers)
    barred += ["a joker"] * ("jokers" in options.special)
    if barred and "no_special_finish" in options.special:
        yield RuleLine(LAST_CARD, f"You cannot go out on {listed(barred, 'or on')}.")


def _cards(options: CrazyEightsOptions) -> Iterator[RuleLine]:
    if len(options.cards) < len(STANDARD_NAMES):
        in_order = sorted(options.ranks, key=f"{RANK_LETTERS[1:]}A".index)
        ranks = f"the {listed([RANK_WORDS[rank] for rank in in_order])}"
        ranks = "every rank" if options.ranks == RANK_LETTERS else ranks
        yield RuleLine(CARDS, f"A deck has {ranks} of {listed([*SUIT_NAMES[: options.suits]])}.")
    decks = " from two decks" * (options.decks > 1)
    yield RuleLine(CARDS, f"Each player is dealt {options.hand_size} cards{decks}.")
    if options.reshuffle:
        yield RuleLine(CARDS, "When the stock runs out, the discards are shuffled into a new one.")
    else:
        yield RuleLine(
            CARDS,
            "When the stock runs out, whoever cannot play passes. If nobody can play, the fewest "
            "points in hand win the round, and between equals whoever was dealt to last.",
        )


def _scoring(options: CrazyEightsOptions) -> Iterator[RuleLine]:
    plain = options.ranks.replace(options.wild, "")
    wild = listed([a_card_of(options.wild), *["a joker"] * ("jokers" in options.special)], "or")
    worth = [f"{wild.capitalize()} scores {WILD_POINTS}"]
    if pictures := [a_card_of(rank) for rank in "JQK" if rank in plain]:
        worth.append(f"{listed(pictures, 'or')} 10")
    worth += ["an ace 1"] * ("A" in plain) + ["any other card its number"] * bool(
        plain.strip("AJQK")
    )
    yield RuleLine(SCORING, "The winner scores the cards that the others still hold.")
    yield RuleLine(SCORING, f"{'; '.join(worth)}.")
    if options.match:
        text = f"The first to reach {options.points_to_win} points wins the match."
        yield RuleLine(SCORING, text)
