import { isAbsolute, join, relative, resolve } from "node:path";
import { closest, distance } from "fastest-levenshtein";
import { ANY, type FieldNode, type Place } from "../../analysis/uses/field-graph";
import { familyOfOutline, type Outline, outlinePipeline, outlineWorkflow } from "../../analysis/uses/outline";
import { ProjectLinks } from "../../analysis/uses/project-links";
import { follow, graphOf, type PlacedUse, usesAmong } from "../../analysis/uses/search";
import { messageOf, UsageError } from "../../errors";
import { reach } from "../../pipeline/graph";
import { type LoadedPipeline, type PipelineSource, readPipeline } from "../../pipeline/load";
import { type Listings, withListings } from "../../pipeline/project-files";
import { secretMask } from "../../pipeline/secret-text";
import { findSecrets } from "../../pipeline/secrets";
import { readWorkflow } from "../../pipeline/workflow";
import { isWorkflowFile } from "../../pipeline/workflow-definition";
import { XmlElement } from "../../pipeline/xml";
import { countLabel } from "../../protocol/labels";
import type { FieldUse, FieldWay, UseGraph } from "../../protocol/uses";
import type { CallContext } from "../../system/worker-port";
import { sqlInFile } from "../../transforms/database/written-sql";
import { registry } from "../../transforms/registry";
import { filesAt } from "../check/service";
import type { NamedStep } from "../pipeline-view/step-settings";
import type { SourceOptions } from "../pipelines/load-options";
import { sourceFor, type Surroundings } from "../pipelines/pipeline-source";

export interface UsesRequest {
  readonly field: string;
  readonly path: string;
  readonly options: SourceOptions;
  readonly surroundings: Surroundings;
}

export interface UsesAnswer {
  readonly uses: FieldUse[];
  readonly graph: UseGraph;
  readonly fileCount: number;
  /** If nothing has the name: one that is spelled nearly so. */
  readonly nearName?: string;
}

const READ_FILE = /\.(hpl|hwf|sql)$/i;
const PAUSE_MILLISECONDS = 200;

export async function uses(
  { field, path, options, surroundings }: UsesRequest,
  { signal, emit }: CallContext,
): Promise<UsesAnswer> {
  const { workingFolder } = surroundings;
  const files = (await filesAt(path, workingFolder, READ_FILE)).map((file) => resolve(workingFolder, file));
  // As `check` spells them.
  const labelOf = (file: string): string => {
    if (!isAbsolute(file)) return file;
    const [within, near] = [relative(resolve(workingFolder, path), file), relative(workingFolder, file)];
    if (!within.startsWith("..")) return join(path, within);
    return near.startsWith("..") ? file : near;
  };
  let pausedAt = performance.now();
  const pause = async (): Promise<void> => {
    if (performance.now() - pausedAt < PAUSE_MILLISECONDS) return;
    emit(`Reading ${countLabel(files.length, "file")}`);
    await new Promise(setImmediate);
    signal.throwIfAborted();
    pausedAt = performance.now();
  };
  const outlines = await outlineFiles(files, (file) => sourceFor(file, options, surroundings), pause);
  let project = await ProjectLinks.of(outlines, labelOf, pause, field);
  // A transform may give a field a name that no setting has.
  if (columnsNamed(field, project).length + project.graph.holding(field).length === 0)
    project = await ProjectLinks.of(outlines, labelOf, pause);

  const columns = columnsNamed(field, project);
  const starts = [...columns, ...project.graph.holding(field)];
  const arrivals = follow(starts);
  const reached = new Set(arrivals.map(({ node }) => node));
  const found = usesAmong(arrivals);
  const told = new Set(found.filter(({ use }) => use === "unknown").map(({ place }) => place));
  const doubts = project.graph.doubts
    .filter(
      ({ place, isOnlyByName, carrier }) =>
        !told.has(place) && !(isOnlyByName && columns.length > 0) && !(carrier && reached.has(carrier)),
    )
    .map(({ place, note }): PlacedUse => ({
      place,
      field: ANY,
      use: "unknown",
      from: [],
      isCertain: false,
      note,
    }));
  const all = [
    ...found,
    ...new Map(doubts.map((use) => [`${use.place.file} ${use.place.name}`, use])).values(),
  ];

  const { stops, links } = graphOf(arrivals);
  // A table's name may come from any file's variables, so all that are shown share one mask.
  const loaded = new Set(all.flatMap(({ place }) => place.loaded ?? []));
  const mask = secretMask([
    ...new Set([...loaded].flatMap((each: LoadedPipeline) => findSecrets(each, registry).values)),
  ]);
  const near = starts.length === 0 ? closest(field, project.graph.names) : undefined;
  return {
    uses: all.map(({ place, field: name, use, from, storage, isCertain, note }) => ({
      ...{ file: labelOf(place.file), step: place.name, field: mask(name), use, from: from.map(mask) },
      ...(storage !== undefined && { storage: mask(storage) }),
      isCertain: isCertain && use !== "unknown",
      ...(note !== undefined && { note: mask(note) }),
    })),
    graph: {
      stops: stops.map(({ file, name, storage, fields, use }) => ({
        file: labelOf(file),
        name: storage ? mask(name) : name,
        storage,
        fields: fields.map(mask),
        use,
      })),
      links,
    },
    fileCount: files.length,
    nearName: near && distance(near.toLowerCase(), field.toLowerCase()) <= 2 ? mask(near) : undefined,
  };
}

/** For `table.column` and `schema.table.column`. */
function columnsNamed(text: string, { storages }: ProjectLinks): { node: FieldNode; name: string }[] {
  const [, table, name] = /^(.+)\.([^.]+)$/.exec(text) ?? [];
  const named = table ? storages.tablesNamed(table) : [];
  const nodes = named.flatMap(({ written, writers }) => [
    ...writers.filter((node) => node.name?.toLowerCase() === name.toLowerCase()),
    written,
  ]);
  return nodes.map((node) => ({ node, name: node.name ?? name }));
}

/** A file that another one runs counts as that one runs it, and not by itself. */
async function outlineFiles(
  files: readonly string[],
  sourceOf: (file: string) => PipelineSource,
  pause: () => Promise<void>,
): Promise<Outline[]> {
  const roots = new Map<string, Outline>();
  const covered = new Set<string>();
  const listings: Listings = new Map();
  const rank = (file: string): number => (isWorkflowFile(file) ? 0 : /\.sql$/i.test(file) ? 2 : 1);
  for (const file of files.toSorted((a, b) => rank(a) - rank(b))) {
    if (covered.has(file)) continue;
    await pause();
    const outline = await outlineFile(file, sourceOf, listings);
    for (const member of familyOfOutline(outline)) {
      for (const each of [
        member.file,
        ...member.steps.flatMap(({ exchange }) => exchange?.sql?.file ?? []),
      ]) {
        covered.add(each);
        roots.delete(each);
      }
    }
    roots.set(file, outline);
  }
  return [...roots.values()];
}

async function outlineFile(
  file: string,
  sourceOf: (file: string) => PipelineSource,
  listings: Listings,
): Promise<Outline> {
  const whole = { place: { file, name: "" }, settings: new XmlElement("", [], ""), handed: [], next: [] };
  try {
    if (isWorkflowFile(file))
      return await outlineWorkflow(withListings(readWorkflow(sourceOf(file)), listings));
    if (!/\.sql$/i.test(file))
      return await outlinePipeline(withListings(readPipeline(sourceOf(file)), listings));
    const text = sqlInFile(file);
    return { file, steps: [{ ...whole, exchange: { sql: { database: { connection: "" }, text } } }] };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return {
      file,
      steps: [{ ...whole, fault: `It does not load: ${messageOf(error).replace(`${file}: `, "")}` }],
    };
  }
}

/** The way of each field that a transform gives. Nothing runs or connects. */
export async function fieldWays({ source, name }: NamedStep): Promise<FieldWay[]> {
  const pipeline = readPipeline(source);
  const outline = await outlinePipeline(pipeline);
  const { outputs } = await ProjectLinks.of([outline]);
  const own = new Set<Place>(outline.steps.map(({ place }) => place));
  const mask = secretMask(findSecrets(pipeline, registry).values);
  const nodes = [...outputs.values()].flatMap((stream) => stream.nodes);
  const before = new Map<FieldNode, FieldNode[]>();
  for (const node of reach(nodes, ({ links }) => links.map(({ to }) => to)))
    for (const { to, isDoubtful } of node.links)
      if (!isDoubtful) before.set(to, [...(before.get(to) ?? []), node]);
  const [, output] = [...outputs].find(([place]) => own.has(place) && place.name === name) ?? [];
  return (output?.nodes ?? []).flatMap((node) => {
    if (node.name === undefined) return [];
    const below = follow([{ node, name: node.name }]).flatMap(({ node: to, from }) =>
      from.map(({ arrival }) => [arrival.node, to]),
    );
    const above = [...reach([node], (each) => before.get(each) ?? [])].flatMap((to) =>
      (before.get(to) ?? []).map((from) => [from, to]),
    );
    const steps = [...above, ...below]
      .map((pair) => pair.map(({ place }) => place))
      .filter((pair) => pair.every((place) => own.has(place)));
    const hops = new Map(
      steps.map(([from, to]) => [JSON.stringify([from.name, to.name]), { from: from.name, to: to.name }]),
    );
    return {
      field: mask(node.name),
      transforms: [...new Set([name, ...steps.flat().map((place) => place.name)])],
      hops: [...hops.values()].filter(({ from, to }) => from !== to),
    };
  });
}
