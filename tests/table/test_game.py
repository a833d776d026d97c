"""The game model that the browser and the terminal share."""

import pytest
from helpers.card_table import at_table, cards_named, eights, maid, new_game, next_move, play_out
from helpers.deals import CrazyEights

from cardnight.envs.crazy_eights_v0 import RULE_SETS
from cardnight.errors import AgentError, IllegalMoveError, InputError
from cardnight.table.game import table_game as game_module
from cardnight.table.game.board import Board
from cardnight.table.game.table_game import Waiting
from cardnight.table.presenters.onlooker import Onlooker

TABLES = [
    eights(players=2),
    eights(players=4, special=True, match=True, target=150),
    eights(players=3, special=True, draw="until_playable", hand_size=3),
    eights(players=3, match=True, target=80, scoring="penalty", **RULE_SETS["prsi"]),
    eights(players=3, **RULE_SETS["classic"]),
    maid(players=3),
    maid(players=12, tease=True, any_queen=True),
    maid(players=5, deck="picture", tease=True),
]


def texts(events):
    return [event["text"] for event in events if event["text"]]


def refusal(game, move):
    before = game.view()
    with pytest.raises(IllegalMoveError) as caught:
        game.play(move)
    assert game.view() == before
    return str(caught.value)


def alongside_env(game, seed):
    """Each move's events, with the env's own table before and after it."""
    env, made = game.rules.env(illegal="raise"), 0
    env.reset(seed=seed)
    yield game.events_since(-1), env.describe(), env.describe()
    while game.waiting is not Waiting.NOTHING:
        before, events = env.describe(), next_move(game)
        for action in game.record().moves[made:]:
            env.step(action)
            made += 1
        yield events, before, env.describe()


@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_the_view_follows_the_env_and_hides_the_other_hands(rules):
    for seed in range(3):
        game = new_game(rules, "random", seed, seat=1)
        for events, before, table in alongside_env(game, seed):
            view = game.view()
            if game.waiting is Waiting.NOTHING:
                assert view["hands"] == table["hands"]
                continue
            if view["result"]:  # Between rounds: nothing of the next deal may show.
                assert cards_named([events, view["hands"]]) <= cards_named(
                    [before["hands"], before["discards"][-2:]]
                )
                assert view["scores"] == table["scores"]
                continue
            assert view["hands"] == [
                hand if seat == 1 else [None] * len(hand)
                for seat, hand in enumerate(table["hands"])
            ]
            known = {*before["hands"][1], *table["hands"][1], *table.get("discards", [])}
            known |= {card for pair in view.get("pairs", []) for card in pair}
            assert cards_named([events, view | {"log": [], "old_maid": None}]) <= known


@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_the_events_account_for_every_card(rules):
    game, sizes = new_game(rules, "random", seed=5), []
    for events, before, _ in alongside_env(game, 5):
        for event in events:
            if event["kind"] == "deal":
                sizes = [len(hand) for hand in event["after"]["hands"]]
            source = before["offerer"] if event.get("source") == "fan" else event.get("source")
            for place, sign in ((source, -1), (event.get("target"), 1)):
                if isinstance(place, int):
                    sizes[place] += sign * len(event["cards"])
        assert sizes == [len(hand) for hand in game.view()["hands"]]


@pytest.mark.parametrize("rules", TABLES, ids=str)
def test_the_last_card_to_move_leaves_all_where_the_view_has_them(rules):
    game = new_game(rules, "random", seed=5)
    for events, _, _ in alongside_env(game, 5):
        view, placings = game.view(), [event["after"] for event in events if "after" in event]
        for key in {"hands", "pile", "stock", "pairs"} & {*(placings or [{}])[-1]}:
            assert placings[-1][key] == view[key] or (key == "hands" and view["result"])


def test_one_step_can_be_told_to_each_onlooker():
    game = at_table(CrazyEights("3C 4C", "5C 6C", starter="9H", stock="KS"))
    board, draw = Board.of(game.record(), False), game.rules.game.action_names.index("draw")
    assert texts(board.step(draw)) == ["You draw the king of spades."]
    fox = Onlooker(("Mia", "Fox"), me=1, open_hands=False)
    (told,) = board.last_step(fox)
    assert (told["text"], told["after"]["hands"]) == (
        "Mia draws a card.",
        [[None] * 3, ["5C", "6C"]],
    )


def test_old_maid_deals_whole_hands_and_lays_down_true_pairs():
    game = new_game(maid(), "random", seed=2, seat=None)
    dealt = game.events_since(-1)[0]["after"]["hands"]
    assert [len(hand) for hand in dealt] == [13, 13, 13, 12]
    for event in (each for each in game.events_since(-1) if each["kind"] == "pairs"):
        cards, seat = event["cards"], event["seat"]
        assert [card[0] for card in cards[::2]] == [card[0] for card in cards[1::2]]
        assert sorted(cards + game.view()["hands"][seat]) == sorted(dealt[seat])


def test_a_refused_move_says_why():
    game = at_table(CrazyEights("3C 7H KD", "4C 5C 6C", starter="9H", special=True))
    assert refusal(game, "3C") == "The 3 of clubs does not fit. You need a heart, a 9 or an 8."
    assert refusal(game, "AS") == "You do not hold the ace of spades."
    assert refusal(game, "draw") == "You have a card that fits, so you must play."
    assert refusal(game, "pass") == "You have a card that fits."
    assert refusal(game, "hearts") == "A suit is named only after an 8 or a joker."
    assert refusal(game, "call") == "Not yet: you hold 3 cards."
    assert refusal(game, "catch") == "There is nobody to catch just now."
    with pytest.raises(InputError, match="unknown move"):
        game.play("fold")


def test_refusals_name_the_special_rule():
    game = at_table(CrazyEights("3H 5H 2S", "2H 4C 5C", starter="9H", special=True))
    game.play("3H")
    assert refusal(game, "5H") == "It is not your turn."
    game.go_on()
    assert game.view()["penalty"] == 2
    assert refusal(game, "5H") == "Only a 2 answers a 2. Otherwise take 2 cards."

    game = at_table(CrazyEights("3H 5H 2S", "JK 4C 5C", starter="9H", special=True))
    game.play("3H"), game.go_on()
    assert refusal(game, "2S") == "Nothing answers a joker. Take 5 cards."
    game.play("draw")
    assert refusal(game, "2S") == "Name a suit first."

    game = at_table(
        CrazyEights("3H JH", "4H 4C", starter="9H", special=["no_special_finish", "skip"])
    )
    game.play("3H"), game.go_on()
    assert "cannot go out on the jack of hearts" in refusal(game, "JH")


@pytest.mark.parametrize(
    ("hands", "prompt"),
    [
        (["3H JH", "4H 4C"], "the jack of hearts, because it has a special power. Draw a card."),
        (["3H 2S", "2H 4C"], "the 2 of spades, because it has a special power. Take 2 cards."),
        (["3H JS", "4H 4C"], "Nothing fits. Draw a card."),
        (["3H JH", "2H 4C"], "Take 2 cards."),
    ],
)
def test_the_prompt_says_why_a_last_card_is_barred(hands, prompt):
    game = at_table(
        CrazyEights(*hands, starter="9H", special=["no_special_finish", "skip", "draw_two"])
    )
    game.play("3H"), game.go_on()
    assert game.view()["prompt"].removeprefix("You cannot go out on ") == prompt


def test_the_rules_explain_scoring_and_shouting():
    basic, special = (
        " ".join(new_game(eights(special=on)).rules_in_words()) for on in (False, True)
    )
    assert ("scores 50" in basic, "Caught you!" in basic) == (True, False)
    assert "last card but one" in special
    assert "Caught you!" in special


def test_the_log_tells_of_skips_and_reverses():
    game = at_table(CrazyEights("JH AH 3S", "4C 5C 6C", "4H 5D 6D", starter="9H", special=True))
    assert texts(game.play("JH")) == ["You play the jack of hearts.", "Fox misses a turn."]
    assert texts(game.go_on()) == ["Owl plays the 4 of hearts."]
    assert texts(game.play("AH")) == ["You play the ace of hearts.", "Play changes direction."]
    assert game.view()["direction"] == -1


def test_a_lone_pass_is_not_asked_for_and_looks_like_a_kept_card():
    game = at_table(CrazyEights("3C 4C", "5C 6C", starter="9H", stock="KS"))
    assert texts(game.play("draw")) == ["You draw the king of spades."]
    assert (game.waiting, game.view()["choices"]) == (Waiting.PASS, [])
    assert texts(game.go_on()) == ["You pass."]
    assert texts(game.go_on() + game.go_on()) == ["Fox draws a card.", "Fox passes."]


def last_card_game(hands, agent="champion", seed=0):
    return at_table(CrazyEights(*hands, starter="9H", seed=seed, special="last_card"), agent)


def test_calling_in_the_moment_or_just_before():
    game = last_card_game(["3H 4C", "5C 6C"])
    game.play("3H")
    view = game.view()
    assert (view["waiting"], view["prompt"], view["choices"]) == ("moment", "", [])
    assert texts(game.play("call")) == ["You call: Last card!"]

    game = last_card_game(["3H 4C", "5C 6C"])
    game.play("call")
    assert texts(game.play("3H"))[-1] == "You call: Last card!"

    game = last_card_game(["8C 4C", "5C 6C"])
    game.play("8C", calling=True)
    assert texts(game.play("clubs")) == ["You name clubs.", "You call: Last card!"]


def test_an_early_call_lasts_only_for_that_turn():
    game = at_table(
        CrazyEights("3C 4D", "4S 6C", starter="9S", stock="KH KD", special="last_card"), "greedy"
    )
    game.play("call"), game.play("draw"), game.go_on()
    for card in ("4D", "KH"):
        while game.waiting is not Waiting.PERSON:
            game.go_on()
        game.play(card)
    assert game.waiting is Waiting.MOMENT


def test_a_second_press_after_a_good_shout_is_no_slip():
    game = last_card_game(["3H 4C", "5C 6C"])
    game.play("3H"), game.play("call")
    assert [each["says"] for each in game.play("call")] == ["Called already"]
    game = forgetful_games("greedy")[0]
    game.play("catch")
    assert [each["says"] for each in game.play("catch")] == ["Caught already"]
    assert len(game.view()["hands"][1]) == 6


def test_only_a_shout_that_counts_is_said_in_its_own_words():
    def says(move):
        return [each["says"] for each in game.play(move) if "says" in each]

    game = last_card_game(["3H 4C", "5C 6C"], "champion")
    assert (says("call"), says("3H")) == (["Ready to call…"], ["Last card!"])
    game = at_table(CrazyEights("3H 4C", "5C 6C", starter="9H", stock="2D", special="last_card"))
    assert "ready" not in game.view()["prompt"]
    game.play("call")
    assert game.view()["prompt"].endswith("Your call is ready, for this move.")
    game.play("3H")
    while game.waiting is not Waiting.PERSON:
        game.go_on()
    assert says("call") == ["Called already"]


def test_a_late_call_is_told_that_it_is_late():
    game = last_card_game(["3H 4C", "5C 6C"], "champion")
    game.play("3H"), game.go_on()
    assert len(game.view()["hands"][0]) == 6
    assert refusal(game, "call") == "Too late: the moment to call has gone by."
    while game.waiting is not Waiting.PERSON:
        game.go_on()
    next_move(game)
    assert refusal(game, "call").startswith("Not yet")


def moods_in(game, seat=None):
    events = []
    while not game.finished:
        version = game.version
        next_move(game)
        events += game.events_since(version, seat)
    return [each for each in events if each["kind"] == "take" and each["moods"]]


def test_a_face_gives_the_old_maid_away_only_if_no_person_could_learn_from_it():
    alone = [each for seed in range(8) for each in moods_in(new_game(maid(), "random", seed))]
    assert {(*each["cards"], each["moods"][each["seat"]]) for each in alone} == {("QS", "shocked")}
    assert all("queen of spades (Old Maid)" in each["text"] for each in alone)
    for seed in range(8):
        assert moods_in(new_game(maid(), "random", seed, people=(0, 1)), 0) == []


@pytest.mark.parametrize("rules", [eights(players=5, special="reverse"), maid(players=6)], ids=str)
def test_the_seat_that_is_shown_as_next_is_next(rules):
    game, pairs = new_game(rules, "random", 3, seat=None), []
    while not game.finished:
        before, kinds = game.view(), {each["kind"] for each in next_move(game)}
        if game.turn not in (None, before["turn"]) and not kinds & {"reverse", "safe"}:
            pairs.append((before["next"], game.turn))
    assert len(pairs) > 10
    assert all(shown == turn for shown, turn in pairs)


def test_the_end_can_be_skipped_to_only_when_every_person_is_safe():
    game, twin = (new_game(maid(players=6), "random", 0, people=(0, 1)) for _ in range(2))
    while not game.view(0)["may_skip"]:
        with pytest.raises(IllegalMoveError, match="every person is out"):
            game.skip_to_end()
        next_move(game)
    assert game.view(0)["hands"][:2] == [[], []]
    game.skip_to_end()
    assert game.finished
    assert game.record() == play_out(twin).record()


def test_a_card_that_is_tapped_in_the_moment_to_call_leaves_time_to_call():
    game = at_table(
        CrazyEights("7C 9C", "5D 6D", starter="3C", special=["last_card", "play_again"]), "champion"
    )
    game.play("7C")
    assert refusal(game, "9C") == "One card left! Call it first."
    game.play("call")
    assert texts(game.play("9C"))[-1] == "You win the round!"


def test_a_catch_made_as_an_eight_lands_is_kept_for_its_moment():
    endings = set()
    for seed in range(20):
        game = last_card_game(["3H 4C", "8D 6C", "5D 6D"], "greedy", seed)
        game.play("3H", calling=True), game.go_on()
        assert game.play("catch")[0]["kind"] == "ready"
        endings.add(texts(game.go_on())[1])
    assert endings == {"Fox calls: Last card!", "You catch Fox not calling!"}


def caught_rate(agent):
    games = [last_card_game(["3H 4C", "5C 6C"], agent, seed) for seed in range(60)]
    for game in games:
        game.play("3H"), game.go_on()
    return sum(len(game.view()["hands"][0]) == 6 for game in games) / len(games)


def forgetful_games(agent, hands=("3H 4C", "5H 6C")):
    games = [last_card_game(hands, agent, seed) for seed in range(60)]
    for game in games:
        game.play("3H", calling=True), game.go_on()
    return [game for game in games if game.waiting is Waiting.MOMENT]


def test_easy_opponents_sometimes_forget_and_sometimes_fail_to_notice():
    assert 0.25 < caught_rate("greedy") < caught_rate("heuristic") < 1
    assert 40 > len(forgetful_games("greedy")) > len(forgetful_games("heuristic")) > 0


def test_nothing_tells_of_a_forgotten_call_until_the_moment_is_over():
    caught, missed, *_ = forgetful_games("greedy")
    view = caught.view()
    assert (view["prompt"], view["turn"], view["choices"]) == ("Fox's turn", 1, [])
    assert view["log"][-1] == "Fox plays the 5 of hearts."
    with pytest.raises(IllegalMoveError, match="not your turn"):
        caught.hint()
    assert texts(caught.play("catch")) == ["You catch Fox not calling!", "Fox takes 5 cards."]
    assert texts(missed.go_on()) == ["Nobody noticed that Fox forgot to call."]


def test_the_person_can_catch_ahead_of_an_agent_who_sits_first():
    game = forgetful_games("greedy", ("3H 4C", "5H 6C", "5D 6D"))[0]
    assert texts(game.play("catch"))[0] == "You catch Fox not calling!"
    assert [len(hand) for hand in game.view()["hands"]] == [1, 6, 2]


def test_a_match_shows_each_round_before_the_next_deal():
    game = at_table(CrazyEights("3H 4H", "5H 8C", starter="9H", match=True, target=60))
    game.play("3H"), game.go_on(), game.play("4H")
    view = game.view()
    assert (view["waiting"], view["round"], view["scores"]) == ("next_round", 1, [50, 0])
    assert (view["hands"], view["pile"][-1]) == ([[], ["8C"]], "4H")
    assert view["result"] == {
        "headline": "You win the round!",
        "detail": "You score 50 points.",
        "winners": [0],
        "points": [[], [50]],
        "ends_match": False,
    }
    assert refusal(game, "draw") == "The round is over."
    game.next_round()
    assert (game.view()["round"], game.view()["hands"][1]) == (2, [None, None])
    assert play_out(game).view()["result"]["headline"].endswith("the match!")


def test_an_endless_game_is_nobodys_win(monkeypatch):
    assert play_out(new_game(eights(max_steps=3))).view()["result"]["winners"] == []
    monkeypatch.setattr(game_module, "MAX_MOVES", 5)
    game = play_out(new_game(maid(), "random"))
    assert (len(game.record().moves), game.view()["result"]["headline"]) == (5, "Nobody wins.")


def test_one_seed_gives_one_game():
    rules = eights(players=3, special=True)
    first, again, other = (play_out(new_game(rules, "greedy", seed)).record() for seed in (1, 1, 2))
    assert first == again != other


def test_an_agent_that_cheats_is_named_and_the_game_stays():
    game = at_table(CrazyEights("3H 4H", "5H 6H", starter="9H"))
    game.play("3H")
    game._agents[1].act = lambda observation: 0
    with pytest.raises(AgentError, match="heuristic made a wrong move"):
        game.go_on()
    assert game.version == 1


def test_a_blocked_round_says_why_it_ended_and_adds_only_the_other_hands():
    options = {"ranks": "678", "suits": 3, "reshuffle": False}
    game = at_table(
        CrazyEights("6C 6H 6D 8C", "7C 7H 7D 8H", starter="8D", **options), people=(0, 1)
    )
    assert game.view(0)["signs"] == {"8C": "wild"}
    for move in ["6D", "7D", "8C", "diamonds", "8H", "diamonds"]:
        game.play(move, seat=game.turn)
    result = play_out(game).view(0)["result"]
    assert result["detail"] == "Nobody can play, and the fewest points win. You score 14 points."


def test_under_penalty_scoring_the_rounds_winner_may_lose_the_match():
    options = {"match": True, "scoring": "penalty", "target": 60, "powers": "J=again"}
    deal = CrazyEights("JC 4C", "8D 5D", "2S 3S", starter="9C", **options)
    for mine, headline in (0, "You win the round!"), (9, "Owl wins the match!"):
        game = at_table(deal)
        game.presenter.table.scores[:2] = game._board.state["scores"][:2] = mine, mine
        game.play("JC"), game.play("4C")
        view = game.view()
        assert (view["scores"], view["result"]["headline"]) == ([mine, mine + 55, 5], headline)
        assert "Fox takes 55 points. Owl takes 5 points." in view["result"]["detail"]
    assert view["result"]["detail"].startswith("You win the round.")
    assert (game.winners, view["goal"]) == ([2], "lowest wins at 60")


def test_the_log_tells_what_became_of_the_starter():
    hands, options = ("3C 4C", "QD 5D"), {"powers": "Q=skip"}
    for rule, cards, told in [
        ("bury", "QH 9H", "The queen of hearts goes under the stock."),
        ("acts", "QH", "You miss a turn."),
    ]:
        game = at_table(CrazyEights(*hands, starter=cards, starter_rule=rule, **options))
        assert told in game.view()["log"]
