// What is chosen lives in the fragment of the address, so that it can be linked to, and Back undoes it.

document.documentElement.classList.add("scripts");
const findings = new FindingsView();
const simulated = environmentCount > 0;
const map = simulated && new MapView(), workloads = simulated && new WorkloadsView(findings);
let env;

async function tell(failure, open) {
  map.choose(failure);
  one("#story").replaceChildren(...(failure ? [(await Story.load(env, failure, open)).draw()] : []));
}

async function enter(name, params) {
  const names = all("option", one("select.environment") ?? element("select")).map((option) => option.value), index = Math.max(names.indexOf(name), 0);
  if (env && (index === env.index || name === null)) return;
  env = await Environment.load(index);
  for (const select of all("select.environment")) select.selectedIndex = index;
  map.use(env);
  workloads.use(env);
  if (!params.has("target")) await tell(worstFailure());
  if (!params.has("workload")) await workloads.choose(workloads.telling());
}

function worstFailure() {
  return env.failures.find((failure) => !failure.everything) ?? env.failures[0];
}

// arrive brings a view before the eyes and the keyboard. Within a section's own list the focus stays, and the view
// is announced.
function arrive(section, view, clicked) {
  const heading = one("h3", view), stays = clicked && section.contains(clicked) && !view.contains(clicked);
  if (stays) {
    one("[role=status]", section).textContent = `${heading?.textContent}. ${one(".headline", view)?.textContent}`;
    if (view.getBoundingClientRect().top > innerHeight - 160) one("header", view)?.scrollIntoView({ block: "center" });
    return;
  }
  const crowded = heading && view.getBoundingClientRect().top - section.getBoundingClientRect().top > innerHeight * 0.55;
  (crowded ? view : section).scrollIntoView();
  heading?.focus({ preventScroll: true });
}

function reveal(anchor) {
  if (anchor.matches(".group[hidden]")) findings.narrow(new URLSearchParams());
  if (anchor.matches("details")) anchor.open = true;
  anchor.scrollIntoView();
  one("summary, [tabindex='-1']:is(h2, h3)", anchor.matches(".group, details, #findings") ? anchor : element("p"))?.focus({ preventScroll: true });
}

async function route(hash, clicked) {
  const params = new URLSearchParams(hash.slice(1)), fresh = !env;
  if (simulated) await enter(params.get("env"), params);
  if (FILTERS.some((name) => params.has(name))) {
    findings.narrow(params);
    one("#findings").scrollIntoView();
  }
  const anchor = document.getElementById(hash.slice(1));
  if (anchor && (fresh || anchor.matches(".group, details, #findings"))) reveal(anchor);
  if (!simulated) return;
  warnOfUnknown(one("#no-failure"), null);
  warnOfUnknown(one("#no-workload"), null);
  if (params.has("standing")) {
    workloads.narrow(params.get("standing"));
    await workloads.choose(workloads.listed[0]);
    one("#workloads").scrollIntoView();
    workloads.standing.focus({ preventScroll: true });
  }
  if (params.has("workload")) {
    const name = params.get("workload"), exact = env.workloads.indexOf(name);
    const id = exact >= 0 ? exact : env.workloads.findIndex((other) => other.startsWith(`${name} (`));
    warnOfUnknown(one("#no-workload"), id < 0 ? name : null);
    const within = one("#workload").contains(clicked);
    await workloads.choose(id < 0 ? undefined : id);
    arrive(one("#workloads"), one("#workload"), within ? null : clicked);
  }
  if (params.has("target")) {
    const failure = env.failure(params.get("target"), params.get("mode"));
    warnOfUnknown(one("#no-failure"), failure ? null : params.get("target"));
    const inList = one("#map").contains(clicked);
    await tell(failure, params.get("open"));
    arrive(one("#map"), one("#story"), inList ? one("#areas") : null);
    // Choosing a zone among drained nodes draws the map anew, without the link that had the focus.
    if (inList && !clicked.isConnected) one("#map [data-target][aria-current]")?.focus({ preventScroll: true });
  } else if (params.has("env") && params.size === 1 && !clicked?.matches("select")) {
    one("#map").scrollIntoView();
  } else if (!hash && !fresh) {
    await tell(worstFailure());
    findings.narrow(params);
  }
}

// Routes run one after another, so that a slow one cannot overwrite the next. aria-busy is set meanwhile.
let routes = Promise.resolve(), waiting = 0;
function follow(clicked = null) {
  const { hash } = location, main = one("main");
  waiting++;
  main.setAttribute("aria-busy", true);
  routes = routes.then(() => route(hash, clicked)).catch(reportError).then(() => main.setAttribute("aria-busy", --waiting > 0));
}

function go(hash, clicked) {
  if (hash !== location.hash) history.pushState(null, "", hash);
  follow(clicked);
}

addEventListener("hashchange", () => follow());
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || !(link.hash.includes("=") || link.hash === location.hash)) return;
  if (link.hash.includes("=")) event.preventDefault();
  go(link.hash, link);
});
for (const select of all("select.environment")) select.addEventListener("change", () => go(fragmentOf({ env: select.value }), select));
for (const button of all("#modes button")) {
  button.addEventListener("click", () => {
    const ofNode = (failure) => failure?.target.startsWith("node/");
    const failure = ofNode(map.chosen) ? env.failure(map.chosen.target, button.value) : env.failures.find((f) => ofNode(f) && f.mode === button.value);
    if (failure) go(fragmentOf(env.failureLink(failure)), button);
  });
}
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select") || !findings.form) return;
  event.preventDefault();
  findings.form.elements.q.focus();
});

const theme = one("#theme");
theme.setAttribute("aria-pressed", matchMedia("(prefers-color-scheme: dark)").matches);
theme.addEventListener("click", () => {
  const dark = theme.getAttribute("aria-pressed") !== "true";
  theme.setAttribute("aria-pressed", dark);
  document.documentElement.dataset.theme = dark ? "dark" : "light";
});

// Paper has no buttons, so it gets this many of each list, and what is folded away is opened.
const MOST_ON_PAPER = 200;
addEventListener("beforeprint", () => {
  for (const list of all(".found, .rows, .outages, #areas")) pagers.get(list)?.(MOST_ON_PAPER);
  const folded = all("#findings details:not([open]), #room details:not([open])");
  for (const fold of folded) fold.open = true;
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
});

follow();
