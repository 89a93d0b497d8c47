// Who is in the room: the eight seats, and those who have none yet.

import { confirm } from "./dialogs.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { call } from "./store.js";
import { iconButton, pingText } from "./widgets.js";

const SEATS = [1, 2, 3, 4, 5, 6, 7, 8];
const FIRST_PING_SECONDS = 4;
const GRAPH = { leastWidth: 15, height: 20, leastTop: 100 }; // in seconds, units and ms
const UNSEATED = {
  "no game": "LF2 is not connected yet",
  waiting: "waiting",
  watching: "watching",
  "catching up": "catching up",
};

function graph(samples = []) {
  const top = Math.max(GRAPH.leastTop, ...samples.map((ms) => 1.2 * ms));
  const width = Math.max(GRAPH.leastWidth, samples.length - 1);
  const points = samples.map((ms, index) => {
    if (ms == null) return ""; // a gap in the line
    const point = `${width - samples.length + 1 + index} ${((1 - ms / top) * (GRAPH.height - 2)).toFixed(1)}`;
    return samples[index - 1] == null ? `M${point}h0` : `L${point}`;
  });
  const frame = { viewBox: `0 0 ${width} ${GRAPH.height}`, preserveAspectRatio: "none" };
  return h(
    "svg.graph",
    { ...frame, role: "img", "aria-label": "Ping in the last minute" },
    h("path", { d: points.join("") }),
  );
}

function nameOf(room, member) {
  return h(
    "span.nameplate",
    member.owner && h("span.crown", { title: "Runs the room", role: "img", "aria-label": "Owner" }, icon("crown")),
    h("bdi.name", { title: member.name }, member.name),
    member.id === room.me && h("span.tag", "you"),
  );
}

function removeButton(room, member) {
  const remove = async () => {
    const sure = await confirm(`Remove ${member.name}?`, "They leave the room, and any match in it.", "Remove");
    if (sure) await call("room/command", { verb: "remove", member: member.id });
  };
  const mine = room.members.some((each) => each.owner && each.id === room.me);
  return mine && member.id !== room.me && iconButton("close", `Remove ${member.name}`, remove);
}

function pingOf(room, member) {
  const untimed = member.stock ? !room.running : (room.pings[member.id]?.length ?? 0) < FIRST_PING_SECONDS;
  return member.ping_ms == null && untimed ? null : pingText(room.alive ? member.ping_ms : null);
}

function seat(room, number) {
  const member = room.members.find((each) => each.seats.includes(number));
  const props = { key: number, "aria-label": `Seat ${number}` };
  if (!member) return h("li.seat.free", props, h("div.back", h("span.number", number)), h("div.cushion", "Free"));
  const awaited = room.alive && member.awaited;
  return h(
    "li.seat",
    { ...props, class: `c${number}${awaited ? " awaited" : ""}` },
    h("div.back", h("span.number", number), nameOf(room, member), removeButton(room, member)),
    h(
      "div.cushion",
      h(
        "div.facts",
        h("span", h("kbd", `P${member.keys[member.seats.indexOf(number)]}`), " keys"),
        pingOf(room, member),
      ),
      graph(room.pings[member.id]),
      h(
        "div.facts.hint",
        h("span", member.stock ? "No Couchlink" : member.delay ? `Delay ${member.delay}` : "No delay"),
        member.state === "catching up"
          ? h("span", "catching up")
          : member.loss >= 0.005 && h("span", `${Math.round(100 * member.loss)}% loss`),
      ),
    ),
  );
}

export function seats(room) {
  const lf2 = room.kind === "lf2";
  const others = room.members.filter((member) => member.state !== "knocking" && !member.seats.length);
  const other = (member) =>
    h(
      "li",
      { key: member.id },
      h("div.grow.row", nameOf(room, member), lf2 && h("span.hint", UNSEATED[member.state])),
      pingOf(room, member),
      removeButton(room, member),
    );
  return [
    others.length > 0 && h("ul.list.unseated", { "aria-label": "Not seated" }, others.map(other)),
    lf2 &&
      h(
        "ol.seats",
        SEATS.map((number) => seat(room, number)),
      ),
  ];
}
