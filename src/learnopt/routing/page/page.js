// Switching routes on and off, keeping the reader's place, and printing.

const onClick = (selector, act) =>
  all(selector).forEach((each) => each.addEventListener("click", () => act(each)));

document.body.classList.add("has-script");
const boxes = all("[data-route] input");
const crosses = document.getElementById("crosses");
const lists = all("details");
const everyRoute = sheets.map((_, route) => route);
const data = JSON.parse(document.getElementById("map-data").textContent);
if (data?.roads) data.roads = unpackRoads(data.roads);
const sites = data && sitesOf(data);
const routeMap = data && drawMap(data, sites, (entries, chosen) => describeSite(data, entries, chosen));
let view;

function show(routes, showsUnserved) {
  view = { routes, unserved: showsUnserved };
  const on = new Set(routes);
  boxes.forEach((box, route) => (box.checked = on.has(route)));
  all("[data-route]").forEach((each) => each.classList.toggle("off", !on.has(routeOf(each))));
  if (crosses) crosses.checked = showsUnserved;
  all(".unrouted").forEach((list) => list.classList.toggle("off", !showsUnserved));
  routeMap?.show(view);
  keepPlace();
}

function showOnly(route) {
  show([route], false);
  sheets[route].open = true;
  routeMap?.fit();
}

onClick(".routes input", () => show(everyRoute.filter((route) => boxes[route].checked), Boolean(crosses?.checked)));
onClick("#none", () => show([], false));
onClick("#all", () => {
  show(everyRoute, true);
  routeMap?.fit();
});
onClick(".only", (button) => showOnly(routeOf(button)));
onClick(".day a", (link) => (sheets[routeOf(link)].open = true));
onClick(".dates button", ({ dataset }) => {
  show(everyRoute.filter((route) => sheets[route].dataset.date === dataset.date), false);
  routeMap?.fit();
});
onClick("a.warning", ({ hash }) => {
  if (hash === "#unserved") show(view.routes, true);
  document.querySelector(hash).open = true;
});
addEventListener("toggle", ({ target }) => target.open && built(target), true);
const daysInSight = new IntersectionObserver((days) => days.forEach((day) => day.isIntersecting && built(day.target)));
all(".day").forEach((day) => daysInSight.observe(day));
// A phone shows no tooltip.
document.querySelector(".timeline")?.addEventListener("click", ({ target }) => {
  if (target.title) document.getElementById("period").textContent = target.title;
});

offerSearch((element) => {
  const isServed = element.matches("tbody");
  const route = isServed ? routeOf(element) : null;
  show(everyRoute.filter((each) => each === route || view.routes.includes(each)), view.unserved || !isServed);
  if (!routeMap) return reveal(element);
  const line = isServed ? [...element.parentElement.tBodies].indexOf(element) : null;
  routeMap.goTo(isServed ? data.routes[route].stops[line] : Number(element.dataset.stop));
  document.getElementById("map").scrollIntoView({ block: "nearest" });
});

// A phone reloads the page when its driver comes back from navigating. The browser keeps the history's state,
// and scrolls back by itself once the same lists are open. A new plan in the same file starts afresh.
const plan = all("summary").map((summary) => summary.textContent).join();
let keeping;

function keepPlace() {
  clearTimeout(keeping);
  keeping = setTimeout(() => {
    const frame = routeMap && [routeMap.map.getCenter(), routeMap.map.getZoom()];
    history.replaceState({ plan, view, frame, open: lists.map((list) => list.open) }, "");
  }, 150);
}

function restorePlace({ view: kept, frame, open }) {
  show(kept.routes, kept.unserved);
  lists.forEach((list, position) => (list.open = open[position]));
  all("details[open]").forEach(built);
  routeMap?.map.setView(...frame, { animate: false });
}

// A link that ends in #route-3 shows that driver's route alone.
const linked = sheets.findIndex((sheet) => `#${sheet.id}` === location.hash);
if (history.state?.plan === plan) restorePlace(history.state);
else if (linked >= 0) showOnly(linked);
else show(everyRoute, true);
addEventListener("toggle", keepPlace, true);
addEventListener("hashchange", keepPlace);
routeMap?.map.on("moveend", keepPlace);

function printOnly(sheet) {
  document.body.classList.toggle("one-sheet", sheet !== null);
  sheets.forEach((each) => each.classList.toggle("chosen", each === sheet));
}

const closed = [];
onClick("#print, .print", (button) => {
  printOnly(button.closest(".sheet"));
  print();
});
addEventListener("beforeprint", () => {
  built(document);
  closed.push(...lists.filter((list) => !list.open));
  closed.forEach((list) => (list.open = true));
  if (!data) return;
  document.querySelector(".overview .sketch").replaceChildren(sketch(data, sites, view, true));
  for (const route of view.routes) {
    const alone = { routes: [route], unserved: false };
    sheets[route].querySelector(".sketch").replaceChildren(sketch(data, sites, alone, false));
  }
});
addEventListener("afterprint", () => {
  closed.splice(0).forEach((list) => (list.open = false));
  printOnly(null);
});
