"""A room's read-only page, where someone with a stock game sees who is in and which keys to use."""

from html import escape

from couchlink.link.messages import Entry, Roster

HEADERS = {
    # No form-action: browsers apply it to the redirect that leads to another hub's room.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}
_STYLE = """
:root { color-scheme: light dark; font: 17px/1.5 system-ui, sans-serif }
body { max-width: 38rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: .4rem .6rem; border-bottom: 1px solid #8885 }
input, button { font: inherit; padding: .3rem .6rem }
"""


def _page(body: str, head: str = "") -> str:
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>Couchlink room</title>{head}<style>{_STYLE}</style><h1>Couchlink room</h1>{body}</html>"
    )


def ask_for_code(problem: str = "") -> str:
    form = (
        '<form action="/"><label>Room code <input name="code" size="10" autofocus></label> <button>Show</button></form>'
    )
    return _page((f"<p>{escape(problem)}</p>" if problem else "") + form)


def room(roster: Roster, code: str, host: str) -> str:
    state = "A match is running." if roster.running else f"The match starts when {roster.players} games are in."
    rows = "".join(_row(entry) for entry in roster.members if entry.state != "knocking")
    return _page(
        f"<p>{state}</p><table><tr><th>Player<th>Seat<th>Keys<th>Ping<th>Now</tr>{rows}</table>"
        f"<h2>To play with nothing installed</h2><ol><li>In LF2's control settings, make the fourth player's name "
        f"<b>{escape(code)}</b>.<li>Choose network game, connect to opponent, and type <b>{escape(host)}</b>."
        "<li>The game freezes until the match starts. Then use the keys shown here.</ol>",
        '<meta http-equiv="refresh" content="3">',
    )


def _row(entry: Entry) -> str:
    seats, keys = ", ".join(map(str, entry.seats)), ", ".join(f"P{keys}" for keys in entry.keys)
    cells = (entry.name, seats, keys, "" if entry.ping_ms is None else f"{entry.ping_ms} ms", entry.state)
    return "<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in cells) + "</tr>"
