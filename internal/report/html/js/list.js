// FindingList takes a card's findings out of the page, and puts back a page of them at a time. The tails of a long
// list come as text, in noscript elements, and each is parsed when it is first needed.

const FINDINGS_AT_ONCE = 5;

// This is the only markup that is made from a string, and the string is markup that Go wrote into this page.
const ownMarkup = window.trustedTypes?.createPolicy("findings", { createHTML: (text) => text }) ?? { createHTML: (text) => text };

class FindingList {
  constructor(card) {
    const items = all(".found > li", card);
    this.card = card;
    this.parts = [{ items, count: items.length }, ...all("noscript", card).map((tail) => ({ markup: tail.textContent, count: Number(tail.dataset.count) }))];
    this.entries = this.parts.flatMap((part) => Array.from({ length: part.count }, (_, at) => ({ part, at })));
    one(".rest", card)?.remove();
    this.show(this.entries);
  }

  item({ part, at }) {
    part.items ??= all(".found > li", Object.assign(element("template"), { innerHTML: ownMarkup.createHTML(part.markup) }).content);
    return part.items[at];
  }

  text(entry) {
    return (entry.text ??= this.item(entry).textContent.toLowerCase());
  }

  show(entries) {
    paged(one(".found", this.card), entries, (entry) => this.item(entry), FINDINGS_AT_ONCE);
  }

  // prepare uses the time before someone has typed.
  prepare() {
    for (const part of this.parts.slice(1)) window.requestIdleCallback?.(() => this.item({ part, at: 0 }));
  }

  // on returns the findings on an object. It parses only the tails that hold each plain run of its name.
  on(object) {
    const runs = object.match(/[\w./-]+/g) ?? [], parts = this.parts.filter((part) => !part.markup || runs.every((run) => part.markup.includes(run)));
    return this.entries.filter((entry) => parts.includes(entry.part)).map((entry) => this.item(entry))
      .filter((item) => item.firstElementChild.firstElementChild.textContent === object);
  }
}
