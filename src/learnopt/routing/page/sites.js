// What is at each site, and the badges of its marker. A site is the stops that no zoom can tell apart.
// An entry is `{kind, stop}`. Its kind is "depot", "left-out", "held" or "number", which has `route` and `line` too.

const MAX_ZOOM = 19;
const MOST_BADGES = 4;
const [RED, GREY] = ["#c0262d", "#5b6775"];

const unroutedOf = (data) => [...data.unserved, ...data.held];
const crsOf = (data) => (data.geographic ? L.CRS.EPSG3857 : L.CRS.Simple);
const numberedLines = (route) =>
  route.marks.flatMap((mark, line) => (typeof mark === "number" ? [line] : []));

// Holds points, and finds one that is nearer than `spacing` to a given point.
function pointGrid(spacing) {
  const cells = new Map();
  const key = ({ x, y }, across = 0, down = 0) => `${Math.floor(x / spacing) + across} ${Math.floor(y / spacing) + down}`;
  return {
    add: (point) => cells.set(key(point), [...(cells.get(key(point)) ?? []), point]),
    near(point) {
      for (const across of [0, -1, 1]) {
        for (const down of [0, -1, 1]) {
          const found = cells.get(key(point, across, down))?.find((other) => other.distanceTo(point) < spacing);
          if (found) return found;
        }
      }
    },
  };
}

// Gives a function that takes the room for a row of badges, unless an earlier one is too near.
function freeRoom(spacing) {
  const taken = pointGrid(spacing);
  return (middle, badges = 1, degrees = 0) => {
    const step = L.point(Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)).multiplyBy(20);
    const points = Array.from({ length: badges }, (_, order) => middle.add(step.multiplyBy(order - (badges - 1) / 2)));
    if (points.some(taken.near)) return false;
    points.forEach(taken.add);
    return true;
  };
}

function sitesOf(data) {
  // At the greatest zoom, two markers this near could not both be shown.
  const grid = pointGrid(20);
  const siteOf = data.positions.map((position) => {
    const point = crsOf(data).latLngToPoint(L.latLng(position), MAX_ZOOM);
    const earlier = grid.near(point);
    if (!earlier) grid.add(point);
    return earlier ?? point;
  });

  // Each site's entries. The sites come in the order in which they may take room.
  function inView(view, depots = data.depots.map(([stop]) => stop)) {
    const found = new Map();
    function add(entry) {
      if (!found.has(siteOf[entry.stop])) found.set(siteOf[entry.stop], []);
      found.get(siteOf[entry.stop]).push(entry);
    }
    depots.forEach((stop) => add({ kind: "depot", stop }));
    if (view.unserved) data.unserved.forEach((stop) => add({ kind: "left-out", stop }));
    for (const route of view.routes) {
      const { stops } = data.routes[route];
      numberedLines(data.routes[route]).forEach((line) => add({ kind: "number", stop: stops[line], route, line }));
    }
    if (view.unserved) data.held.forEach((stop) => add({ kind: "held", stop }));
    return [...found.values()];
  }

  return { inView, areOne: (stop, other) => siteOf[stop] === siteOf[other] };
}

// Every kind that is at a site gets a badge, so a served stop never looks left out.
function badgesOf(data, entries) {
  const ofKind = (kind) => entries.filter((entry) => entry.kind === kind);
  const numbers = ofKind("number").map(({ route, line }) => {
    const { marks, colour, late, done } = data.routes[route];
    return { kind: "number", text: marks[line], colour, isLate: late.includes(line), isDone: done.includes(line) };
  });
  if (numbers.length > MOST_BADGES) {
    const others = numbers.splice(MOST_BADGES - 1);
    numbers.push({ kind: "more", text: `+${others.length}` });
  }
  const depot = ofKind("depot").length ? [{ kind: "depot" }] : [];
  const cross = ofKind("left-out").length ? [{ kind: "left-out", text: "×" }] : [];
  const ring = ofKind("held").length ? [{ kind: "held" }] : [];
  return [...depot, ...numbers, ...cross, ...ring];
}
