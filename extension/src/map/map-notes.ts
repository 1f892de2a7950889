import type { TranslationBundle } from "@jupyterlab/translation";
import { countText, layerName } from "../../../kernel-lib/src/protocol/labels";
import { sridText } from "../details/detail-parts";
import type { LayerModel } from "../layers/layer-model";
import type { Frame, LayerSet } from "../layers/layer-set";
import { frameOf } from "./frame";
import { UNPLACED } from "../../../kernel-lib/src/protocol/traits";
import type { MenuItem } from "../ui/menu";

/** What the map leaves out or cannot know, for each visible layer of its frame. */
export function mapNotes(layers: LayerSet, frame: Frame | null, trans: TranslationBundle): string[] {
  return layers.all
    .filter((layer) => layer.isVisible && layer.info.rowCount > 0 && (frameOf(layer) ?? frame) === frame)
    .flatMap((layer) => {
      const name = layerName(layer.info);
      return layerNotes(layer, trans).map((note) => (layers.all.length > 1 ? `${name}: ${note}` : note));
    });
}

/** For each visible layer with rows that the map has no place for: a button that shows those in the table. */
export function unplacedButtons(layers: LayerSet, trans: TranslationBundle): MenuItem[] {
  return layers.all.flatMap((layer) => {
    const { summary, geometryField: field, isVisible } = layer;
    const count = summary?.progress === undefined ? summary?.counts.unplaced : 0;
    if (!count || field === null || !isVisible) return [];
    const note = trans._n("%2 row cannot be placed.", "%2 rows cannot be placed.", count, countText(count));
    const execute = (): void => {
      layers.activate(layer);
      layer.setTableMode("all");
      layer.updateView({ search: "", filters: [{ field, operator: "is", value: UNPLACED }] });
    };
    return { label: layers.all.length > 1 ? `${layerName(layer.info)}: ${note}` : note, execute };
  });
}

function layerNotes(layer: LayerModel, trans: TranslationBundle): string[] {
  const { summary, summaryError } = layer;
  if (summaryError !== null) return [summaryError];
  if (!summary) return [];
  const { srids } = summary;
  const notes: string[] = [];
  if (summary.progress !== undefined) return [];
  if (layer.availableRows === 0)
    return layer.isPartial ? [trans.__("The notebook holds no rows to draw.")] : [];
  if (frameOf(layer) === null) notes.push(trans.__("No geometry to draw."));
  if (srids.length > 1) {
    notes.push(trans.__("Mixed SRIDs: %1.", srids.map((srid) => sridText(srid, trans)).join(", ")));
  }
  if (summary.assumedSrid)
    notes.push(trans.__("Geometry without an SRID is taken as EPSG:%1.", summary.assumedSrid));
  notes.push(...Object.values(summary.crsCaveats ?? {}));
  if (layer.isPartial) notes.push(trans.__("Only the snapshot is drawn."));
  return notes;
}
