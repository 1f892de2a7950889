import type { TranslationBundle } from "@jupyterlab/translation";
import { JSONExt, type PartialJSONValue } from "@lumino/coreutils";
import { resultBundle } from "../../../kernel-lib/src/protocol/bundle";
import type { SavedChart } from "../../../kernel-lib/src/protocol/chart";
import { PICTURES_MIME_TYPE } from "../../../kernel-lib/src/protocol/markup";
import type { SavedResult } from "../../../kernel-lib/src/protocol/result";
import type { KernelLink } from "../kernel/kernel-link";
import type { LayerModel } from "../layers/layer-model";
import type { SavedOutput } from "../lazy-renderer";
import { LatestTask } from "../ui/latest-task";
import { drawingOf, LayerChart } from "./layer-chart";

/** Writes each layer's chart into the cell's output, with a picture for HTML export. */
export function keepChartsSaved(
  result: SavedResult,
  layers: readonly LayerModel[],
  link: KernelLink | null,
  output: SavedOutput,
  trans: TranslationBundle,
): void {
  const snapshots = [...result.layers];
  layers.forEach((layer, index) => {
    const chart = LayerChart.of(layer);
    // The chart still shows, and the next change tries again.
    const saving = layer.own(new LatestTask(() => undefined));
    const savable = async (
      wanted: SavedChart | null,
      signal: AbortSignal,
    ): Promise<[SavedChart | null, string | null]> => {
      // Without a kernel, the groups are of rows that the notebook has already.
      const asks = wanted && link && layer.isLive;
      const safe = asks
        ? ((await link.request(
            { panel: "table", method: "savableChart", params: wanted },
            signal,
          )) as SavedChart)
        : wanted;
      if (!safe?.shown || safe.grouping.kind === "table") return [safe, null];
      return [
        safe,
        (await import("./plot")).picture(drawingOf(layer, safe.grouping, safe.shown.groups, trans)),
      ];
    };
    const save = (): void => {
      const wanted = chart.saved;
      if (wanted === undefined) return saving.cancel();
      saving.run(
        (signal) => savable(wanted, signal),
        ([safe, svg]) => {
          const plain = (value: unknown): PartialJSONValue => JSON.parse(JSON.stringify(value ?? null));
          const isSame = JSONExt.deepEqual(plain(safe), plain(snapshots[index].chart));
          if (!isSame || !output.hasPicture(layer.info.id)) output.setPicture(layer.info.id, svg);
          if (isSame) return;
          snapshots[index] = { ...snapshots[index], chart: safe ?? undefined };
          const bundle = resultBundle({
            ...result,
            layers: [...snapshots],
          });
          output.replace(JSON.parse(JSON.stringify({ ...bundle, [PICTURES_MIME_TYPE]: undefined })));
        },
      );
    };
    chart.changed.connect(save);
    save();
  });
}
