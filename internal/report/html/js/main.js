// What is chosen lives in the fragment of the address, so that it can be linked to, and Back undoes it.
// A visit is one fragment, with the link or control that led to it, and whether Back or Forward did.

document.documentElement.classList.add("scripts");
const findings = new FindingsView();
const simulated = environmentCount > 0;
const map = simulated && new MapView(), workloads = simulated && new WorkloadsView(findings);
let env;

async function tell(failure, open) {
  map.choose(failure);
  if (failure) warnOfUnknown(one("#no-failure"), null);
  one("#story").replaceChildren(...(failure ? [(await Story.load(env, failure, open)).draw()] : []));
  map.trimLegend();
}

const worstFailure = () => env.failures.find((failure) => !failure.everything) ?? env.failures[0];

async function visitEnvironment({ params }) {
  const selects = all("select.environment"), names = [...(selects[0]?.options ?? [])].map((option) => option.value);
  const index = params.has("env") ? Math.max(names.indexOf(params.get("env")), 0) : env?.index ?? 0;
  if (index === env?.index) return;
  env = await Environment.load(index);
  for (const select of selects) select.selectedIndex = index;
  map.use(env);
  workloads.use(env);
  if (!params.has("target")) await tell(worstFailure());
  if (!params.has("workload")) await workloads.choose(workloads.telling());
}

// arrive brings a view before the eyes and the keyboard. The focus stays in the section's own list, where the view
// is announced instead.
function arrive(section, view, fromList) {
  const heading = one("h3", view), top = view.getBoundingClientRect().top;
  if (fromList) {
    one("[role=status]", section).textContent = `${heading?.textContent}. ${one(".headline", view)?.textContent}`;
    if (top > innerHeight - 160) one("header", view)?.scrollIntoView({ block: "center" });
    return;
  }
  (heading && top - section.getBoundingClientRect().top > innerHeight * 0.55 ? view : section).scrollIntoView();
  heading?.focus({ preventScroll: true });
}

async function visitFailure({ params, clicked, returning }) {
  const failure = env.failure(params.get("target"), params.get("mode")), fromList = one("#map").contains(clicked);
  warnOfUnknown(one("#no-failure"), failure ? null : params.get("target"));
  if (!returning || failure !== map.chosen) await tell(failure, params.get("open"));
  if (!returning) arrive(one("#map"), one("#story"), fromList);
  // Choosing a zone among drained nodes draws the map anew, without the link that had the focus.
  if (fromList && !clicked.isConnected) one("#map [data-target][aria-current]")?.focus({ preventScroll: true });
}

async function visitWorkload({ params, clicked, returning }) {
  // An operator's resource stands for its first part.
  const name = params.get("workload"), exact = env.workloads.indexOf(name);
  const id = exact >= 0 ? exact : env.workloads.findIndex((other) => other.startsWith(`${name} (`));
  warnOfUnknown(one("#no-workload"), id < 0 ? name : null);
  if (!returning || id !== workloads.chosen) await workloads.choose(id < 0 ? undefined : id);
  if (!returning) arrive(one("#workloads"), one("#workload"), one("#choices").contains(clicked));
}

async function visitStanding({ params, returning }) {
  workloads.narrow(params.get("standing"));
  await workloads.choose(workloads.listed[0]);
  if (returning) return;
  one("#workloads").scrollIntoView();
  workloads.standing.focus({ preventScroll: true });
}

// visitAnchor does what the browser could not, as the place was hidden, folded or not yet laid out.
function visitAnchor(anchor) {
  if (anchor.matches(".group[hidden]")) findings.narrow(new URLSearchParams());
  if (anchor.matches("details")) anchor.open = true;
  anchor.scrollIntoView();
  one(":scope > summary, :scope > h2[tabindex], :scope > header > h3[tabindex]", anchor)?.focus({ preventScroll: true });
}

async function route(visit) {
  const { params, hash, clicked, returning } = visit, anchor = document.getElementById(hash.slice(1));
  if (simulated) await visitEnvironment(visit);
  const filtered = FILTERS.some((name) => params.has(name));
  if (filtered || (returning && !hash)) findings.narrow(params);
  if (filtered && !returning) one("#findings").scrollIntoView();
  if (anchor && !returning) visitAnchor(anchor);
  if (!simulated) return;
  if (params.has("standing")) await visitStanding(visit);
  if (params.has("workload")) await visitWorkload(visit);
  if (params.has("target")) await visitFailure(visit);
  if (params.has("env") && params.size === 1 && !returning && !clicked?.matches("select")) one("#map").scrollIntoView();
  if (returning && !hash && map.chosen !== worstFailure()) await tell(worstFailure());
}

// Visits run one after another, so that a slow one cannot overwrite the next. The page is aria-busy meanwhile.
let visits = Promise.resolve(), waiting = 0;
function follow({ clicked = null, returning = false }) {
  const { hash } = location, main = one("main"), visit = { hash, params: new URLSearchParams(hash.slice(1)), clicked, returning };
  history.replaceState("visited", "");
  waiting++;
  main.setAttribute("aria-busy", true);
  visits = visits.then(() => route(visit)).catch(reportError).then(() => main.setAttribute("aria-busy", --waiting > 0));
}

function go(hash, clicked) {
  if (hash !== location.hash) history.pushState(null, "", hash);
  follow({ clicked });
}

// On a return the browser puts the scroll position back by itself.
addEventListener("hashchange", () => follow({ returning: history.state === "visited" }));
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  // The browser follows a link to an anchor, but says nothing if that is where it was.
  if (link.hash.includes("=")) event.preventDefault();
  if (link.hash.includes("=") || link.hash === location.hash) go(link.hash, link);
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

follow({});
