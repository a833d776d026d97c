"""The routes of one game. A move that the rules refuse is an ordinary reply, with `refused`."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, nullcontext

from anyio.to_thread import run_sync
from msgspec import Struct, json
from sse_starlette import EventSourceResponse
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from cardnight.errors import IllegalMoveError
from cardnight.table.evening.open_game import OpenGame
from cardnight.table.evening.plan import PACES
from cardnight.table.evening.start_screen import agents_for
from cardnight.table.evening.state import HOST
from cardnight.table.game.review import Review
from cardnight.table.game.table_game import Waiting
from cardnight.table.presenters.onlooker import NOBODY
from cardnight.table.presenters.presenter import Shown
from cardnight.table.web.channel import Channel, thinkers
from cardnight.table.web.guards import body_as, reply
from cardnight.table.web.invitations import require_host
from cardnight.table.web.room import GONE, Room
from cardnight.validation import one_of

MAX_SCREENS = 50
_NO_SEAT = "This device has no seat in that game now. You can take any seat that is free."
# The agents' moves meanwhile do not change what these mean.
_ANY_TIME = ("hide cards", "skip to the end", "take back")
_SEND_SECONDS = 30  # A screen that reads nothing for this long is dropped, and must reconnect.


class _Answer(Struct):
    version: int  # Of the game that was on show.
    move: str = ""
    seat: int | None = None  # Who made a catch.


class _Choice(Struct):
    agent: str | None = None
    pace: str | None = None


class GameApi:
    def __init__(self, room: Room) -> None:
        self._room, self._dealer = room, room.dealer

    @asynccontextmanager
    async def _game(self, request: Request, joining: bool = False) -> AsyncIterator[Channel]:
        """The request's game, locked and up to date. A guest of another evening gets a 404."""
        room, game_id = self._room, request.path_params["id"]
        channel = room.at_hand(game_id) or await run_sync(room.find, game_id)
        async with channel.lock:
            if channel.closed:
                raise HTTPException(404, GONE)
            await channel.refresh()
            if not (joining or channel.opened.evening.includes(request.state.screen)):
                raise HTTPException(404, _NO_SEAT)
            yield channel

    # For everyone at the table

    async def show(self, request: Request) -> Response:
        async with self._game(request) as channel:
            return reply(channel.table(request.state.screen))

    async def glance(self, request: Request) -> Response:
        """As `show`, for a hidden tab: the agents play on, so that its turn can come."""
        async with self._game(request) as channel:
            await channel.nudge()
            return reply(channel.table(request.state.screen))

    async def events(self, request: Request) -> Response:
        async with self._game(request) as channel:
            if len(channel.listeners) >= MAX_SCREENS:
                raise HTTPException(429, f"{MAX_SCREENS} screens show this game, the limit.")
            since = request.query_params.get("since", "")
            version = int(since[:9]) if since.isdecimal() else channel.opened.game.version

        async def messages() -> AsyncIterator[str]:
            flags = (name in request.query_params for name in ("paused", "pings", "holds"))
            async with aclosing(channel.listen(request.state.screen, version, *flags)) as tables:
                async for table in tables:
                    yield json.encode(table).decode()

        return EventSourceResponse(messages(), send_timeout=_SEND_SECONDS)

    async def move(self, request: Request) -> Response:
        answer, screen = await body_as(_Answer, request), request.state.screen
        async with self._game(request) as channel:
            game = channel.opened.game
            # A shout is a race, so accept it even if the game changed while it was on its way.
            is_urgent = game.shouting.is_shout(answer.move) or answer.move in _ANY_TIME
            is_left = channel.opened.now_at and not game.finished
            if is_left or (answer.version != game.version and not is_urgent):
                news: Shown = {"refused": "The game has moved on.", "stale": True}
            else:
                try:
                    news = {"since": game.version}
                    news["events"] = await _make_move(channel, screen, answer.move, answer.seat)
                except IllegalMoveError as refusal:
                    news = {"refused": str(refusal)}
            return reply(channel.table(screen, **news))

    async def rule_book(self, request: Request) -> Response:
        async with self._game(request) as channel:
            return reply(channel.opened.game.presenter.rule_book())

    async def hint(self, request: Request) -> Response:
        async with self._game(request) as channel:
            game, seat = channel.opened.game, channel.opened.shown_to(request.state.screen)
            try:
                hint = await run_sync(game.hint, seat)
            except IllegalMoveError as refusal:
                hint = {"text": str(refusal), "moves": []}
            return reply(hint | {"version": game.version})

    async def _review(self, request: Request) -> Review:
        async with self._game(request) as channel:
            here = channel.opened.seats_of(request.state.screen)
            seat = here[0] if len(here) == 1 else NOBODY
            return channel.opened.game.review(request.path_params["round"], seat)

    async def review(self, request: Request) -> Response:
        review = await self._review(request)
        frame = await run_sync(review.frame, request.path_params["step"])
        return reply(frame | {"steps": review.steps} | await run_sync(_findings, review))

    async def more_marks(self, request: Request) -> Response:
        review = await self._review(request)
        await run_sync(review.judge_more, limiter=thinkers())
        return reply(await run_sync(_findings, review))

    # The seats. The host may change any, and a guest their own.

    async def _arrange(
        self, request: Request, work: Callable[[OpenGame, int], object], joining: bool = False
    ) -> Response:
        screen, seat = request.state.screen, request.path_params["seat"]
        async with self._game(request, joining) as channel:
            opened = channel.opened
            if not joining and seat not in opened.seats_of(screen):
                require_host(request)
            if opened.now_at or opened.game.is_replay:
                raise HTTPException(409, "Nobody is playing that game now.")
            await channel.change(lambda: work(opened, seat))
            return reply(channel.table(screen) if opened.evening.includes(screen) else {})

    async def join(self, request: Request) -> Response:
        screen = request.state.screen
        return await self._arrange(request, lambda opened, seat: opened.join(seat, screen), True)

    async def free(self, request: Request) -> Response:
        return await self._arrange(request, lambda opened, seat: opened.move_seat(seat, None))

    async def bring_to_host(self, request: Request) -> Response:
        require_host(request)
        return await self._arrange(request, lambda opened, seat: opened.move_seat(seat, HOST))

    async def hand_over(self, request: Request) -> Response:
        if (agent := (await body_as(_Choice, request)).agent) is not None:
            require_host(request)
        return await self._arrange(request, lambda opened, seat: opened.hand_over(seat, agent))

    # For the host

    async def agents(self, request: Request) -> Response:
        require_host(request)
        async with self._game(request) as channel:
            game = channel.opened.game.rules.game
        return reply(await run_sync(agents_for, self._dealer.organiser, game))

    async def pace(self, request: Request) -> Response:
        require_host(request)
        pace = one_of("pace", (await body_as(_Choice, request)).pace, list(PACES))
        async with self._game(request) as channel:
            await channel.change(lambda: setattr(channel.opened.stored, "pace", pace))
            return reply(channel.table(HOST))

    async def again(self, request: Request) -> Response:
        """Deal the same game again, unless the evening's guests are at another already."""
        require_host(request)
        async with self._game(request) as channel:
            old = channel.opened
            if not old.game.finished or old.game.is_replay:
                raise HTTPException(409, "Finish this game first.")
            newer = await run_sync(self._dealer.open, old.now_at) if old.now_at else None
            return reply(self._room.begin(newer or await run_sync(self._dealer.again, old)))

    async def play_on(self, request: Request) -> Response:
        """Bring the evening back to a game that it left unfinished."""
        require_host(request)
        async with self._game(request) as channel:
            if channel.opened.game.waiting is not Waiting.NOTHING:
                await channel.change(channel.opened.bring_evening_here)
            return reply(channel.table(HOST))

    async def play_on_from(self, request: Request) -> Response:
        require_host(request)
        place = request.path_params["round"], request.path_params["step"]
        async with self._game(request) as channel:
            opened = await run_sync(self._dealer.play_on_from, channel.opened, *place)
        return reply(self._room.open(opened).table(HOST))

    async def resume(self, request: Request) -> Response:
        """Play on from where a replay's record stops."""
        require_host(request)
        async with self._game(request) as channel:
            old = channel.opened
            if not old.game.is_replay:
                raise HTTPException(409, "Only a saved game can be played on.")
            opened = await run_sync(self._dealer.resume, old.game.record(), old.stored.pace)
        return reply(self._room.open(opened).table(HOST))

    async def record(self, request: Request) -> Response:
        require_host(request)  # With `--seed`, one game's seed reveals the next game's cards.
        async with self._game(request) as channel:
            if not channel.opened.can_save:
                raise HTTPException(409, "A record tells every card. Finish the game first.")
            return Response(channel.opened.game.record().to_json(), media_type="application/json")

    async def end(self, request: Request) -> Response:
        """This opens no game, so it also ends one whose agent cannot be loaded."""
        require_host(request)
        game_id, version = request.path_params["id"], (await body_as(_Answer, request)).version
        channel = self._room.at_hand(game_id)
        async with channel.lock if channel else nullcontext():
            await run_sync(self._dealer.end, game_id, version)
            if channel:
                self._room.close(channel)
                channel.notify()
        return reply({})


async def _make_move(channel: Channel, screen: str, move: str, seat: int | None) -> list[Shown]:
    opened = channel.opened
    game, version = opened.game, opened.game.version
    if move == "go on":
        # With several devices, only the clock ends a pause for shouts, so that it is fair to all.
        if screen != HOST or not (opened.is_all_here or opened.fault):
            raise IllegalMoveError("The table goes on by itself.")
        await channel.go_on()
    elif move == "next round":
        await channel.change(game.next_round)
    elif move == "skip to the end":
        await channel.change(game.skip_to_end, thinkers())
    elif move == "take back":
        await channel.change(lambda: opened.take_back(screen))
    elif move == "begin turn":
        if opened.behind_curtain(screen) is None:
            raise IllegalMoveError("It is nobody's turn at this screen.")
        await channel.change(opened.begin_turn)
    elif move == "hide cards":
        if screen != HOST:
            raise IllegalMoveError("Only the host's screen has a curtain.")
        await channel.change(opened.hide_cards)
    elif (move, seat) == ("catch", None) and await channel.change(
        lambda: opened.claim_catch(screen)
    ):
        return []
    else:
        events = await channel.change(lambda: opened.play(screen, move, seat))
        if game.version == version:
            return events
    return opened.game.events_since(version, opened.shown_to(screen))


def _findings(review: Review) -> Shown:
    judged = not review.unjudged
    marks = [{"step": step, "cost": mark["cost"]} for step, mark in review.marks_so_far.items()]
    return {"marks": marks, "summary": review.summary(), "judged": judged}
