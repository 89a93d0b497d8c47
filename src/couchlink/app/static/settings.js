import { ALERTS, allowNotifications, play } from "./alerts.js";
import { chooseProgram, confirm } from "./dialogs.js";
import { h } from "./dom.js";
import { hubName, lookAtHubs } from "./entering.js";
import { call, state } from "./store.js";
import { attempt, button, field, form, iconButton, input, select, toast, toggle } from "./widgets.js";

export const title = "Settings";

export function step() {
  return "Change what you like here, then go to LF2 or Airfix to play.";
}

function gameField(name, game, program) {
  const browse = async () => {
    const box = document.getElementById(name);
    box.value = (await chooseProgram(game, program, box.value)) ?? box.value;
  };
  const value = state.settings[name];
  return h(
    "div.row.bottom",
    field(game, input(name, { id: name, key: value, value, placeholder: `The folder with ${program}` })),
    button("", "Browse…", browse, { "aria-label": `Browse for ${game}` }),
  );
}

function playerForm(name, submit, done) {
  const { nickname } = state.settings;
  const save = async (values) => {
    await call("settings/player", values);
    done?.();
  };
  return form(
    name,
    save,
    field(
      "Nickname",
      input("nickname", { key: nickname, value: nickname, required: true, maxlength: 24, autofocus: !nickname }),
    ),
    h("p.hint", "If you like, say where your games are, and Couchlink starts them for you."),
    gameField("lf2_path", "Little Fighter 2", state.settings.programs.lf2),
    gameField("airfix_path", "Airfix Dogfighter", state.settings.programs.airfix),
    submit,
  );
}

export function welcome() {
  return h(
    "main.welcome",
    h("img", { src: "couch.svg", alt: "" }),
    h("h1", "Welcome to Couchlink"),
    h("p", "Little Fighter 2 and Airfix Dogfighter online, as if your friends were on your couch."),
    h("div.card", playerForm("welcome", h("button.primary.big", "Let's play"))),
  );
}

function hubs() {
  const { hubs: saved, keyed_hubs: keyed } = state.settings;
  const add = async (values, element) => {
    await call("hubs/add", values);
    element.reset();
    attempt(lookAtHubs);
  };
  const remove = async (address) => {
    const sure = await confirm(`Forget ${hubName(address)}?`, "To use it again you will need its address.", "Forget");
    if (sure) await call("hubs/remove", { address });
  };
  const one = (hub) =>
    h(
      "li",
      { key: hub },
      h("div.grow", h("span.name", hubName(hub)), h("p.hint", state.listings[hub]?.problem)),
      keyed.includes(hub) && h("span.tag", "key saved"),
      iconButton("close", `Forget ${hubName(hub)}`, () => remove(hub)),
    );
  return h(
    "section.card",
    { "aria-label": "Hubs" },
    h("h2", "Hubs"),
    h("p.hint", "A hub is a server that a community runs. Rooms there need nothing from your router."),
    saved.length > 0 && h("ul.list", saved.map(one)),
    form(
      "hub",
      add,
      field("Hub's address", input("address", { required: true, placeholder: "As its operator gave it" })),
      h(
        "div.row.bottom",
        field("Hub's key", input("key", { type: "password", placeholder: "Only if it wants one for hosting" })),
        h("button", "Add hub"),
      ),
    ),
  );
}

function alerts() {
  const change = (way, kind) => async (on) => {
    if (on && way === "notifications") await allowNotifications();
    if (on && way === "sounds") play(kind);
    await call("settings/alert", { way, kind, on });
  };
  const cell = (way, word, kind, label) =>
    h("td", toggle(`${word}: ${label}`, state.settings[way].includes(kind), change(way, kind), { hidden: true }));
  const row = ([kind, [label]]) =>
    h(
      "tr",
      h("th", { scope: "row" }, label),
      cell("sounds", "Sound", kind, label),
      cell("notifications", "Notification", kind, label),
    );
  const blocked = state.settings.notifications.length > 0 && window.Notification?.permission !== "granted";
  return h(
    "section.card",
    h("h2", "Alerts"),
    h(
      "table.alerts",
      h("thead", h("tr", h("td"), h("th", "Sound"), h("th", "Notification"))),
      h("tbody", Object.entries(ALERTS).map(row)),
    ),
    blocked && button(".small", "Let this browser show notifications", allowNotifications),
  );
}

function hosting() {
  const { host_address: address, host_bind: bind, host_port: port, usual_port: usual } = state.settings;
  const save = async (values) => {
    await call("settings/hosting", { ...values, port: values.port ? Number(values.port) : null });
    toast("Saved. It counts from your next room on.");
  };
  return h(
    "details.card",
    h("summary", h("h2", "Hosting on this computer")),
    form(
      "hosting",
      save,
      field(
        "Address that friends dial",
        input("address", { key: address, value: address, placeholder: "Automatic" }),
        "Your outside address or host name, if you have forwarded the ports yourself.",
      ),
      h(
        "div.fields",
        field("Listen only on", input("bind", { key: bind, value: bind, placeholder: "Every adapter" })),
        field(
          "Port",
          input("port", { key: port, type: "number", min: 0, max: 65535, value: port, placeholder: usual }),
        ),
      ),
      h("button", "Save"),
    ),
  );
}

async function quit() {
  const warning =
    state.room?.phase === "in"
      ? "You leave your room. If it is on this computer, it closes for everyone."
      : "To play again, start Couchlink again.";
  if (await confirm("Quit Couchlink?", warning, "Quit")) await call("app/quit").catch(() => {}); // it may not answer
}

export function view() {
  const { settings } = state;
  const themes = [
    ["auto", "As the system"],
    ["light", "Light"],
    ["dark", "Dark"],
  ];
  const onchange = ({ target }) => attempt(() => call("settings/theme", { theme: target.value }));
  return [
    h("div.row", h("h1.grow", "Settings"), button(".small", "Quit Couchlink", quit)),
    h(
      "div.pair",
      h(
        "div.stack",
        h(
          "section.card",
          h("h2", "You and your games"),
          playerForm("player", h("button", "Save"), () => toast("Saved.")),
        ),
        hubs(),
        hosting(),
      ),
      h(
        "div.stack",
        alerts(),
        h(
          "section.card",
          h("h2", "Other"),
          field("Look", select("theme", themes, settings.theme, { key: settings.theme, onchange })),
          toggle("Let Couchlink use LF2's memory", settings.game_memory, (on) => call("settings/memory", { on })),
          h("p.hint", "That gives you any seat on your usual keys, and full speed on a high ping. No file is changed."),
          settings.lobby_account &&
            button(".small", `Forget the lobby account ${settings.lobby_account}`, () =>
              call("settings/forget_account"),
            ),
        ),
      ),
    ),
    h("p.hint", `Couchlink ${settings.version}. All of this is kept in `, h("code", settings.file)),
  ];
}
