import type { TranslationBundle } from "@jupyterlab/translation";
import type { Group } from "../../../kernel-lib/src/protocol/chart";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import type { Grouping } from "../../../kernel-lib/src/protocol/view";
import type { LayerModel } from "../layers/layer-model";
import type { Drawing } from "./plot";

export function drawingOf(
  { info, colour }: LayerModel,
  grouping: Grouping,
  groups: readonly Group[],
  trans: TranslationBundle,
): Omit<Drawing, "width" | "height"> {
  const describe = ({ labels, count, sum }: Group): string => {
    const rows = trans._n("%2 row", "%2 rows", count, countText(count));
    return `${labels.map((label) => label ?? "null").join(", ")}: ${rows}${sum === null ? "" : `, ${trans.__("sum %1", sum)}`}`;
  };
  return { grouping, groups, fields: info.fields, colour, describe };
}
