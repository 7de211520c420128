// The map: areas with a tile for each node and outside machine, marked with what its loss does.

// With more tiles than this they are drawn as marks alone.
const MOST_NAMED_TILES = 60;
// So many marks are drawn before anyone asks for more, shared among the areas, and the worst first.
const MARKS_AT_ONCE = innerWidth < 640 ? 200 : 720;
// So many areas, such as racks, are drawn before anyone asks for more.
const AREAS_AT_ONCE = 24;
const TONES = ["headless", "stuck", "down", "outage", "blocked", "impaired", "unknown", "short", "serving"];

class MapView {
  mode = "crash";
  layout = 0;
  // chosen is the failure that the story tells.
  chosen;

  constructor() {
    this.search = one("#place-search");
    this.search.addEventListener("input", () => this.draw());
    one("#layouts select").addEventListener("change", (event) => {
      this.layout = event.target.selectedIndex;
      this.draw();
    });
    one("#areas").addEventListener("keydown", moveAmongTiles);
    one("#map").addEventListener("paged", () => this.trimLegend());
  }

  trimLegend() {
    for (const mark of all("#map-legend .mark")) {
      mark.parentElement.hidden = !one(`:is(#areas, #everything, #story) :is(.mark, .place).${mark.classList[1]}`);
    }
  }

  use(env) {
    Object.assign(this, { env, layout: 0, chosen: undefined, drawn: "" });
    this.search.value = "";
    this.search.hidden = env.places.length <= 12;
    one("#layouts").hidden = env.layouts.length < 2;
    one("#layouts select").replaceChildren(...env.layouts.map((layout) => new Option(layout.kind)));
    Object.assign(one("#map-note"), { textContent: env.note, hidden: !env.note });
    one("#everything").replaceChildren(...env.failures.filter((f) => f.everything).map((failure) => {
      const link = stamp("choice", { mark: failure.tone, name: failure.when });
      link.dataset.target = failure.target;
      return Object.assign(link, { href: fragmentOf(env.failureLink(failure)), title: failure.brief });
    }));
  }

  // choose turns to the layout and the mode that show a failure, which may be undefined.
  choose(failure, mode = failure?.everything ? this.mode : failure?.mode ?? this.mode) {
    const holds = (layout) => layout.areas.some((area) => area.target && area.target === failure?.target);
    if (!holds(this.env.layouts[this.layout]) && this.env.layouts.some(holds)) this.layout = this.env.layouts.findIndex(holds);
    Object.assign(this, { chosen: failure, mode });
    const hasTile = !failure || all("#map [data-target]").some((link) => link.dataset.target === failure.target);
    if (this.drawn === `${this.mode} ${this.layout}` && hasTile) this.markChosen();
    else this.draw();
  }

  draw() {
    const { env } = this, matches = matcher(this.search.value);
    this.drawn = `${this.mode} ${this.layout}`;
    one("#layouts select").selectedIndex = this.layout;
    for (const button of all("#modes button")) button.setAttribute("aria-pressed", button.value === this.mode);
    const areas = env.layouts[this.layout].areas
      .map((area) => ({ ...area, places: area.places.map((at) => env.places[at]).filter((p) => matches(`${p.name} ${area.name}`.toLowerCase())) }))
      .filter((area) => area.places.length > 0 || matches(area.name.toLowerCase()));
    const dense = areas.reduce((sum, area) => sum + area.places.length, 0) > MOST_NAMED_TILES;
    const longest = areas.reduce((most, area) => area.places.reduce((n, p) => Math.max(n, p.name.length), most), 0);
    const list = one("#areas");
    list.className = dense ? "dense" : "";
    list.style.setProperty("--name", Math.min(longest, 44));
    if (areas.length > AREAS_AT_ONCE) areas.sort((a, b) => this.holdsChosen(b) - this.holdsChosen(a) || this.rank(a) - this.rank(b));
    paged(list, areas, (area) => this.area(area, dense, Math.ceil(MARKS_AT_ONCE / Math.min(areas.length, AREAS_AT_ONCE))), AREAS_AT_ONCE);
    one("#no-places").hidden = areas.length > 0;
    this.markChosen();
  }

  holdsChosen(area) {
    return [area, ...area.places].some(({ target }) => target && target === this.chosen?.target);
  }

  tone(placeOrArea) {
    return this.env.failure(placeOrArea.target, this.mode)?.tone ?? placeOrArea.tone ?? "unknown";
  }

  rank(placeOrArea) {
    return TONES.indexOf(this.tone(placeOrArea));
  }

  area(area, dense, share) {
    const failure = this.env.failure(area.target, "crash");
    const box = stamp("area", { mark: failure?.tone, name: area.name, size: area.size, brief: failure?.brief ?? area.idle });
    this.aim(one(".head", box), failure);
    const tiles = one(".places", box);
    tiles.setAttribute("aria-label", area.name);
    let { places } = area;
    if (dense) {
      const byTone = Map.groupBy(places, (place) => this.tone(place)), tones = TONES.filter((tone) => byTone.has(tone));
      one(".tally", box).append(...tones.map((tone) => tallyOf(tone, byTone.get(tone).length)));
      places = tones.flatMap((tone) => byTone.get(tone));
      const chosen = places.findIndex((place) => place.target === this.chosen?.target);
      if (chosen >= share) places.splice(share - 1, 0, ...places.splice(chosen, 1));
    }
    paged(tiles, places, (place) => this.tile(place, dense), dense ? share : places.length, 2000);
    one("[href]", tiles)?.removeAttribute("tabindex");
    return box;
  }

  tile(place, dense) {
    const failure = this.env.failure(place.target, this.mode), tone = this.tone(place), brief = failure?.brief ?? place.idle;
    const tile = dense ? element("a", `place ${tone}`) : stamp("place", { mark: tone, name: place.name, role: place.role, brief });
    if (dense) tile.title = `${place.name}: ${brief}`;
    else tile.classList.add(tone);
    if (failure) tile.tabIndex = -1;
    this.aim(tile, failure);
    return tile;
  }

  aim(link, failure) {
    if (!failure) return;
    link.href = fragmentOf(this.env.failureLink(failure));
    link.dataset.target = failure.target;
  }

  markChosen() {
    markCurrent(all("#map [data-target]"), (link) => link.dataset.target === this.chosen?.target);
  }
}

// tallyOf counts the nodes of one tone, and takes its words from the legend.
function tallyOf(tone, count) {
  const words = one(`#map-legend .${tone}`).parentElement.textContent;
  return Object.assign(element("li", "", element("i", `mark ${tone}`), number(count), element("span", "unseen", ` ${words}`)), { title: words });
}

// moveAmongTiles makes each area one stop for Tab, however many tiles it has.
function moveAmongTiles(event) {
  if (!event.target.matches(".place") || event.altKey || event.ctrlKey || event.metaKey) return;
  const tiles = all("[href]", event.target.parentElement), at = tiles.indexOf(event.target);
  const inRow = tiles.findIndex((tile) => tile.offsetTop > tiles[0].offsetTop), across = inRow < 0 ? tiles.length : inRow;
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, ArrowUp: at - across, ArrowDown: at + across, Home: 0, End: tiles.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  if (!tiles[to]) return;
  for (const tile of tiles) if (tile.tabIndex === 0) tile.tabIndex = -1;
  tiles[to].tabIndex = 0;
  tiles[to].focus();
}
