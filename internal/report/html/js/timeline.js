// Timelines share one linear scale. Its last stretch stands for all time after the last event.

const FOREVER = -1;
const FINITE_SHARE = 0.86;
const BANDS = ["short", "impaired", "blocked", "down"];

const bandClass = (name, to) => `band ${name}${to === FOREVER ? " lasting" : ""}`;

class Scale {
  constructor(pack, story) {
    let last = 0;
    const reach = (steps = []) => {
      for (let i = 0; i < steps.length; i += 3) last = Math.max(last, pack.phrases[steps[i]].at);
    };
    reach(story.steps);
    for (const row of story.rows) reach(row.s);
    for (const look of new Set(story.rows.map((row) => pack.looks[row.l]))) last = Math.max(last, ...BANDS.flatMap((name) => look[name] ?? []));
    // Where nothing ever changes, any scale will do.
    this.last = last === 0 ? 300 : Math.max(last, 10);
  }

  percent(seconds) {
    return seconds === FOREVER ? 100 : (100 * FINITE_SHARE * seconds) / this.last;
  }

  at(mark, seconds) {
    mark.style.left = `${this.percent(seconds)}%`;
    return mark;
  }

  labels() {
    const step = [5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].find((s) => this.last / s < 5) ?? 3600 * Math.ceil(this.last / 3600 / 4);
    const [size, unit] = step < 60 ? [1, "s"] : step < 3600 ? [60, "min"] : [3600, "h"];
    const labels = [];
    for (let s = 0; s <= this.last * 0.95; s += step) labels.push(this.at(element("span", "", s ? `${s / size} ${unit}` : "0"), s));
    return labels;
  }

  // draw takes a look with no bands for the cluster's own track.
  draw(track, look, steps) {
    for (const name of BANDS.filter((name) => look[name])) {
      const [from, to] = look[name], band = this.at(element("i", bandClass(name, to)), from);
      band.style.width = `${this.percent(to) - this.percent(from)}%`;
      track.append(band);
    }
    // Steps too near to tell apart share a tick.
    for (const near of Map.groupBy(steps.filter((step) => step.at !== FOREVER), (step) => Math.round(this.percent(step.at) / 2)).values()) {
      const tick = this.at(element("i", "tick"), near[0].at);
      tick.title = [...new Set(near.map((step) => `${step.time} ${step.label}`))].slice(0, 8).join("\n");
      track.append(tick);
    }
  }
}
