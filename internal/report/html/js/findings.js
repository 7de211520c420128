// The findings are in the page already. This takes them out, and puts back a page of those that match.

const FINDINGS_AT_ONCE = 5;
const FILTERS = ["q", "severity", "rule", "layer", "namespace", "in"];

class FindingsView {
  constructor() {
    this.form = one("#filters");
    this.groups = all(".group").map((card) => {
      const items = all(".found > li", card);
      one(".rest", card)?.remove();
      return { card, items, heading: `${one("header", card).textContent} ${one(":scope > .mend", card)?.textContent ?? ""}` };
    });
    this.texts = new Map();
    if (!this.form) return;
    const changed = () => {
      history.replaceState(null, "", this.narrowed() ? fragmentOf(this.wanted()) : "#findings");
      this.draw();
    };
    this.form.addEventListener("input", changed);
    this.form.addEventListener("submit", (event) => event.preventDefault());
    // The event comes before the fields are cleared.
    this.form.addEventListener("reset", () => setTimeout(() => {
      changed();
      this.form.elements.q.focus();
    }));
    this.draw();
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

  textOf(item, group) {
    if (!this.texts.has(item)) this.texts.set(item, `${group.heading} ${item.textContent}`.toLowerCase());
    return this.texts.get(item);
  }

  draw() {
    const want = this.wanted(), matches = matcher(want.q), fits = (wanted, actual) => !wanted || wanted === actual;
    let count = 0;
    for (const group of this.groups) {
      const { severity, rule } = group.card.dataset;
      const items = !fits(want.rule, rule) || (want.severity && !want.severity.split(",").includes(severity)) ? [] : group.items.filter((item) =>
        fits(want.layer, item.dataset.layer) && fits(want.namespace, item.dataset.namespace) &&
        (!want.in || isIn(item, want.in)) && (!want.q || matches(this.textOf(item, group))));
      group.card.hidden = items.length === 0;
      paged(one(".found", group.card), items, (item) => item, FINDINGS_AT_ONCE);
      count += items.length;
    }
    one("#matches span").hidden = !this.narrowed();
    one("#matches b").textContent = number(count);
  }

  // about returns the findings on a workload, and on the resource that it is a part of.
  about(name, environment) {
    this.byObject ??= Map.groupBy(this.groups.flatMap((group) => group.items.map((item) => ({ item, card: group.card }))),
      ({ item }) => item.firstElementChild.firstElementChild.textContent);
    return [...new Set([name, name.replace(/ \(.*\)$/, "")])].flatMap((object) => this.byObject.get(object) ?? [])
      .filter(({ item }) => !environment || isIn(item, environment));
  }
}

function isIn(item, environment) {
  return all(".tag.in", item).some((tag) => tag.textContent === environment);
}
