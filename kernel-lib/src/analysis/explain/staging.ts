// From the rows that a pipeline reads to those that an earlier action of its workflow wrote.
import { configureCopy } from "../../engine/configure";
import type { Origin } from "../../engine/origin";
import { changedSource } from "../../engine/resources";
import { Topology } from "../../engine/topology";
import type { Resource } from "../../engine/transform";
import { listed, quoted } from "../../engine/value-words";
import { InspectorError, unlessFaulty } from "../../errors";
import { queryLineage } from "../../formats/database/column-lineage";
import type { TableColumn, TableUse } from "../../formats/database/query-columns";
import { startedTransforms } from "../../pipeline/definition";
import { countLabel } from "../../protocol/labels";
import { actionPathLabel } from "../../protocol/workflow";
import { registry } from "../../transforms/registry";
import { indexOfField } from "../../values/field";
import type { SurveyedAction } from "../../workflows/survey";
import { writtenBy } from "../lineage/earlier-actions";
import type { Flow } from "../lineage/flow";
import { InputRows } from "../lineage/input-rows";
import { MAX_RECORDED_RUNS } from "../lineage/inside";
import { recordingsForTrace } from "../lineage/plan";
import { factsOf } from "../lineage/transform-input";
import type { Account } from "./account";
import { shortPath, sourcesOf } from "./places";
import { matchStaged } from "./staged-rows";
import { type Place, placeName, rowSet, type Trail } from "./trail";

/** An action that may have changed what is read, and its transform if that says what it stores. */
interface Writer {
  readonly action: SurveyedAction;
  readonly name?: string;
  readonly target?: Resource;
}

/** One table or file that is read. */
interface Stage {
  readonly label: string;
  readonly writers: readonly Writer[];
  /** The fields of the trail that come from it. */
  readonly positions: readonly number[];
  /** For each field of the reader, the column that it equals: by name, or by its place. */
  readonly columns: readonly (string | number | undefined)[];
  /** One of its rows may be read several times. */
  readonly isJoined: boolean;
  readonly isInOrder: boolean;
}

export interface Crossing {
  readonly firstOwnField: number;
  /** Goes on with rows that reach a writer. */
  goOn(writer: Place, received: InputRows, trail: Trail): Promise<void>;
  /** For the rows and fields that go no further. */
  end(trail: Trail): Promise<void>;
}

export class Staging {
  constructor(
    private readonly account: Account,
    private readonly place: Place,
    private readonly trail: Trail,
    private readonly crossing: Crossing,
  ) {}

  private get flow(): Flow {
    return this.place.frame.flow;
  }

  async cross(origin: Origin): Promise<void> {
    const { trail } = this;
    const stages = this.flow.earlier.length > 0 ? await this.stagesOf(origin) : [];
    const rest = trail.positions.filter(
      (position) => !stages.some(({ positions }) => positions.includes(position)),
    );
    if (rest.length > 0 || stages.length === 0) await this.crossing.end({ ...trail, positions: rest });
    for (const stage of stages) await this.follow(stage);
  }

  private stop(why: string): [] {
    this.account.stop(this.place, this.trail.depth, why);
    return [];
  }

  private async stagesOf(origin: Origin): Promise<Stage[]> {
    const {
      flow,
      place: { name, output },
      trail: { positions },
    } = this;
    const sources = await sourcesOf(flow, name);
    const all = flow.earlier.flatMap(writersIn);
    const whole = { positions, isJoined: false, isInOrder: true };
    const columns = output.fields.map((field, position) =>
      origin.columns === "by order" ? position : field.name.toLowerCase(),
    );
    if (registry(flow.topology.pipeline.graph.get(name).type)?.takesResultRows) {
      const writers = all.filter(({ target }) => !target).slice(-1);
      return writers.length > 0
        ? [{ ...whole, label: "the result rows", writers, columns: [...columns.keys()] }]
        : [];
    }
    if (origin.query || origin.table) return this.tableStages(origin, all, sources);
    const writers: Writer[] = [];
    for (const writer of all)
      if (writer.target?.kind === "file" && (await changedSource(sources, writer.target, true)))
        writers.push(writer);
    const [first] = writers;
    if (!first?.target) return [];
    const label = shortPath(flow, (writers.find((writer) => writer.name)?.target ?? first.target).name);
    if (!origin.columns)
      return this.stop(
        `${actionName(first)} writes ${label}, and its columns cannot be matched with these fields`,
      );
    return [{ ...whole, label, writers, columns }];
  }

  private async tableStages(
    { query, table }: Origin,
    all: readonly Writer[],
    sources: readonly Resource[],
  ): Promise<Stage[]> {
    const {
      place: { output },
      trail,
    } = this;
    const source = sources.find((each) => each.kind === "table");
    const writersOf = ({ schema, table }: TableUse): Writer[] =>
      all.filter(({ target }) => {
        if (target?.kind !== "table" || target.database !== source?.database) return false;
        const isSameSchema = !schema || !target.schema || bare(target.schema) === schema;
        return target.table
          ? bare(target.table) === table && isSameSchema
          : (target.mentions?.(table) ?? true);
      });
    const stage = (
      use: TableUse,
      columns: Stage["columns"],
      positions: readonly number[],
      isJoined: boolean,
    ): Stage[] => {
      const writers = writersOf(use);
      return writers.length > 0
        ? [{ label: `the table ${use.table}`, writers, positions, columns, isJoined, isInOrder: false }]
        : [];
    };
    if (table) {
      const [name, schema = table.schema] = table.name.split(".").reverse();
      const columns = table.columns.map((column) => column && bare(column));
      return stage({ table: bare(name), schema: schema && bare(schema) }, columns, trail.positions, true);
    }
    if (!query) return [];

    const outline = await queryLineage(query.sql, query.syntax);
    const named = all.find(
      ({ target }) => target?.kind === "table" && target.table && source?.mentions?.(target.table),
    );
    if (!outline)
      return named
        ? this.stop(`its query cannot be read, so the rows that ${actionName(named)} writes are not followed`)
        : [];
    const staged = outline.uses.flatMap(writersOf).at(-1);
    if (!staged) return [];
    if (outline.beyond)
      return this.stop(
        `its query ${outline.beyond}, so the rows that ${actionName(staged)} writes are not followed`,
      );
    const known = new Map<string, string[]>();
    for (const use of outline.uses.length > 1 ? outline.uses : []) {
      const writer = writersOf(use).findLast(({ name }) => name);
      const written = writer && (await this.record(writer, 1));
      if (typeof written === "object")
        known.set(
          use.table,
          written.columns.map(({ name }) => name),
        );
    }
    const lineage = (await queryLineage(query.sql, query.syntax, (use) => known.get(use.table))) ?? outline;
    // A query that runs for each row adds its columns to that row's fields.
    const first = this.crossing.firstOwnField;
    const lineages = output.fields.map(({ name }, position) =>
      position < first ? undefined : lineage.column(name, position - first),
    );
    const computed = trail.positions.filter((at) => !lineages[at]?.isCopy);
    if (computed.length > 0)
      this.stop(
        `${listed(computed.map((at) => output.fields[at].name))} is no plain column of one table in its query`,
      );
    const copies = lineages.map((each) => (each?.isCopy ? each.from[0] : undefined));
    const isSame = (a: TableColumn, b: TableColumn): boolean => a.use === b.use && a.column === b.column;
    return lineage.uses.flatMap((use, index) => {
      const positions = trail.positions.filter((at) => copies[at]?.use === use);
      if (positions.length === 0 && !(trail.isCounted && index === 0)) return [];
      const columns = copies.map((copy) => {
        const equal = copy
          ? lineage.equal.filter((pair) => pair.some((side) => isSame(side, copy))).flat()
          : [];
        return [copy, ...equal].find((each) => each?.use === use)?.column;
      });
      return stage(use, columns, positions, lineage.uses.length > 1 || first > 0);
    });
  }

  /** A text says why not. */
  private async record({ action, name = "" }: Writer, round: number): Promise<Written | string> {
    const source = { ...this.flow.asked, action: { path: action.path, round } };
    try {
      const flow = await this.account.analysis.record(source, (topology) =>
        recordingsForTrace(topology, { to: name }),
      );
      const facts = factsOf(flow, name);
      const { storesRows, exchanges } = flow.topology.declarationOf(name) ?? {};
      const stored = !storesRows
        ? []
        : (exchanges?.(facts.settings, facts.context).writes?.columns ??
          facts.inputFields.map((field) => ({ column: field.name, field: field.name })));
      const columns = stored.map((column) => ({
        name: bare(column.column),
        position: indexOfField(facts.inputFields, column.field),
      }));
      return { flow, columns, received: InputRows.into(flow, name, facts.mainSources) };
    } catch (error) {
      this.flow.scratch.signal.throwIfAborted();
      if (!(error instanceof InspectorError)) throw error;
      return error.message.replace(/\.$/, "");
    }
  }

  private async follow(stage: Stage): Promise<void> {
    const { account, place, trail, flow } = this;
    const { scratch } = flow;
    const { label, writers, positions } = stage;
    const names = listed(positions.map((position) => place.output.fields[position].name));
    const taken: string[] = [];
    let { rows } = trail;
    let obstacle: string | undefined;
    for (const writer of writers.filter(({ name }) => name).reverse()) {
      const rounds = writer.action.action.settings.flag("exec_per_row") ? MAX_RECORDED_RUNS : 1;
      for (let round = 1; round <= rounds && rows.count > 0; round++) {
        const written = await this.record(writer, round);
        if (typeof written === "string") {
          if (round === 1)
            obstacle = `${actionName(writer)} writes ${label}, and cannot be recorded (${written})`;
          break;
        }
        const columns = stage.columns.map((column) =>
          typeof column === "number"
            ? written.columns.at(column)?.position
            : written.columns.find(({ name }) => name === column)?.position,
        );
        if (positions.some((position) => (columns[position] ?? -1) < 0)) continue;
        const isLast = writer === writers.at(-1);
        const pairs = await matchStaged(scratch, place.output, written.received, {
          ...stage,
          columns,
          taken,
          isLast,
        });
        if (!pairs) {
          obstacle = `no column tells which row of ${label} is which`;
          continue;
        }
        taken.push(pairs);
        const links = await scratch.table(
          `SELECT parent AS id, root, child FROM ${pairs} JOIN ${rows.sql} ON id = child`,
        );
        const found = await rowSet(scratch, `(SELECT id, root FROM ${links})`);
        if (found.count === 0) continue;
        const before = rows.count;
        rows = await rowSet(
          scratch,
          await scratch.table(`FROM ${rows.sql} ANTI JOIN (SELECT child FROM ${links}) ON child = id`),
        );
        const within = actionPathLabel(writer.action.path) + (rounds > 1 ? ` (round ${round})` : "");
        const to: Place = {
          frame: { flow: written.flow, within },
          name: writer.name ?? "",
          output: written.received,
        };
        const alike =
          found.count > before - rows.count
            ? ". Some of its rows are alike in all that is read, so each of those is followed"
            : "";
        account.step(
          place,
          trail.depth,
          `${names || "the rows"} from ${label}, written by ${placeName(to)}${alike}`,
        );
        await this.crossing.goOn(to, written.received, {
          ...trail,
          rows: found,
          positions: positions.map((at) => columns[at] as number),
        });
      }
    }
    if (rows.count === 0) return;
    const others = listed([...new Set(writers.map(actionName))]);
    if (!obstacle && taken.length > 0 && !stage.isJoined) {
      account.finding(
        `Not written by this workflow: ${countLabel(rows.count)} that ${placeName(place)} reads from ${label}. ${rows.count === 1 ? "It was" : "They were"} there before, or changed afterwards.`,
      );
      trail.opening?.mark(rows.sql, `not written by ${others}`);
    }
    await this.crossing.end({ ...trail, rows, positions });
    this.stop(
      obstacle ??
        (taken.length > 0
          ? `${countLabel(rows.count)} ${rows.count === 1 ? "is" : "are"} not among those that ${others} wrote to ${label}`
          : `${others} may write ${label}, in a way that cannot be followed`),
    );
  }
}

interface Written {
  readonly flow: Flow;
  readonly received: InputRows;
  readonly columns: readonly { readonly name: string; readonly position: number }[];
}

const actionName = ({ action }: Writer): string => `the action ${quoted(actionPathLabel(action.path))}`;
const bare = (name: string): string => name.replace(/["`[\]]/g, "").toLowerCase();

function writersIn(action: SurveyedAction): Writer[] {
  const declared = action.pipelines.flatMap((pipeline) => {
    const topology = new Topology(pipeline, registry);
    return [...startedTransforms(pipeline.definition)].flatMap((name): Writer[] => {
      const { storesRows, givesResult } = topology.declarationOf(name) ?? {};
      if (givesResult === "rows") return [{ action, name }];
      const targets =
        (storesRows && unlessFaulty(() => configureCopy(topology, name, 0).configured.effects.writes)) || [];
      return targets.map((target) => ({ action, name, target }));
    });
  });
  const others = writtenBy(action);
  for (const { target } of declared) {
    const index = others.findIndex(({ name }) => name === target?.name);
    if (index >= 0) others.splice(index, 1);
  }
  return [...declared, ...others.map((target) => ({ action, target }))];
}
