// Puts whole pipelines and workflows into the graph, and hands rows and variables from one to the next.
import type { Rename } from "../../engine/exchange";
import type { Topology } from "../../engine/topology";
import type { FileResource } from "../../engine/transform";
import { loadParser } from "../../formats/database/statement-columns";
import { xmlSettings } from "../../pipeline/secrets";
import { Variables } from "../../pipeline/variables";
import { ANY, FieldGraph, type FieldNode, type Place } from "./field-graph";
import { familyOfOutline, type Outline, type OutlinedAction, type OutlinedStep } from "./outline";
import { SqlLinks } from "./sql-links";
import { Storages } from "./storages";
import { Stream } from "./stream";
import { type ProjectParts, TransformLinks } from "./transform-links";
import { relevantAmong } from "./relevance";

/** What a pipeline or a workflow is started with. */
interface Start {
  readonly rows: readonly Stream[];
  /** The variables that fields give. */
  readonly variables: ReadonlyMap<string, FieldNode>;
}

export class ProjectLinks implements ProjectParts {
  readonly readersOfAnyFile: FieldNode[] = [];
  /** What each transform gives. */
  readonly outputs = new Map<Place, Stream>();
  private hasVariables = false;

  private constructor(
    readonly graph: FieldGraph,
    readonly storages: Storages,
    readonly sql: SqlLinks,
  ) {}

  /** `labelOf` shortens a file's path. `pause` is awaited between files. With `sought`, only what it can reach is linked. */
  static async of(
    outlines: readonly Outline[],
    labelOf: (path: string) => string = String,
    pause?: () => Promise<void>,
    sought?: string,
  ): Promise<ProjectLinks> {
    const graph = new FieldGraph();
    const storages = new Storages(graph, labelOf);
    const project = new ProjectLinks(graph, storages, new SqlLinks(graph, storages, await loadParser()));
    for (const { steps } of outlines.flatMap(familyOfOutline)) for (const step of steps) project.define(step);
    for (const outline of sought ? relevantAmong(outlines, sought, project.sql) : outlines) {
      await pause?.();
      await project.link(outline, { rows: [], variables: new Map() });
    }
    storages.join();
    project.sql.join();
    for (const { written, isFilled } of storages.allFiles)
      for (const reader of isFilled ? project.readersOfAnyFile : [])
        written.link(reader, { isDoubtful: true, position: -1 });
    return project;
  }

  private define({ exchange: { sql, writes } = {} }: OutlinedStep): void {
    if (sql) this.sql.define(sql);
    const columns = writes?.columns?.map(({ column }) => column) ?? [];
    if (writes?.to === "variables") {
      this.hasVariables = true;
      for (const name of columns) this.storages.variable(name);
    } else if (typeof writes?.to === "object" && writes.to.table) {
      this.storages.describe(writes.to, columns);
      this.storages.table(writes.to).isFilled = true;
    }
  }

  /** Gives the rows that it hands back. */
  private link(outline: Outline, start: Start): Promise<readonly Stream[]> {
    return outline.topology
      ? this.linkPipeline(outline.topology, outline.steps, start)
      : this.linkWorkflow(outline.steps, start);
  }

  private async linkWorkflow(actions: readonly OutlinedAction[], start: Start): Promise<readonly Stream[]> {
    const waiting = new Map<string, Stream[]>();
    const results = new Set<Stream>();
    for (const action of actions) {
      const { place, exchange, child, fault, next } = action;
      let rows: readonly Stream[] =
        action === actions[0] ? start.rows : [...new Set(waiting.get(place.name))];
      if (exchange?.sql) this.sql.link(place, exchange.sql);
      if (fault) this.graph.doubts.push({ place, note: fault });
      this.readVariables(action, start, []);
      if (child) {
        const given = await this.link(child, { rows, variables: this.handDown(action, rows, start) });
        if (given.length > 0) rows = given;
      }
      for (const name of next) waiting.set(name, [...(waiting.get(name) ?? []), ...rows]);
      for (const stream of rows) if (!start.rows.includes(stream)) results.add(stream);
    }
    return [...results];
  }

  private async linkPipeline(
    topology: Topology,
    steps: readonly OutlinedStep[],
    start: Start,
  ): Promise<Stream[]> {
    const { graph } = topology.pipeline;
    const streamsOf = new Map<string, (target: string) => Stream>();
    const filesOf = new Map<string, FileResource[]>();
    const results: Stream[] = [];
    for (const step of steps) {
      const { place } = step;
      const { name } = place;
      const declaration = topology.declarationOf(name);
      const inputs = new Map<string, Stream>();
      for (const source of graph.predecessors(name)) {
        const stream = streamsOf.get(source)?.(name);
        if (stream) inputs.set(source, stream.copy());
      }
      const links = new TransformLinks(this, topology, step, inputs);
      const { input, output } = links;
      let streamTo = (target: string): Stream => links.streamTo(target);
      if (declaration?.takesGivenRows && inputs.size === 0 && start.rows.length > 0)
        output.unite(start.rows.map((rows) => rows.copy()));
      else if (step.exchange?.child) streamTo = await this.linkChild(step, input, output, start);
      else await links.link(() => [...graph.upstream([name])].flatMap((above) => filesOf.get(above) ?? []));
      links.linkMentions();
      this.readVariables(step, start, links.made);
      if (declaration?.givesResult === "rows" || declaration?.endsMapping) results.push(output);
      streamsOf.set(name, streamTo);
      filesOf.set(name, links.files);
      this.outputs.set(place, output);
    }
    return results;
  }

  private async linkChild(
    step: OutlinedStep,
    input: Stream,
    output: Stream,
    start: Start,
  ): Promise<(target: string) => Stream> {
    const { place, child, fault = "" } = step;
    const { renamesOnEntry = [], renamesOnExit = [], targets } = step.exchange?.child ?? {};
    const variables = this.handDown(step, [input], start);
    const entry = this.renamed(place, input, renamesOnEntry);
    const given = child && (await this.link(child, { rows: [entry], variables }));
    const exit = new Stream(this.graph, place).unite(
      given?.map((rows) => rows.copy()) ?? (targets ? [] : [entry]),
    );
    if (!child) {
      const unknown = this.graph.add(place, undefined, { use: "unknown", note: fault });
      this.graph.doubts.push({ place, note: fault });
      for (const node of input.nodes) node.link(unknown);
      unknown.link(exit.add(this.graph.add(place)), { as: ANY, isDoubtful: true });
    }
    const result = this.renamed(place, exit, renamesOnExit);
    output.unite([targets ? input : result]);
    const figures = new Stream(this.graph, place);
    figures.add(this.graph.add(place));
    const isAmong = (names: readonly (string | undefined)[], target: string): boolean =>
      names.some((name) => name?.toLowerCase() === target.toLowerCase());
    return (target) =>
      isAmong([targets?.rows], target) ? result : isAmong(targets?.others ?? [], target) ? figures : output;
  }

  private renamed(place: Place, from: Stream, renames: readonly Rename[]): Stream {
    const names = new Map<FieldNode | undefined, string>();
    for (const [old, name] of renames) {
      const earlier = [...names].find(([, given]) => given === old)?.[0];
      const own = from.names.includes(old) || !earlier ? from.find(old) : undefined;
      names.set(own && !names.has(own) ? own : earlier, name);
    }
    const stream = new Stream(this.graph, place);
    from.nodes.forEach((node, position) => stream.pass(from, position, names.get(node)));
    return stream;
  }

  private handDown(
    { place, handed }: OutlinedStep,
    rows: readonly Stream[],
    start: Start,
  ): Start["variables"] {
    const variables = new Map(start.variables);
    for (const { variable, field } of handed) {
      const node = this.graph.add(place, variable, { use: "writes", storage: `\${${variable}}` });
      for (const stream of rows) stream.find(field)?.link(node);
      variables.set(variable, node);
    }
    return variables;
  }

  /** `made` are the fields that the step adds. */
  private readVariables(
    { place, settings, exchange }: OutlinedStep,
    start: Start,
    made: readonly FieldNode[],
  ): void {
    if (!this.hasVariables && start.variables.size === 0) return;
    const { from, columns = [] } = exchange?.reads ?? {};
    for (const name of new Set(xmlSettings(settings).flatMap(([, text]) => Variables.namesIn(text)))) {
      const source = start.variables.get(name) ?? this.storages.knownVariable(name)?.read;
      if (!source) continue;
      const read = this.graph.add(place, name, { use: "reads", storage: `\${${name}}` });
      source.link(read);
      for (const node of made) {
        const isDeclared =
          typeof columns === "object" &&
          columns.some(({ column, field }) => column === name && field === node.name);
        if (isDeclared || !from) read.link(node, { as: ANY, isDoubtful: from !== "variables" });
      }
    }
  }
}
