document.getElementById("theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

const form = document.getElementById("filters");
const groups = [...document.querySelectorAll(".group")].map((element) => ({
  element,
  cards: [...element.querySelectorAll("article")].map((card) => ({ card, text: card.textContent.toLowerCase() })),
}));

function filter() {
  const { text, category, scope, use } = Object.fromEntries(new FormData(form));
  const words = text.toLowerCase().split(/\s+/);
  let total = 0;
  for (const { element, cards } of groups) {
    let shown = 0;
    for (const { card, text } of cards) {
      const fits =
        (!category || element.dataset.category === category) &&
        (!scope || card.dataset.scope === scope) &&
        card.dataset.use.includes(use) &&
        words.every((word) => text.includes(word));
      if (card.hidden === fits) card.hidden = !fits;
      shown += fits;
    }
    element.hidden = !shown;
    element.querySelector("h2 small").textContent = shown;
    total += shown;
  }
  document.getElementById("count").textContent = `${total} shown`;
  document.getElementById("none").hidden = total > 0;
}

if (form) {
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  filter();
}
