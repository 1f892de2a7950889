import { rmSync } from "node:fs";
import type { LayerRequest } from "../protocol/requests";
import type { LayerParams, StoredLayer } from "../query/query-service";
import { type CacheSettings, cacheSettings } from "../store/cache-settings";
import { Catalog } from "../store/catalog";
import { Workspace } from "../store/workspace";
import { CallQueue } from "./calls";
import type { Call, Host } from "./host";
import { OpenLayers } from "./open-layers";
import { createWorkers, type Querier, type Runner } from "./workers";

const LAYER_METHODS = ["page", "rows", "position", "geometry", "scene", "pick"];

/** One user's calls, layers and child processes. It only coordinates, and holds no rows. */
export class Session implements Host {
  readonly calls = new CallQueue();
  readonly runner: Runner;
  readonly querier: Querier;
  readonly layers = new OpenLayers(
    () => this.catalog(),
    (id) => this.querier.call("forget", { id }).catch(() => {}),
  );
  private root?: string;
  private opening?: Promise<Workspace>;
  private openCatalog?: Promise<Catalog>;
  private cleanUp?: () => void;

  constructor(private readonly environment: NodeJS.ProcessEnv = process.env) {
    ({ runner: this.runner, querier: this.querier } = createWorkers());
  }

  /** The budget follows the environment; the folder is fixed once it is in use. */
  get cache(): CacheSettings {
    const settings = cacheSettings(this.environment);
    return { ...settings, root: (this.root ??= settings.root) };
  }

  workspace(): Promise<Workspace> {
    this.opening ??= Workspace.open(this.cache.root).then(
      (workspace) => {
        this.cleanUp = () => {
          this.runner.kill();
          this.querier.kill();
          try {
            rmSync(workspace.folder, { recursive: true, force: true });
          } catch {
            // The next process sweeps it.
          }
        };
        process.on("exit", this.cleanUp);
        return workspace;
      },
      (error: unknown) => {
        this.opening = this.root = undefined;
        throw error;
      },
    );
    return this.opening;
  }

  catalog(): Promise<Catalog> {
    this.openCatalog ??= this.workspace()
      .then(({ owner }) => Catalog.open(this.cache, owner))
      .catch((error: unknown) => {
        this.openCatalog = undefined;
        throw error;
      });
    return this.openCatalog;
  }

  /** What the query process needs to know of an open layer. */
  async paramsOf(id: string): Promise<LayerParams> {
    return { layer: this.layers.get(id).layer, workFolder: (await this.workspace()).folder };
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

  async answer({ layer: id, method, params }: LayerRequest, signal: AbortSignal): Promise<unknown> {
    if (method === "open") return (await this.open(id, "widget", signal)) !== undefined;
    if (method === "close") await this.layers.letGo(id, "widget");
    else if (method === "setState") this.layers.get(id).state = params;
    else if (LAYER_METHODS.includes(method)) {
      return this.querier.call("ask", { ...(await this.paramsOf(id)), method, request: params }, { signal });
    }
    return null;
  }

  onCall(listener: (call: Call) => void): void {
    this.calls.onCall(listener);
  }

  cancelCalls(): void {
    this.calls.cancelAll();
  }

  warmUp(): void {
    this.runner.start();
    this.querier.start();
  }

  async close(): Promise<void> {
    this.cancelCalls();
    await Promise.all([this.runner.stop(), this.querier.stop()]);
    await this.calls.idle;
    const [workspace, catalog] = await Promise.all([
      this.opening?.catch(() => undefined),
      this.openCatalog?.catch(() => undefined),
    ]);
    this.opening = this.openCatalog = undefined;
    // Letting go counts as the last access.
    for (const id of (await catalog?.leased()) ?? []) await catalog?.release(id);
    await catalog?.close();
    await workspace?.close();
    if (this.cleanUp) process.off("exit", this.cleanUp);
  }
}
