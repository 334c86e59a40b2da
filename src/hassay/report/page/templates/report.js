// Filters, and links into folds. Without this the page still shows everything.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const box = document.getElementById("filter");
const texts = new Map();
const wordsOf = (item) => {
  if (!texts.has(item)) texts.set(item, `${item.dataset.words ?? ""} ${item.textContent}`.toLowerCase());
  return texts.get(item);
};
const openAtFirst = new Set(all("details.group[open]"));
const MOST_UNFOLDED = 100;

function filter() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const section of all("main > section")) {
    const unwanted = all(".choices input:not(:checked)", section).map((input) => input.value);
    const items = all("[data-kind]", section);
    for (const item of items) {
      item.hidden = unwanted.includes(item.dataset.kind) || !words.every((word) => wordsOf(item).includes(word));
    }
    const shown = items.filter((item) => !item.hidden).length;
    for (const group of all(".group", section)) {
      const left = all("[data-kind]:not([hidden])", group).length;
      group.hidden = !left;
      group.open = words.length ? shown <= MOST_UNFOLDED : openAtFirst.has(group);
      for (const tally of all(".tally", group)) tally.textContent = left.toLocaleString("en");
    }
    section.querySelector(".shown").textContent =
      shown === items.length ? "" : `The filter hides ${(items.length - shown).toLocaleString("en")} of ${items.length.toLocaleString("en")}.`;
  }
}

function search(text) {
  box.value = text;
  filter();
}

function reveal(id) {
  const target = document.getElementById(id);
  if (!target) return;
  if (target.closest("[hidden]")) {
    for (const input of all(".choices input")) input.checked = true;
    search("");
  }
  for (let fold = target; (fold = fold.closest("details")); fold = fold.parentElement) fold.open = true;
  target.scrollIntoView();
}

if (box) {
  for (const control of [box, ...all(".choices")]) control.hidden = false;
  document.addEventListener("input", filter);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    box.focus();
    box.select();
  });
  document.addEventListener("click", ({ target }) => {
    if (target.hash) reveal(target.hash.slice(1));
  });
  reveal(location.hash.slice(1));
}
