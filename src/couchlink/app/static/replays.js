import { h } from "./dom.js";
import { icon } from "./icons.js";
import { call, state } from "./store.js";
import { attempt, button, empty, problem, waiting } from "./widgets.js";

export const title = "Replays";

const AT_ONCE = 50;
const when = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });
let stored = null;
let limit = AT_ONCE;

export function opened() {
  attempt(async () => (stored = await call("replays/stored")));
}

export function step() {
  return stored?.replays.length
    ? "Pick a replay and press Watch. It plays in LF2 itself."
    : "Play a match, and it appears here.";
}

function row({ name, started, players, size }) {
  const watch = (fast) => () => call("replays/watch", { name, fast });
  const date = new Date(started * 1000);
  return h(
    "li",
    { key: name },
    h(
      "div.grow",
      h("bdi.name", players.join(", ") || "A match"),
      h("p.hint", `${Number.isNaN(date.getTime()) ? name : when.format(date)} · ${Math.ceil(size / 1024)} KB`),
    ),
    h(
      "span.row",
      state.playback.watching?.name === name
        ? h("span.tag", "Watching")
        : [
            button(".small.primary", [icon("play"), "Watch"], watch(false)),
            button(".small", "Fast", watch(true), { title: "Watch at about ten times the speed" }),
          ],
    ),
  );
}

export function view() {
  const { notes, problem: trouble } = state.playback;
  let body = waiting("Reading…");
  if (stored?.replays.length) {
    body = [
      h("ul.list", stored.replays.slice(0, limit).map(row)),
      stored.replays.length > limit && button(".small", "Show older ones", () => (limit += AT_ONCE)),
    ];
  } else if (stored) {
    body = empty("replays", "No replays yet", h("p", "Every LF2 match that you play or watch is recorded by itself."));
  }
  return [
    h("h1", "Replays"),
    problem(trouble),
    notes.length > 0 &&
      h(
        "div.card",
        { role: "status" },
        notes.map((note) => h("p", note)),
      ),
    h("section.card", { "aria-label": "Replays" }, body),
    stored && h("p.hint", "To share one, or to watch a friend's, use the folder ", h("code", stored.folder)),
  ];
}
