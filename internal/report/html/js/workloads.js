// A list to choose a workload from, and all that is known of the chosen one.

const CHOICES_AT_ONCE = innerWidth < 640 ? 4 : 12;
const PODS_AT_ONCE = 8;

class WorkloadsView {
  constructor(findings) {
    Object.assign(this, { findings, search: one("#workload-search"), standing: one("#standing") });
    for (const field of [this.search, this.standing]) field.addEventListener("input", () => this.list());
  }

  use(env) {
    const rank = (verdict) => (verdict.tone ? TONES.indexOf(verdict.tone) : TONES.length), ranks = env.standings.map((at) => rank(env.verdicts[at]));
    Object.assign(this, { env, chosen: undefined });
    this.ids = [...env.workloads.keys()].filter((id) => !env.verdict(id).outside).sort((a, b) => ranks[a] - ranks[b]);
    const verdicts = env.verdicts.filter((verdict) => verdict.tone).sort((a, b) => rank(a) - rank(b));
    this.standing.replaceChildren(this.standing.options[0], ...verdicts.map((verdict) => new Option(verdict.words, verdict.tone)));
    this.narrow("");
  }

  // telling is the workload to show before anyone chooses: of those that can stop, the one with the most ties.
  telling() {
    const { env } = this, frail = this.ids.filter((id) => ["headless", "stuck", "outage"].includes(env.verdict(id).tone));
    const clients = (id) => env.provides[id].reduce((sum, provider) => sum + provider.clients.length, 0);
    const ties = (id) => (1 + Math.min(clients(id), 3)) * (1 + Math.min(env.needs[id].length, 3));
    return (frail.length > 0 ? frail : this.ids).reduce((best, id) => (best === undefined || ties(id) > ties(best) ? id : best), undefined);
  }

  narrow(standing) {
    this.search.value = "";
    this.standing.value = standing;
    if (this.standing.selectedIndex < 0) this.standing.selectedIndex = 0;
    this.list();
  }

  list() {
    const { env } = this, matches = matcher(this.search.value), tone = this.standing.value;
    this.listed = this.ids.filter((id) => (!tone || env.verdict(id).tone === tone) && matches(env.workloads[id].toLowerCase()));
    paged(one("#choices"), this.listed, (id) => {
      const link = stamp("choice", { mark: env.verdict(id).tone, name: nameOf(env.workloads[id]) });
      link.dataset.id = id;
      markCurrent([link], () => id === this.chosen);
      return Object.assign(link, { href: fragmentOf(env.workloadLink(id)), title: env.verdict(id).words });
    }, CHOICES_AT_ONCE);
    one("#no-choices").hidden = this.listed.length > 0;
  }

  async choose(id) {
    const { env } = this;
    this.chosen = id;
    markCurrent(all("#choices a"), (link) => Number(link.dataset.id) === id);
    if (id === undefined) return one("#workload").replaceChildren();
    warnOfUnknown(one("#no-workload"), null);
    const detail = await env.detail(id), verdict = env.verdict(id);
    const card = stamp("chosen", {
      name: nameOf(env.workloads[id]), mark: verdict.tone, verdict: verdict.words, unknowns: detail.unknowns.map((text) => stamp("unsure", { text })),
      hurts: detail.hurts.map((hurt) => this.hurt(id, hurt)), moreHurts: detail.moreHurts && number(detail.moreHurts),
      findings: this.findings.about(env.workloads[id], env.environment).map(briefFinding),
    });
    // Nothing was asked about a workload of another namespace, so nothing is known to be well with it.
    one(".facts", card).hidden = Boolean(verdict.outside);
    paged(one(".pods", card), [...detail.pods.keys()], (at) => this.pod(detail.pods[at], env.places[detail.nodes[at]]), PODS_AT_ONCE);
    new Graph(env, id, detail, one(".graph", card));
    one("#workload").replaceChildren(card);
  }

  hurt(id, { failure: at, tone, text }) {
    const failure = this.env.failures[at], item = stamp("hurt", { mark: tone, when: failure.when, text });
    one("a", item).href = fragmentOf(this.env.failureLink(failure, this.env.workloads[id]));
    return item;
  }

  pod(name, place) {
    const item = stamp("pod", { name, node: place?.name }), failure = this.env.failure(place?.target, "crash");
    if (failure) one("a", item).href = fragmentOf(this.env.failureLink(failure));
    return item;
  }
}

// briefFinding copies each part from the finding, or else from its group.
function briefFinding({ item, card }) {
  const copy = (own, shared) => (one(own, item) ?? one(shared, card))?.cloneNode(true) ?? "";
  return element("li", "", element("p", "", copy(".severity", "header .severity"), " ", copy(".rule", "header .rule")),
    one(".message", item).cloneNode(true), copy(".mend", ":scope > .mend"));
}
