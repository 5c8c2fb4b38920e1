// A drawing of routes for paper. Unlike the map, it scales to the page and is sharp at any size.

function sketch(data, sites, view, isOverview) {
  const frame = L.bounds([0, 0], isOverview ? [1000, 560] : [620, 300]);
  const paths = view.routes.map((route) => pathOf(data.routes[route]));
  const project = (position) => crsOf(data).latLngToPoint(L.latLng(position), 0);
  const shapes = view.routes.map((route) => shapeOf(data, route));
  const unserved = view.unserved ? unroutedOf(data) : [];
  const used = new Set(paths.flat());
  const depots = data.depots.map(([stop]) => stop).filter((stop) => isOverview || used.has(stop));
  const bounds = L.bounds([...[...used, ...unserved, ...depots].map((stop) => data.positions[stop]), ...shapes.flat()].map(project));

  function add(parent, tag, attributes, text = "") {
    const element = L.SVG.create(tag);
    for (const name in attributes) element.setAttribute(name, attributes[name]);
    element.textContent = text;
    parent?.append(element);
    return element;
  }

  const svg = add(null, "svg", { viewBox: `0 0 ${frame.max.x} ${frame.max.y}` });
  if (!bounds.isValid()) return svg;
  const filled = bounds.getSize().unscaleBy(frame.max.subtract([30, 30]));
  const scale = Math.max(filled.x, filled.y) || 1;
  const pixel = (position) => project(position).subtract(bounds.getCenter()).divideBy(scale).add(frame.getCenter());
  const [lines, marks] = [add(svg, "g", {}), add(svg, "g", {})];
  if (data.roads) {
    for (const attributes of streetPaths(data.roads.streets, pixel, frame, -Math.log2(scale))) add(lines, "path", attributes);
    add(marks, "text", { x: frame.max.x - 4, y: frame.max.y - 7, class: "credit" }, "© OpenStreetMap contributors");
  }

  view.routes.forEach((index, order) => {
    const route = data.routes[index];
    const points = shapes[order].map(pixel);
    const corners = points.map(({ x, y }) => `${x},${y}`).join(" ");
    add(lines, "polyline", { points: corners, stroke: route.colour });
    for (const [{ x, y }, degrees] of (data.roads ? arrowsOnRoads : arrowsAlong)(points, frame, 36)) {
      const transform = `translate(${x} ${y}) rotate(${degrees})`;
      add(lines, "path", { d: "M6 0L-5 4.5V-4.5Z", fill: route.colour, transform });
    }
  });

  const isFree = freeRoom(used.size > MOST_NUMBERS ? 60 : 16);
  for (const entries of sites.inView(view, depots)) {
    const point = pixel(data.positions[entries[0].stop]);
    const badges = badgesOf(data, entries);
    const fits = isFree(point, badges.length);
    if (!fits && entries[0].kind === "number") {
      add(lines, "circle", { cx: point.x, cy: point.y, r: 2.5, fill: badges[0].colour });
      continue;
    }
    badges.forEach(({ kind, text, colour, isLate }, order) => {
      const [x, y] = [point.x + 18 * (order - (badges.length - 1) / 2), point.y];
      if (kind === "depot") {
        add(marks, "rect", { x: x - 7, y: y - 7, width: 14, height: 14 });
      } else if (kind === "left-out") {
        add(marks, "path", { d: `M${x - 5} ${y - 5}l10 10m0-10l-10 10`, class: "cross" });
      } else if (kind === "held") {
        add(marks, "circle", { cx: x, cy: y, r: 5, stroke: GREY, class: "ring" });
      } else {
        if (isLate) add(marks, "circle", { cx: x, cy: y, r: 11.5, stroke: RED, class: "ring" });
        add(marks, "circle", { cx: x, cy: y, r: 9, fill: colour ?? GREY });
        add(marks, "text", { x, y, fill: "white" }, text);
      }
    });
  }
  return svg;
}
