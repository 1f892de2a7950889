import type { HopCount } from "../../engine/engine";
import { describeGraph } from "../../engine/graph-description";
import type { Topology } from "../../engine/topology";
import { listed, quoted } from "../../engine/value-words";
import { annotated, type Annotation, type PipelineGraph } from "../../protocol/graph";
import { countLabel, countText } from "../../protocol/labels";
import type { LayerInfo } from "../../protocol/result";
import type { StoredLayer } from "../../query/query-service";
import { appendFields, type Field } from "../../values/field";
import type { Row } from "../../values/value";
import type { Analysis } from "./analysis";
import { DOUBTS } from "./exits";
import type { LostCounts, LostStep } from "./figures";
import type { Losses } from "./losses";
import type { RowPaths } from "./row-paths";

/** The rows as they were at the start, with the findings on them. */
export function writeFoundRows(
  { flow, mask, writeLayer }: Analysis,
  { start, route }: RowPaths,
  prefix: "lost" | "multiplied",
  findings: string,
  description: Required<Pick<LayerInfo, "title" | "tone" | "basis">>,
): Promise<StoredLayer> {
  const hasTimes = prefix === "multiplied";
  const added: Field[] = [
    { name: `${prefix}_at`, type: "String" },
    { name: `${prefix}_reason`, type: "String" },
    ...(hasTimes ? [{ name: "multiplied_times", type: "Integer" } as const] : []),
  ];
  async function* rows(): AsyncGenerator<Row[]> {
    const columns = ["step", "reason", ...(hasTimes ? ["times"] : [])];
    const from = `${start.rows} JOIN ${findings} ON root = position`;
    for await (const batch of flow.scratch.read(from, { codec: start.codec, columns, order: "position" })) {
      yield batch.map(({ row, cells: [step, reason, times] }) => [
        ...row,
        step,
        mask(reason as string),
        ...(hasTimes ? [BigInt(times as number)] : []),
      ]);
    }
  }
  const { geometryFields, assumedSrid } = (start.links[0]?.stream ?? flow.outputs(route.from)[0]).info;
  const stream = { transform: route.from, kind: "MAIN" } as const;
  return writeLayer(
    {
      ...description,
      stream,
      fields: appendFields(start.fields, added),
      streamFieldCount: start.fields.length,
      geometryFields,
      assumedSrid,
    },
    rows(),
  );
}

/** The pipeline with each step's losses and each hop's rows. */
export function lossGraph(
  topology: Topology,
  steps: readonly LostStep[],
  hops: readonly HopCount[],
): PipelineGraph {
  return annotated(describeGraph(topology), {
    transform: ({ name }) => badgesOf(steps.find(({ transform }) => transform === name)),
    hop: ({ from, to }) => {
      const carried = hops.find((hop) => hop.from === from && hop.to === to)?.rows;
      return carried === undefined ? undefined : { label: countText(carried), detail: countLabel(carried) };
    },
  });
}

function badgesOf(step: LostStep | undefined): Annotation[] {
  if (!step) return [];
  const badge = (count: number, label: string, tone: Annotation["tone"], words: string): Annotation[] =>
    count > 0 ? [{ label, tone, detail: `${countLabel(count)} ${words}` }] : [];
  return [
    ...badge(step.lost, `−${countText(step.lost)} lost`, "bad", "lost here"),
    ...badge(step.multiplied, `${countText(step.multiplied)} multiplied`, "warning", "multiplied here"),
    ...badge(step.unfollowed, `${countText(step.unfollowed)} unknown`, "warning", "not followed beyond here"),
    ...(step.unchecked ? [{ label: "unchecked", detail: "It may turn rows away in a real run." }] : []),
  ];
}

export function summaryNotes(
  counts: LostCounts,
  steps: readonly LostStep[],
  from: string,
  goal: string,
): string[] {
  const places = (figure: "lost" | "multiplied"): string =>
    listed(
      steps
        .filter((step) => step[figure] > 0)
        .map((step) => `${countText(step[figure])} at ${quoted(step.transform)}`),
    );
  const start = `Of ${countLabel(counts.rows)} from ${quoted(from)}, ${countText(counts.arrived)} ${counts.unfollowed > 0 ? "can be followed to" : "reached"} ${goal}`;
  const unchecked = steps.filter((step) => step.unchecked).map(({ transform }) => quoted(transform));
  return [
    counts.lost > 0
      ? `${start}. Lost: ${places("lost")}.`
      : `${start}. None is ${counts.unfollowed > 0 ? "known to be " : ""}lost.`,
    ...(counts.multiplied > 0 ? [`Multiplied: ${places("multiplied")}.`] : []),
    ...(unchecked.length > 0
      ? [
          `Unchecked, because held or not run: ${listed(unchecked)}. A real run may turn rows away there. To check that, give a layer of the real target as "to".`,
        ]
      : []),
  ];
}

export function doubtNotes({ unfollowed }: Losses): string[] {
  return [...unfollowed].map(
    ([{ input, doubt = "changed" }, count]) =>
      `${countLabel(count)} can no longer be followed at ${quoted(input.name)}, which ${DOUBTS[doubt]}. They do not count as lost.`,
  );
}
