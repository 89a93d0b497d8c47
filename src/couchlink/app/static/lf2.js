import { h } from "./dom.js";
import { hostForm, joinForm, listedRooms, playOptions } from "./entering.js";

export const title = "LF2";

export function step() {
  return "Host a room and send its invite to your friends, or paste an invite that you were sent.";
}

export function view() {
  return [
    h("h1", "Little Fighter 2"),
    h(
      "div.pair",
      h(
        "section.card.door.c1",
        h("h2", "Host"),
        h("p.hint", "Eight seats, and an invite to send around."),
        hostForm("lf2"),
      ),
      h(
        "section.card.door.c3",
        h("h2", "Join"),
        h("p.hint", "Take a seat in a friend's room, or just watch."),
        joinForm("lf2"),
      ),
    ),
    playOptions(),
    listedRooms("lf2"),
  ];
}
