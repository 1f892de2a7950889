import { type DerivedDescription, writeDerivedLayer } from "../../capture/derived-layer";
import { groupBy } from "../../collections";
import { attempt, InspectorError } from "../../errors";
import { ROWS_LABELS } from "../../protocol/execution-labels";
import type { ListedExecution, RowsRequest } from "../../protocol/executions";
import { namesLabel } from "../../protocol/labels";
import type { StoredLayer } from "../../query/query-service";
import { Database } from "../../system/duckdb";
import { removeFolder } from "../../system/private-folder";
import type { Table } from "../../values/value";
import { ranWithIn } from "../documents";
import type { Location } from "../location";
import { type FoundRun, pipelinesOf, requireRun } from "./family";
import { metricsOf } from "./metrics";
import { exampleTable, figureTable } from "./profile-tables";
import { listed } from "./query";
import { type StoredSet, storedSets } from "./stored-sets";

const MAX_LAYERS = 200;

type Draft = DerivedDescription & Table;

export interface LayersRequest extends RowsRequest {
  readonly id: string;
  readonly timeZone: string;
  readonly workFolder: string;
}

/** The rows that a run stored. A workflow gives those of its pipelines, or else the results of its actions. */
export async function layersOf(
  location: Location,
  request: LayersRequest,
  signal: AbortSignal,
): Promise<{ execution: ListedExecution; layers: StoredLayer[]; notes: string[] }> {
  const { kinds, owner, timeZone } = request;
  const { summary } = await requireRun(location, request.id);
  const sources = kinds.includes("result") ? [summary] : await pipelinesOf(location, summary);
  const drafts: Draft[] = [];
  const notes: string[] = [];
  const owners = new Set<string>();
  for (const source of sources) {
    signal.throwIfAborted();
    const data = await location.data(source.id);
    notes.push(...data.flatMap(({ fault }) => fault ?? []));
    const sets = storedSets(data).filter(({ kind }) => kinds.includes(kind));
    for (const set of sets) owners.add(set.owner);
    const wanted = sets.filter((set) => set.owner.toLowerCase() === (owner ?? set.owner).toLowerCase());
    if (wanted.length === 0) continue;
    const prefix = source.id === summary.id ? "" : `${source.name} › `;
    drafts.push(
      ...draftsOf(await requireRun(location, source.id), wanted, prefix, zoneOf(wanted) ?? timeZone),
    );
    if (drafts.length > MAX_LAYERS)
      throw new InspectorError(
        `That would be more than ${MAX_LAYERS} layers. Choose a pipeline or a transform.`,
      );
  }
  if (drafts.length === 0) {
    const what = kinds.length === 1 ? ROWS_LABELS[kinds[0]] : "samples";
    const cause =
      owners.size > 0
        ? `It has them of ${namesLabel([...owners])}.`
        : (notes[0] ?? "A run stores the rows that its execution data profile asks for.");
    throw new InspectorError(`This execution has no ${what}${owner ? ` of "${owner}"` : ""}. ${cause}`);
  }
  return { execution: listed(summary), layers: await written(drafts, request, signal), notes };
}

/** Hop writes its own zone into each field that names no other. A day must not shift for a reader elsewhere. */
function zoneOf(sets: readonly StoredSet[]): string | undefined {
  const fields = sets.flatMap((set) => set.fields).filter(({ dateTimeZone }) => dateTimeZone);
  const timeZone = (fields.find(({ type }) => type !== "Date" && type !== "Timestamp") ?? fields.at(0))
    ?.dateTimeZone;
  return timeZone && attempt(() => new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone);
}

/** In the order of the pipeline's metrics. */
function draftsOf(run: FoundRun, sets: readonly StoredSet[], prefix: string, timeZone: string): Draft[] {
  const isByHop = !run.execution.environmentDetails.Engine;
  const metrics = metricsOf(run);
  const place = ({ owner }: StoredSet): number => metrics.findIndex(({ transform }) => transform === owner);
  const sorted = sets.toSorted((a, b) => place(a) - place(b));
  const groups = groupBy(sorted, ({ data, owner, copy, kind, meta }) =>
    JSON.stringify([data.ownerId, owner, copy, kind === "profile" || meta.setKey]),
  );
  return [...groups.values()].flatMap((group) => {
    const [{ owner, copy, kind, data, meta, fields, rows }] = group;
    const hasCopies = copy > 0 || metrics.some((other) => other.transform === owner && other.copy > 0);
    const draft = (what: string, basis: string, table: Table, notes: string[] = []): Draft => ({
      fields: [...table.fields],
      rows: table.rows,
      notes,
      timeZone,
      ranWith: ranWithIn(run.execution),
      title: `${prefix}${owner}${hasCopies ? ` (copy ${copy})` : ""} · ${what}`,
      stream: { transform: owner, kind: "MAIN", ...(hasCopies && { copy }) },
      basis: `${basis}${data.finished ? "" : ", from before its end"}`,
      capturedAt: new Date(data.collectionDate ?? run.summary.startDate).toISOString(),
    });
    if (kind === "result") return [draft(meta.setKey, "stored by an execution", { fields, rows })];
    if (kind !== "profile") {
      const notes = isByHop && kind === "random" ? ["Hop's random sample favours late rows."] : [];
      const table = { fields, rows: kind === "last" ? rows.toReversed() : rows };
      return [draft(ROWS_LABELS[kind], "sample of an execution", table, notes)];
    }
    const own = metrics.find((one) => one.transform === owner && one.copy === copy);
    const examples = exampleTable(group, timeZone);
    const hasNulls = group.some(({ role }) => "figure" in role && role.figure === "nulls");
    const notes = isByHop && hasNulls ? ["Hop's minimum is unreliable for a field that has nulls."] : [];
    return [
      {
        ...draft(
          "profile",
          "profile of an execution",
          figureTable(group, timeZone, own?.metrics.Written),
          notes,
        ),
        geometryFields: [],
        // The figures of a finished run cover all its rows.
        ...(data.finished && { basis: undefined }),
      },
      ...(examples.rows.length > 0 ? [draft("profile rows", "sample of an execution", examples)] : []),
    ];
  });
}

async function written(
  drafts: readonly Draft[],
  { workFolder, assumedSrid }: LayersRequest,
  signal: AbortSignal,
): Promise<StoredLayer[]> {
  using database = await Database.open({ workFolder, memoryMiB: 512, threads: 1 });
  const layers: StoredLayer[] = [];
  const repeats = new Map<string, number>();
  try {
    for (const { rows, ...description } of drafts) {
      signal.throwIfAborted();
      // A workflow may run one pipeline many times, and `diff` pairs layers by their titles.
      const count = (repeats.get(description.title) ?? 0) + 1;
      repeats.set(description.title, count);
      const title = count > 1 ? `${description.title} (${count})` : description.title;
      const { info, store } = await writeDerivedLayer(database, workFolder, { ...description, title }, [
        rows,
      ]);
      layers.push({
        store,
        info: { ...info, ...(info.geometryFields.length > 0 && assumedSrid && { assumedSrid }) },
      });
    }
    return layers;
  } catch (error) {
    for (const { store } of layers) await removeFolder(store.folder);
    throw error;
  }
}
