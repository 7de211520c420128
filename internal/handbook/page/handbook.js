// Filters for long tables, and buttons that copy commands. Every page reads well without them.
"use strict";

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

for (const frame of document.querySelectorAll(".table")) {
  const columns = [...frame.querySelectorAll("th")].map((cell) => cell.textContent);
  for (const cell of frame.querySelectorAll("td")) cell.dataset.column = columns[cell.cellIndex];
  frame.classList.add("labelled");
}

const search = document.querySelector("form[role=search]");
const onSearchPage = new URL(search.action).pathname === location.pathname;

function addFilter(frame, query) {
  const rows = [...frame.querySelectorAll("tbody tr")];
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
  const input = make("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter the table", value: query });
  const count = make("span", { role: "status" });
  const apply = () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    rows.forEach((row, i) => (row.hidden = !words.every((word) => texts[i].includes(word))));
    count.textContent = words.length ? `${rows.filter((row) => !row.hidden).length} of ${rows.length}` : `${rows.length} rows`;
  };
  input.addEventListener("input", apply);
  const bar = make("div", { className: "filter" });
  bar.append(input, count);
  frame.before(bar);
  apply();
  return input;
}

if (onSearchPage) addFilter(document.querySelector(".table"), new URLSearchParams(location.search).get("q") ?? "").focus();
else for (const frame of document.querySelectorAll(".table.long")) addFilter(frame, "");

for (const commands of document.querySelectorAll("pre.commands")) {
  const frame = make("div", { className: "copyable" });
  const button = make("button", { type: "button", textContent: "Copy" });
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(commands);
    try {
      await navigator.clipboard.writeText(commands.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  commands.before(frame);
  frame.append(commands, button);
}

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.elements.q.focus();
});
