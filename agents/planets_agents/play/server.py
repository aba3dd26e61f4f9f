"""The local server behind the page."""

import secrets
import socket
import threading
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Any

from planets_agents import _pages
from planets_agents.play.choices import choice
from planets_agents.play.human_game import Frame, HumanGame
from planets_agents.play.scene import scene
from planets_env import IllegalAction, InvalidInput, MissingExtra, PlanetsError, Record
from planets_env.utils.checks import Model, integer, validated
from planets_env.utils.files import parse_json

try:
    from flask import Blueprint, Flask, Response, abort, jsonify, request
    from werkzeug.exceptions import HTTPException
    from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server
except ImportError as error:
    raise MissingExtra("The page (but not --terminal)", "play") from error

LOOPBACK = "127.0.0.1"
_MOST_REQUEST_BYTES = 4096
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Command(Model):
    ticket: str
    action: str = ""


class _Host:
    """Serves one game, a request at a time.

    Each scene comes with a ticket, which a command must bring back. So a second click, another
    tab or a page from an earlier run cannot move in a position that it has not seen. Tickets are
    random, because a count of the game's steps would tell which ones were forced.
    Each game has a name too, by which a tab that still shows its result gets its record.
    """

    def __init__(self, game: HumanGame, on_end: Callable[[], None]) -> None:
        self._game = game
        self._on_end = on_end
        self._lock = threading.Lock()
        self._ticket, self._name = secrets.token_hex(8), secrets.token_hex(8)
        self._earlier: dict[str, Record] = {}

    def status(self) -> Response:
        return jsonify(ticket=self._ticket)

    def show(self) -> Response:
        with self._lock:
            return self._scene()

    def obey(self, verb: str) -> Response:
        game = self._game
        command = validated(_Command, parse_json(request.get_data(), "request"), "request")
        changes: dict[str, Callable[[], Sequence[Frame] | None]] = {
            "play": lambda: game.play(command.action),
            "take-back": game.take_back,
            "resign": game.resign,
            "deal": self._deal_again,
        }
        with self._lock:
            if command.ticket != self._ticket:
                abort(HTTPStatus.CONFLICT, "The game has moved on since this page last looked.")
            if verb == "hint":
                advice = choice(game.view, game.hint())
                return jsonify(action=advice.action, label=advice.label)
            if verb not in changes:
                abort(HTTPStatus.NOT_FOUND)
            frames = changes[verb]()
            self._ticket = secrets.token_hex(8)
            if game.view.done:
                self._on_end()
            return self._scene(frames or ())

    def download(self) -> Response:
        with self._lock:
            name = request.args.get("game", self._name)
            record = self._game.record() if name == self._name else self._earlier.get(name)
        if record is None:
            abort(HTTPStatus.GONE, "That game's record is gone: planets play was started anew.")
        attachment = f'attachment; filename="{record.ruleset.name}-{record.seed}.json"'
        return Response(
            record.to_json(),
            mimetype="application/json",
            headers={"Content-Disposition": attachment},
        )

    def _deal_again(self) -> list[Frame]:
        if not self._game.view.done:
            raise IllegalAction("Finish this game, or give up, before you begin another.")
        self._earlier[self._name], self._name = self._game.record(), secrets.token_hex(8)
        return self._game.deal()  # From a new seed: the last record has given the old one away.

    def _scene(self, frames: Sequence[Frame] = ()) -> Response:
        return jsonify(ticket=self._ticket, game=self._name, **scene(self._game, frames))


def create_app(game: HumanGame, on_end: Callable[[], None] = lambda: None) -> Flask:
    """The page and its requests. `on_end` is called whenever a move ends a game."""
    _pages.check_drawn(game.view.ruleset, "the page", "Play it in the terminal.")
    app, host = Flask(__name__), _Host(game, on_end)
    # A site that points its own name at this machine still sends that name as the Host.
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=_MOST_REQUEST_BYTES)
    app.before_request(_check_origin)
    app.after_request(_add_headers)
    app.register_error_handler(PlanetsError, _explain_refusal)
    app.register_error_handler(HTTPException, _explain_refusal)
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.register_blueprint(Blueprint("shared", __name__, _pages.FOLDER, "/shared"))
    app.add_url_rule("/status", view_func=host.status)
    app.add_url_rule("/scene", view_func=host.show)
    app.add_url_rule("/record", view_func=host.download)
    app.add_url_rule("/do/<verb>", view_func=host.obey, methods=["POST"])
    return app


def _check_origin() -> None:
    """Browsers name the asking site in every POST, and in any GET whose answer it could read."""
    origin = request.headers.get("Origin")
    if origin != f"http://{request.host}" and (origin is not None or request.method == "POST"):
        abort(HTTPStatus.FORBIDDEN, "Only the game's own page may ask this.")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.path.endswith(".js") and response.status_code == HTTPStatus.OK:
        response.mimetype = "text/javascript"  # Windows may have another type on record.
    return response


def _explain_refusal(error: Exception) -> tuple[Response, int]:
    if isinstance(error, HTTPException):
        return jsonify(error=error.description), error.code or HTTPStatus.BAD_REQUEST
    return jsonify(error=str(error)), HTTPStatus.BAD_REQUEST


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, *details: Any, **more: Any) -> None:
        pass


def listen(app: Flask, port: int = 0) -> BaseWSGIServer:
    """A server on the loopback address, ready for `serve_forever`. Port 0 takes a free one."""
    port = integer("port", port, 0, 65535)
    try:
        listener = socket.create_server((LOOPBACK, port))  # Werkzeug would exit on a failure.
    except OSError as error:
        raise InvalidInput(f"Cannot listen on port {port}: {error.strerror}.") from None
    with listener:
        port = listener.getsockname()[1]
        return make_server(
            LOOPBACK, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno()
        )
