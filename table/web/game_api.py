"""The routes of one game. A move that the rules refuse is an ordinary reply, with `refused`."""

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, nullcontext
from typing import TypeVar

from anyio.to_thread import run_sync
from msgspec import Struct, json
from sse_starlette import EventSourceResponse
from starlette.exceptions import HTTPException
from starlette.responses import Response

from cardnight.errors import IllegalMoveError
from cardnight.table.evening.open_game import OpenGame
from cardnight.table.evening.plan import PACES
from cardnight.table.evening.start_screen import agents_for
from cardnight.table.evening.state import HOST
from cardnight.table.game.review import Review
from cardnight.table.presenters.onlooker import NOBODY
from cardnight.table.presenters.presenter import Shown
from cardnight.table.web.channel import Channel, thinkers
from cardnight.table.web.room import GONE
from cardnight.table.web.routes import Call, route
from cardnight.validation import one_of

T = TypeVar("T")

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


@asynccontextmanager
async def _game(call: Call, joining: bool = False) -> AsyncIterator[Channel]:
    """The call's game, locked and up to date. A guest of another evening gets a 404."""
    game_id = call.request.path_params["id"]
    channel = call.room.at_hand(game_id) or await run_sync(call.room.find, game_id)
    async with channel.lock:
        if channel.closed:
            raise HTTPException(404, GONE)
        await channel.refresh()
        if not (joining or channel.opened.evening.includes(call.screen)):
            raise HTTPException(404, _NO_SEAT)
        yield channel


# For everyone at the table


@route("GET", "games/{id}", guests=True)
async def show(call: Call) -> Shown:
    async with _game(call) as channel:
        return channel.table(call.screen)


@route("POST", "games/{id}/glance", guests=True)
async def glance(call: Call) -> Shown:
    """As `show`, for a hidden tab: the agents play on, so that its turn can come."""
    async with _game(call) as channel:
        await channel.nudge()
        return channel.table(call.screen)


@route("GET", "games/{id}/events", guests=True)
async def events(call: Call) -> Response:
    async with _game(call) as channel:
        if len(channel.listeners) >= MAX_SCREENS:
            raise HTTPException(429, f"{MAX_SCREENS} screens show this game, the limit.")
        version = call.number("since", channel.opened.game.version)

    async def messages() -> AsyncIterator[str]:
        flags = (name in call.request.query_params for name in ("paused", "pings", "holds"))
        async with aclosing(channel.listen(call.screen, version, *flags)) as tables:
            async for table in tables:
                yield json.encode(table).decode()

    return EventSourceResponse(messages(), send_timeout=_SEND_SECONDS)


@route("POST", "games/{id}/moves", guests=True)
async def move(call: Call) -> Shown:
    answer = await call.sent(_Answer)
    async with _game(call) as channel:
        game, since = channel.opened.game, channel.opened.game.version
        # A shout is a race, so accept it even if the game changed while it was on its way.
        is_urgent = game.shouting.is_shout(answer.move) or answer.move in _ANY_TIME
        is_left = channel.opened.now_at and not game.finished
        if is_left or (answer.version != since and not is_urgent):
            return channel.table(call.screen, refused="The game has moved on.", stale=True)
        try:
            told = await _make_move(channel, call.screen, answer.move, answer.seat)
        except IllegalMoveError as refusal:
            return channel.table(call.screen, refused=str(refusal))
        return channel.table(call.screen, since=since, events=told)


@route("GET", "games/{id}/rules", guests=True)
async def rule_book(call: Call) -> Shown:
    async with _game(call) as channel:
        return channel.opened.game.presenter.rule_book()


@route("GET", "games/{id}/hint", guests=True)
async def hint(call: Call) -> Shown:
    async with _game(call) as channel:
        game, seat = channel.opened.game, channel.opened.shown_to(call.screen)
        try:
            return await run_sync(game.hint, seat) | {"version": game.version}
        except IllegalMoveError as refusal:
            return {"text": str(refusal), "moves": [], "version": game.version}


async def _review(call: Call) -> Review:
    async with _game(call) as channel:
        here = channel.opened.seats_of(call.screen)
        return channel.opened.game.review(
            call.number("round"), here[0] if len(here) == 1 else NOBODY
        )


@route("GET", "games/{id}/review/{round:int}/{step:int}", guests=True)
async def frame(call: Call) -> Shown:
    review = await _review(call)
    return await run_sync(review.frame, call.number("step")) | await run_sync(_findings, review)


@route("GET", "games/{id}/review/{round:int}/marks", guests=True)
async def more_marks(call: Call) -> Shown:
    review = await _review(call)
    await run_sync(review.judge_more, limiter=thinkers())
    return await run_sync(_findings, review)


# The seats. The host may change any, and a guest their own.


async def _arrange(
    call: Call, work: Callable[[OpenGame, int, T], None], to: T, joining: bool = False
) -> Shown:
    async with _game(call, joining) as channel:
        opened, seat = channel.opened, call.number("seat")
        if not joining and seat not in opened.seats_of(call.screen):
            call.require_host()
        if opened.now_at or opened.game.is_replay:
            raise HTTPException(409, "Nobody is playing that game now.")
        await channel.change(lambda: work(opened, seat, to))
        return channel.table(call.screen) if opened.evening.includes(call.screen) else {}


@route("POST", "games/{id}/seats/{seat:int}/join", guests=True)
async def join(call: Call) -> Shown:
    return await _arrange(call, OpenGame.join, call.screen, joining=True)


@route("POST", "games/{id}/seats/{seat:int}/free", guests=True)
async def free(call: Call) -> Shown:
    return await _arrange(call, OpenGame.move_seat, None)


@route("POST", "games/{id}/seats/{seat:int}/here")
async def bring_to_host(call: Call) -> Shown:
    return await _arrange(call, OpenGame.move_seat, HOST)


@route("POST", "games/{id}/seats/{seat:int}/agent", guests=True)
async def hand_over(call: Call) -> Shown:
    if (agent := (await call.sent(_Choice)).agent) is not None:
        call.require_host()
    return await _arrange(call, OpenGame.hand_over, agent)


# For the host


@route("GET", "games/{id}/agents")
async def agents(call: Call) -> object:
    async with _game(call) as channel:
        return await run_sync(
            agents_for, call.room.dealer.organiser, channel.opened.game.rules.game
        )


@route("POST", "games/{id}/pace")
async def pace(call: Call) -> None:
    chosen = one_of("pace", (await call.sent(_Choice)).pace, list(PACES))
    async with _game(call) as channel:
        await channel.change(lambda: setattr(channel.opened.stored, "pace", chosen))


@route("POST", "games/{id}/again")
async def again(call: Call) -> Shown:
    """Deal the same game again, unless the evening's guests are at another already."""
    async with _game(call) as channel:
        old, dealer = channel.opened, call.room.dealer
        if not old.game.finished or old.game.is_replay:
            raise HTTPException(409, "Finish this game first.")
        newer = await run_sync(dealer.open, old.now_at) if old.now_at else None
        return call.room.begin(newer or await run_sync(dealer.again, old))


@route("POST", "games/{id}/play-on")
async def play_on(call: Call) -> Shown:
    """Bring the evening back to a game that it left, or go on from where a replay stops."""
    async with _game(call) as channel:
        old = channel.opened
        if old.game.is_replay:
            opened = await run_sync(call.room.dealer.resume, old.game.record(), old.stored.pace)
            return call.room.open(opened).table(HOST)
        if not old.game.finished:
            await channel.change(old.bring_evening_here)
        return channel.table(HOST)


@route("POST", "games/{id}/from/{round:int}/{step:int}")
async def play_on_from(call: Call) -> Shown:
    async with _game(call) as channel:
        place = channel.opened, call.number("round"), call.number("step")
        return call.room.open(await run_sync(call.room.dealer.play_on_from, *place)).table(HOST)


@route("GET", "games/{id}/record")  # With `--seed`, one game's seed reveals the next game's cards.
async def record(call: Call) -> Response:
    async with _game(call) as channel:
        if not channel.opened.can_save:
            raise HTTPException(409, "A record tells every card. Finish the game first.")
        return Response(channel.opened.game.record().to_json(), media_type="application/json")


@route("POST", "games/{id}/end")
async def end(call: Call) -> None:
    """This opens no game, so it also ends one whose agent cannot be loaded."""
    game_id, version = call.request.path_params["id"], (await call.sent(_Answer)).version
    channel = call.room.at_hand(game_id)
    async with channel.lock if channel else nullcontext():
        await run_sync(call.room.dealer.end, game_id, version)
        if channel:
            call.room.close(channel)
            channel.notify()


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
    return {"marks": marks, "steps": review.steps, "summary": review.summary(), "judged": judged}
