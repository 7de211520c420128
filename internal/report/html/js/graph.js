// The graph around a workload: two steps of what needs it on the left, and of what it needs on the right.
// The boxes are lists, which screen readers and phones take as they are. The wires are drawn over the gaps.

const BOXES_AT_ONCE = 6;
const MEMBERS_AT_ONCE = 3;

class Graph {
  constructor(env, id, detail, root) {
    Object.assign(this, { env, root });
    // A vertex has edges to those of the column nearer the middle. Its box is set once it is drawn.
    const centre = { workload: id, edges: [], note: detail.ready };
    const clients = this.clientsOf([centre], new Set([id])), needs = this.needsOf([centre], new Set());
    const farClients = this.clientsOf(clients, new Set([id, ...clients.map((v) => v.workload)]));
    const farNeeds = this.needsOf(needs, new Set(needs.map((v) => v.provider)));
    this.columns = [farClients, clients, [centre], needs, farNeeds];
    all(".column", root).forEach((column, at) => {
      column.hidden = column.matches(".far") && this.columns[at].length === 0;
      paged(one("ul", column), this.columns[at], (vertex) => (vertex.box = this.box(vertex, vertex === centre)), BOXES_AT_ONCE, 20);
    });
    root.addEventListener("paged", () => this.wire());
    new ResizeObserver(() => this.wire()).observe(root);
  }

  clientsOf(inner, seen) {
    const found = new Map();
    for (const to of inner) {
      for (const { workload, provider, link } of this.env.provides[to.workload].flatMap((p) => p.clients)) {
        if (seen.has(workload)) continue;
        if (!found.has(workload)) found.set(workload, { workload, edges: [], note: `${provider.name}, ${link.words}` });
        found.get(workload).edges.push({ to, link });
      }
    }
    return [...found.values()];
  }

  needsOf(inner, seen) {
    const found = new Map();
    for (const to of inner) {
      for (const { provider, link } of (to.provider ? to.provider.backends ?? [] : [to.workload]).flatMap((id) => this.env.needs[id])) {
        if (seen.has(provider)) continue;
        if (!found.has(provider)) found.set(provider, { provider, edges: [], note: link.words });
        found.get(provider).edges.push({ to, link });
      }
    }
    return [...found.values()];
  }

  workload(id, isCentre) {
    const parts = [element("i", `mark ${this.env.verdict(id).tone}`), element("span", "", ...nameOf(this.env.workloads[id]))];
    const made = isCentre ? element("b", "", ...parts) : linkTo(this.env.workloadLink(id), ...parts);
    return Object.assign(made, { className: "member", title: this.env.verdict(id).words });
  }

  place(at) {
    const place = this.env.places[at], failure = this.env.failure(place.target, "crash");
    const made = failure ? linkTo(this.env.failureLink(failure), place.target) : element("span", "", place.target);
    return Object.assign(made, { className: "member" });
  }

  box({ workload, provider, note }, isCentre) {
    if (!provider) {
      const box = stamp("box", { title: [this.workload(workload, isCentre)], note });
      box.classList.toggle("centre", isCentre);
      return box;
    }
    const members = [...(provider.backends ?? []).map((id) => () => this.workload(id)), ...(provider.places ?? []).map((at) => () => this.place(at))];
    const box = stamp("box", { title: [element("b", "", provider.name)], note }), list = one("[data-slot=members]", box);
    list.hidden = members.length === 0;
    paged(list, members, (draw) => draw(), MEMBERS_AT_ONCE);
    box.classList.toggle("blind", Boolean(provider.blind));
    return Object.assign(box, { title: provider.without });
  }

  // wire draws an arrow from each box to what it needs, dashed if the need is only inferred.
  wire() {
    const svg = one("svg", this.root), origin = this.root.getBoundingClientRect(), paths = [];
    this.columns.forEach((column, at) => {
      for (const vertex of column.filter((v) => v.box)) {
        for (const { to, link } of vertex.edges.filter((edge) => edge.to.box)) {
          const [from, into] = (at < 2 ? [vertex, to] : [to, vertex]).map((v) => v.box.getBoundingClientRect());
          if (from.right >= into.left) continue; // the columns are stacked, or one is hidden
          const x1 = from.right - origin.left, y1 = from.top + from.height / 2 - origin.top;
          const x2 = into.left - origin.left - 1, y2 = into.top + into.height / 2 - origin.top, bend = (x1 + x2 - 8) / 2;
          for (const [d, dashed] of [[`M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2 - 8} ${y2}H${x2}`, link.inferred], [`M${x2 - 5} ${y2 - 4}l5 4l-5 4`]]) {
            const path = document.createElementNS(svg.namespaceURI, "path");
            path.setAttribute("d", d);
            path.classList.toggle("inferred", Boolean(dashed));
            if (from.width > 0) paths.push(path);
          }
        }
      }
    });
    svg.replaceChildren(...paths);
  }
}
