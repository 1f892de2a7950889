import type { TranslationBundle } from "@jupyterlab/translation";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import type { LayerModel } from "../layers/layer-model";
import { markNode } from "../table/grid-cells";
import { type Child, element } from "../ui/dom";
import { factList, section, sridText } from "./detail-parts";

/** What the details show while no row is selected. */
export function layerOverview(layer: LayerModel, trans: TranslationBundle): Child[] {
  const hint = element(
    "p",
    { class: "hop-Details-hint" },
    trans.__("Select a row or click a feature to see its details."),
  );
  const { summary, geometryField, info } = layer;
  if (!summary || geometryField === null) return [hint];

  const { counts, srids } = summary;
  const facts: [Child, Child][] = [[trans.__("With a place"), countText(counts.drawn)]];
  const words = { null: trans.__("Null"), empty: trans.__("Empty"), malformed: trans.__("Malformed") };
  for (const mark of ["null", "empty", "malformed"] as const) {
    if (counts[mark] > 0)
      facts.push([words[mark], element("span", {}, countText(counts[mark]), " ", markNode(mark, trans))]);
  }
  if (counts.unplaced > 0) facts.push([trans.__("Not placed"), countText(counts.unplaced)]);
  if (srids.length > 0) facts.push([trans.__("SRID"), srids.map((srid) => sridText(srid, trans)).join(", ")]);
  return [section(trans.__("Geometry: %1", info.fields[geometryField].name), factList(facts)), hint];
}
