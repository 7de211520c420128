// Light and dark, and paper.

const theme = one("#theme");
theme.setAttribute("aria-pressed", matchMedia("(prefers-color-scheme: dark)").matches);
theme.addEventListener("click", () => {
  const dark = theme.getAttribute("aria-pressed") !== "true";
  theme.setAttribute("aria-pressed", dark);
  document.documentElement.dataset.theme = dark ? "dark" : "light";
});

// Paper has no buttons, so it gets this many of each list, and what is folded away is opened.
const MOST_ON_PAPER = 200, BOXES_ON_PAPER = 12;
addEventListener("beforeprint", () => {
  for (const list of all(".found, .rows, .outages, #areas")) pagers.get(list)?.(MOST_ON_PAPER);
  for (const list of all(".column > ul")) pagers.get(list)?.(BOXES_ON_PAPER);
  const folded = all(":is(#findings, #room, #rules) details:not([open])");
  for (const fold of folded) fold.open = true;
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
});
