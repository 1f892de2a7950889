import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SqlService } from "../analysis/sql/sql-service";
import { userEnvironment } from "../apache-hop/server/chosen-hop";
import type { CacheEntry, CacheSurvey, ListRequest } from "../jobs/cache-list";
import type { MadeFrom } from "../jobs/made-from";
import type { PipelineSource } from "../pipeline/load";
import { LAYER_METHODS, type LayerRequest } from "../protocol/requests";
import type { LayerParams, StoredLayer } from "../query/query-service";
import { type CacheSettings, cacheSettings } from "../store/cache-settings";
import { Catalog } from "../store/catalog";
import { Workspace } from "../store/workspace";
import type { Service } from "../system/worker-port";
import { WorkerProcess } from "../system/worker-process";
import { type Call, CallQueue } from "./calls";
import { OpenLayers } from "./layers/open-layers";
import { currentSurroundings } from "./pipelines/pipeline-source";
import { RunWatchers } from "./runs/run-watchers";
import { UserSettings } from "./user-settings";
import type { AnalysisService } from "./workers/analysis-worker";
import type { ProjectService } from "./workers/project-worker";
import type { RunService, Whereabouts } from "./workers/run-service";

/** What a session has open in the cache folder. */
interface Storage {
  readonly root: string;
  readonly opening: Promise<Workspace>;
  workspace?: Workspace;
  catalog?: Promise<Catalog>;
}

/** One user's calls, layers and child processes. It only coordinates, and holds no rows. */
export class Session {
  readonly calls = new CallQueue();
  readonly runs = new RunWatchers();
  /** Its event "change" has all that watch look again. */
  readonly hints = new EventTarget();
  readonly settings: UserSettings;
  /** Of every run so far: a finding or a reopened cache holds rows of earlier ones. */
  readonly secrets = new Set<string>();
  /** The latest way that each file was loaded, by which `caches()` judges freshness. */
  readonly loaded = new Map<string, PipelineSource>();
  /** Whether a page with our extension has spoken to it. */
  hasPage = false;
  /** Runs and queries have a process each, so that the map answers during a run and a crash takes neither. */
  readonly runner: WorkerProcess<RunService>;
  readonly querier: WorkerProcess<SqlService>;
  readonly analyser: WorkerProcess<AnalysisService>;
  readonly projectReader: WorkerProcess<ProjectService>;
  readonly layers = new OpenLayers(
    () => this.catalog(),
    (id) => this.querier.call("forget", { id }).catch(() => {}),
  );
  private readonly workers: WorkerProcess<object>[] = [];
  private storage?: Storage;

  constructor(
    private readonly environment: NodeJS.ProcessEnv = process.env,
    /** The compiled `session/`, whose `workers/` has the scripts of the child processes. */
    scriptFolder = __dirname,
  ) {
    setMaxListeners(0, this.hints);
    this.settings = new UserSettings(environment);
    // Each starts when it is first called, and ends with the session.
    const worker = <S extends Service<S>>(script: string, role: string): WorkerProcess<S> => {
      const made = new WorkerProcess<S>(join(scriptFolder, "workers", script), role, this.clearAfter);
      this.workers.push(made);
      return made;
    };
    this.runner = worker("run-worker.js", "The process that runs pipelines");
    this.querier = worker("query-worker.js", "The process that answers queries");
    this.analyser = worker("analysis-worker.js", "The process that compares and follows rows");
    this.projectReader = worker("project-worker.js", "The process that reads pipelines and executions");
  }

  /** The budget follows the environment; the folder is fixed once it is in use. */
  get cache(): CacheSettings {
    const settings = cacheSettings(this.environment);
    return { ...settings, root: this.storage?.root ?? settings.root };
  }

  workspace(): Promise<Workspace> {
    return this.openStorage().opening;
  }

  catalog(): Promise<Catalog> {
    const storage = this.openStorage();
    return (storage.catalog ??= storage.opening
      .then(({ owner }) => Catalog.open(this.cache, owner))
      .catch((error: unknown) => {
        storage.catalog = undefined;
        throw error;
      }));
  }

  /** What the run process needs to act in the session's name. */
  async whereabouts(): Promise<Whereabouts> {
    const { owner } = await this.workspace();
    return { cache: this.cache, owner, surroundings: currentSurroundings() };
  }

  /** It waits for no call in the queue. */
  async surveyCaches(request: Omit<ListRequest, "sourceOf">, signal: AbortSignal): Promise<CacheSurvey> {
    const known = { loaded: [...this.loaded.values()], processEnvironment: userEnvironment() };
    return this.runner.call(
      "listCaches",
      { ...(await this.whereabouts()), ...known, ...request },
      { signal },
    );
  }

  async listCaches(request: Omit<ListRequest, "sourceOf">, signal: AbortSignal): Promise<CacheEntry[]> {
    return (await this.surveyCaches(request, signal)).entries;
  }

  /** What has changed for samples or counts, and the files in which more can. It waits for no call either. */
  async changesSince(
    made: readonly MadeFrom[],
    source: PipelineSource,
    signal: AbortSignal,
  ): ReturnType<RunService["changesSince"]> {
    const params = { ...(await this.whereabouts()), made, source, processEnvironment: userEnvironment() };
    return this.runner.call("changesSince", params, { signal });
  }

  /** What the query process needs to know of an open layer. */
  async paramsOf(id: string): Promise<LayerParams> {
    const { folder } = await this.workspace();
    return { layer: this.layers.get(id).layer, workFolder: folder };
  }

  /** Opens a layer by its id, and checks its files. */
  async open(id: string, holder: "code" | "widget", signal: AbortSignal): Promise<StoredLayer | undefined> {
    const layer = await this.layers.open(id, holder);
    try {
      if (layer) await this.querier.call("verify", await this.paramsOf(id), { signal });
      return layer;
    } catch (error) {
      await this.layers.letGo(id, holder);
      throw error;
    }
  }

  async answerLayer(request: LayerRequest, signal: AbortSignal): Promise<unknown> {
    const { layer: id, viewer, method, params } = request;
    if (method === "open") {
      if (!(await this.open(id, "widget", signal))) return false;
      await this.layers.admit(id, viewer);
      return true;
    }
    if (method === "close") await this.layers.dismiss(id, viewer);
    else if (method === "setState") this.layers.get(id).states.set(viewer, params);
    else if (LAYER_METHODS.includes(method)) {
      return this.querier.call("ask", { ...(await this.paramsOf(id)), method, request: params }, { signal });
    }
    return null;
  }

  onCall(listener: (call: Call) => void): void {
    this.calls.onCall(listener);
  }

  /** Cancels the running call and those that wait behind it. */
  cancelCalls(): void {
    this.calls.cancelAll();
  }

  /** Starts the child processes ahead of the first call. */
  warmUp(): void {
    this.runner.start();
    this.querier.start();
  }

  /** Stops the child processes, releases caches and deletes samples. */
  async close(): Promise<void> {
    this.cancelCalls();
    await Promise.all(this.workers.map((worker) => worker.stop()));
    await this.calls.idle;
    await this.closeStorage();
  }

  private openStorage(): Storage {
    // People delete cache folders by hand, also while a kernel runs.
    if (this.storage?.workspace && !existsSync(this.storage.workspace.folder)) {
      void Promise.all([this.querier.stop(), this.closeStorage()]).catch(() => {});
    }
    if (this.storage) return this.storage;
    const { root } = this.cache;
    const storage: Storage = { root, opening: Workspace.open(root) };
    storage.opening.then(
      (workspace) => {
        storage.workspace = workspace;
        process.on("exit", this.leaveNothing);
      },
      () => (this.storage = undefined),
    );
    return (this.storage = storage);
  }

  private async closeStorage(): Promise<void> {
    const { storage } = this;
    this.storage = undefined;
    this.layers.forgetAll();
    process.off("exit", this.leaveNothing);
    const catalog = await storage?.catalog?.catch(() => undefined);
    // This only notes the last access. The leases would lapse without it.
    await catalog?.releaseAll().catch(() => {});
    await catalog?.close();
    await (await storage?.opening.catch(() => undefined))?.close();
  }

  private readonly clearAfter = async (pid: number): Promise<void> =>
    this.storage?.workspace?.clearAfter(pid, (folder) => this.layers.uses(folder)).catch(() => {});

  /** For a script that ends without closing the session. */
  private readonly leaveNothing = (): void => {
    for (const worker of this.workers) worker.kill();
    this.storage?.workspace?.abandon();
  };
}
