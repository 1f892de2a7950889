import { ranWithOf } from "../capture/ran-with";
import { Topology } from "../engine/topology";
import { InspectorError } from "../errors";
import { type ConnectionContext, readConnection } from "../formats/database/connection";
import type { Connection } from "../formats/database/dialect";
import { environmentOf, homeOf } from "../pipeline/load";
import type { Metadata } from "../pipeline/metadata";
import { resolvePath } from "../pipeline/paths";
import { secretMask } from "../pipeline/secret-text";
import { findSecrets } from "../pipeline/secrets";
import { readPipelineOrWorkflow } from "../pipeline/workflow";
import { namesLabel } from "../protocol/labels";
import type { RanWith } from "../protocol/result";
import { Sandbox, type SandboxState } from "../sandbox/sandbox";
import { scratchFor, scratchSecrets } from "../sandbox/scratch-option";
import { Shelf } from "../sandbox/shelf";
import { Catalog } from "../store/catalog";
import { Digester } from "../store/digester";
import { workFolder } from "../store/workspace";
import { createPrivateFolder, removeFolder } from "../system/private-folder";
import type { Job, JobReport } from "./job";
import type { JobContext } from "./job-runner";

const MEASURING_MILLISECONDS = 1000;

type Order = Pick<Job, "source" | "cache" | "owner" | "trust">;

/** Makes the sandboxes of one job, and runs things in them. */
export class JobSandboxes {
  readonly secrets: string[];
  readonly ranWith: RanWith | undefined;
  readonly home: string;
  private readonly connections: ConnectionContext & { metadata: Metadata };

  constructor(
    private readonly job: Order,
    private readonly context: JobContext,
  ) {
    const { source } = job;
    const loaded = readPipelineOrWorkflow(source);
    const { metadata, variables } = loaded;
    this.secrets = [...findSecrets(loaded, context.registry).values, ...scratchSecrets(source.sandbox)];
    this.ranWith = ranWithOf(new Topology(loaded, context.registry));
    this.home = homeOf(loaded);
    this.connections = {
      ...{ metadata, variables, environment: environmentOf(loaded) },
      resolvePath: (setting) => resolvePath(setting, variables, source.workingFolder),
    };
  }

  readonly mask = (text: string): string => secretMask(this.secrets)(text);

  get workFolder(): string {
    return workFolder(this.job.cache.root, this.job.owner);
  }

  async open(reportsChanges: boolean, known?: { folder: string; state: SandboxState }): Promise<Sandbox> {
    const { cache, owner, source } = this.job;
    await using catalog = await Catalog.open(cache, owner);
    const settings = {
      ...{ cache, reportsChanges, signal: this.context.signal, roomBytes: await catalog.room() },
      scratchFor: (real: Connection) => scratchFor(real, source.sandbox, this.connections),
      progress: (text: string) => this.context.onProgress(this.mask(text), []),
    };
    return new Sandbox(
      known?.folder ?? (await createPrivateFolder(this.workFolder, "sandbox")),
      settings,
      known?.state,
    );
  }

  async discard(sandbox: Sandbox): Promise<void> {
    await sandbox.close(false).finally(() => removeFolder(sandbox.folder));
  }

  /** Work that outgrows the budget is stopped. No message leaves it with the path of a private file. */
  async inside<T>(sandbox: Sandbox, work: (context: JobContext) => Promise<T>): Promise<T> {
    const full = new AbortController();
    const measure = (): Promise<void> => sandbox.requireRoom().catch((error: unknown) => full.abort(error));
    const timer = setInterval(measure, MEASURING_MILLISECONDS);
    const signal = AbortSignal.any([this.context.signal, full.signal]);
    try {
      const result = await sandbox.during(() => work({ ...this.context, signal }));
      await measure();
      full.signal.throwIfAborted();
      return result;
    } catch (thrown) {
      const error: unknown = full.signal.reason ?? thrown;
      if (error instanceof InspectorError) error.message = this.shown(sandbox, error.message);
      throw error;
    } finally {
      clearInterval(timer);
    }
  }

  /** The report of a run in a sandbox, which has written nothing. */
  asRehearsed<Report extends JobReport>(
    report: Report,
    sandbox: Sandbox,
    sentences: readonly string[],
  ): Report {
    const { status, layers } = report;
    const shown = (text: string): string => this.shown(sandbox, text);
    const skipped = [...sandbox.unrehearsed];
    const notes = [
      ...sentences,
      ...(skipped.length > 0 ? [`Not rehearsed, for lack of a private copy: ${namesLabel(skipped)}.`] : []),
      ...sandbox.remarks,
      ...status.notes,
    ];
    return {
      ...report,
      secrets: [...new Set([...report.secrets, ...this.secrets])],
      layers: layers.map(({ store, info }) => ({
        store,
        info: { ...info, isRehearsed: true, notes: info.notes.map(shown) },
      })),
      status: {
        ...status,
        ...(status.error !== undefined && { error: shown(status.error) }),
        held: status.held.filter((name) => !skipped.includes(name)),
        written: [],
        rehearsed: status.written,
        ...(skipped.length > 0 && { notRehearsed: skipped }),
        notes: [...new Set(notes.map(shown))],
      },
    };
  }

  /** `key` says what was rehearsed. */
  async shelf<Outcome>(key: unknown): Promise<Shelf<Outcome>> {
    const { cache, owner, source, trust } = this.job;
    await using catalog = await Catalog.open(cache, owner);
    const { variables, metadata } = this.connections;
    const given = [key, { ...source, inputs: undefined }, trust, this.context.engine.behaviour, this.secrets];
    const project = [variables.entries().filter(([name]) => !name.startsWith("Internal.")), metadata.list()];
    const digester = new Digester((await catalog.localKey()) + JSON.stringify([given, project]));
    return new Shelf(cache.root, this.workFolder, digester);
  }

  connection(name: string): Connection {
    return readConnection(name, this.connections);
  }

  async tidy(): Promise<void> {
    await using catalog = await Catalog.open(this.job.cache, this.job.owner);
    await catalog.tidy();
  }

  private shown({ overlay }: Sandbox, text: string): string {
    return this.mask(overlay.withRealPaths(text));
  }
}
