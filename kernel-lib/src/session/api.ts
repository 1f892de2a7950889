import { diffIn, type DiffOptions } from "./analyses/diff";
import type { DiffSide } from "./analyses/diff-files";
import type { Diff } from "./analyses/diff-result";
import { explainIn, lostIn, traceIn } from "./analyses/lineage";
import type { ExplainOptions, LostOptions, TraceOptions } from "./analyses/lineage-options";
import type { Explanation, Lost, Trace } from "./analyses/lineage-results";
import { type Profile, profileIn, type ProfileOptions } from "./analyses/profile";
import { sqlIn, templateQuery } from "./analyses/sql";
import { tableIn, type TableOptions } from "./analyses/table";
import { checkIn, type CheckReport } from "./check/check";
import type { Report } from "./display";
import { type ExecutionList, executionsIn, type ExecutionsOptions } from "./history/executions";
import { defaultSession } from "./host";
import type { LayersLike } from "./layers/given-layers";
import type { Layer, RowObject } from "./layers/layer";
import type { Where } from "./layers/where";
import type { SourceOptions } from "./pipelines/load-options";
import type { PipelineLike } from "./pipelines/pipeline";
import type { WorkflowLike } from "./pipelines/workflow";
import type { Rehearsal } from "./rehearsals/rehearsal";
import { rehearseIn, type RehearseOptions } from "./rehearsals/rehearse";
import * as hopChoices from "./runs/hop-choices";
import { saveTestIn, type SaveTestOptions, testIn, type TestReport } from "./unit-tests";
import { type Uses, usesIn } from "./uses/uses";

const { inspector } = defaultSession;

/** Lists what stands in the way of each pipeline and workflow in a folder, or of one. Nothing runs or connects. */
export const check = (path?: PipelineLike | WorkflowLike, options?: SourceOptions): Promise<CheckReport> =>
  checkIn(defaultSession, path, options);

/** Finds where a field, or a `table.column`, goes in a folder's pipelines, workflows and SQL. Nothing runs or connects. */
export const uses = (field: string, path?: string, options?: SourceOptions): Promise<Uses> =>
  usesIn(defaultSession, field, path, options);

/** Opens a `.hpl` file with its project. The file is never changed, and each call reads it anew. */
export const loadPipeline = inspector.loadPipeline;

/** Opens a `.hwf` file with its project. `pipeline("Action")` leads to a pipeline as that action runs it. */
export const loadWorkflow = inspector.loadWorkflow;

/**
 * Samples streams, by default their first 1,000 rows. Only what they need runs, and writers are held.
 * A data file needs no pipeline and no stream: `inspect("parcels.csv", { crs: 2056 })`. Nor does an array of objects.
 */
export const inspect = inspector.inspect;

/** Records whole streams as caches of one generation. Without `streams`: every stream. Writers are held. */
export const record = inspector.record;

/** Runs a section from caches, and records what it gives as a new generation. Writers are held. */
export const replay = inspector.replay;

/** A normal run of a whole pipeline or workflow. Its writers really write, and `executions()` lists it. */
export const run = inspector.run;

/** Runs a pipeline or a workflow to its end on private copies, and shows what each table and file would get. */
export const rehearse = (
  pipeline: PipelineLike | WorkflowLike,
  options?: RehearseOptions,
): Promise<Rehearsal> => rehearseIn(defaultSession, pipeline, options);

/** Lists all caches, or those of one pipeline, each with whether it is complete and whether it is fresh. */
export const caches = inspector.caches;

/** Packs a saved notebook with its pipelines and the caches that its cells use, without secrets. */
export const share = inspector.share;

/** Counts nulls, distinct and commonest values, ranges and faults of geometry, for every field of a layer. */
export const profile = (rows: LayersLike, options?: ProfileOptions): Promise<Profile> =>
  profileIn(defaultSession, rows, options);

/** Compares two layers, caches, runs, rehearsals or data files: added, removed and changed rows, and changed fields. */
export const diff = (before: DiffSide, after: DiffSide, options?: DiffOptions): Promise<Diff> =>
  diffIn(defaultSession, before, after, options);

/**
 * Runs DuckDB's SQL over layers, caches and data files, and gives a layer. Other values of the template are bound.
 * It reads nothing else, and writes nothing: sql`select canton, count(*) from ${layer} group by 1`.
 */
export const sql = <Row extends object = RowObject>(
  query: TemplateStringsArray,
  ...parts: unknown[]
): Promise<Layer<Row>> => sqlIn(defaultSession, () => templateQuery(query, ...parts));

/** Reads a table or view of one of the project's connections as a layer. Nothing is written. */
export const table = <Row extends object = RowObject>(
  connection: string,
  name: string,
  options?: TableOptions,
): Promise<Layer<Row>> => tableIn(defaultSession, connection, name, options);

/** Finds the rows of `from` that do not reach `to`, with where and why. Nothing is written. */
export const lost = (pipeline: PipelineLike, options: LostOptions): Promise<Lost> =>
  lostIn(defaultSession, pipeline, options);

/** Shows a row at every step, as in `trace(pipeline, { id: 293 })`. Nothing is written. */
export const trace = (pipeline: PipelineLike, row: Where, options?: TraceOptions): Promise<Trace> =>
  traceIn(defaultSession, pipeline, row, options);

/** Follows a value back to its source rows, as in `explain(pipeline, "Sum", { where: { canton: "SO" }, field: "total" })`. */
export const explain = (
  pipeline: PipelineLike,
  transform: string,
  options: ExplainOptions,
): Promise<Explanation> => explainIn(defaultSession, pipeline, transform, options);

/** Runs Hop's pipeline unit tests of a project, a folder in it or a pipeline, without Java. Writers are held. */
export const test = (path?: string, options?: SourceOptions): Promise<TestReport> =>
  testIn(defaultSession, path, options);

/** Freezes a stream and its sources as one of Hop's unit tests, with its data sets, in the pipeline's project. */
export const saveTest = (
  pipeline: PipelineLike,
  transform: string,
  name: string,
  options?: SaveTestOptions,
): Promise<Report<{ files: string[] }>> => saveTestIn(defaultSession, pipeline, transform, name, options);

/** Lists the recorded runs of the project around the notebook, or those of one pipeline, newest first. */
export const executions = (
  pipeline?: PipelineLike | WorkflowLike | ExecutionsOptions,
  options?: ExecutionsOptions,
): Promise<ExecutionList> => executionsIn(defaultSession, pipeline, options);

/** Uses the Apache Hop in a folder from now on. Without one, lists those on this machine; `null` forgets the choice. */
export const useHop = hopChoices.useHop;

/** Lists the transforms whose `trust` is remembered, or those of one pipeline. */
export const trusted = hopChoices.trusted;

/** Withdraws the trust in one transform, in those of a pipeline, or in all. */
export const distrust = hopChoices.distrust;
