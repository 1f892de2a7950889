import type { TranslationBundle } from "@jupyterlab/translation";
import { layerName } from "../../../kernel-lib/src/protocol/labels";
import type { GeometrySummary } from "../../../kernel-lib/src/protocol/requests";
import { sridText } from "../details/detail-parts";
import type { LayerModel } from "../layers/layer-model";
import type { CameraState, LayerSet } from "../layers/layer-set";
import { countText } from "../ui/dom";
import { projectorOf } from "./features";
import { type Frame, frameOf, piecesOf, WORLD_WIDTH } from "./frame";

/** The standard's CSS pixel, at 96 to the inch. */
const PIXEL_METRES = 0.0254 / 96;
const EARTH_RADIUS = WORLD_WIDTH / (2 * Math.PI);

/** What the map leaves out or cannot know, for each visible layer of its frame. */
export function mapNotes(layers: LayerSet, frame: Frame | null, trans: TranslationBundle): string[] {
  return layers.all
    .filter((layer) => layer.isVisible && layer.info.rowCount > 0 && (frameOf(layer) ?? frame) === frame)
    .flatMap((layer) => {
      const name = layerName(layer.info);
      return layerNotes(layer, trans).map((note) => (layers.all.length > 1 ? `${name}: ${note}` : note));
    });
}

function layerNotes(layer: LayerModel, trans: TranslationBundle): string[] {
  const { summary, summaryError } = layer;
  if (summaryError !== null) return [summaryError];
  if (!summary) return [];
  const { srids, counts } = summary;
  const notes: string[] = [];
  if (summary.progress !== undefined) return [];
  if (layer.availableRows === 0) return layer.isLive ? [] : [trans.__("The notebook holds no rows to draw.")];
  if (frameOf(layer) === null) notes.push(trans.__("No geometry to draw."));
  if (srids.length > 1) {
    notes.push(trans.__("Mixed SRIDs: %1.", srids.map((srid) => sridText(srid, trans)).join(", ")));
  }
  if (summary.assumedSrid)
    notes.push(trans.__("Geometry without an SRID is taken as EPSG:%1.", summary.assumedSrid));
  notes.push(...Object.values(summary.crsCaveats ?? {}));
  if (counts.unplaced > 0) {
    notes.push(
      trans._n(
        "%2 row cannot be placed.",
        "%2 rows cannot be placed.",
        counts.unplaced,
        countText(counts.unplaced),
      ),
    );
  }
  if (layer.availableRows < layer.info.rowCount) notes.push(trans.__("Only the snapshot is drawn."));
  return notes;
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
