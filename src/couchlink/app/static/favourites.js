// The addresses that the Airfix list asks, and the import of an ips.txt.

import { h } from "./dom.js";
import { call, state } from "./store.js";
import { attempt, button, count, form, iconButton, input, problem } from "./widgets.js";

const MAX_BYTES = 8 * 1024 * 1024;
const MAX_SHOWN = 200;
let imported = null;

// The bytes go as they are: the app knows the encodings that such lists come in.
function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}.`));
    reader.readAsDataURL(file);
  });
}

async function importFile(picker) {
  const [file] = picker.files;
  if (!file) return;
  try {
    if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than 8 MB, so it is not a list of addresses.`);
    imported = {
      name: file.name,
      ...(await call("airfix/import_list", { name: file.name, data: await base64(file) })),
    };
  } finally {
    picker.value = ""; // so that the same file can be chosen again
  }
}

function troubles(lines) {
  return (
    lines.length > 0 &&
    problem(
      h(
        "ul.troubles",
        lines.map((line) => h("li", line)),
      ),
    )
  );
}

export function favourites() {
  const { addresses, problems } = state.favourites;
  const add = async ({ address }, element) => {
    await call("airfix/add", { address });
    element.reset();
  };
  const chip = (address) =>
    h(
      "li.chip",
      { key: address },
      address,
      iconButton("close", `Forget ${address}`, () => call("airfix/remove", { address })),
    );
  return h(
    "section.card",
    { "aria-label": "Favourites" },
    h("h2", "Favourites"),
    form(
      "favourite",
      add,
      h(
        "div.row",
        input("address", { required: true, "aria-label": "Address", placeholder: "An address or a host name" }),
        h("button", "Add"),
        button("", "Import ips.txt", () => document.getElementById("ips").click()),
      ),
    ),
    h("input", { id: "ips", type: "file", hidden: true, onchange: ({ target }) => attempt(() => importFile(target)) }),
    imported && [
      h(
        "p",
        { role: "status" },
        `Added ${count(imported.added, "new address", "new addresses")} from ${imported.name}.`,
      ),
      troubles(imported.problems),
    ],
    troubles(problems),
    addresses.length > 0 &&
      h(
        "details",
        h("summary", count(addresses.length, "saved address", "saved addresses")),
        h("ul.row", addresses.slice(-MAX_SHOWN).reverse().map(chip)),
        addresses.length > MAX_SHOWN &&
          h("p.hint", `These are the newest ${MAX_SHOWN}. All are in ips.txt, beside the settings file.`),
      ),
  );
}
