const THEME = "lingxi-theme";
const NOTES_AT_ONCE = 24;
const root = document.documentElement;

// A browser may refuse storage to a file. The theme then lasts until a reload.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME, root.style.colorScheme));
}

async function copy(button) {
  const code = button.previousElementSibling;
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    getSelection().selectAllChildren(code);
    isCopied = document.execCommand("copy");
  }
  button.textContent = isCopied ? "Copied" : "Selected";
  document.getElementById("told").textContent = `${button.textContent}: ${code.textContent}`;
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

// The page sets code without its backticks, so a search ignores them.
function folded(text) {
  return text.normalize("NFKC").toLowerCase().replaceAll("`", "");
}

function setUpNotes(form) {
  const list = document.getElementById("list");
  const more = document.getElementById("more");
  const cards = [...list.querySelectorAll(".note")];
  const texts = new Map();
  let limit = NOTES_AT_ONCE;

  function textOf(card) {
    if (!texts.has(card)) {
      const parts = [...card.querySelectorAll("[data-find]")].map((part) => part.textContent);
      texts.set(card, folded(parts.join("\n")));
    }
    return texts.get(card);
  }

  function filters() {
    return Object.fromEntries(new FormData(form));
  }

  function matching() {
    const { text, use, ...exact } = filters();
    const words = folded(text).split(/\s+/).filter(Boolean);
    const chosen = Object.entries(exact).filter(([, value]) => value);
    return cards.filter(
      (card) =>
        chosen.every(([name, value]) => card.dataset[name] === value) &&
        card.dataset.use.includes(use) &&
        words.every((word) => textOf(card).includes(word)),
    );
  }

  function linkedCard() {
    return cards.find((card) => `#${encodeURIComponent(card.id)}` === location.hash);
  }

  function show() {
    const found = matching();
    const linked = linkedCard();
    const shown = new Set(found.filter((card, at) => at < limit || card === linked));
    for (const card of cards) {
      if (card.hidden === shown.has(card)) card.hidden = !shown.has(card);
    }
    list.classList.toggle("filtered", Object.values(filters()).some(Boolean));
    more.hidden = shown.size === found.length;
    document.getElementById("none").hidden = found.length > 0;
    document.getElementById("count").textContent = `${shown.size} of ${found.length} shown`;
  }

  // Each entry of the history has its own filters, so that Back returns to the same list.
  function remember() {
    history.replaceState({ filters: filters(), limit }, "");
  }

  function restore() {
    for (const [name, value] of Object.entries(history.state.filters)) {
      form.elements[name].value = value;
    }
    limit = history.state.limit;
    show();
  }

  function followLink() {
    const card = linkedCard();
    if (card && !matching().includes(card)) form.reset();
    show();
    remember();
    if (card) {
      card.querySelector("details").open = true;
      card.scrollIntoView();
      card.focus();
    }
  }

  function arrive() {
    if (history.state) restore();
    else followLink();
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const isScrolledPast = list.getBoundingClientRect().top < 0;
    limit = NOTES_AT_ONCE;
    show();
    if (isScrolledPast) list.scrollIntoView();
    remember();
  });
  more.addEventListener("click", () => {
    const next = matching().find((card) => card.hidden);
    limit *= 4;
    show();
    remember();
    next.focus();
  });
  // A link to where the page already is starts no navigation, and its note may be filtered out.
  document.addEventListener("click", (event) => {
    if (event.target.closest("a")?.hash === location.hash) followLink();
  });
  addEventListener("popstate", arrive);
  addEventListener("pageshow", () => history.state && restore());
  root.classList.remove("waits");
  arrive();
}

root.style.colorScheme = withStorage((storage) => storage.getItem(THEME)) ?? "";
root.classList.add("waits");

addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme").addEventListener("click", switchTheme);
  document.addEventListener("click", (event) => {
    if (event.target.matches(".copy")) copy(event.target);
  });
  const form = document.getElementById("filters");
  if (form) setUpNotes(form);
});
