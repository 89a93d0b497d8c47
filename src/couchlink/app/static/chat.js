// A chat of up to 10,000 lines, of which only those near the reader are in the page.

import { h } from "./dom.js";
import { joinButtons } from "./entering.js";
import { call, logs, redraw, state } from "./store.js";
import { attempt, button, count, input } from "./widgets.js";

const LINES_AT_ONCE = 150;
const clock = new Intl.DateTimeFormat([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const drawn = new WeakMap();
const reading = {}; // by log, while the reader has scrolled back: the lines from `start` to `end` stay put

export function colourOf(name) {
  return `c${([...name].reduce((sum, letter) => sum + letter.codePointAt(0), 0) % 8) + 1}`;
}

// An invite that someone has typed stays; an announced one lasts as long as its announcement.
function joinable({ invite, own, name }) {
  if (!invite || own || invite === state.room?.way_in?.invite) return false;
  return Boolean(name || state.lobby.announcements?.some((offer) => offer.invite === invite));
}

function row(line, key) {
  const join = joinable(line);
  if (drawn.get(line)?.join !== join) {
    const kind = line.kind ?? "note";
    const text = line.invite ? line.text.replace(line.invite, "(an invite)") : line.text;
    const node = h(
      "li",
      { key, class: `is-${kind}${line.mention ? " mention" : ""}` },
      h("time", clock.format(line.time * 1000)),
      h(
        "div",
        line.private && h("span.tag", line.own ? `to ${line.private}` : "private"),
        line.name && [h("bdi.who", { class: colourOf(line.name) }, line.name), " "],
        h("bdi", text),
        join && h("span.row", joinButtons(line.invite)),
      ),
    );
    drawn.set(line, { join, node });
  }
  return drawn.get(line).node;
}

/** `name` is "room" or "lobby": both the log and whom to tell. */
export function chat(name, label) {
  const log = logs[name];
  const newest = log.first + log.lines.length;
  if (reading[name]?.end <= log.first) delete reading[name];
  const end = reading[name]?.end ?? newest;
  const start = Math.max(log.first, reading[name]?.start ?? end - LINES_AT_ONCE);

  const follow = () => {
    document.getElementById(`${name}-lines`).scrollTop = 0; // it is laid out from the bottom up
    delete reading[name];
    redraw();
  };
  const onscroll = ({ target }) => {
    const nearTop = target.scrollHeight + target.scrollTop - target.clientHeight < 200;
    if (target.scrollTop > -8) delete reading[name];
    else reading[name] = { start: start - (nearTop ? LINES_AT_ONCE : 0), end };
    redraw();
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    const box = event.target.elements.text;
    const text = box.value;
    if (!text.trim()) return;
    box.value = "";
    follow();
    if (!(await attempt(() => call(`${name}/say`, { text })))) box.value = text + box.value;
  };

  const lines = log.lines.slice(start - log.first, end - log.first).map((line, index) => row(line, start + index));
  return h(
    "section.card.chat",
    { "aria-label": label },
    h(
      "div.lines",
      { id: `${name}-lines`, role: "log", tabindex: 0, "aria-label": `${label} lines`, onscroll },
      h("ol", lines),
    ),
    end < newest && button(".small.newer", count(newest - end, "new line"), follow),
    h(
      "form.row",
      { onsubmit, autocomplete: "off" },
      input("text", { "aria-label": "Message", placeholder: "Say something", spellcheck: "true" }),
      h("button", "Send"),
    ),
  );
}
