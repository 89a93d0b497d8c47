import { chat } from "./chat.js";
import { confirm } from "./dialogs.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { seats } from "./seats.js";
import { call, go, state } from "./store.js";
import { button, copyButton, count, empty, input, problem, toast, waiting } from "./widgets.js";

export const title = "Room";

const command = (verb, member) => () => call("room/command", { verb, member });
const me = (room) => room.members.find((member) => member.id === room.me);
const knocks = (room) => (me(room)?.owner ? room.members.filter((member) => member.state === "knocking") : []);

export function step() {
  const { room } = state;
  if (room?.phase !== "in") {
    return room?.phase === "over" ? "Go back, and host or join again." : "Wait a moment for the room.";
  }
  if (!room.alive) return "Wait: the connection to the room is down, and Couchlink is trying again.";
  const alone = room.members.length === 1 && me(room)?.state === "no game";
  return alone ? `Send your friends the invite. ${room.step}` : room.step;
}

/** The button beside the step, where Couchlink can do some of it. */
export function stepAction() {
  const { room, settings } = state;
  if (room?.phase !== "in" || !settings[`${room.kind}_path`]) return null;
  if (room.kind === "airfix" && !me(room)?.owner) {
    return button(".small", "Start Airfix", async () => toast(await call("airfix/join", { address: room.address })));
  }
  const start = () => call("settings/start_game", { game: room.kind });
  return me(room)?.state === "no game" && button(".small", room.kind === "lf2" ? "Start LF2" : "Start Airfix", start);
}

async function leave(room) {
  const closes = (room.here || (room.kind === "airfix" && me(room)?.owner)) && room.members.length > 1;
  const warning = closes
    ? "You are its host, so it closes for everyone."
    : room.status && "Your game leaves the match.";
  if (warning && !(await confirm("Leave the room?", warning, "Leave"))) return;
  await call("room/leave");
}

function reach(room) {
  const { way_in: way } = room;
  if (!room.here) {
    return way.lan_only && h("p.hint", "This invite works only inside the host's local network.");
  }
  const ports = `TCP and UDP ${room.port}${room.kind === "lf2" ? ", and TCP 12345" : ""}`;
  const byHand = h(
    "details",
    h("summary", "Do it by hand"),
    h(
      "p.hint",
      `In your router, forward ${ports} to this computer. Put your outside address under `,
      h("a", { href: "#settings" }, "Settings"),
      " and host again.",
    ),
  );
  if (!way.lan_only) {
    return h("p.hint", `Friends elsewhere can join if your router and firewall let ${ports} through.`);
  }
  const ask = () => call("room/ask_router");
  return h(
    "div.advice",
    h(
      "div.row",
      h(
        "p.grow",
        h("b", "Only friends on your own network can use this invite. "),
        "For anyone else, your router must let them in, or you can host on a hub. If Windows Firewall asks, allow Python.",
      ),
      button(".small", room.asking_router ? "Asking…" : "Ask my router", ask, { disabled: room.asking_router }),
    ),
    problem(room.router_problem),
    byHand,
  );
}

function invite(room) {
  const { way_in: way } = room;
  const announced = state.lobby.announced_room === way.invite;
  const announce = async () => {
    const warning = `Everyone in ${state.lobby.channel} can then join, and sees the address that the room is on.`;
    if (await confirm("Announce this room?", warning, "Announce")) await call("lobby/announce", { invite: way.invite });
  };
  const onfocus = ({ target }) => target.select();
  // It folds away for the match, and may be opened again.
  return h(
    "details.card.invite",
    { open: !room.running },
    h("summary", h("h2", "Invite friends")),
    h(
      "div.row",
      input("invite", {
        key: way.invite,
        value: way.invite,
        readonly: true,
        "aria-label": "This room's invite",
        onfocus,
      }),
      copyButton(".primary", "Copy invite", way.invite),
      state.lobby.phase === "in" &&
        (announced
          ? button("", "Stop announcing", () => call("lobby/withdraw"))
          : button("", "Announce in lobby", announce)),
    ),
    reach(room),
    room.kind === "lf2" &&
      h(
        "details",
        h("summary", "For a friend without Couchlink"),
        h(
          "ol.hint",
          h("li", "In LF2's control settings, make the fourth player's name ", h("code", way.code), "."),
          h("li", "Choose network game, connect to opponent, and type ", h("code", way.stock_address), "."),
          h("li", "See which keys to use at ", h("code", way.page), "."),
        ),
      ),
  );
}

function match(room) {
  const { status } = room;
  const percent = Math.round(100 * status.speed);
  let words = "Running smoothly";
  if (status.link === "down") words = "The connection is down. Trying again…";
  else if (status.catching_up_seconds != null)
    words = `Catching up, about ${Math.ceil(status.catching_up_seconds)} s left`;
  else if (status.waiting_for.length) words = `Waiting for ${status.waiting_for.join(", ")}`;
  else if (!status.exchange) words = "The games are loading";
  else if (percent < 95) words = "Slower than it should be";
  return h(
    "section.card.speed",
    { "aria-label": "Game speed", class: percent >= 95 ? "good" : percent >= 70 ? "fair" : "poor" },
    h("div", h("b.figure", `${percent}%`), h("span.hint", "game speed")),
    h(
      "div.grow",
      h("p", words),
      h("progress", { max: 100, value: percent, "aria-label": "Game speed" }),
      status.link === "websocket" && h("p.hint", "UDP is blocked here, so a slower way is in use."),
    ),
  );
}

function afterMatch({ reason, recorded }) {
  return h(
    "div.card.row",
    h("p.grow", `${reason} The room stays open for the next match.`),
    recorded && h("a.button.small", { href: "#replays" }, icon("replays"), "See the replay"),
  );
}

function knock(member) {
  return h(
    "div.card.knock.row",
    { key: member.id, role: "group", "aria-label": "Knock" },
    h("p.grow", h("bdi.name", member.name), " knocks, from a game without Couchlink."),
    h(
      "span.row",
      button(".small.primary", "Admit", command("admit", member.id)),
      button(".small", "Turn away", command("remove", member.id)),
    ),
  );
}

function couch(room) {
  const lf2 = room.kind === "lf2";
  const ready = room.members.filter((member) => member.state === "waiting" && member.seats.length).length;
  const note = room.running ? "A match is running" : `${ready} of ${count(room.players, "game")} connected`;
  return h(
    "section.card",
    { "aria-label": "Players" },
    h(
      "div.row",
      h("div.grow", h("h2", lf2 ? "Seats" : "Pilots"), lf2 && h("p.hint", note)),
      lf2 &&
        me(room)?.owner &&
        h(
          "span.row",
          button(".small", "Shuffle teams", command("shuffle")),
          !room.running && button(".small.primary", "Start now", command("start"), { disabled: !ready }),
        ),
    ),
    seats(room),
  );
}

export function view() {
  const { room } = state;
  const back = (label) => button("", label, () => call("room/leave"));
  if (!room)
    return empty(
      "room",
      "You are not in a room",
      button("", "Host or join one", () => go("lf2")),
    );
  if (room.phase === "opening") {
    return h("div.card.alone", waiting(room.hosting ? "Opening your room…" : "Finding the room…"), back("Cancel"));
  }
  if (room.phase === "over") {
    return h("div.card.alone", empty("room", "You are not in the room"), problem(room.problem), back("Go back"));
  }
  const owner = room.members.find((member) => member.owner);
  return [
    h(
      "div.row",
      h("h1.grow", owner && owner.id !== room.me ? [h("bdi", owner.name), "'s room"] : "Your room"),
      button(".small", "Leave room", () => leave(room)),
    ),
    h(
      "div.with-chat",
      h(
        "div.stack",
        knocks(room).map(knock),
        room.status && match(room),
        room.ended && afterMatch(room.ended),
        !room.running && invite(room),
        couch(room),
        room.running && invite(room),
      ),
      chat("room", "Room chat"),
    ),
  ];
}
