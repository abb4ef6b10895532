"""The page's requests."""

import json
import logging
import math
import tempfile
import threading
from typing import Any

from flask import Blueprint, Flask, Response, abort, current_app, request, send_file
from werkzeug.exceptions import InternalServerError

from mediaprint.errors import MediaprintError
from mediaprint.pipelines.query.files import write_rows
from mediaprint.pipelines.verdicts.verdict import File
from mediaprint.review import views
from mediaprint.review.desk import Desk
from mediaprint.review.groups import group_item, group_lines, stored_pair
from mediaprint.review.items import Item
from mediaprint.review.queue import Filter

LINES = 100
log = logging.getLogger(__name__)
api = Blueprint("api", __name__)


def build_app(lake: str) -> Flask:
    app = Flask(__name__)
    app.config |= {"DESK": Desk(lake), "MAX_CONTENT_LENGTH": 1 << 20}
    threading.Thread(target=views.warm_up, daemon=True).start()
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.register_blueprint(api)
    return app


@api.errorhandler(MediaprintError)
@api.errorhandler(OSError)
def explain(error: Exception) -> tuple[dict[str, str], int]:
    return {"error": str(error)}, 404 if isinstance(error, views.NotListed) else 409


@api.errorhandler(InternalServerError)
def admit(error: InternalServerError) -> tuple[dict[str, str], int]:
    """Such as a lake that delta-rs cannot reach. The page must say that the verdict was not saved."""
    log.error("%s failed: %r", request.endpoint, cause := error.original_exception)
    return {"error": f"That failed ({type(cause).__name__}). The terminal says more."}, 500


@api.post("/open")
def open_lake() -> dict[str, Any]:
    """The page has been loaded, and is to show the latest results."""
    with (desk := _desk()).lock:
        desk.catch_up(results_too=True)
        return {"lake": desk.lake, "totals": _totals(desk), "first": "groups" if desk.plan.files else "matches"}


@api.get("/news")
def news() -> dict[str, Any]:
    with (desk := _desk()).lock:
        desk.catch_up()
        return {"outdated": desk.is_outdated(), "totals": _totals(desk)}


@api.get("/list/<any(groups, matches):tab>")
def lines(tab: str) -> dict[str, Any]:
    texts = {name: request.args.get(name, "") for name in ("relation", "folder", "collection")}
    numbers = {name: _number(name) for name in ("least_score", "most_score", "least_size")}
    wanted = Filter(**texts, **numbers, largest_first=request.args.get("order") == "largest")  # type: ignore[arg-type]
    start = max(0, int(_number("start") or 0))
    with (desk := _desk()).lock:
        if tab == "groups":
            (count, found), queue = group_lines(desk.plan, wanted, start, LINES), desk.plan.queue
        else:
            queries = desk.results.queries
            (count, found), queue = queries.lines(desk.rulings, wanted, start, LINES), queries.queue
        return {"count": count, "lines": found, "choices": queue.choices}


@api.get("/list/folders")
def folders() -> dict[str, Any]:
    start = max(0, int(_number("start") or 0))
    with (desk := _desk()).lock:
        found = desk.copied_folders()
    return {"count": len(found), "lines": found[start : start + LINES]}


@api.get("/item/<any(groups, matches):tab>")
def item(tab: str) -> Any:
    with (desk := _desk()).lock:
        return _item(desk, tab, request.args["key"], int(_number("limit") or LINES))


@api.post("/verdict")
def verdict() -> dict[str, Any]:
    given = request.get_json()
    try:
        place, action, segment = given["place"], str(given["action"]), [float(time) for time in given["segment"][:2]]
        left, right = (File(str(given[side]["path"]), given[side]["media_id"]) for side in ("left", "right"))
        tab, key, limit = place["tab"], str(place["key"]), int(place["limit"])
    except (KeyError, TypeError, ValueError):
        abort(400)
    with (desk := _desk()).lock:
        members = {(one["path"], one["media_id"]) for one in _item(desk, tab, key, limit)["members"] if one["media_id"]}
        if not {left, right} <= members:
            raise MediaprintError("A verdict needs two files of this group. Reload the page if the lake has changed.")
        desk.decide(action, key, left, right, segment, place)
        return {"totals": _totals(desk), "item": _item(desk, tab, key, limit)}


@api.post("/keep-folder")
def keep_folder() -> dict[str, Any]:
    with (desk := _desk()).lock:
        if (folder := request.args["folder"]) not in [one["folder"] for one in desk.copied_folders()]:
            raise MediaprintError("This folder is no longer listed as a copy.")
        desk.keep_folder(folder, {"tab": "folders"})
        return {"totals": _totals(desk)}


@api.post("/undo")
def undo() -> dict[str, Any]:
    with (desk := _desk()).lock:
        return {"place": desk.undo(), "totals": _totals(desk)}


@api.get("/plan.csv")
def plan() -> Response:
    with (desk := _desk()).lock:
        desk.catch_up()
        schema, batches = desk.plan.table.schema, desk.plan.batches()
    scratch = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it)
    write_rows(open(scratch.fileno(), "wb", closefd=False), "csv", schema, batches)  # noqa: SIM115
    scratch.seek(0)
    return send_file(scratch, "text/csv", as_attachment=True, download_name="plan.csv")


@api.get("/picture")
def picture() -> Response:
    made = _picture("", int(_number("side") or views.SCREEN_SIDE))
    return Response(made.data, mimetype=made.mime_type, headers={"X-Facts": json.dumps(made.facts)})


@api.get("/clip")
def clip() -> Response:
    times = (_number(name) or 0 for name in ("start", "end", "length"))
    return Response(views.clip(_desk().results.files.result(), _file(""), *times), mimetype="video/webm")


@api.get("/pair")
def pair() -> dict[str, Any]:
    extras, segment = stored_pair(_desk().results.plan.result(), request.args["left"], request.args["right"])
    return {"extras": extras, "segment": segment}


@api.get("/overlay")
def overlay() -> Any:
    from mediaprint.review.overlay import overlay_of

    return overlay_of(*(_picture(side, views.SCREEN_SIDE).data for side in ("left_", "right_")))


def _desk() -> Desk:
    return current_app.config["DESK"]


def _totals(desk: Desk) -> dict[str, int]:
    return desk.plan.totals() | {"verdicts": len(desk.standing), "steps": len(desk.steps)}


def _item(desk: Desk, tab: str, key: str, limit: int) -> Item:
    found = (
        group_item(desk.plan, key, limit) if tab == "groups" else desk.results.queries.item(desk.rulings, key, limit)
    )
    if not found["members"]:
        raise MediaprintError("The lake's results have changed: reload the page.")
    return found


def _file(side: str) -> File:
    return File(request.args[f"{side}path"], request.args[f"{side}id"])


def _picture(side: str, pixels: int) -> Any:
    return views.picture(_desk().results.files.result(), _file(side), pixels, _number(f"{side}at"))


def _number(name: str) -> float | None:
    value = request.args.get(name, type=float)
    return value if value is not None and math.isfinite(value) and abs(value) < 1e18 else None
