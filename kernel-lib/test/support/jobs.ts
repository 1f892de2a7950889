import { join } from "node:path";
import { chooseEngine } from "../../src/apache-hop/engine-choice";
import { WarmHop } from "../../src/apache-hop/server/warm-hop";
import type { SampleRequest } from "../../src/capture/samples";
import type { StreamSelector } from "../../src/capture/streams";
import { BuiltinEngine } from "../../src/engine/builtin-engine";
import type { PipelineSource } from "../../src/pipeline/load";
import type { StoredLayer } from "../../src/query/query-service";
import type { Job, JobRequest } from "../../src/jobs/job";
import { runJob } from "../../src/jobs/job-runner";
import type { ReplayRequest } from "../../src/replay/planner";
import { StoreReader } from "../../src/store/store-reader";
import { Workspace } from "../../src/store/workspace";
import { registry } from "../../src/transforms/registry";
import { folderWith, sourceOf } from "./pipelines";
import { allRows, testDatabase } from "./stores";

export interface JobSettings
  extends
    Partial<PipelineSource>,
    Partial<
      Pick<Job, "write" | "timeoutSeconds" | "engine" | "trust" | "processEnvironment" | "configFolder">
    > {
  signal?: AbortSignal;
  onProgress?: (text: string) => void;
}

const workspaces: Workspace[] = [];
export const warmHop = new WarmHop();
afterAll(async () => {
  await warmHop.end();
  await Promise.all(workspaces.map((workspace) => workspace.close()));
});

/** Does jobs in this process, on a cache folder of its own. */
export async function jobRunner({
  budgetBytes = 1e9,
  root = join(folderWith(), "cache"),
  behaviour = "",
} = {}) {
  const cache = { root, budgetBytes, maxDays: 7 };
  const workspace = await Workspace.open(root);
  workspaces.push(workspace);
  const job = (
    file: string,
    request: JobRequest,
    {
      write = [],
      timeoutSeconds,
      signal,
      onProgress,
      engine = "builtin",
      trust,
      processEnvironment = {},
      configFolder,
      ...source
    }: JobSettings = {},
  ) =>
    runJob(
      {
        source: sourceOf(file, source),
        request,
        write,
        trust,
        processEnvironment,
        configFolder,
        timeoutSeconds,
        cache,
        owner: workspace.owner,
      },
      {
        engine: chooseEngine(engine, Object.assign(new BuiltinEngine(registry), behaviour && { behaviour }), {
          environment: processEnvironment,
          warmHop,
          workFolder: workspace.folder,
        }),
        registry,
        signal: signal ?? new AbortController().signal,
        onProgress: onProgress ?? (() => {}),
      },
    );
  return {
    cache,
    workspace,
    inspect(
      file: string,
      selectors: StreamSelector[],
      sample: Partial<SampleRequest> = {},
      { keepsInputs, ...settings }: JobSettings & { keepsInputs?: boolean } = {},
    ) {
      return job(
        file,
        {
          kind: "inspect",
          keepsInputs,
          selectors,
          sample: { sampling: { mode: "first", size: 1000 }, where: [], ...sample },
        },
        settings,
      );
    },
    record: (file: string, selectors?: StreamSelector[], settings?: JobSettings) =>
      job(file, { kind: "record", selectors }, settings),
    run: (file: string, settings?: JobSettings) => job(file, { kind: "run" }, settings),
    replay(file: string, request: Partial<ReplayRequest> & { planOnly?: boolean }, settings?: JobSettings) {
      return job(file, { kind: "replay", caches: [], planOnly: false, ...request }, settings);
    },
  };
}

export async function rowsOf({ store }: StoredLayer) {
  return allRows(new StoreReader(await testDatabase(), store).scan());
}

export const DUMMY = { type: "Dummy" };

/** Ids from 1, for ever without `count`: the transforms "Rows" and "Source". */
export function counting(count?: number) {
  return {
    Rows: { type: "RowGenerator", limit: count ?? 1e15 },
    Source: {
      type: "Sequence",
      valuename: "id",
      use_counter: true,
      start_at: 1,
      increment_by: 1,
      max_value: 1e15,
    },
  };
}

/** A FilterRows on the Integer field "id". */
export function idFilter(
  operator: string,
  value: number,
  targets: { send_true_to?: string; send_false_to?: string } = {},
) {
  const constant = { name: "constant", type: "Integer", text: value, isnull: false };
  return {
    type: "FilterRows",
    ...targets,
    compare: { condition: { negated: false, leftvalue: "id", function: operator, value: constant } },
  };
}

/** A CSVInput of the project's file with the columns id and name. */
export function csvSource(filename = "${PROJECT_HOME}/data.csv", more = {}) {
  const field = [
    { name: "id", type: "Integer" },
    { name: "name", type: "String" },
  ];
  return {
    type: "CSVInput",
    filename,
    separator: ";",
    enclosure: '"',
    header: true,
    buffer_size: 50000,
    fields: { field },
    ...more,
  };
}

export const SAVE = {
  type: "TextFileOutput",
  separator: ";",
  header: true,
  format: "UNIX",
  file: { name: "${PROJECT_HOME}/out", extention: "csv" },
};
