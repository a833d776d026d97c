"""What the host's start screen shows, for the choices that have been made on it so far."""

import re
from contextlib import suppress
from typing import Any

from msgspec import UNSET

from cardnight.envs.engine.game import Game
from cardnight.envs.engine.options import Spec
from cardnight.envs.games import GAMES, Rules, game_named
from cardnight.envs.records import MAX_RECORD_BYTES
from cardnight.errors import InputError
from cardnight.table.evening import rule_sets
from cardnight.table.evening.dealer import Dealer
from cardnight.table.evening.draft import Draft, Wish, is_unnamed, require_good_names, seat
from cardnight.table.evening.organiser import DEFAULT_AGENT, FAIR_AGENT, LEVELS, Organiser
from cardnight.table.evening.plan import Plan
from cardnight.table.evening.rule_sets import title_of
from cardnight.table.evening.state import HOST, Evening, Player, RuleSet, StoredGame
from cardnight.table.evening.store import Store
from cardnight.table.presenters import PRESENTERS
from cardnight.table.presenters.presenter import Shown

_NOT_OFFERED = ("players", "max_steps", "reward", "show_rules")


def first_draft(store: Store, plan: Plan, after: str) -> Draft:
    """The game with the id `after` again. Else the latest, unless the flags ask for another."""
    draft = plan.draft()
    # Evenings with guests are for --lan, which in turn prefers them to any other.
    shelves = ("guests", "people") if plan.lan else ("people",)
    evening = next((each for shelf in shelves for each in store.newest(Evening, shelf, 1)), None)
    if (last := store.get(StoredGame, after)) and (evening := store.get(Evening, last.evening)):
        rules, draft.seats = last.read().rules, [Wish(id) for id in last.seats]
        draft.game, draft.options = rules.game.name, {rules.game.name: rules.options.as_dict()}
        for wish in draft.seats:  # Another tab may have other opponents.
            agent, player = last.opponents.get(wish.id), evening.players.get(wish.id)
            wish.agent = UNSET if not agent or (player and player.agent == agent) else agent
    elif evening and not plan.has_flags:
        draft.game, draft.seats, draft.options = evening.game, [*map(Wish, evening.seats)], {}
    elif not plan.skip_start_screen:
        draft.seats = [Wish(agent=FAIR_AGENT) if each.agent else each for each in draft.seats]
    if evening and not all(wish.agent for wish in draft.seats):
        draft.evening, draft.options = evening.id, evening.options | draft.options
    return draft


def start_screen(dealer: Dealer, draft: Draft, lan: bool) -> Shown:
    """This also puts the draft into the form that the screen edits, and changes nothing else."""
    game, evening = game_named(draft.game), dealer.evening(draft.evening)
    organiser, specs = dealer.organiser, game.options.specs()
    draft.fit_seats(evening)
    draft.players = len(draft.seats)
    draft.options = {name: draft.options_for(name) for name in GAMES}
    named = {
        id: each.name
        for id, each in evening.players.items()
        if each.is_person and not is_unnamed(each.name)
    }
    ids, seats = seat(draft.seats, evening), []
    for wish, id in zip(draft.seats, ids, strict=True):
        player = evening.players[id]
        if player.screen != HOST and not lan:
            wish.elsewhere, player.screen = False, HOST
        is_typed_over = player.is_person and (wish.renames or wish.id not in ids)
        was = named.get(wish.id) if is_typed_over else None
        seats.append(_seat(player, wish, game, organiser) | {"was": was})
    book = problem = None
    try:
        presenter = PRESENTERS[game](rules := draft.rules, game.new_table(rules.options)[0])
        book = presenter.rule_book() | {"implied": presenter.implied}
        require_good_names([evening.players[id].name for id in ids])
    except InputError as error:
        problem = in_screen_words(game, error)
    offered = [
        name for name in {**PRESENTERS[game].titles, **specs} if name in specs.keys() - _NOT_OFFERED
    ]
    return {
        "games": [
            {"name": each.name, "title": each.title, "players": each.options().players}
            for each in GAMES.values()
        ],
        "levels": organiser.levels(game),
        "agents": agents_for(organiser, game),
        "players": {"low": specs["players"].low, "high": specs["players"].high},
        "seats": seats,
        "wins": evening.tally,
        "fields": [
            _field(draft, game, name, specs[name])
            for name in offered
            if all(need.choice or draft.meets(need) for need in specs[name].needs)
        ],
        "defaults": game.options().in_full(),
        "in_force": draft.in_force,
        "rule_sets": _rule_sets(dealer.store, draft, game),
        "book": book,
        "problem": problem,
        "draft": draft,
        "lan": lan,
        "default_agent": DEFAULT_AGENT,
        "record_limit": MAX_RECORD_BYTES,
    }


def in_screen_words(game: Game, error: InputError) -> str:
    """An error's text, with each option under the title that the screen gives it."""
    specs = game.options.specs()
    # A plain word may be the option's name only where a sentence begins.
    return re.sub(
        r"^\w+(?= must)|\w+_\w+",
        lambda word: f"“{title_of(game, word[0])}”" if word[0] in specs else word[0],
        str(error),
    )


def _seat(player: Player, wish: Wish, game: Game, organiser: Organiser) -> Shown:
    agent = player.agent and organiser.fitting(game, player.agent)
    if isinstance(wish.agent, str) and not organiser.knows(wish.agent, game, *GAMES.values()):
        wish.agent = agent  # A run that has gone.
    return {
        "name": player.name,
        "face": player.face,
        "typed": player.name * (not is_unnamed(player.name)),
        "agent": None if player.is_person else agent,
        "stand_in": agent if player.is_person else None,
        "elsewhere": player.screen != HOST,
    }


def _field(draft: Draft, game: Game, name: str, spec: Spec) -> Shown:
    presenter, needs = PRESENTERS[game], {need.choice: need for need in spec.needs}
    limits: dict[str, Any] = {"low": spec.low, "high": spec.high} if spec.kind is int else {}
    return limits | {
        "name": name,
        "title": title_of(game, name),
        "help": f"{spec.help[0].upper()}{spec.help[1:]}.",
        "kind": spec.kind.__name__,
        "choices": [
            {
                "name": choice,
                "title": title_of(game, choice),
                "help": presenter.explanations.get(choice),
                "gives": presenter.gives.get(choice),
            }
            for choice in spec.choices
            if choice not in needs or draft.meets(needs[choice])
        ],
    }


def agents_for(organiser: Organiser, game: Game) -> list[Shown]:
    return [
        {
            "label": label,
            "level": None if listed.own else LEVELS.get(label),
            "own": listed.own,
            "trained": listed.trained and _trained(listed.trained),
        }
        for label, listed in organiser.agents(game).items()
    ]


def _trained(rules: Rules) -> Shown:
    return {"words": str(rules), "options": rules.options.in_full()}


def _own_rules(store: Store, game: Game) -> list[RuleSet]:
    own = store.newest(RuleSet, RuleSet(game.name, "", {}).shelf, 2 * rule_sets.MAX_RULE_SETS)
    return sorted(own, key=lambda each: each.name.casefold())


def _rule_sets(store: Store, draft: Draft, game: Game) -> list[Shown]:
    """Each set's `title` and `options`, and its `id` if it is the family's: "" until it is kept."""
    own, rules = _own_rules(store, game), None
    sets: list[tuple[str, dict[str, Any], str | None]]
    sets = [(title, options, None) for title, options in rule_sets.published(game).items()]
    sets += [(each.name, each.options, each.id) for each in own]
    known = [options for _, options, _ in sets]
    with suppress(InputError):  # The screen has the reason as its `problem`.
        rules = rule_sets.rules_among(game, draft.in_force)
    if sets and rules and rules not in known:
        draft.unnamed_rules = rules
    if sets and draft.unnamed_rules and draft.unnamed_rules not in known:
        sets.append((rule_sets.free_name(own), draft.unnamed_rules, ""))
    return [
        {"title": title, "options": options, "id": id, "in_force": options == rules}
        for title, options, id in sets
    ]


def keep_rules(store: Store, draft: Draft) -> None:
    """Keep the draft's rules under its `rules_name`. With none, only new ones, if there is room."""
    game, name = game_named(draft.game), draft.rules_name or ""
    own, rules = _own_rules(store, game), rule_sets.rules_among(game, draft.rules.options.as_dict())
    is_spare = rules in (each.options for each in own) or len(own) >= rule_sets.MAX_RULE_SETS
    if (
        game.rule_sets
        and rules not in rule_sets.published(game).values()
        and (name or not is_spare)
    ):
        store.keep(rule_sets.named(game, rules, name, own))
