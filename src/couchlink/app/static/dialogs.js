// Questions that need an answer before anything else: yes or no, and where a game is.

import { h, patch } from "./dom.js";
import { icon } from "./icons.js";
import { call } from "./store.js";
import { problem } from "./widgets.js";

const MAX_SHOWN = 1000; // folders; the path can always be typed

/** `fill(show, answer)` draws the dialog. Resolves to the answer, or to undefined if it is closed. */
function ask(title, fill) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.setAttribute("aria-label", title);
  return new Promise((resolve) => {
    dialog.onclose = () => (dialog.remove(), resolve());
    fill(
      (...children) => patch(dialog, h("dialog", h("h2", title), children).children),
      (value) => (resolve(value), dialog.close()),
    );
    dialog.showModal();
  });
}

export function confirm(title, text, yes) {
  return ask(title, (show, answer) => {
    const cancel = h("button", { onclick: () => answer(false) }, "Cancel");
    show(h("p", text), h("div.row.end", cancel, h("button.primary", { onclick: () => answer(true) }, yes)));
  });
}

export function chooseProgram(game, program, start) {
  return ask(`Where is ${game}?`, (show, answer) => {
    let here = { path: "", places: [], folders: [], programs: [] };
    const entry = (name, label, onclick, props) => h("li", h("button.entry", { onclick, ...props }, icon(name), label));
    const draw = (trouble) =>
      show(
        h("p.hint", `Open the game's folder and choose ${program}.`),
        h(
          "div.row",
          here.places.map(([name, path]) => h("button.small", { onclick: () => open(path) }, name)),
        ),
        h("p.path", here.path),
        problem(trouble),
        h(
          "ul.folders",
          { key: here.path },
          here.parent !== here.path && entry("up", "Up one folder", () => open(here.parent)),
          here.programs.map(([name, path]) =>
            entry("play", name, () => answer(path), { class: name.toLowerCase() === program.toLowerCase() && "found" }),
          ),
          here.folders.slice(0, MAX_SHOWN).map(([name, path]) => entry("folder", name, () => open(path))),
          here.folders.length > MAX_SHOWN && h("li.hint", "There are more. Type or paste the path instead."),
        ),
        h("div.row.end", h("button", { onclick: () => answer() }, "Cancel")),
      );
    async function open(path) {
      try {
        here = await call("settings/browse", { path });
        draw();
        document.querySelector(".folders .found, .folders:not(:has(.found)) button")?.focus();
      } catch (error) {
        draw(error.message);
      }
    }
    draw();
    open(start);
  });
}
