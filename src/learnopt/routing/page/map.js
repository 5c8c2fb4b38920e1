// The map. Lines and dots go on a canvas. Markers and arrows are placed for each view, where they fit.

const TILES = {
  streets: ["https://tile.openstreetmap.org/{z}/{x}/{y}.png", 19, OPENSTREETMAP],
  terrain: ["https://tile.opentopomap.org/{z}/{x}/{y}.png", 17, `${OPENSTREETMAP}, SRTM, OpenTopoMap (CC-BY-SA)`],
};
const MOST_NUMBERS = 600;
// A fitted view leaves room for the zoom buttons on the left, and for the scale below.
const FITTED = { paddingTopLeft: [64, 20], paddingBottomRight: [28, 56], maxZoom: 17, animate: false };

const pathOf = (route) => route.stops.filter((stop) => stop !== null);

// The latitudes and longitudes of a route's line.
const shapeOf = (data, route) => data.roads?.shapes[route] ?? pathOf(data.routes[route]).map((stop) => data.positions[stop]);

// The middle of the visible part of each leg that has room for an arrow, and its direction.
function arrowsAlong(points, frame, shortest) {
  return points.slice(1).flatMap((head, leg) => {
    const part = L.LineUtil.clipSegment(points[leg], head, frame);
    if (!part || part[0].distanceTo(part[1]) < shortest) return [];
    const degrees = (Math.atan2(head.y - points[leg].y, head.x - points[leg].x) * 180) / Math.PI;
    return [[part[0].add(part[1]).divideBy(2), degrees]];
  });
}

// A view is `{routes, unserved}`: the routes that are switched on, and whether the crosses are.
function drawMap(data, sites, describe) {
  const map = L.map("map", {
    crs: crsOf(data),
    renderer: L.canvas({ tolerance: 5 }),
    zoomSnap: 0.25,
    minZoom: data.geographic ? 0 : -2,
    maxZoom: MAX_ZOOM,
  });
  map.attributionControl.setPrefix(false);
  if (data.geographic) L.control.scale().addTo(map);
  const at = (stop) => data.positions[stop];
  const marks = L.layerGroup().addTo(map);
  let view = { routes: data.routes.map((_, route) => route), unserved: true };
  let shownSites = sites.inView(view);

  function marker(position, badges, options = {}) {
    const html = document.createDocumentFragment();
    for (const { kind, text = "", colour = "", degrees, isLate = false, isDone = false } of badges) {
      const badge = html.appendChild(document.createElement("span"));
      badge.className = kind;
      badge.classList.toggle("is-late", isLate);
      badge.classList.toggle("was-done", isDone);
      badge.textContent = text;
      badge.style.background = colour;
      if (degrees !== undefined) badge.style.transform = `rotate(${degrees}deg)`;
    }
    const made = L.marker(position, { icon: L.divIcon({ className: "", iconSize: [22, 22] }), keyboard: false, ...options });
    made.addTo(marks).getElement().append(html);
    return made;
  }

  // A popup of the map's own outlives the markers, which are replaced when it moves the view.
  function openPopup(stop, isChosen = false) {
    const entries = shownSites.find(([first]) => sites.areOne(first.stop, stop));
    const maxWidth = Math.min(300, map.getSize().x - 110);
    const maxHeight = Math.min(320, map.getSize().y - 90);
    const content = describe(entries, isChosen ? stop : null);
    const popup = L.popup({ minWidth: Math.min(220, maxWidth), maxWidth, maxHeight, autoPanPaddingTopLeft: [50, 5] });
    popup.setLatLng(at(stop)).setContent(content).openOn(map);
    content.addEventListener("toggle", () => popup.update(), true);
  }

  const opensPopup = (layer, stop) =>
    layer.on("click", (event) => {
      L.DomEvent.stop(event);
      openPopup(stop);
    });

  const weight = data.positions.length > 1000 ? 1.5 : 2.5;
  const dot = (stop, style) => opensPopup(L.circleMarker(at(stop), { radius: weight + 1, fillOpacity: 1, ...style }), stop);
  const nameStreets = data.roads ? drawStreets(map, data.roads.streets) : () => {};
  const layers = data.routes.map((route, index) => {
    const color = route.colour;
    const dots = numberedLines(route).map((line) => dot(route.stops[line], { stroke: false, color }));
    const line = L.polyline(shapeOf(data, index), { color, weight: weight + Boolean(data.roads), opacity: 0.8, interactive: false });
    return L.layerGroup([line, ...dots]);
  });
  const hollow = (color) => (stop) => dot(stop, { color, weight: 1.5, fillColor: "white" });
  const leftOut = L.layerGroup([...data.unserved.map(hollow(RED)), ...data.held.map(hollow(GREY))]);

  function placeMarks() {
    marks.clearLayers();
    const frame = L.bounds([0, 0], map.getSize());
    const pixel = (stop) => map.latLngToContainerPoint(at(stop));
    const inFrame = shownSites.filter(([first]) => frame.contains(pixel(first.stop)));
    const isFree = freeRoom(inFrame.length > MOST_NUMBERS ? 60 : 19);
    for (const entries of inFrame) {
      const { stop, kind } = entries[0];
      const badges = badgesOf(data, entries);
      if (!isFree(pixel(stop), badges.length) && kind !== "depot") continue;
      opensPopup(marker(at(stop), badges, { zIndexOffset: kind === "depot" ? 1000 : 0 }), stop);
    }
    for (const index of view.routes) {
      const points = shapeOf(data, index).map((position) => map.latLngToContainerPoint(position));
      for (const [point, degrees] of (data.roads ? arrowsOnRoads : arrowsAlong)(points, frame, 40)) {
        if (!isFree(point)) continue;
        const arrow = { kind: "arrow", colour: data.routes[index].colour, degrees };
        marker(map.containerPointToLatLng(point), [arrow], { interactive: false });
      }
    }
    nameStreets(frame, isFree, (position, label) => marker(position, [label], { interactive: false, zIndexOffset: -1000 }));
  }

  function show(wanted) {
    view = wanted;
    shownSites = sites.inView(view);
    const on = new Set(view.routes);
    layers.forEach((layer, route) => (on.has(route) ? layer.addTo(map) : layer.remove()));
    if (view.unserved) leftOut.addTo(map);
    else leftOut.remove();
    map.closePopup();
    placeMarks();
  }

  function fit() {
    const stops = [...view.routes.flatMap((route) => pathOf(data.routes[route])), ...(view.unserved ? unroutedOf(data) : [])];
    const positions = [...stops.map(at), ...view.routes.flatMap((route) => data.roads?.shapes[route] ?? [])];
    map.fitBounds(positions.length ? positions : data.positions, FITTED);
  }

  function goTo(stop) {
    map.setView(at(stop), map.getZoom(), { animate: false });
    openPopup(stop, true);
  }

  fit();
  map.on("moveend", placeMarks);
  offerTiles(map, data.roads?.streets.length > 0);
  return { show, fit, goTo, map };
}

function offerTiles(map, hasOwnStreets) {
  let tiles = null;
  const say = (text) => (document.getElementById("streets-message").textContent = text);
  const otherWays = `Choose the other street map${hasOwnStreets ? "" : ", or plan with --roads MAP.osm.pbf, which puts the streets in the page"}.`;
  document.getElementById("streets")?.addEventListener("change", ({ target }) => {
    tiles?.off("tileerror").remove();
    // A page in a file sends no Referer. The refusal may be a picture, which no script can tell from a street.
    const mayRefuse = target.value === "streets" && !location.protocol.startsWith("http");
    say(mayRefuse ? `OpenStreetMap may refuse a page that is opened from a file. No streets? ${otherWays}` : "");
    map.getPane("streets")?.classList.toggle("covered", Boolean(target.value));
    if (!target.value) return;
    const [address, maxNativeZoom, attribution] = TILES[target.value];
    const options = { maxNativeZoom, maxZoom: MAX_ZOOM, attribution, opacity: 0.7, referrerPolicy: "origin" };
    tiles = L.tileLayer(address, options).addTo(map);
    tiles.on("tileerror", () => {
      map.getPane("streets")?.classList.remove("covered");
      say(`The street map did not load: there is no network, or its server refused. ${otherWays}`);
    });
  });
}
