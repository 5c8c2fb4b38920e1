// Routes that follow roads, and the streets around them. Both come with the page, so they need no network.

const OPENSTREETMAP = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors';
// By rank, from main roads to paths: the zoom from which they are drawn, and that from which they are named.
const STREETS = [
  { color: "#d9bf8c", weight: 3, drawnFrom: 0, namedFrom: 14.5 },
  { color: "#bfb69d", weight: 2.2, drawnFrom: 8, namedFrom: 14.5 },
  { color: "#b9c0ca", weight: 1.4, drawnFrom: 10.5, namedFrom: 15.5 },
  { color: "#d3d8de", weight: 0.7, drawnFrom: 14, namedFrom: 17 },
];
const streetWidth = (rank, zoom) => STREETS[rank].weight * Math.min(5, Math.max(0.6, 1.5 ** (zoom - 14)));

// The reverse of `_packed` in roads.py.
function unpacked(text) {
  const steps = text ? text.split(",").map(Number) : [];
  let [north, east] = [0, 0];
  return Array.from({ length: steps.length / 2 }, (_, point) =>
    L.latLng((north += steps[2 * point]) / 1e5, (east += steps[2 * point + 1]) / 1e5),
  );
}

function unpackRoads({ shapes, streets, streetPoints }) {
  const points = unpacked(streetPoints);
  let end = 0;
  return {
    shapes: shapes.map(unpacked),
    streets: streets.map(([rank, name, size]) => {
      const line = points.slice(end, (end += size));
      return { rank, name, line, bounds: L.latLngBounds(line) };
    }),
  };
}

// A road has many short stretches, so its arrows are spaced by the way travelled.
function arrowsOnRoads(points, frame, shortest) {
  const corners = L.LineUtil.simplify(points, 1.5);
  let travelled = shortest;
  return corners.slice(1).flatMap((head, index) => {
    const stretch = [corners[index], head];
    travelled += stretch[0].distanceTo(head);
    const arrows = travelled < 2 * shortest ? [] : arrowsAlong(stretch, frame, 10);
    if (arrows.length) travelled = 0;
    return arrows;
  });
}

// Gives a function that writes the names of the streets in view, each once, where there is room.
function drawStreets(map, streets) {
  map.attributionControl.addAttribution(OPENSTREETMAP);
  map.createPane("streets").style.zIndex = 250;
  const renderer = L.canvas({ pane: "streets" });
  const layers = STREETS.map(({ color }, rank) => {
    const lines = streets.filter((street) => street.rank === rank).map((street) => street.line);
    return L.polyline(lines, { color, renderer, interactive: false });
  });
  map.on("zoomend", () =>
    layers.forEach((layer, rank) => {
      if (map.getZoom() < STREETS[rank].drawnFrom) layer.remove();
      else layer.setStyle({ weight: streetWidth(rank, map.getZoom()) }).addTo(map).bringToBack();
    }),
  );
  const named = streets.filter(({ name }) => name).sort((one, other) => one.rank - other.rank);

  return (frame, isFree, write) => {
    const [seen, zoom, written] = [map.getBounds(), map.getZoom(), new Set()];
    for (const { rank, name, line, bounds } of named) {
      if (zoom < STREETS[rank].namedFrom || written.has(name) || !seen.intersects(bounds)) continue;
      const corners = L.LineUtil.simplify(line.map((position) => map.latLngToContainerPoint(position)), 6);
      const width = 5.5 * name.length;
      const place = arrowsAlong(corners, frame, 0.8 * width).find(([point, degrees]) => isFree(point, Math.ceil(width / 20), degrees));
      if (!place) continue;
      written.add(name);
      // The letters stay upright.
      write(map.containerPointToLatLng(place[0]), { kind: "street", text: name, degrees: ((place[1] + 270) % 180) - 90 });
    }
  };
}

// The attributes of an SVG path for each rank of street, for paper.
function streetPaths(streets, pixel, frame, zoom) {
  const isInFrame = ({ bounds }) => frame.intersects(L.bounds(pixel(bounds.getNorthWest()), pixel(bounds.getSouthEast())));
  const pathThrough = ({ line }) => "M" + L.LineUtil.simplify(line.map(pixel), 0.5).map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L");
  const paths = STREETS.map(({ color, drawnFrom }, rank) => ({
    d: zoom < drawnFrom ? "" : streets.filter((street) => street.rank === rank && isInFrame(street)).map(pathThrough).join(""),
    style: `fill:none;stroke:${color};stroke-width:${streetWidth(rank, zoom)}`,
  }));
  return paths.reverse();
}
