// The scripts only lay out. Sentences come from Go and labels from the templates, and both are set as text.
// The files of this folder are joined into one module, in the order that html.go lists.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const number = (n) => n.toLocaleString("en-US");

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// stamp copies a template, and fills its slots with text or with lists of elements. An empty slot is hidden.
// The slot "mark" takes a tone.
function stamp(id, slots = {}) {
  const copy = one(`template#${id}`).content.firstElementChild.cloneNode(true);
  for (const slot of [copy, ...all("[data-slot]", copy)]) {
    const name = slot.dataset.slot, value = slots[name] ?? "";
    if (!name) continue;
    if (value.length === 0) slot.hidden = true;
    else if (name === "mark") slot.classList.add(value);
    else slot.append(slot.dataset.before ?? "", ...[value].flat());
  }
  return copy;
}

// fragmentOf leaves out empty values, and keeps slashes readable, as html_links.go does.
function fragmentOf(values) {
  const pairs = Object.entries(values).filter(([, value]) => value);
  return "#" + pairs.map(([key, value]) => `${key}=${encodeURIComponent(value).replaceAll("%2F", "/")}`).join("&");
}

function linkTo(values, ...children) {
  return Object.assign(element("a", "", ...children), { href: fragmentOf(values) });
}

// nameOf plays down the namespace and the kind of a workload's name.
function nameOf(name) {
  const cut = name.indexOf("/", name.indexOf("/") + 1) + 1;
  return [element("span", "path", name.slice(0, cut)), element("wbr"), name.slice(cut)];
}

const wordsOf = (query) => query.toLowerCase().split(/\s+/).filter(Boolean);

// matcher tests lower-case text for every word of a query.
function matcher(query) {
  const words = wordsOf(query);
  return (text) => words.every((word) => text.includes(word));
}

// pagers holds, for each list that has more to show, the function that shows it.
const pagers = new WeakMap();

// paged fills a list with its first few items, and puts a button for more after it. Only what is shown is drawn.
function paged(list, items, draw, first, step = 100) {
  let shown = 0;
  const show = (upTo) => {
    const drawn = items.slice(shown, upTo).map((item) => draw(item));
    list.append(...drawn);
    shown += drawn.length;
    if (list.nextElementSibling?.matches(".more")) list.nextElementSibling.remove();
    const left = items.length - shown;
    if (left > 0) {
      const button = stamp("more", { next: number(Math.min(left, step)), rest: left > step ? number(left) : "", left: number(left) });
      button.addEventListener("click", () => focusOn(show(shown + step)[0]));
      list.after(button);
    }
    list.dispatchEvent(new Event("paged", { bubbles: true }));
    return drawn;
  };
  list.replaceChildren();
  pagers.set(list, show);
  show(items.length === first + 1 ? items.length : first);
}

// focusOn keeps the keyboard's place when what had the focus has gone.
function focusOn(target) {
  const focusable = target.matches("a[href], summary") ? target : one("a[href], summary", target) ?? Object.assign(target, { tabIndex: -1 });
  focusable.focus({ preventScroll: true });
}

// markCurrent marks the links of a list that lead to what is shown.
function markCurrent(links, isCurrent) {
  for (const link of links) {
    if (isCurrent(link)) link.setAttribute("aria-current", "true");
    else link.removeAttribute("aria-current");
  }
}

function warnOfUnknown(warning, name) {
  warning.hidden = !name;
  one("code", warning).textContent = name ?? "";
}
