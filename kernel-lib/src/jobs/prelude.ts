import { unlessFaulty } from "../errors";
import { timeLabel } from "../protocol/labels";
import type { Sandbox } from "../sandbox/sandbox";
import type { Shelf, Shelved } from "../sandbox/shelf";
import { Sightings } from "../sandbox/sightings";
import type { Job } from "./job";
import type { JobContext } from "./job-runner";
import type { JobSandboxes } from "./job-sandboxes";

/** What has to be rehearsed before a look, such as the earlier actions of a workflow. */
export interface Prelude<Outcome> {
  /** Plain data that tells it from the others of the same source. */
  readonly key: unknown;
  /** Runs as a whole, in the sandbox. What it gives is plain data, and is kept with the sandbox. */
  run(context: JobContext, sandbox: Sandbox): Promise<Outcome>;
  /** The look, and sentences on what was rehearsed for it. */
  lookAt(outcome: Outcome): { job: Job; notes: readonly string[] };
}

/** A sandbox in which a prelude has run, now or for an earlier look. */
export class RehearsedPrelude<Outcome> {
  private readonly copies: number;

  private constructor(
    private readonly sandboxes: JobSandboxes,
    private readonly shelf: Shelf<Outcome>,
    public sandbox: Sandbox,
    readonly made: Omit<Shelved<Outcome>, "servers">,
    readonly isReused: boolean,
    private isKept: boolean,
  ) {
    this.copies = sandbox.copies;
  }

  static async open<Outcome>(
    sandboxes: JobSandboxes,
    prelude: Pick<Prelude<Outcome>, "key" | "run">,
  ): Promise<RehearsedPrelude<Outcome>> {
    const shelf = await sandboxes.shelf<Outcome>(prelude.key);
    const shelved = await shelf.take();
    if (shelved) {
      const sandbox = await sandboxes.open(false, shelved);
      if (await isFresh(shelved, sandbox, sandboxes))
        return new RehearsedPrelude(sandboxes, shelf, sandbox, shelved, true, true);
      await sandboxes.discard(sandbox);
    }
    const madeAt = new Date().toISOString();
    const sandbox = await sandboxes.open(false);
    sandbox.isKept = true;
    try {
      const outcome = await sandboxes.inside(sandbox, (context) => prelude.run(context, sandbox));
      sandbox.isKept = false;
      const made = { outcome, madeAt, state: sandbox.state };
      return new RehearsedPrelude(sandboxes, shelf, sandbox, made, false, sandbox.isSteady);
    } catch (error) {
      await sandboxes.discard(sandbox);
      throw error;
    }
  }

  /** For the result. */
  reuseNotes(timeZone: string): string[] {
    const madeAt = timeLabel({ capturedAt: this.made.madeAt, timeZone });
    return this.isReused ? [`The rehearsal of ${madeAt} was reused: nothing that it read has changed.`] : [];
  }

  /** Before a look writes: keeps a copy for the next one, if the sandbox is all in its folder. */
  async setAside(): Promise<void> {
    const { sandbox, sandboxes } = this;
    const { folder, settings, servers, state } = sandbox;
    const hasScratch = [...servers.values()].some(({ connection }) => settings.scratchFor(connection));
    const shelved = hasScratch ? undefined : await this.closed();
    this.isKept = false;
    if (!shelved) return;
    await this.shelf.put(folder, shelved, "copy");
    this.sandbox = await sandboxes.open(false, { folder, state });
  }

  async close(): Promise<void> {
    const shelved = await this.closed();
    if (!shelved) return this.sandboxes.discard(this.sandbox);
    await this.shelf.put(this.sandbox.folder, shelved, "move");
    await this.sandboxes.tidy();
  }

  /** Undefined, with the sandbox left open, if no later look could be sure of it. */
  private async closed(): Promise<Shelved<Outcome> | undefined> {
    const { sandbox, made } = this;
    if (!this.isKept) return undefined;
    const servers: Shelved<Outcome>["servers"][number][] = [];
    for (const [identity, { connection, copy }] of sandbox.servers) {
      const proof = await copy.then((opened) => opened.proof()).catch(() => undefined);
      if (proof === undefined) return undefined;
      servers.push({ name: connection.name, identity, proof });
    }
    await sandbox.close(true);
    // What the look has read counts only if it left copies of that.
    const state = sandbox.copies === this.copies ? made.state : sandbox.state;
    return { outcome: made.outcome, madeAt: made.madeAt, state, servers };
  }
}

async function isFresh(
  { state, servers }: Shelved<unknown>,
  sandbox: Sandbox,
  sandboxes: JobSandboxes,
): Promise<boolean> {
  if (!new Sightings(state.sightings).areUnchanged) return false;
  for (const { name, identity, proof } of servers) {
    const connection = unlessFaulty(() => sandboxes.connection(name));
    if (connection?.identity !== identity) return false;
    const now = await sandbox
      .copyOf(connection)
      .then((copy) => copy.proof())
      .catch(() => undefined);
    if (now !== proof) return false;
  }
  return true;
}
