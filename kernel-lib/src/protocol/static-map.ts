import { ExtentUnion, WORLD_EDGE } from "../geometry/projection";
import { decodeValue } from "../values/wire";
import { layerColours } from "./layer-colours";
import { type PlacedGeometry, Placer, savedCrs } from "./placement";
import type { LayerSnapshot } from "./result";

const [WIDTH, HEIGHT, MARGIN] = [720, 360, 14];

interface DrawnLayer {
  readonly colour: string;
  readonly georeferenced: boolean;
  readonly placements: PlacedGeometry[];
}

/** The snapshots as one SVG, for readers without the extension. Empty if nothing can be drawn. */
export function staticMap(snapshots: readonly LayerSnapshot[]): string {
  const colours = layerColours(snapshots);
  const all = snapshots
    .map((snapshot, index) => drawnLayer(snapshot, colours[index]))
    .filter(({ placements }) => placements.length > 0);
  const georeferenced = all.some((layer) => layer.georeferenced);
  const layers = all.filter((layer) => layer.georeferenced === georeferenced);
  const union = new ExtentUnion();
  for (const { placements } of layers) for (const { extent } of placements) union.add(extent);
  const extent = union.extent(georeferenced);
  if (!extent) return "";

  const [minX, minY, maxX, maxY] = extent;
  const fit = Math.min((WIDTH - 2 * MARGIN) / (maxX - minX), (HEIGHT - 2 * MARGIN) / (maxY - minY));
  const scale = Number.isFinite(fit) ? fit : 1;
  const crossesAntimeridian = georeferenced && maxX > WORLD_EDGE;
  const pixels = (coordinates: number[]): string[] => {
    const shift = crossesAntimeridian && coordinates[0] < minX ? 2 * WORLD_EDGE : 0;
    const points: string[] = [];
    for (let index = 0; index < coordinates.length; index += 2) {
      const x = WIDTH / 2 + (coordinates[index] + shift - (minX + maxX) / 2) * scale;
      const y = HEIGHT / 2 - (coordinates[index + 1] - (minY + maxY) / 2) * scale;
      const point = `${Math.round(x * 2) / 2} ${Math.round(y * 2) / 2}`;
      if (point !== points.at(-1)) points.push(point);
    }
    return points;
  };
  // A path of one point still shows, as a round cap.
  const path = (coordinates: number[]): string => `M${pixels(coordinates).join(" ")}h0`;
  const dots = (points: number[]): string =>
    points.map((x, index) => (index % 2 ? "" : path([x, points[index + 1]]))).join("");

  const groups = layers.toReversed().map(({ colour, placements }) => {
    const shapes = placements.map(({ flat }) => flat);
    const areas = shapes
      .flatMap(({ polygons }) => polygons)
      .map((rings) => `<path d="${rings.map(path).join("")}"/>`);
    const lines = shapes.flatMap((shape) => shape.lines).map(path);
    return (
      `<g stroke="${colour}" fill="${colour}" fill-opacity=".25" fill-rule="evenodd" stroke-linecap="round" stroke-linejoin="round">` +
      `${areas.join("")}<path fill="none" stroke-width="2" d="${lines.join("")}"/>` +
      `<path stroke-width="6" stroke-opacity=".75" d="${shapes.map(({ points }) => dots(points)).join("")}"/></g>`
    );
  });
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="Map of the saved rows" viewBox="0 0 ${WIDTH} ${HEIGHT}" ` +
    `width="${WIDTH}" height="${HEIGHT}" style="background:#fff"><rect width="100%" height="100%" fill="none" stroke="#8885"/>${groups.join("")}</svg>`
  );
}

function drawnLayer(snapshot: LayerSnapshot, colour: string): DrawnLayer {
  const { info, rows } = snapshot;
  const [field] = info.geometryFields;
  const placer = new Placer(savedCrs(snapshot));
  const values =
    field === undefined ? [] : rows.map((row) => decodeValue(row[field], info.fields[field].type));
  const placements = values.flatMap((value) => placer.add(value) ?? []);
  const { georeferenced } = placer.summary();
  return {
    colour,
    georeferenced,
    placements: placements.filter((one) => one.georeferenced === georeferenced),
  };
}
