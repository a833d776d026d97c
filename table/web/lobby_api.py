"""The routes that lead to a game: what can be played, what is unfinished, and new games."""

import io

import segno
from anyio.to_thread import run_sync
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from cardnight.envs.compiled.disk_cache import waiting_for_compiler
from cardnight.envs.engine.events import MOST_SEATS
from cardnight.envs.language.vocabulary import CARD_WORDS
from cardnight.envs.records import MAX_RECORD_BYTES, GameRecord, read_record, rules_in
from cardnight.errors import InputError
from cardnight.table.party.listing import games_for, in_progress, party_for
from cardnight.table.party.organiser import Organiser, seats_for
from cardnight.table.party.party import HOST, Party, new_id
from cardnight.table.party.plan import PACES, Plan, start_screen
from cardnight.table.presenters import PRESENTERS
from cardnight.table.presenters.presenter import Shown
from cardnight.table.web.guards import fields_of, limited_body
from cardnight.table.web.invitations import Keys, invitations, require_host
from cardnight.table.web.room import Room
from cardnight.validation import flag, one_of, whole_number

WARM_UP = "warm-up"  # The name of the thread that compiles in the background, and delays nobody.


class LobbyApi:
    def __init__(
        self, organiser: Organiser, plan: Plan, room: Room, address: str, keys: Keys | None
    ) -> None:
        self._organiser, self._plan, self._room = organiser, plan, room
        self._address, self._keys = address, keys

    async def ping(self, request: Request) -> Response:
        """Says whether any request is held up by the compiler, as happens on a first run."""
        self._room.hear_from(request.state.visitor)
        held_up = any(thread.name != WARM_UP for thread in waiting_for_compiler())
        return JSONResponse({"compiling": held_up})

    def _links(self, request: Request) -> list[str]:
        port = request.scope["server"][1]
        return invitations(self._address, port, self._keys) if self._keys else []

    async def lobby(self, request: Request) -> Response:
        """The first data that any visitor's page loads, with the games open to that visitor."""
        visitor = request.state.visitor
        games, damaged = await run_sync(self._room.contents)
        reply = {"host": visitor == HOST, "cards": CARD_WORDS, "paces": PACES}
        reply |= {"pace": self._plan.pace, "damaged": damaged if visitor == HOST else {}}
        return JSONResponse(reply | games_for(visitor, games))

    async def setup(self, request: Request) -> Response:
        require_host(request)
        screen = await run_sync(self._start_screen, request.query_params.get("party"))
        network = {"lan": self._keys is not None, "links": self._links(request)}
        return JSONResponse(screen | network)

    def _start_screen(self, party: str | None) -> Shown:
        organiser, plan, games = self._organiser, self._plan, self._room.contents()[0]
        return start_screen(organiser, plan) | {
            "party": party_for(games, party, plan, organiser),
            "in_progress": in_progress(games, plan, organiser) if plan.skip_start_screen else None,
        }

    async def rule_book(self, request: Request) -> Response:
        """The rules in words for a game and options not yet played, or why they cannot be."""
        require_host(request)
        fields = await fields_of(request)
        try:
            rules = rules_in(fields)
        except InputError as error:
            return _refused(error)
        presenter = PRESENTERS[rules.game](rules, rules.game.new_table(rules.options)[0])
        return JSONResponse(presenter.rule_book() | {"implied": presenter.implied})

    async def check_names(self, request: Request) -> Response:
        """Why these `names`, of the people at one table, would be refused, if they would."""
        require_host(request)
        if not isinstance(names := (await fields_of(request)).get("names"), list):
            raise InputError("names must be a list")
        whole_number("the number of names", len(names), 0, MOST_SEATS)
        try:
            seats_for(names)
        except InputError as error:
            return _refused(error)
        return JSONResponse({})

    async def invitation(self, request: Request) -> Response:
        """One of the `links`, as a QR code."""
        require_host(request)
        links, number, picture = self._links(request), request.path_params["number"], io.BytesIO()
        if number >= len(links):
            raise HTTPException(404, "There is no such invitation.")
        segno.make_qr(links[number]).save(picture, kind="svg", light="white", omitsize=True)
        return Response(picture.getvalue(), media_type="image/svg+xml")

    async def new_game(self, request: Request) -> Response:
        """Deal a game for a new party, or for the one that `party` names."""
        require_host(request)
        fields = await fields_of(request)
        rules, lineup = rules_in(fields), fields.get("lineup")
        if not isinstance(lineup, list):
            raise InputError("lineup must be a list: an agent for each seat, or null for a person")
        people = fields.get("people", [])
        if not isinstance(people, list) or not all(isinstance(each, dict) for each in people):
            raise InputError("people must be a list, with an object for each null in the lineup")
        elsewhere = [flag("elsewhere", person.get("elsewhere", False)) for person in people]
        if any(elsewhere) and not self._keys:
            raise InputError("to seat someone on another device, start the table with --lan")
        pace = one_of("pace", fields["pace"], list(PACES)) if "pace" in fields else self._plan.pace
        names = [person.get("name", "") for person in people]
        game = await run_sync(self._organiser.new_game, rules, lineup, names)
        seats = zip(game.people, elsewhere, strict=False)
        devices = {seat: None for seat, is_elsewhere in seats if is_elsewhere}
        if (key := fields.get("party")) is None:
            opened = await run_sync(lambda: self._room.add(game, pace=pace, devices=devices))
        else:
            party = Party(new_id(), game, pace=pace, devices=devices)
            opened = await self._room.move_party(
                str(key), lambda _, about: party.come_from(about, self._organiser, as_seated=True)
            )
        return JSONResponse(opened.opening_table())

    async def new_replay(self, request: Request) -> Response:
        require_host(request)
        record = await run_sync(read_record, await limited_body(request, MAX_RECORD_BYTES))
        return await run_sync(self._replay, record)

    async def given_replay(self, request: Request) -> Response:
        require_host(request)
        if self._plan.replay is None:
            raise HTTPException(404, "The table was not started with --replay.")
        return await run_sync(self._replay, self._plan.replay, self._plan.coach)

    def _replay(self, record: GameRecord, *coach: str) -> Response:
        opened = self._room.add(self._organiser.replay(record, *coach), pace=self._plan.pace)
        return JSONResponse(opened.table(HOST))


def _refused(error: InputError) -> Response:
    return JSONResponse({"refused": str(error).encode(errors="replace").decode()})
