import { UsageError } from "../../errors";
import { ranWithIn } from "../../executions/documents";
import { MetadataForms } from "../../executions/forms/metadata-forms";
import { detailOf } from "../../executions/history/detail";
import { partsOf, requireRun } from "../../executions/history/family";
import { layersOf, type LayersRequest } from "../../executions/history/layers";
import { compareRuns, metricsOf } from "../../executions/history/metrics";
import { filterOf, listed, parseTimeOrAge } from "../../executions/history/query";
import { type HistoryScope, OpenScope } from "../../executions/history/scope";
import type { Location } from "../../executions/location";
import type {
  ComparedRuns,
  ExecutionDetail,
  ExecutionPage,
  ExecutionQuery,
  ListedExecution,
  LocationChoice,
  TransformMetrics,
} from "../../protocol/executions";
import type { FormCatalog, FormSubject, MetadataForm } from "../../protocol/executions-panel";
import type { RanWith } from "../../protocol/result";
import type { CallContext } from "../../system/worker-port";

type In<Params = unknown> = Params & { readonly scope: HistoryScope };
type Of = In<{ id: string }>;
type Run = Awaited<ReturnType<typeof requireRun>>;

/** What the process that reads locations does for its parent. Each call reads the project anew. */
export class ExecutionsService {
  choice({ scope }: In): LocationChoice {
    return new OpenScope(scope).choice;
  }

  home({ scope }: In): string | undefined {
    return new OpenScope(scope).project.home;
  }

  async list({
    scope,
    query,
    cursor,
    exactName,
  }: In<{ query: ExecutionQuery; cursor?: string; exactName?: string }>): Promise<ExecutionPage> {
    const open = new OpenScope(scope);
    const own =
      open.pipelineName === undefined ? {} : ({ exactName: open.pipelineName, type: open.type } as const);
    const request = { ...filterOf(query, scope.source.timeZone), ...own, ...(exactName && { exactName }) };
    const { items, next, faults } = await open.use((location) =>
      location.list({ ...request, limit: query.limit, cursor }),
    );
    return { items: items.map(listed), next, faults: [...faults, ...open.advice] };
  }

  get(of: Of): Promise<ListedExecution> {
    return withRun(of, ({ summary }) => listed(summary));
  }

  previous(of: Of): Promise<ListedExecution | undefined> {
    return withRun(of, async ({ summary }, location) => {
      const { id: besideRun, executionType, name, startDate: before, projectId } = summary;
      const found = await location.last(executionType as "Pipeline" | "Workflow", name, {
        before,
        projectId,
        besideRun,
      });
      return found && listed(found);
    });
  }

  children({ scope, id }: Of): Promise<ListedExecution[]> {
    return new OpenScope(scope).use(async (location) => (await partsOf(location, [id])).runs.map(listed));
  }

  detail({ scope, id }: Of): Promise<ExecutionDetail> {
    return new OpenScope(scope).use((location) => detailOf(location, id));
  }

  metrics(of: Of): Promise<TransformMetrics[]> {
    return withRun(of, (run) => metricsOf(run));
  }

  ranWith(of: Of): Promise<RanWith | undefined> {
    return withRun(of, ({ execution }) => ranWithIn(execution));
  }

  log(of: Of): Promise<string> {
    return withRun(of, ({ state }) => state?.loggingText ?? "");
  }

  layers(
    { scope, ...request }: In<Omit<LayersRequest, "timeZone">>,
    { signal }: CallContext,
  ): ReturnType<typeof layersOf> {
    const { timeZone } = scope.source;
    return new OpenScope(scope).use((location) => layersOf(location, { ...request, timeZone }, signal));
  }

  compare(
    { scope, ...ids }: In<{ before: string; after: string }>,
    { signal }: CallContext,
  ): Promise<ComparedRuns> {
    return new OpenScope(scope).use((location) => compareRuns(location, ids, signal));
  }

  async delete(of: Of): Promise<void> {
    await withRun(of, (_, location) => location.delete(of.id));
  }

  async deleteBefore(
    params: In<{ before: string; dryRun?: boolean; allProjects?: boolean }>,
  ): Promise<ListedExecution[]> {
    const { scope, before, dryRun, allProjects } = params;
    const time = parseTimeOrAge(before, scope.source.timeZone);
    const options = { dryRun, projectId: allProjects ? "" : undefined };
    return (await new OpenScope(scope).use((location) => location.deleteBefore(time, options))).map(listed);
  }

  catalog({ scope }: In): FormCatalog {
    return forms(scope).catalog();
  }

  readForm({ scope, subject, name }: In<{ subject: FormSubject; name: string }>): MetadataForm {
    return forms(scope).read(subject, name);
  }

  saveForm({ scope, form }: In<{ form: MetadataForm }>): Promise<MetadataForm> {
    return forms(scope).save(form);
  }

  deleteForm({ scope, form }: In<{ form: MetadataForm }>): Promise<void> {
    return forms(scope).delete(form);
  }

  /** Without a form: of the scope's location. */
  async ddl({ scope, form }: In<{ form?: MetadataForm }>): Promise<string> {
    const text = form
      ? forms(scope).location(form).ddl()
      : await new OpenScope(scope).use(async (one) => one.ddl());
    if (text === undefined) throw new UsageError("Only database and graph locations have statements to run.");
    return text;
  }

  createIndex({ scope, form }: In<{ form?: MetadataForm }>): Promise<string> {
    if (!form) return new OpenScope(scope).use((location) => location.createIndex());
    const location = forms(scope).location(form);
    return location.createIndex().finally(() => location.close().catch(() => {}));
  }
}

function withRun<T>({ scope, id }: Of, work: (run: Run, location: Location) => T | Promise<T>): Promise<T> {
  return new OpenScope(scope).use(async (location) => work(await requireRun(location, id), location));
}

function forms(scope: HistoryScope): MetadataForms {
  return new MetadataForms(new OpenScope(scope));
}
