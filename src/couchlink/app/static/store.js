// What the app has told this page, and the way to ask it for things. The page keeps nothing that matters.

const RETRY_MS = 1500;
const STOPPED = "Couchlink is not running. Start it again.";

export const state = {}; // by topic
export const logs = { room: { first: 0, lines: [] }, lobby: { first: 0, lines: [] } };
export const page = { connected: null, tab: "", step: "" }; // a step set here holds until the tab changes
export const hooks = { draw() {}, topic() {}, alert() {} };

let drawing = false;

export function redraw() {
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(() => {
    drawing = false;
    hooks.draw();
  });
}

export function go(tab) {
  location.hash = tab;
}

/** Calls an action such as "room/host". Throws an Error whose message is for the player. */
export async function call(action, values = {}) {
  const body = JSON.stringify(values, (_, value) => value?.toWellFormed?.() ?? value);
  let answer;
  try {
    answer = await (await fetch(action, { method: "POST", body })).json();
  } catch {
    throw new Error(STOPPED);
  }
  if (answer.problem) throw new Error(answer.problem);
  return answer.result;
}

export function connect() {
  const socket = new WebSocket(`ws://${location.host}${location.pathname.replace(/[^/]*$/, "feed")}`);
  socket.onopen = () => {
    page.connected = true;
    for (const log of Object.values(logs)) Object.assign(log, { first: 0, lines: [] });
  };
  socket.onmessage = (event) => {
    take(JSON.parse(event.data));
    redraw();
  };
  socket.onclose = () => {
    page.connected = false;
    redraw();
    setTimeout(connect, RETRY_MS);
  };
}

function take(message) {
  if (message.topic) {
    const before = state[message.topic];
    state[message.topic] = message.state;
    hooks.topic(message.topic, before);
  } else if (message.log === "alerts") {
    message.lines.forEach(hooks.alert);
  } else {
    const log = logs[message.log];
    log.lines.splice(0, message.first - log.first);
    log.first = message.start - log.lines.length;
    log.lines.push(...message.lines);
  }
}
