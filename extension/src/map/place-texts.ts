import type { TranslationBundle } from "@jupyterlab/translation";
import { MapProjector } from "../../../kernel-lib/src/geometry/projection";
import type { GeometrySummary } from "../../../kernel-lib/src/protocol/requests";
import type { CameraState } from "../layers/layer-set";
import { piecesOf, WORLD_WIDTH } from "./frame";

/** The standard's CSS pixel, at 96 to the inch. */
const PIXEL_METRES = 0.0254 / 96;
const EARTH_RADIUS = WORLD_WIDTH / (2 * Math.PI);

const projectors = new WeakMap<GeometrySummary, MapProjector>();

function projectorOf(summary: GeometrySummary): MapProjector {
  const projector = projectors.get(summary) ?? new MapProjector((srid) => summary.crs[srid]);
  projectors.set(summary, projector);
  return projector;
}

function statusSrid(summary: GeometrySummary): number | undefined {
  return summary.georeferenced ? summary.srids.find((srid) => projectorOf(summary).fromMap(srid)) : undefined;
}

export function crsLabel(summary: GeometrySummary, trans: TranslationBundle): string {
  const srid = statusSrid(summary);
  return srid === undefined ? trans.__("No known CRS: own coordinates") : `EPSG:${srid}`;
}

/** A place on the map in the data's CRS, with the decimals that one pixel can tell apart. */
export function coordinatesText([x, y]: number[], resolution: number, summary: GeometrySummary): string {
  const srid = statusSrid(summary);
  const fromMap = srid === undefined ? null : projectorOf(summary).fromMap(srid);
  const inWorld = fromMap ? piecesOf([x, y, x, y], "world")[0].extent[0] : x;
  const [here, beside] = [inWorld, inWorld + resolution].map((east) => fromMap?.(east, y) ?? [east, y]);
  const step = Math.hypot(beside[0] - here[0], beside[1] - here[1]);
  if (!Number.isFinite(step)) return "";
  const decimals = Math.max(0, Math.min(12, Math.ceil(-Math.log10(step))));
  return here.map((value) => value.toFixed(decimals)).join(", ");
}

/** At the map's centre, as Mercator's scale grows towards the poles. Unknown units have no ratio. */
export function scaleText({ frame, centre, resolution }: CameraState, trans: TranslationBundle): string {
  const rounded = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
  if (frame === "plane") return trans.__("1 pixel = %1 units", rounded(resolution));
  return `1:${rounded(resolution / Math.cosh(centre[1] / EARTH_RADIUS) / PIXEL_METRES)}`;
}
