// Describes the page as plain objects, and changes only what differs, so that focus and typed text survive.
// A string only ever becomes a text node or an attribute's value: nothing here reads markup.

const SVG_TAGS = new Set(["svg", "path"]);

/** h("button.primary", {onclick}, "Host"). Children may be nested lists; null, false and "" are left out. */
export function h(spec, ...rest) {
  const hasProps = rest[0]?.constructor === Object && !rest[0].spec;
  const props = hasProps ? rest.shift() : {};
  const children = rest.flat(Infinity).filter((child) => child || child === 0);
  return { spec, props, children };
}

/** Makes the element's children match. Those without a `key` are matched by their spec, in order. */
export function patch(parent, children) {
  const old = new Map([...parent.childNodes].map((node) => [node.key, node]));
  const seen = new Map();
  const nodes = children.map((child) => {
    const name = child.spec ? `${child.spec} ${child.props.key ?? ""}` : "text";
    seen.set(name, (seen.get(name) ?? 0) + 1);
    const key = `${seen.get(name)} ${name}`;
    const node = old.get(key) ?? create(child);
    old.delete(key);
    node.key = key;
    update(node, child);
    return node;
  });
  for (const node of old.values()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function create(child) {
  if (!child.spec) return document.createTextNode("");
  const [tag] = child.spec.split(".");
  return SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
}

function update(node, child) {
  if (node.shown === child) return;
  const before = node.shown?.props ?? {};
  node.shown = child;
  if (!child.spec) {
    node.data = child;
    return;
  }
  const classes = [...child.spec.split(".").slice(1), child.props.class].filter(Boolean).join(" ");
  if (classes !== (node.getAttribute("class") ?? "")) node.setAttribute("class", classes);
  for (const name of Object.keys({ ...before, ...child.props })) {
    const value = child.props[name];
    if (value === before[name] || name === "key" || name === "class") continue;
    if (name.startsWith("on") || name === "checked") node[name] = value ?? null;
    else if (value == null || (value === false && !name.startsWith("aria-"))) node.removeAttribute(name);
    else node.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  patch(node, child.children);
}
