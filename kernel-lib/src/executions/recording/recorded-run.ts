import type { Capture } from "../../capture/capture";
import { BUILTIN_LABEL } from "../../engine/builtin-engine";
import type { HopCount, PreparedRun } from "../../engine/engine";
import { messageOf, Refusal, UsageError } from "../../errors";
import type { NormalRun } from "../../jobs/job";
import { environmentOf, homeOf } from "../../pipeline/load";
import { findSecrets } from "../../pipeline/secrets";
import type { HistoryOptions } from "../../protocol/data-profile";
import { countLabel } from "../../protocol/labels";
import { registry } from "../../transforms/registry";
import type { Watcher } from "../../workflows/workflow-run";
import { configuredHistory, EMBEDDED, openChosenLocation } from "../choice";
import type { Location } from "../location";
import { embeddedSizeNotes } from "../locations/embedded";
import { cappedAt, type Profile, PROFILE_METADATA, readProfile, withDefaults } from "../sampling/profile";
import type { LocationContext } from "../settings";
import { ChildRecords } from "./child-records";
import { Reporter } from "./reporter";
import { RunRecord } from "./run-record";
import { RunSamples } from "./run-samples";

export interface RecordingRequest extends HistoryOptions {
  readonly cacheRoot: string;
  /** For the workflows that its executors start. */
  recorderOf(request: RecordingRequest, secrets: ReadonlySet<string>): Watcher;
  /** Of the action or transform that runs it. */
  readonly parentId?: string;
  readonly onProgress: (text: string, hops: readonly HopCount[]) => void;
}

/** A normal run that leaves its record in a location. Whatever goes wrong with that becomes a note. */
export class RecordedRun {
  private readonly notes = new Set<string>();
  private readonly context: LocationContext & { secrets: readonly string[] };
  private readonly configured: { location?: string; profile?: string };

  constructor(
    private readonly steps: NormalRun,
    private readonly request: RecordingRequest,
  ) {
    const { pipeline } = steps.topology;
    const { variables, metadata, source } = pipeline;
    this.configured = configuredHistory(pipeline, source.runConfig);
    this.context = {
      metadata: metadata.fork(),
      variables,
      environment: environmentOf(pipeline),
      workingFolder: source.workingFolder,
      home: homeOf(pipeline),
      secrets: findSecrets(pipeline, registry).values,
      log: this.note,
    };
  }

  async run(): Promise<Capture> {
    const { steps, request, configured, context } = this;
    const isGiven = request.location !== undefined || request.profile !== undefined;
    let location = this.location(request.location ?? configured.location);
    const chosen = this.profile();
    const profile = chosen && location && this.fitted(chosen, location);
    const samples = profile && new RunSamples(steps.topology, profile, context.environment, context.secrets);
    let run: PreparedRun;
    try {
      run = await steps.prepare(samples?.streams ?? []);
    } catch (error) {
      if (location && !(error instanceof Refusal || error instanceof UsageError))
        await this.recordFailure(location, error);
      throw error;
    }
    if (run.engine !== BUILTIN_LABEL && (configured.location ?? EMBEDDED) !== EMBEDDED) {
      const byHop = `Hop records this run in the location "${configured.location}".`;
      if (!isGiven) {
        if (samples) await run.dispose?.();
        return withNotes(await steps.capture(samples ? await steps.prepare([]) : run), [byHop]);
      }
      this.note(byHop);
      // One location must not have the run twice.
      if (location?.name === configured.location) location = this.location(undefined);
    }
    const done = await (location ? this.watch(run, location, samples) : steps.capture(run));
    const sizeNotes = location?.kind === "embedded" ? await embeddedSizeNotes(request.cacheRoot) : [];
    return withNotes(done, [...this.notes, ...sizeNotes]);
  }

  private async watch(
    run: PreparedRun,
    location: Location,
    samples: RunSamples | undefined,
  ): Promise<Capture> {
    const record = new RunRecord(this.steps.topology, run, this.request.parentId);
    const reporter = new Reporter(location, record, () => samples?.sets(this.note) ?? []);
    const { cacheRoot, recorderOf } = this.request;
    const name = location.kind === "embedded" ? EMBEDDED : location.name;
    const children = new ChildRecords({
      locationFor: (child) => this.location(name, findSecrets(child, registry).values),
      watcherBelow: (parentId, secrets) =>
        recorderOf({ cacheRoot, recorderOf, location: name, parentId, onProgress: () => {} }, secrets),
      note: this.note,
    });
    const execute: PreparedRun["execute"] = (taps, options) => {
      const own = samples?.taps(run, (stream) => record.ownerOf(stream), this.note) ?? [];
      return children.during(this.steps.topology, record, () => run.execute([...taps, ...own], options));
    };
    reporter.start();
    try {
      const done = await this.steps.capture(
        // An engine's run may be an object with private members.
        new Proxy(run, {
          get(target, key: keyof PreparedRun) {
            const value = target[key];
            return key === "execute" ? execute : typeof value === "function" ? value.bind(target) : value;
          },
        }),
      );
      record.finish(done.status);
      return done;
    } catch (error) {
      record.finish({ ending: "failed", error: messageOf(error), notes: [] });
      throw error;
    } finally {
      await this.finish(reporter, run.hopCounts());
    }
  }

  private async recordFailure(location: Location, error: unknown): Promise<void> {
    const record = new RunRecord(this.steps.topology, undefined, this.request.parentId);
    record.finish({ ending: "failed", error: messageOf(error), notes: [] });
    await this.finish(new Reporter(location, record, () => []), []);
  }

  private async finish(reporter: Reporter, hops: readonly HopCount[]): Promise<void> {
    this.note(await reporter.finish(() => this.request.onProgress("Saving the run's record", hops)));
  }

  /** A fault in the caller's own choice stops the call before anything runs. */
  private location(name: string | undefined, moreSecrets: readonly string[] = []): Location | undefined {
    const secrets = [...this.context.secrets, ...moreSecrets];
    try {
      return openChosenLocation(name, this.request.cacheRoot, { ...this.context, secrets });
    } catch (error) {
      if (this.request.location !== undefined) throw error;
      this.note(`This run is not recorded. ${messageOf(error)}`);
      return undefined;
    }
  }

  private profile(): Profile | undefined {
    const { metadata, variables } = this.context;
    const choice = this.request.profile ?? this.configured.profile;
    if (choice === undefined) return undefined;
    try {
      return typeof choice === "string"
        ? readProfile(metadata.get(PROFILE_METADATA, choice), variables, this.note)
        : withDefaults(choice);
    } catch (error) {
      if (this.request.profile !== undefined) throw error;
      this.note(`No rows were sampled. ${messageOf(error)}`);
      return undefined;
    }
  }

  private fitted(profile: Profile, { kind, name, logging }: Location): Profile {
    const sizes = [...profile.samples.map(({ size }) => size), profile.profiling?.size ?? 0];
    if (kind === "embedded" || Math.max(...sizes) <= logging.size) return profile;
    this.note(`The location "${name}" takes at most ${countLabel(logging.size)} of each sample.`);
    return cappedAt(profile, logging.size);
  }

  private readonly note = (text: string): void => void this.notes.add(text);
}

function withNotes(done: Capture, notes: readonly string[]): Capture {
  return { ...done, status: { ...done.status, notes: [...done.status.notes, ...notes] } };
}
