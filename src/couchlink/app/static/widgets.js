// Forms, buttons and messages that every view uses.

import { h } from "./dom.js";
import { icon } from "./icons.js";
import { redraw } from "./store.js";

const TOAST_MS = 6000;
const MAX_TOASTS = 3;
const problems = new Map(); // by form
const sending = new Set();
let toasts = [];
let toastCount = 0;
let copied = null;

export function toast(text, { bad = false, onclick } = {}) {
  const id = ++toastCount;
  toasts = [...toasts.filter((each) => each.text !== text), { id, text, bad, onclick }].slice(-MAX_TOASTS);
  setTimeout(() => dropToast(id), bad ? 3 * TOAST_MS : TOAST_MS);
  redraw();
}

function dropToast(id) {
  toasts = toasts.filter((each) => each.id !== id);
  redraw();
}

export function toastList() {
  const one = ({ id, text, bad, onclick }) =>
    h("button.toast", { key: id, class: bad && "bad", onclick: () => (dropToast(id), onclick?.()) }, text);
  return h("div.toasts", { "aria-live": "polite" }, toasts.map(one));
}

/** Runs the work, and shows why if it fails. Resolves to whether it worked. */
export async function attempt(work) {
  try {
    await work();
    return true;
  } catch (error) {
    toast(error.message, { bad: true });
    return false;
  } finally {
    redraw();
  }
}

/** `spec` is the button's classes, as in ".primary.small". */
export function button(spec, label, work, props = {}) {
  return h(`button${spec}`, { type: "button", onclick: () => attempt(work), ...props }, label);
}

export function iconButton(name, label, work, props = {}) {
  return button(".plain", icon(name), work, { title: label, "aria-label": label, ...props });
}

export function copyButton(spec, label, text) {
  const copy = async () => {
    await navigator.clipboard.writeText(text).catch(() => {
      throw new Error("The browser would not copy it. Select the text and press Ctrl+C.");
    });
    copied = text;
    setTimeout(() => ((copied = null), redraw()), 2000);
  };
  return button(spec, copied === text ? [icon("check"), "Copied"] : [icon("copy"), label], copy);
}

/** A form that keeps what was typed when `submit` throws, and shows why beneath it. */
export function form(name, submit, ...children) {
  const onsubmit = async (event) => {
    event.preventDefault();
    if (sending.has(name)) return;
    sending.add(name);
    problems.delete(name);
    try {
      await submit(Object.fromEntries(new FormData(event.target, event.submitter)), event.target);
    } catch (error) {
      problems.set(name, error.message);
    }
    sending.delete(name);
    redraw();
  };
  const oninput = () => problems.delete(name) && redraw();
  return h("form", { key: name, autocomplete: "off", onsubmit, oninput }, children, problem(problems.get(name)));
}

export function field(label, control, hint) {
  return h("div.field", h("label", h("span.label", label), control), hint && h("p.hint", hint));
}

export function input(name, props = {}) {
  return h("input", { name, type: "text", spellcheck: "false", ...props });
}

/** `options` are [value, label] pairs. */
export function select(name, options, chosen, props = {}) {
  const option = ([value, label]) => h("option", { key: value, value, selected: value === chosen }, label);
  return h("select", { name, ...props }, options.map(option));
}

/** A switch that springs back if `change` throws. */
export function toggle(label, on, change, { hidden = false } = {}) {
  const onchange = async ({ target }) => {
    const wanted = target.checked;
    if (!(await attempt(() => change(wanted)))) target.checked = !wanted;
  };
  const box = h("input", { type: "checkbox", role: "switch", checked: on, onchange });
  return h("label.toggle", box, h("span", { class: hidden && "unseen" }, label));
}

export function problem(text, ...more) {
  return text && h("div.problem", { role: "alert" }, icon("warning"), h("div", text), more);
}

export function empty(name, title, ...more) {
  return h("div.empty", icon(name), h("h3", title), more);
}

export function waiting(text) {
  return h("div.empty", { role: "status" }, h("span.spinner"), h("h3", text));
}

export function count(number, thing, things = `${thing}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? thing : things}`;
}

export function pingText(ms) {
  if (ms == null) return h("span.ping.poor", "not heard");
  return h("span.ping", { class: ms < 130 ? "good" : ms < 260 ? "fair" : "poor" }, `${Math.round(ms)} ms`);
}
