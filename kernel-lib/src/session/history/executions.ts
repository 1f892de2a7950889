import { z } from "zod";
import { InspectorError, UsageError } from "../../errors";
import { isWorkflowFile } from "../../pipeline/workflow-definition";
import {
  EXECUTION_STATUSES,
  type ExecutionQuery,
  EXECUTIONS_FORMAT_VERSION,
  type LocationChoice,
} from "../../protocol/executions";
import { readNow } from "../calls";
import { checker, textsShape } from "../checker";
import { type Displayable, toMimeBundle, withHidden } from "../display";
import type { SourceOptions } from "../pipelines/load-options";
import { loadPipelineIn, Pipeline, type PipelineLike } from "../pipelines/pipeline";
import { loadWorkflowIn, runSourceIn, Workflow, type WorkflowLike } from "../pipelines/workflow";
import type { Session } from "../session";
import { Execution } from "./execution";
import { listBundle } from "./execution-display";
import { HistoryClient } from "./history-client";

export interface ExecutionsOptions
  extends
    Omit<ExecutionQuery, "since" | "before">,
    Pick<SourceOptions, "project" | "environment" | "parameters" | "timeZone"> {
  /** An execution information location of the project, or "embedded". By default the one where `run` records. */
  location?: string;
  /** A run configuration, for its location and its variables. */
  runConfig?: string;
  /** Started at or after a time such as "2026-03-31 18:00", or within an age such as "12h" or "7d". */
  since?: string | Date;
  /** Started before such a time. */
  before?: string | Date;
}

/** One page of executions, newest first. As a cell's value it shows as a list to browse. */
export interface ExecutionList extends Array<Execution>, Displayable {
  readonly location: string;
  /** Sentences on damaged records, and the location's advice. */
  readonly faults: string[];
  /** The page of older executions, if there is one. */
  next(): Promise<ExecutionList | undefined>;
  /** Any pipeline or workflow of the location. Fails if there is none. */
  get(id: string): Promise<Execution>;
  /** The latest execution that fits the filters, and has exactly this name. Fails if there is none. */
  last(name?: string): Promise<Execution>;
}

const time = z.union([z.string(), z.date()]);
const checkOptions = checker<ExecutionsOptions>({
  location: z.string(),
  runConfig: z.string(),
  project: z.string(),
  environment: z.string(),
  timeZone: z.string(),
  parameters: textsShape,
  name: z.string(),
  status: z.enum(EXECUTION_STATUSES),
  type: z.enum(["Pipeline", "Workflow"]),
  since: time,
  before: time,
  topLevel: z.boolean(),
  allProjects: z.boolean(),
  limit: z.number(),
});

/** @internal */
export function executionsIn(
  session: Session,
  first?: PipelineLike | WorkflowLike | ExecutionsOptions,
  second?: ExecutionsOptions,
): Promise<ExecutionList> {
  const isPipeline =
    typeof first === "string" ||
    first instanceof Pipeline ||
    first instanceof Workflow ||
    (first && "then" in first);
  const request = readNow(() =>
    isPipeline
      ? historyRequest(session, first as PipelineLike | WorkflowLike, second)
      : historyRequest(session, undefined, first ?? second),
  );
  return session.calls.add(async ({ signal }) => {
    const { client, query } = await request;
    const choice = await client.ask("choice", {}, signal);
    return readPage({ client: client.at(choice.location), query, choice }, undefined, signal);
  });
}

/** @internal */
export async function historyRequest(
  session: Session,
  pipeline: PipelineLike | WorkflowLike | undefined,
  options: ExecutionsOptions | undefined,
): Promise<{ client: HistoryClient; query: ExecutionQuery }> {
  const { location, runConfig, project, environment, parameters, timeZone, since, before, ...filters } =
    checkOptions(options);
  const loading = { project, environment, parameters, timeZone };
  const text = (time?: string | Date): string | undefined =>
    typeof time === "object" ? time.toISOString() : time;
  const query = { ...filters, since: text(since), before: text(before) };
  if (pipeline === undefined)
    return { query, client: HistoryClient.around(session, ".", { ...loading, runConfig }).at(location) };

  if (typeof pipeline !== "string" && Object.values(loading).some(Boolean))
    throw new UsageError("A loaded pipeline has its project, environment, parameters and time zone already.");
  const load = typeof pipeline === "string" && isWorkflowFile(pipeline) ? loadWorkflowIn : loadPipelineIn;
  const source = await runSourceIn(
    session,
    typeof pipeline === "string" ? load(session, pipeline, loading) : pipeline,
  );
  const scope = {
    source: { ...source, inputs: undefined, runConfig },
    isOfPipeline: true,
    cacheRoot: session.cache.root,
    location,
  };
  return { query, client: new HistoryClient(session, scope) };
}

interface Listing {
  readonly client: HistoryClient;
  readonly query: ExecutionQuery;
  readonly choice: LocationChoice;
}

async function readPage(
  listing: Listing,
  cursor: string | undefined,
  signal: AbortSignal,
): Promise<ExecutionList> {
  const { client, query, choice } = listing;
  const { calls } = client.session;
  const page = await client.ask("list", { query, cursor }, signal);
  return withHidden(
    page.items.map((item) => new Execution(client, item)),
    {
      location: choice.location,
      faults: page.faults,
      next: () =>
        calls.add(async ({ signal }) => (page.next ? readPage(listing, page.next, signal) : undefined)),
      get: (id: string) =>
        calls.add(async ({ signal }) => new Execution(client, await client.ask("get", { id }, signal))),
      last: (name?: string) =>
        calls.add(async ({ signal }) => {
          const { items } = await client.ask(
            "list",
            { query: { ...query, limit: 1 }, exactName: name },
            signal,
          );
          if (items.length > 0) return new Execution(client, items[0]);
          throw new InspectorError(
            `The location "${choice.location}" has no such execution${name ? ` of "${name}"` : ""}.`,
          );
        }),
      [toMimeBundle]: () =>
        listBundle({ version: EXECUTIONS_FORMAT_VERSION, handle: client.handle, query, ...choice, ...page }),
    },
  );
}
