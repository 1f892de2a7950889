import { mapValues } from "../collections";
import type { Job, JobReport } from "../jobs/job";
import { isSecretName, spellsSecret, TAKEN_OUT } from "../pipeline/secret-names";
import { secretMask } from "../pipeline/secret-text";
import { portablePath } from "../pipeline/source-paths";
import {
  type CallPlace,
  CALLS_FORMAT_VERSION,
  CALLS_KEY,
  codeDigest,
  type SavedCall,
  type SavedCalls,
} from "../sharing/saved-calls";
import { digestOf } from "../store/manifest";
import { optionsOf, savedPaths } from "./pipelines/load-code";
import { currentSurroundings, sourceFor } from "./pipelines/pipeline-source";

type CellRun = CallPlace["history"][number];

/** The cells that a kernel has run. */
export class CellHistory {
  private readonly runs: CellRun[] = [];
  /** Jupyter starts a kernel in its notebook's folder. */
  private readonly folder = process.cwd();

  /** A silent execution is no cell of the notebook. */
  begin(code: string, cellId: string | undefined, silent: boolean): CellCalls {
    const run = { code: codeDigest(code), from: Date.now() };
    if (!silent) this.runs.push(run);
    return new CellCalls(cellId, run, this.runs, this.folder);
  }
}

/** The calls of one execution of a cell. The notebook saves them, so that `share` knows what the cell needs. */
export class CellCalls {
  private readonly turns = new Map<string, number>();
  private unsaved: Pick<SavedCalls, "calls" | "opened" | "files"> = { calls: [], opened: [], files: [] };

  constructor(
    readonly cellId: string | undefined,
    private readonly run: CellRun,
    private readonly history: readonly CellRun[],
    private readonly folder: string,
  ) {}

  end(): void {
    this.run.to = Date.now();
  }

  /** For the next job. What depends on where the project lies is compared apart from the `request`. */
  placeOf(job: Job): CallPlace {
    const { source, write, assumedSrid } = job;
    const { timeZone, locale, hopVersion } = source;
    const options = {
      ...optionsOf(source),
      paths: savedPaths(source),
      timeZone,
      locale,
      hopVersion,
      parameters: null,
      variables: null,
      project: null,
      inputs: undefined,
    };
    // The conditions of a sample may hold a secret.
    const asked = job.request.kind === "inspect" ? job.request.kind : job.request;
    const request = digestOf([asked, options, inputsOf(job), source.runConfig, write, assumedSrid]).slice(
      0,
      16,
    );
    const turn = this.turns.get(request) ?? 0;
    this.turns.set(request, turn + 1);
    return { cellId: this.cellId, code: this.run.code, history: this.history, request, turn };
  }

  add(job: Job, { layers, status, plan, trail, secrets }: JobReport): void {
    const { source, place } = job;
    if (!place || !trail) return;
    const { secretVariables, ...facts } = trail;
    const mask = secretMask(secrets, TAKEN_OUT);
    const withoutSecrets = (values: Readonly<Record<string, string>>): Record<string, string> =>
      mapValues(values, (value, name) =>
        spellsSecret(value) && (secretVariables.includes(name) || isSecretName(name, value))
          ? TAKEN_OUT
          : mask(value),
      );
    const { timeZone, locale, hopVersion } = sourceFor(source.file, {}, currentSurroundings());
    this.unsaved.calls.push({
      kind: kindOf(job),
      file: portablePath(this.folder, source.file),
      options: {
        ...optionsOf(source),
        paths: savedPaths(source),
        project: source.project && portablePath(this.folder, source.project),
        parameters: withoutSecrets(source.parameters),
        variables: withoutSecrets(source.variables),
      },
      ...{ inputs: inputsOf(job), runConfig: source.runConfig, timeZone, locale, hopVersion },
      ...{ request: place.request, turn: place.turn, ...facts, plan },
      isComplete: status.ending === "completed" || status.ending === "limit",
      streams: layers.map(({ info }) => info.stream),
      made: layers.flatMap(({ info }) => (info.kind === "cache" ? info.id : [])),
    });
  }

  noteOpened(cacheId: string): void {
    this.unsaved.opened.push(cacheId);
  }

  noteFile(path: string): void {
    this.unsaved.files.push(portablePath(this.folder, path));
  }

  /** For the cell's next output: what it has done since the last one. */
  takeMetadata(): Record<string, SavedCalls> {
    const { calls, opened, files } = this.unsaved;
    if (calls.length + opened.length + files.length === 0) return {};
    this.unsaved = { calls: [], opened: [], files: [] };
    return { [CALLS_KEY]: { version: CALLS_FORMAT_VERSION, code: this.run.code, calls, opened, files } };
  }
}

function inputsOf({ source: { inputs = {} } }: Job): Record<string, string> {
  return mapValues(inputs, ({ digest }) => digest);
}

function kindOf({ request, write }: Job): SavedCall["kind"] {
  if (request.kind === "run" || write.length > 0) return "write";
  if (request.kind === "record") return request.reuses ? "follow" : "record";
  return request.kind === "replay" && request.planOnly ? "plan" : request.kind;
}
