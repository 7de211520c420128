// The story of one failure: a row for each workload, with its timeline, causes and steps.

const ROWS_AT_ONCE = 12;
const STEPS_AT_ONCE = 20;

class Story {
  // load unpacks first what the first rows need, so that they appear whole.
  static async load(env, failure, open) {
    const pack = await env.stories(failure), story = pack.stories[failure.story];
    const opened = story.rows.find((row) => env.workloads[row.w] === open);
    const rows = opened ? [opened, ...story.rows.filter((row) => row !== opened)] : story.rows;
    await Promise.all(rows.slice(0, ROWS_AT_ONCE + 1).map((row) => env.detail(row.w)));
    return Object.assign(new Story(), { env, failure, pack, story, rows, opened, scale: new Scale(pack, story) });
  }

  draw() {
    const { env, story } = this, paragraphs = (texts, className) => texts.map((text) => element("p", className, text));
    const card = stamp("told", {
      when: this.failure.when, headline: story.headline, command: story.command, cluster: story.steps.length ? [this.clusterRow()] : [],
      warnings: paragraphs(story.warnings, "warning"), notes: paragraphs(story.notes, "muted"),
    });
    const outages = one(".outages", card);
    outages.hidden = story.outages.length === 0;
    paged(outages, story.outages, (text) => element("li", "", text), 3);
    one(".scale", card).prepend(...this.scale.labels());
    const looks = [...new Set(story.rows.map((row) => this.pack.looks[row.l]))];
    const used = new Set(looks.flatMap((look) => BANDS.filter((name) => look[name]).map((name) => bandClass(name, name === "down" && look.down[1]))));
    for (const sample of all(".legend .band", card)) sample.parentElement.hidden = !used.has(sample.className);

    const search = one("input", card), list = () => {
      const matches = matcher(search.value), rows = this.rows.filter((row) => matches(`${env.workloads[row.w]} ${this.pack.looks[row.l].text}`.toLowerCase()));
      paged(one(".rows", card), rows, (row) => this.row(row), ROWS_AT_ONCE);
      one(".empty", card).hidden = rows.length > 0;
    };
    search.hidden = this.rows.length <= ROWS_AT_ONCE + 1;
    search.addEventListener("input", list);
    list();
    return card;
  }

  clusterRow() {
    const row = stamp("cluster-row"), steps = linesOf(this.pack, this.story.steps);
    this.scale.draw(one(".track", row), {}, steps);
    this.listSteps(row, steps);
    return row;
  }

  row(data) {
    const { env } = this, look = this.pack.looks[data.l], steps = linesOf(this.pack, data.s);
    const row = stamp("row", { mark: look.tone, name: nameOf(env.workloads[data.w]), counts: look.counts, text: look.text, unknowns: look.unknowns });
    row.open = data === this.opened;
    one(".onward", row).href = fragmentOf(env.workloadLink(data.w));
    this.scale.draw(one(".track", row), look, steps);
    env.detail(data.w).then((detail) => {
      const causes = linesOf(this.pack, data.c).map((cause) => ({ rule: cause.label, why: env.wordsOf(cause, detail) }));
      one(".why", row).textContent = causes[0]?.why ?? "";
      one(".causes", row).append(...causes.map(({ rule, why }) => {
        return element("li", "", Object.assign(element("a", "rule", rule), { href: `#rule-${rule}` }), " ", why);
      }));
      this.listSteps(row, steps, detail);
    });
    return row;
  }

  listSteps(row, steps, detail) {
    paged(one(".steps", row), steps, (step) => stamp("step", { time: step.time, label: step.label, text: this.env.wordsOf(step, detail) }), STEPS_AT_ONCE);
  }
}
