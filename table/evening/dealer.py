"""Beginning, opening and ending an evening's games."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass

from cardnight.envs.games import GAMES, Rules
from cardnight.envs.records import GameRecord, HandOver, Seat
from cardnight.errors import IllegalMoveError, InputError
from cardnight.table.evening.draft import Draft, require_good_names, seat
from cardnight.table.evening.open_game import OpenGame
from cardnight.table.evening.organiser import Organiser
from cardnight.table.evening.state import Evening, StoredGame, new_id
from cardnight.table.evening.store import OvertakenError, Store
from cardnight.table.game.table_game import TableGame, Waiting
from cardnight.validation import whole_number


@dataclass(frozen=True)
class Dealer:
    store: Store
    organiser: Organiser

    def evening(self, id: str) -> Evening:
        """The stored evening with this id, or else a new one."""
        return (self.store.get(Evening, id) or Evening()).after_any_break()

    def open(self, id: str) -> OpenGame | None:
        if (stored := self.store.get(StoredGame, id)) is None:
            return None
        opened = OpenGame(self.store, self.organiser, stored, Evening(id=stored.evening))
        opened.refresh()
        return opened

    def deal(self, draft: Draft) -> OpenGame:
        """Deal what the draft asks for, to its evening as that is now."""
        while True:
            draft.fit_seats(evening := self.evening(draft.evening))
            rules, seats = draft.rules, seat(draft.seats, evening)
            require_good_names([evening.players[id].name for id in seats])
            for agent in {wish.agent for wish in draft.seats if isinstance(wish.agent, str)}:
                self.organiser.require(agent, rules.game, *GAMES.values())
            with suppress(OvertakenError):  # Another tab has dealt to this evening meanwhile.
                return self._deal(rules, evening, StoredGame(evening.id, seats, pace=draft.pace))

    def again(self, old: OpenGame) -> OpenGame:
        """A new deal of a game, for the same players."""
        stored, evening = old.stored, deepcopy(old.evening)
        for id, agent in stored.opponents.items():  # Another tab may have other opponents.
            evening.players[id].agent = agent
        following = StoredGame(evening.id, stored.seats, pace=stored.pace, covered=stored.covered)
        return self._deal(old.game.rules, evening, following)

    def _deal(self, rules: Rules, evening: Evening, stored: StoredGame) -> OpenGame:
        seats, stand_ins = [], []
        for number, id in enumerate(stored.seats):
            player = evening.players[id]
            agent = player.agent and self.organiser.fitting(rules.game, player.agent)
            seats.append(Seat(player.name, None if player.is_person else agent))
            if player.agent and player.is_person:
                stand_ins.append(HandOver(0, number, agent))
            elif player.agent:
                stored.opponents[id] = player.agent
        return self._begin(self.organiser.new_game(rules, seats, stand_ins), evening, stored)

    def _begin(self, game: TableGame, evening: Evening, stored: StoredGame) -> OpenGame:
        opened = OpenGame(self.store, self.organiser, stored, evening, game)
        opened.bring_evening_here()
        opened.keep()
        return opened

    def add(self, game: TableGame, pace: str | None = None) -> OpenGame:
        """Begin a new evening at this game, with all its people at the host's screen."""
        evening = Evening()
        return self._begin(
            game, evening, StoredGame(evening.id, [new_id() for _ in game.seats], pace=pace)
        )

    def _for_its_people(self, record: GameRecord, coach: str | None = None) -> TableGame:
        for person in record.people:
            record = record.handed_over(person, None)
        return self.organiser.play_on(record, coach=coach)

    def resume(self, record: GameRecord, pace: str | None = None) -> OpenGame:
        """Play on in a saved game."""
        if (game := self._for_its_people(record)).finished:
            raise InputError("that game is finished, so it can only be replayed")
        return self.add(game, pace)

    def play_on_from(self, old: OpenGame, round: int, step: int) -> OpenGame:
        """A new game, from a position in a review. The game under review stays as it is."""
        review, stored = old.game.review(round), old.stored
        if not old.can_save:
            raise IllegalMoveError("That would show the others' cards. Finish this game first.")
        made = review.start + whole_number("step", step, 0, review.steps)
        game = self._for_its_people(old.game.record().taken_back_to(made), stored.coach)
        if game.finished:
            raise IllegalMoveError("The game is over there. Go back to an earlier move.")
        if game.waiting is Waiting.NEXT_ROUND and step == 0:
            game.next_round()
        if old.game.is_replay or old.evening.has_guests:  # Guests are not taken along.
            return self.add(game, stored.pace)
        branch = StoredGame(stored.evening, stored.seats, {**stored.opponents}, pace=stored.pace)
        return self._begin(game, deepcopy(old.evening), branch)

    def end(self, id: str, version: int) -> None:
        """Delete an unfinished game, if it is still at the `version` that was seen."""
        if stored := self.store.get(StoredGame, id):
            if (stored.status, stored.version) != ("unfinished", version):
                raise OvertakenError("That game has been played on meanwhile, so it was not ended.")
            self.store.delete(stored)
