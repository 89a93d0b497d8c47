// The ways into a room, which both games share: hosting, an invite, and the hubs' listed rooms.

import { h } from "./dom.js";
import { call, go, page, redraw, state } from "./store.js";
import { button, count, empty, field, form, input, problem, select, waiting } from "./widgets.js";

const NEAREST = "<nearest>";
const LOOK_MS = 10_000;
const EXCHANGE_MS = 66;
const MAX_DELAY = 15;
const mine = { seats: "1", delay: "" }; // for every room entered from this page
const where = {}; // by game: the hub chosen in its form
let looking = false; // hubs are not contacted until the player asks
let asking = false;

const numbers = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const playing = (watch) => ({ seats: watch ? 0 : Number(mine.seats), delay: mine.delay ? Number(mine.delay) : null });

export const hubName = (hub) => hub.split("/")[0];

async function join(invite, watch) {
  await call("room/join", { invite, ...playing(watch) });
  go("room");
}

export function joinButtons(invite, { full = false, kind = "lf2" } = {}) {
  return [
    button(".small.primary", "Join", () => join(invite, false), { disabled: full }),
    kind === "lf2" && button(".small", "Watch", () => join(invite, true)),
  ];
}

export function hostForm(kind) {
  const { hubs } = state.settings;
  const places = [["", "This computer"], ...hubs.map((hub) => [hub, hubName(hub)])];
  if (hubs.length > 1) places.splice(1, 0, [NEAREST, "The nearest saved hub"]);
  const hub = places.some(([value]) => value === where[kind]) ? where[kind] : "";
  const host = async ({ players, title }) => {
    await call("room/host", { kind, hub, title, players: Number(players ?? 2), ...(kind === "lf2" && playing()) });
    go("room");
  };
  const onchange = ({ target }) => ((where[kind] = target.value), redraw());
  return form(
    `host ${kind}`,
    host,
    h(
      "div.fields",
      kind === "lf2" &&
        field(
          "Start when",
          select(
            "players",
            numbers(1, 8).map((n) => [n, `${count(n, "computer is", "computers are")} in`]),
            2,
          ),
        ),
      field("Host on", select("hub", places, hub, { onchange })),
    ),
    hub &&
      field(
        "Public title",
        input("title", { maxlength: 60, placeholder: "Leave empty for a private room" }),
        "With a title, anyone who knows the hub sees the room and can join.",
      ),
    h("button.primary.big", "Host a room"),
  );
}

export function joinForm(kind) {
  const submit = async ({ invite, watch }, element) => {
    await join(invite, watch);
    element.elements.invite.select(); // ready to be replaced, or to be tried again
  };
  return form(
    `join ${kind}`,
    submit,
    field("Invite", input("invite", { required: true, placeholder: "Paste it here: couchlink-…" })),
    h(
      "div.row",
      h("button.primary.big", "Join"),
      kind === "lf2" && h("button.big", { name: "watch", value: "yes" }, "Watch"),
    ),
  );
}

export function playOptions() {
  const choose = (name, options) =>
    select(name, options, mine[name], { onchange: ({ target }) => (mine[name] = target.value) });
  const delays = numbers(0, MAX_DELAY).map((n) => [String(n), n ? `${n} (${n * EXCHANGE_MS} ms)` : "None"]);
  return h(
    "details.options",
    h("summary", "More people at this keyboard, or a fixed input delay"),
    h(
      "div.fields",
      field(
        "People at this keyboard",
        choose(
          "seats",
          numbers(1, 4).map((n) => [String(n), n]),
        ),
      ),
      field(
        "Input delay",
        choose("delay", [["", "Automatic"], ...delays]),
        "Automatic adds delay only when the ping would slow the game down.",
      ),
    ),
  );
}

export async function lookAtHubs() {
  looking = true;
  if (asking) return;
  asking = true;
  await call("hubs/look").finally(() => (asking = false));
}

setInterval(() => {
  if (looking && !document.hidden && ["lf2", "airfix"].includes(page.tab)) lookAtHubs().catch(() => {});
}, LOOK_MS);

export function listedRooms(kind) {
  const { hubs } = state.settings;
  const one = (hub, { title, players, free_seats: free, running, invite }) =>
    h(
      "li",
      { key: invite },
      h(
        "div.grow",
        h("bdi.name", title),
        h("p.hint", `${count(players, "player")}, ${free ? count(free, "free seat") : "full"} · ${hubName(hub)}`),
      ),
      running && h("span.tag", "Playing"),
      h("span.row", joinButtons(invite, { full: !free, kind })),
    );
  const listings = hubs.filter((hub) => state.listings[hub]).map((hub) => [hub, state.listings[hub]]);
  const everywhere = listings.flatMap(([hub, { rooms }]) => rooms.map((room) => [room.invite, [hub, room]]));
  const rooms = [...new Map(everywhere).values()].filter(([, room]) => room.kind === kind);
  let body = h(
    "ul.list",
    rooms.map(([hub, room]) => one(hub, room)),
  );
  if (!hubs.length) {
    body = empty(
      "room",
      "No hub saved yet",
      h("p", "A hub is a server that a community runs. Rooms there need nothing from your router, and can be public."),
      h("a.button", { href: "#settings" }, "Add a hub"),
    );
  } else if (!looking) {
    body = empty(
      "room",
      "See who is playing",
      button("", "Show public rooms", () => (redraw(), lookAtHubs())),
    );
  } else if (!rooms.length) {
    body =
      listings.length < hubs.length
        ? waiting("Asking your hubs…")
        : empty("room", "No public rooms just now", h("p", "Host one on a hub and give it a title."));
  }
  const troubles = looking && listings.map(([, listing]) => problem(listing.problem));
  return h("section.card", { "aria-label": "Public rooms" }, h("h2", "Public rooms"), troubles, body);
}
