// Reading the drivers' sheets and the list of stops left out. A user's text is only ever set as textContent.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const sheets = all(".sheet");
const routeOf = (element) => Number(element.closest("[data-route]").dataset.route);
const routeName = (route) => sheets[route].querySelector("summary b").textContent;
const lineOf = (route, line) => built(sheets[route]).querySelector("table").tBodies[line];
const nameOf = (element) => element.querySelector("bdi, li > b").textContent;
const whyUnrouted = (item) => (item.closest("#held") ? "held" : "not served");

// Builds what a large plan has deferred. That text is the page's own markup, in which a user's text is escaped.
function built(part) {
  all("noscript", part).forEach((deferred) => (deferred.outerHTML = deferred.textContent));
  return part;
}

function append(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

const namedTexts = (cells) => cells.map((cell) => `${cell.dataset.name}: ${cell.textContent}`);

// Opens the lists that hold a line or a stop left out, and scrolls to it.
function reveal(element) {
  all(".found").forEach((each) => each.classList.remove("found"));
  element.classList.add("found");
  for (let list = element.closest("details"); list; list = list.parentElement.closest("details")) list.open = true;
  element.scrollIntoView({ block: "center" });
}

function entitle(box, name, remark) {
  const summary = append(box, "summary");
  append(summary, "b", name);
  append(summary, "small", remark);
}

function describeLine(box, route, line) {
  const body = lineOf(route, line);
  entitle(box, `${body.querySelector(".mark").textContent}. ${nameOf(body)}`, routeName(route));
  const texts = all("em", body).map((flag) => flag.textContent);
  for (let rest = body.previousElementSibling; rest.matches(".rest"); rest = rest.previousElementSibling) {
    const times = all("[data-name]:not(:empty)", rest).map((cell) => cell.textContent);
    texts.unshift(`after a break from ${times[0]} to ${times.at(-1)}`);
  }
  texts.push(...namedTexts(all("[data-name]:not(:empty, li > *)", body)));
  texts.push(...all("li", body).map((orderLine) => namedTexts([...orderLine.children]).join(", ")));
  texts.forEach((text) => append(box, "div", text));
  box.append(...all("a", body).map((link) => link.cloneNode(true)));
  const link = append(box, "a", "In the list");
  link.href = `#${sheets[route].id}`;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    reveal(body);
  });
}

// A marker's popup names all that is at its site. Of several stops, only the `chosen` one is unfolded.
function describeSite(data, entries, chosen) {
  const popup = document.createElement("div");
  for (const { kind, stop, route, line } of entries) {
    const box = append(popup, "details");
    box.className = "entry";
    box.open = entries.length === 1 || stop === chosen;
    if (kind === "number") {
      describeLine(box, route, line);
    } else if (kind === "depot") {
      entitle(box, data.depots.find(([depot]) => depot === stop)[1], "");
    } else {
      const item = document.querySelector(`.unrouted [data-stop="${stop}"]`);
      entitle(box, nameOf(item), whyUnrouted(item));
      append(box, "div", item.querySelector("small").textContent);
    }
  }
  return popup;
}
