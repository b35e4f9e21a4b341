// @ts-check
"use strict";

/**
 * These mirror html_rows.go.
 * @typedef {{mark: string, name: string, expected?: string, actual?: string, note?: string}} Change
 * @typedef {{label: string, text: string, caution?: string, command?: string}} Line
 * @typedef {{target: number, address: string, about?: string, source?: string, status: string,
 *   severity?: string, changes?: Change[], lines?: Line[], suppressed?: Line[], remedy?: Line[]}} Row
 */

const pageSize = 100;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Row[]} */
const rows = JSON.parse(byId("data").textContent ?? "");
const search = /** @type {HTMLInputElement} */ (byId("search"));
const target = /** @type {HTMLSelectElement} */ (byId("target"));
const targetNames = Array.from(target.options, (option) => option.textContent ?? "").slice(1);
const severityButtons = Array.from(document.querySelectorAll("[data-severity]"));

/** @type {Record<string, (row: Row) => boolean>} */
const views = {
  "Drifted": (row) => row.severity !== undefined,
  "Not checked": (row) => row.status === "NOT_CHECKED",
  "Suppressed": (row) => row.suppressed !== undefined,
  "In sync": (row) => row.status === "IN_SYNC",
  "All": () => true,
};
let view = rows.some(views.Drifted) ? "Drifted" : "All";
let severity = "";
/** @type {Row[]} */
let matches = [];
/** @type {string[]} */
const haystacks = [];

/**
 * The only way that text enters the page: a string becomes a text node.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string | undefined)} children
 */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @param {Change[]} changes */
function drawChanges(changes) {
  const table = element("table", "", element("tr", "", ...["Attribute", "Expected", "Actual"].map((name) => element("th", "", name))));
  /** @type {(className: string, text?: string) => HTMLElement} */
  const side = (className, text) => element("td", text ? className : "muted", text ?? "absent");
  for (const change of changes) {
    const isBare = !change.expected && !change.actual;
    const sides = isBare ? [element("td", ""), element("td", "")] : [side("expected", change.expected), side("actual", change.actual)];
    table.append(element("tr", "", element("td", "", `${change.mark} ${change.name}`), ...sides));
    if (change.note) {
      const note = element("td", "", change.note);
      note.setAttribute("colspan", "3");
      table.append(element("tr", "", note));
    }
  }
  return table;
}

/** @param {Line[]} lines */
function drawLines(lines) {
  const list = element("dl", "");
  for (const { label, text, caution, command } of lines) {
    list.append(element("dt", "", label), element("dd", "", text, caution && element("p", "caution", caution), command && element("pre", "", command)));
  }
  return list;
}

/**
 * @param {string} title
 * @param {Line[]} lines
 * @param {boolean} isOpen
 */
function drawFold(title, lines, isOpen) {
  const fold = element("details", "", element("summary", "", title), drawLines(lines));
  fold.toggleAttribute("open", isOpen);
  return fold;
}

/** @param {Row} row */
function drawRow(row) {
  const status = row.status.toLowerCase().replace("_", " ");
  return element("article", "row",
    element("header", "",
      element("span", `badge ${row.severity ?? row.status}`, row.severity ?? status),
      element("code", "address", row.address),
      row.severity && element("span", row.status === "DELETED" ? "failed" : "muted", status),
      row.about && element("code", "muted", row.about),
      element("span", "where muted", targetNames[row.target], row.source && ` · ${row.source}`)),
    row.changes && drawChanges(row.changes),
    row.lines && drawLines(row.lines),
    (row.remedy || row.suppressed) && element("div", "folds",
      row.remedy && drawFold("How to revert or accept", row.remedy, false),
      row.suppressed && drawFold(`${row.suppressed.length} suppressed`, row.suppressed, view === "Suppressed")));
}

/** @param {Row} row */
function haystack(row) {
  const parts = [...(row.changes ?? []), ...(row.lines ?? []), ...(row.suppressed ?? [])].flatMap(Object.values);
  return [targetNames[row.target], row.address, row.about, row.source, row.status, row.severity, ...parts].join("\n").toLowerCase().normalize();
}

function showMore() {
  const list = byId("rows");
  list.append(...matches.slice(list.children.length, list.children.length + pageSize).map(drawRow));
  byId("shown").textContent = matches.length ? `Showing ${list.children.length} of ${matches.length}` : "No resource matches these filters.";
  byId("more").hidden = list.children.length === matches.length;
}

function update() {
  const words = search.value.toLowerCase().normalize().split(/\s+/).filter(Boolean);
  const found = rows.filter((row, i) =>
    (target.selectedIndex === 0 || row.target === target.selectedIndex - 1) &&
    (!severity || row.severity === severity) &&
    words.every((word) => (haystacks[i] ??= haystack(row)).includes(word)));
  for (const button of byId("views").children) {
    const name = button.getAttribute("data-view") ?? "";
    button.replaceChildren(name, element("span", "", String(found.filter(views[name]).length)));
    button.setAttribute("aria-pressed", String(name === view));
  }
  for (const button of severityButtons) {
    button.setAttribute("aria-pressed", String(button.getAttribute("data-severity") === severity));
  }
  matches = found.filter(views[view]);
  byId("rows").replaceChildren();
  showMore();
}

for (const name of Object.keys(views)) {
  const button = element("button", "");
  button.setAttribute("data-view", name);
  button.addEventListener("click", () => {
    [view, severity] = [name, ""];
    update();
  });
  byId("views").append(button);
}
for (const button of severityButtons) {
  button.addEventListener("click", () => {
    const chosen = button.getAttribute("data-severity") ?? "";
    [view, severity] = ["Drifted", chosen === severity ? "" : chosen];
    update();
  });
}
search.addEventListener("input", update);
target.addEventListener("change", update);
byId("more").addEventListener("click", showMore);
byId("filters").hidden = false;
update();
