import { joinServer } from "./airfix.js";
import { chat, colourOf } from "./chat.js";
import { confirm } from "./dialogs.js";
import { h } from "./dom.js";
import { joinButtons } from "./entering.js";
import { call, state } from "./store.js";
import { button, count, field, form, input, problem, waiting } from "./widgets.js";

export const title = "Lobby";

const MAX_MEMBERS_SHOWN = 300;

export function step() {
  const { phase, announcements } = state.lobby;
  if (phase === "out") return "Type the address of your community's IRC channel, and press Connect.";
  if (phase !== "in") return "Wait a moment for the lobby.";
  return announcements.length ? "Join a game on offer, or say hello." : "Say hello, or host a room and announce it.";
}

// While connecting it is only hidden, so that what was typed is still there if that fails.
function entrance(hidden) {
  const { lobby_url: url, lobby_account: account } = state.settings;
  const saved = account ? "Saved; type it only to change it" : "";
  return [
    h("h1.unseen", "Lobby"),
    h(
      "section.card.door.c2.slim",
      { hidden },
      h("h2", "Find people to play with"),
      h("p.hint", "A lobby is an IRC channel. Chat there, and its members' games and invites become things to click."),
      form(
        "lobby",
        (values) => call("lobby/connect", values),
        field(
          "Channel address",
          input("url", { required: true, value: url, placeholder: "ircs://irc.example.org/airfix" }),
          "On some IRC networks, other members can see your computer's address.",
        ),
        h(
          "details",
          { open: Boolean(account) },
          h("summary", "Log in with an account"),
          h(
            "div.fields",
            field("Account", input("account", { value: account })),
            field("Password", input("password", { type: "password", placeholder: saved })),
          ),
        ),
        h("button.primary.big", "Connect"),
      ),
      problem(state.lobby.problem),
    ),
  ];
}

function offer({ nick, invite, server }) {
  const what = server
    ? `${server.name} · ${server.level} · ${server.players}/${server.max_players}`
    : "has a room open";
  const join = server ? button(".small.primary", "Join", () => joinServer(server)) : joinButtons(invite);
  return h(
    "li",
    { key: invite || server.address },
    h("div.grow", h("bdi.name", nick), h("p.hint", what)),
    nick !== state.lobby.nick && h("span.row", join),
  );
}

async function announceAirfix() {
  const warning = "Everyone in the channel is told this computer's address, so that they can join your game.";
  if (await confirm("Announce your Airfix game?", warning, "Announce")) await call("lobby/announce");
}

export function view() {
  const { lobby } = state;
  const leave = (label) => button(".small", label, () => call("lobby/leave"));
  if (lobby.phase === "out") return entrance(false);
  if (lobby.phase === "entering") {
    return [entrance(true), h("div.card.alone", waiting(`Connecting to ${lobby.server}…`), leave("Cancel"))];
  }
  const member = (nick) =>
    h("li", { key: nick }, h("bdi.who", { class: colourOf(nick) }, nick), nick === lobby.nick && h("span.tag", "you"));
  const more = lobby.members.length - MAX_MEMBERS_SHOWN;
  return [
    h("div.row", h("div.grow", h("h1", lobby.channel), h("p.hint", lobby.topic || lobby.server)), leave("Leave lobby")),
    lobby.phase === "away" && problem("The connection is lost. Couchlink keeps trying."),
    h(
      "div.with-side",
      chat("lobby", "Lobby chat"),
      h(
        "div.stack",
        h(
          "section.card",
          { "aria-label": "Games on offer" },
          h("h2", "Games on offer"),
          lobby.announcements.length
            ? h("ul.list", lobby.announcements.map(offer))
            : h("p.hint", "Nobody has announced one."),
          lobby.announcing
            ? button(".small", "Stop announcing", () => call("lobby/withdraw"))
            : button(".small", "Announce my Airfix game", announceAirfix),
        ),
        h(
          "section.card",
          { "aria-label": "Members" },
          h("h2", count(lobby.members.length, "member")),
          h("ul.members", lobby.members.slice(0, MAX_MEMBERS_SHOWN).map(member)),
          more > 0 && h("p.hint", `And ${more} more. Type /names to see all.`),
        ),
      ),
    ),
  ];
}
