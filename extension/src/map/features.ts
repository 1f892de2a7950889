import Feature from "ol/Feature";
import type Geometry from "ol/geom/Geometry";
import GeometryCollection from "ol/geom/GeometryCollection";
import MultiLineString from "ol/geom/MultiLineString";
import MultiPoint from "ol/geom/MultiPoint";
import MultiPolygon from "ol/geom/MultiPolygon";
import { extentOfFlat, type FlatShape, flatten } from "../../../kernel-lib/src/geometry/flatten";
import { extentOnMap, MapProjector } from "../../../kernel-lib/src/geometry/projection";
import type { GeometrySummary } from "../../../kernel-lib/src/protocol/requests";
import type { WireValue } from "../../../kernel-lib/src/values/wire";
import { cellGeometry } from "../layers/cell-geometry";
import type { LayerModel } from "../layers/layer-model";

const projectors = new WeakMap<GeometrySummary, MapProjector>();

export function projectorOf(summary: GeometrySummary): MapProjector {
  const projector = projectors.get(summary) ?? new MapProjector((srid) => summary.crs[srid]);
  projectors.set(summary, projector);
  return projector;
}

/** A value of the layer's geometry field in map coordinates; null if it has no place on the map. */
export function featureOf(wire: WireValue, { summary, info, geometryField }: LayerModel): Feature | null {
  if (!summary || geometryField === null) return null;
  const geometry = cellGeometry(wire, info.fields[geometryField].type);
  if (geometry.state !== "drawable") return null;
  const srid = geometry.shape.srid || (summary.assumedSrid ?? 0);
  const project = summary.georeferenced ? projectorOf(summary).toMap(srid) : undefined;
  if (project === null) return null;
  const flat = flatten(geometry.shape, project);
  // OpenLayers' own extent of a shape on both sides of 180° spans the world.
  const extent = project ? extentOnMap(flat) : extentOfFlat(flat);
  return extent?.every(Number.isFinite) ? new Feature({ geometry: geometryOf(flat), extent }) : null;
}

function geometryOf({ points, lines, polygons }: FlatShape): Geometry {
  const ends = (runs: number[][], start: { offset: number }): number[] =>
    runs.map((run) => (start.offset += run.length));
  const parts: Geometry[] = [];
  if (polygons.length > 0) {
    const start = { offset: 0 };
    parts.push(
      new MultiPolygon(
        polygons.flat(2),
        "XY",
        polygons.map((rings) => ends(rings, start)),
      ),
    );
  }
  if (lines.length > 0) parts.push(new MultiLineString(lines.flat(), "XY", ends(lines, { offset: 0 })));
  if (points.length > 0) parts.push(new MultiPoint(points, "XY"));
  return parts.length === 1 ? parts[0] : new GeometryCollection(parts);
}
