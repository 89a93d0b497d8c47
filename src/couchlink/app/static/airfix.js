import { confirm } from "./dialogs.js";
import { h } from "./dom.js";
import { hostForm, joinForm, listedRooms } from "./entering.js";
import { favourites } from "./favourites.js";
import { call, page, redraw, state } from "./store.js";
import { attempt, button, count, empty, iconButton, input, pingText, problem, toggle, waiting } from "./widgets.js";

export const title = "Airfix";

const GAME_PORT = 19400;
const ROWS_AT_ONCE = 50;
const words = new Intl.Collator([], { numeric: true, sensitivity: "base" }).compare;
const COLUMNS = {
  name: ["Game", (a, b) => words(a.name, b.name)],
  mode: ["Mode", (a, b) => words(a.mode, b.mode)],
  level: ["Level", (a, b) => words(a.level, b.level)],
  players: ["Players", (a, b) => a.players - b.players],
  ping: ["Ping", (a, b) => a.ping_ms - b.ping_ms],
};
const shown = { column: "players", descending: true, filter: "", withRoom: false, rows: ROWS_AT_ONCE };

const addressOf = ({ address, port }) => (port === GAME_PORT ? address : `${address}:${port}`);

export function opened() {
  attempt(() => call("airfix/open"));
}

export function step() {
  if (state.airfix.servers.length) return "Pick a game and press Join.";
  return "Add a friend's address to your favourites, look on your own network, or enter a lobby.";
}

export async function joinServer(server) {
  const address = addressOf(server);
  page.step =
    state.settings.airfix_path || server.port !== GAME_PORT
      ? await call("airfix/join", { address })
      : `In Airfix Dogfighter, join the game at ${address}. Choose its folder in Settings to have that done for you.`;
}

function show(changes) {
  Object.assign(shown, { rows: ROWS_AT_ONCE }, changes);
  redraw();
}

function chosen() {
  const wanted = shown.filter.toLowerCase().split(/\s+/);
  const matches = (server) => {
    const text = `${server.name} ${server.mode} ${server.level} ${addressOf(server)}`.toLowerCase();
    return wanted.every((word) => text.includes(word)) && (!shown.withRoom || server.players < server.max_players);
  };
  const compare = COLUMNS[shown.column][1];
  const tie = (a, b) => (a.address === b.address ? a.port - b.port : a.address < b.address ? -1 : 1);
  return state.airfix.servers.filter(matches).sort((a, b) => (shown.descending ? -1 : 1) * compare(a, b) || tie(a, b));
}

function heading([column, [label]]) {
  const current = column === shown.column;
  const sort = () => show({ column, descending: current ? !shown.descending : column === "players" });
  const order = current ? (shown.descending ? "descending" : "ascending") : null;
  return h("th", { key: column, class: column, scope: "col", "aria-sort": order }, button(".sort", label, sort));
}

function row(server, starred) {
  const address = addressOf(server);
  const favourite = starred.get(address);
  const star = async () => {
    if (!favourite) return call("airfix/add", { address });
    const sure = await confirm(`Forget ${favourite}?`, "Its game may leave this list as well.", "Forget");
    if (sure) await call("airfix/remove", { address: favourite });
  };
  return h(
    "tr",
    { key: address },
    h("td.star", iconButton("star", `Favourite ${address}`, star, { "aria-pressed": Boolean(favourite) })),
    h(
      "td.name",
      h("bdi", server.name || "(no name)"),
      h("p.hint", h("span.address", address), h("span.narrow", h("bdi", server.mode), " · ", h("bdi", server.level))),
    ),
    h("td.mode", server.mode),
    h("td.level", server.level),
    h(
      "td.players",
      { class: server.players >= server.max_players && "poor" },
      `${server.players}/${server.max_players}`,
    ),
    h("td.ping", pingText(server.ping_ms)),
    h(
      "td.join",
      button(".small", "Join", () => joinServer(server), { "aria-label": `Join ${server.name}` }),
    ),
  );
}

function table(servers) {
  const starred = new Map(state.airfix.starred.map(([address, port, saved]) => [addressOf({ address, port }), saved]));
  const more = () => shown.rows < servers.length && show({ rows: shown.rows + ROWS_AT_ONCE });
  const onscroll = ({ target }) => target.scrollHeight - target.scrollTop - target.clientHeight < 400 && more();
  return h(
    "div.servers",
    { onscroll },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          h("th.star", h("span.unseen", "Favourite")),
          Object.entries(COLUMNS).map(heading),
          h("th.join", h("span.unseen", "Join")),
        ),
      ),
      h(
        "tbody",
        servers.slice(0, shown.rows).map((server) => row(server, starred)),
      ),
    ),
  );
}

function games() {
  const { servers: all, sources, looking } = state.airfix;
  const servers = chosen();
  const source = (name, label) =>
    toggle(label, sources[name], (on) => call("airfix/sources", { ...sources, [name]: on }));
  let body = table(servers);
  if (!all.length) {
    body = looking
      ? waiting("Looking for games…")
      : empty(
          "airfix",
          "No games in the air",
          h(
            "p",
            "Games appear here by themselves when a favourite, someone on your network or a lobby member hosts one.",
          ),
        );
  } else if (!servers.length) {
    body = empty("airfix", "No game matches", h("p", `The filter hides ${count(all.length, "game")}.`));
  }
  const tally =
    servers.length < all.length ? `${servers.length} of ${count(all.length, "game")}` : count(all.length, "game");
  return h(
    "section.card",
    { "aria-label": "Games" },
    h(
      "div.row",
      h("h2.grow", tally),
      h(
        "span.row",
        source("favourites", "Favourites"),
        source("lan", "My network"),
        button(".small", looking ? "Looking…" : "Refresh", () => call("airfix/refresh")),
      ),
    ),
    all.length > 0 &&
      h(
        "div.row",
        input("filter", {
          type: "search",
          value: shown.filter,
          placeholder: "Filter by name, mode, level or address",
          "aria-label": "Filter",
          oninput: ({ target }) => show({ filter: target.value }),
        }),
        toggle("Hide full games", shown.withRoom, (withRoom) => show({ withRoom })),
      ),
    problem(state.airfix.problem),
    body,
  );
}

export function view() {
  return [
    h("h1", "Airfix Dogfighter"),
    games(),
    favourites(),
    h(
      "div.pair",
      h(
        "section.card.door.c1",
        h("h2", "Host through a room"),
        h("p.hint", "Friends reach your game by an invite. On a hub, nobody has to touch a router."),
        hostForm("airfix"),
      ),
      h(
        "section.card.door.c3",
        h("h2", "Join a room"),
        h("p.hint", "For a friend who hosts through a room."),
        joinForm("airfix"),
      ),
    ),
    state.settings.hubs.length > 0 && listedRooms("airfix"),
  ];
}
