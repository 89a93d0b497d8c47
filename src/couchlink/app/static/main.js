// The frame of the page: its tabs, the next step, and whichever view is open.

import * as airfix from "./airfix.js";
import { alert, markSeen, unseen } from "./alerts.js";
import { h, patch } from "./dom.js";
import { icon } from "./icons.js";
import * as lf2 from "./lf2.js";
import * as lobby from "./lobby.js";
import * as replays from "./replays.js";
import * as room from "./room.js";
import * as settings from "./settings.js";
import { call, connect, go, hooks, page, redraw, state } from "./store.js";
import { button, empty, problem, toastList } from "./widgets.js";

const VIEWS = { room, lf2, airfix, lobby, replays, settings };
const TOPICS = ["settings", "listings", "airfix", "favourites", "lobby", "room", "playback"];
const ADDRESS = /(\b\d+\.\d+\.\d+\.\d+\b)/;
const drawn = new Map(); // views that are out of sight stay as they were, with whatever was typed there
let beforeRoom = "lf2";

const ready = () => TOPICS.every((topic) => topic in state);
const reloadSettings = () => call("settings/reload");

function turnToTab() {
  const wanted = location.hash.slice(1);
  page.tab = Object.hasOwn(VIEWS, wanted) ? wanted : state.room ? "room" : "lf2";
  if (page.tab !== "room") beforeRoom = page.tab;
  page.step = "";
  VIEWS[page.tab].opened?.();
  scrollTo(0, 0);
  redraw();
}

function nextStep() {
  const { watching } = state.playback;
  let [text, action] = [VIEWS[page.tab].step(), null];
  if (page.step) {
    text = page.step;
  } else if (watching && page.tab !== "room") {
    [text, action] = [watching.step, button(".small", "Stop watching", () => call("replays/stop"))];
  } else if (state.room?.phase === "in") {
    [text, action] = [room.step(), room.stepAction()];
  }
  const parts = text.split(ADDRESS).map((part, index) => (index % 2 ? h("code", part) : part));
  return h(
    "div.step",
    h("div.inner", h("span.next", "Next"), h("p.grow", { id: "step", role: "status" }, parts), action),
  );
}

function tab([name, { title }]) {
  const waiting = unseen.get(name);
  return (
    (name !== "room" || state.room) &&
    h(
      "a",
      { key: name, href: `#${name}`, "aria-current": name === page.tab && "page" },
      icon(name),
      h("span", title),
      waiting > 0 && h("span.badge", { "aria-label": `${waiting} new` }, Math.min(waiting, 99)),
    )
  );
}

function frame() {
  const damaged = problem(state.settings.problem, button(".small", "Check again", reloadSettings));
  if (!state.settings.nickname && !damaged) return settings.welcome();
  markSeen(page.tab);
  drawn.set(page.tab, h("div.view", { class: page.tab }, VIEWS[page.tab].view()));
  return [
    h(
      "header",
      h(
        "div.inner",
        h("span.brand", h("img", { src: "couch.svg", alt: "" }), "Couchlink"),
        h("nav", Object.entries(VIEWS).map(tab)),
      ),
      nextStep(),
      toastList(),
    ),
    h(
      "main.inner",
      damaged,
      [...drawn].map(([name, view]) => h("div", { key: name, hidden: name !== page.tab }, view)),
    ),
  ];
}

hooks.draw = () => {
  const stopped = page.connected === false;
  const gone = empty(
    "room",
    "Couchlink is not running",
    h("p", "Start it again, and it opens a new page. You can close this one."),
  );
  document.documentElement.dataset.theme = state.settings?.theme ?? "auto";
  patch(
    document.getElementById("page"),
    h(
      "div",
      stopped && h("div.card.alone.stopped", { role: "alert" }, gone),
      page.tab && h("div", { hidden: stopped }, frame()),
    ).children,
  );
};

hooks.topic = (topic, before) => {
  if (!page.tab && ready()) turnToTab();
  if (topic !== "room") return;
  if (!state.room && page.tab === "room" && before) go(beforeRoom);
  if (state.room?.ended && !before?.ended && page.tab === "replays") replays.opened();
};

hooks.alert = alert;
addEventListener("hashchange", () => ready() && turnToTab());
addEventListener("focus", () => reloadSettings().catch(() => {})); // the file may have been edited meanwhile
connect();
