import type { Topology } from "../../engine/topology";
import { listed, quoted } from "../../engine/value-words";
import { InspectorError, UsageError, withContext } from "../../errors";
import { conditionLabel, type FieldFilter, filterGroups } from "../../protocol/criteria";
import { countLabel } from "../../protocol/labels";
import type { AccountLine } from "../../protocol/result";
import { CriteriaSql } from "../../query/criteria-sql";
import { indexOfField, requireField } from "../../values/field";
import { analyse, type Finding, type Recorded, type Watch } from "../lineage/analysis";
import type { Flow, Stream } from "../lineage/flow";
import { InputRows } from "../lineage/input-rows";
import { type Recordings, recordingsForTrace } from "../lineage/plan";
import { Account } from "./account";
import { rowSet, rowWithId } from "./trail";
import { Walk } from "./walk";

/** The sorted rows of a large aggregate are written much faster if they fit. */
const MEMORY_MIB = 120;

export interface ExplainRequest {
  readonly transform: string;
  readonly field: string;
  readonly where: readonly FieldFilter[];
}

/** A field of the transform `source`. */
export interface SourceField {
  source: string;
  field: string;
}

export interface ExplainFinding extends Finding {
  readonly account: AccountLine[];
  /** How many of the last layers hold source rows. */
  readonly sourceCount: number;
  readonly reached: SourceField[];
  readonly deciding: SourceField[];
}

export function recordingsForExplain(topology: Topology, { transform }: ExplainRequest): Recordings {
  return recordingsForTrace(topology, { at: transform, to: transform }).slice(0, 1);
}

export function findExplanation(
  request: ExplainRequest,
  recorded: Recorded,
  watch: Watch,
): Promise<ExplainFinding> {
  return analyse(recorded, watch, async (analysis) => {
    const { flow, mask } = analysis;
    const { scratch } = flow;
    await scratch.database.allow(MEMORY_MIB);
    const { name } = flow.topology.pipeline.graph.get(request.transform);
    const { stream, id, count } = await findRow(flow, name, request);
    const place = {
      frame: { flow },
      name,
      output: InputRows.of(
        flow.outputs(name).filter(({ id }) => id.kind === stream.id.kind && id.peer === stream.id.peer),
      ),
    };
    const position = requireField(stream.fields, request.field);

    const account = new Account(analysis);
    const walk = new Walk(account, (step) => watch.progress(`Following the value through ${quoted(step)}`));
    walk.noteDeciding(place);
    await walk.visit(place, {
      rows: await rowSet(scratch, `(SELECT ${id} AS id, 0 AS root)`),
      positions: [position],
      depth: 0,
    });
    const sources = walk.sources.layers;

    const value = flow.words.at(stream.fields, [position], await rowWithId(flow, place.output, id));
    const row =
      count > 1 ? `, in the first of ${countLabel(count)} with ` : request.where.length > 0 ? ", where " : "";
    const deciders = [...walk.deciding].map(([words, { fields }]) => `${listed([...fields])} of ${words}`);
    const lines: AccountLine[] = [
      { kind: "value", depth: 0, text: `${value} at ${quoted(name)}${row}${conditions(request)}` },
      ...account.lines,
      ...(deciders.length > 0
        ? [
            {
              kind: "remark",
              depth: 0,
              text: `Which rows count also depends on ${deciders.join("; ")}.`,
            } as const,
          ]
        : []),
    ];
    const layers = [...account.layers, ...sources];
    const writing = layers.map(({ write }) => write());
    // After a failure, no write may outlast the database.
    await Promise.allSettled(writing);
    const written = await Promise.all(writing);
    return {
      layers: written,
      recordings: layers.map((each) => each.flow.firstLayer),
      account: lines.map((line) => ({ ...line, text: mask(line.text) })),
      sourceCount: sources.length,
      reached: walk.sources.fields,
      deciding: [...walk.deciding.values()].flatMap(({ source, fields }) =>
        [...fields].map((field) => ({ source, field })),
      ),
      hops: flow.hopCounts(),
      notes: [],
    };
  });
}

const conditions = ({ where }: ExplainRequest): string => where.map(conditionLabel).join(" and ");

async function findRow(
  flow: Flow,
  name: string,
  request: ExplainRequest,
): Promise<{ stream: Stream; id: number; count: number }> {
  const { field, where } = request;
  const all = flow.outputs(name);
  const names = [field, ...where.map((condition) => condition.field)];
  const fitting = all.filter(({ fields }) => names.every((each) => indexOfField(fields, each) >= 0));
  if (fitting.length === 0)
    withContext(quoted(name), () => names.map((each) => requireField(all[0]?.fields ?? [], each)));
  const queries = fitting.map(({ fields, rows }) => {
    const criteria = { groups: filterGroups(where, fields), search: "", sort: [] };
    return `SELECT id FROM ${rows} WHERE ${new CriteriaSql(fields, flow.topology.pipeline.source.timeZone).where(criteria)}`;
  });
  const [[id, count]] = await flow.scratch.all(
    `SELECT min(id), count(*) FROM (${queries.join(" UNION ALL ")})`,
  );
  if (id === null)
    throw new InspectorError(
      where.length > 0
        ? `No row of ${quoted(name)} has ${conditions(request)}.`
        : `${quoted(name)} gives no rows.`,
    );
  if (where.length === 0 && Number(count) > 1)
    throw new UsageError(
      `${quoted(name)} gives ${countLabel(Number(count))}. Say which one is meant, by the value of a field such as ${quoted(fitting[0].fields[0].name)}.`,
    );
  return { stream: flow.streamOf(Number(id)) as Stream, id: Number(id), count: Number(count) };
}
