// The search box. It finds a stop by words of its name or its details, whatever their case and accents.

const MOST_FOUND = 12;
const searchKey = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

// `choose` is given the line, or the stop left out, that the reader picks.
function offerSearch(choose) {
  const [box, list] = [document.getElementById("search"), document.getElementById("found")];
  let index = null;

  function matches(query) {
    const lines = () => sheets.flatMap((sheet) => all(".mark b", built(sheet))).map((mark) => mark.closest("tbody"));
    index ??= [...lines(), ...all(".unrouted li")].map((element) => ({
      element,
      name: searchKey(nameOf(element)),
      details: searchKey(element.querySelector(".details")?.textContent ?? ""),
    }));
    const words = searchKey(query).split(/\s+/);
    const found = index.filter(({ name, details }) => words.every((word) => name.includes(word) || details.includes(word)));
    const rank = ({ name }) => (name === words.join(" ") ? 0 : words.every((word) => name.includes(word)) ? 1 : 2);
    return found.sort((one, other) => rank(one) - rank(other)).map(({ element }) => element);
  }

  box.addEventListener("input", () => {
    list.replaceChildren();
    if (!box.value.trim()) return;
    const found = matches(box.value.trim());
    for (const element of found.slice(0, MOST_FOUND)) {
      const button = append(list, "button", nameOf(element));
      const mark = element.querySelector(".mark");
      append(button, "small", mark ? `${routeName(routeOf(element))}, stop ${mark.textContent}` : whyUnrouted(element));
      button.addEventListener("click", () => choose(element));
    }
    if (found.length > MOST_FOUND) append(list, "small", `and ${found.length - MOST_FOUND} more`);
    if (!found.length) append(list, "small", "No stop matches.");
  });
  box.addEventListener("keydown", ({ key }) => key === "Enter" && list.querySelector("button")?.click());
}
