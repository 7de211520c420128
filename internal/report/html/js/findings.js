// The search and the filters of the findings.

const FILTERS = ["q", "severity", "rule", "layer", "namespace", "in"];

class FindingsView {
  constructor() {
    this.form = one("#filters");
    this.groups = all(".group").map((card) => new FindingList(card));
    [this.waived, this.mended] = ["#waived", "#mended"].map((id) => all(id).map((card) => new FindingList(card)));
    if (!this.form) return;
    const changed = () => {
      history.replaceState(history.state, "", this.narrowed() ? fragmentOf(this.wanted()) : "#findings");
      this.draw();
    };
    this.form.addEventListener("input", changed);
    this.form.addEventListener("submit", (event) => event.preventDefault());
    // The event comes before the fields are cleared.
    this.form.addEventListener("reset", () => setTimeout(() => {
      changed();
      this.form.elements.q.focus();
    }));
    // A browser may have put back what the fields held before a reload.
    if (this.narrowed()) this.draw();
    this.form.addEventListener("focusin", () => this.groups.forEach((group) => group.prepare()), { once: true });
  }

  wanted() {
    const data = new FormData(this.form);
    return Object.fromEntries(FILTERS.map((name) => [name, data.getAll(name).join(",")]));
  }

  narrowed() {
    return Boolean(this.form) && Object.values(this.wanted()).some(Boolean);
  }

  narrow(params) {
    if (!this.form) return;
    for (const field of all("[name]", this.form)) {
      const value = params.get(field.name) ?? "";
      if (field.type === "checkbox") field.checked = value.split(",").includes(field.value);
      else field.value = value;
      if (field.selectedIndex < 0) field.selectedIndex = 0;
    }
    this.draw();
  }

  draw() {
    const want = this.wanted(), fits = (wanted, actual) => !wanted || wanted.split(",").includes(actual);
    let count = 0;
    for (const group of this.groups) {
      const { card } = group;
      // A word is looked for in a finding only if what its group has in common lacks it.
      const common = `${one("header", card).textContent} ${one(":scope > .mend", card)?.textContent ?? ""}`.toLowerCase();
      const words = wordsOf(want.q).filter((word) => !common.includes(word));
      const entries = !fits(want.rule, card.dataset.rule) || !fits(want.severity, card.dataset.severity) ? [] : group.entries.filter((entry) =>
        (!want.layer || group.item(entry).dataset.layer === want.layer) &&
        (!want.namespace || group.item(entry).dataset.namespace === want.namespace) &&
        (!want.in || isIn(group.item(entry), want.in)) && words.every((word) => group.text(entry).includes(word)));
      card.hidden = entries.length === 0;
      group.show(entries);
      count += entries.length;
    }
    one("#matches span").hidden = !this.narrowed();
    one("#matches b").textContent = number(count);
  }

  // about returns the findings, waived or not, on a workload and on the resource that it is a part of.
  about(name, environment) {
    const objects = [...new Set([name, name.replace(/ \(.*\)$/, "")])];
    return [...this.groups, ...this.waived].flatMap((list) => objects.flatMap((object) => list.on(object)).map((item) => ({ item, card: list.card })))
      .filter(({ item }) => !environment || isIn(item, environment));
  }
}

function isIn(item, environment) {
  return all(".tag.in", item).some((tag) => tag.textContent === environment);
}
