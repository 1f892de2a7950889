// Follows the hops of a workflow as Hop does.
import { basename } from "node:path";
import { setImmediate as yieldTurn, setTimeout as sleep } from "node:timers/promises";
import type { Capture } from "../capture/capture";
import { Downloads } from "../engine/file-access";
import { rehearsing } from "../engine/rehearsing";
import { FatalError, inContext, messageOf, Refusal } from "../errors";
import type { NormalRun } from "../jobs/job";
import type { LoadedPipeline } from "../pipeline/load";
import { findSecrets } from "../pipeline/secrets";
import type { LoadedWorkflow } from "../pipeline/workflow";
import { type ActionDefinition, hopsFrom } from "../pipeline/workflow-definition";
import { countLabel } from "../protocol/labels";
import { type ActionOutcome, actionPathLabel } from "../protocol/workflow";
import { registry } from "../transforms/registry";
import { differenceNotes, hopDoes } from "../values/releases";
import type { ActionEffects, ActionRun } from "./action";
import { startOf } from "./actions/flow/start";
import { actionContext } from "./context";
import type { Log } from "./log";
import { isHopsFailure, runPipeline } from "./pipeline-run";
import { actionOf, requireSupported } from "./registry";
import { ActionResult } from "./result";
import { LEVELS_OF, Scope } from "./scope";

/** How often one action may start in one run of its workflow. Hop's own stack overflows before that. */
export const MOST_ROUNDS = 10_000;
const PROGRESS_MILLISECONDS = 250;

/** One round of an action. */
export interface ActionPlace {
  readonly id: string;
  readonly workflowId: string;
  /** The Workflow actions that lead to it, and then its own name. */
  readonly path: readonly string[];
}

/** Sees a run from outside. An error that it throws ends the run. */
export interface Watcher {
  /** What each of these gives is called at the end, without a result if the run broke off. */
  onWorkflow?(workflow: LoadedWorkflow, log: Log): (result?: ActionResult) => Promise<void>;
  onAction?(place: ActionPlace): (result?: ActionResult) => void;
  /** Whether an action is taken to succeed without running. */
  skips?(path: readonly string[]): boolean;
  onSkipped?(path: readonly string[]): void;
  onEffects?(place: ActionPlace, effects: ActionEffects): void;
  /** A pipeline that is "skipped" is taken to succeed. */
  beforePipeline?(
    place: ActionPlace,
    pipeline: LoadedPipeline,
    previous: ActionResult,
  ): "skipped" | undefined;
  conductPipeline?(place: ActionPlace, steps: NormalRun): Promise<Capture>;
}

export interface RunSettings {
  readonly signal: AbortSignal;
  readonly scratchFolder: string;
  readonly mayWrite: boolean;
  readonly trust?: readonly string[];
  /** Whether anything looks at the lines that transforms log. */
  readonly logsRows: boolean;
  /** The run adds those that it meets. */
  readonly secrets?: Set<string>;
  readonly watcher?: Watcher;
}

/** A workflow's run with those of all workflows below it. */
export class WorkflowRun {
  readonly notes = new Set<string>();
  /** By path, in the order in which they first started. */
  readonly outcomes = new Map<string, ActionOutcome>();
  /** The actions that wrote, by path. */
  readonly written = new Set<string>();
  /** The action that started last, by path. */
  latest = "";
  private readonly leftWork: Promise<unknown>[] = [];
  private readonly breaker = new AbortController();
  private readonly signal: AbortSignal;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly settings: RunSettings) {
    this.signal = AbortSignal.any([settings.signal, this.breaker.signal]);
  }

  async run(scope: Scope, previous: ActionResult, log: Log): Promise<ActionResult> {
    const ending = this.breakingOff(this.runWorkflow(scope, previous, log, []));
    await Promise.allSettled([ending]);
    for (const work of this.leftWork) await work;
    this.signal.throwIfAborted();
    return ending;
  }

  /** What one branch cannot do ends all others too. */
  private breakingOff<T>(work: Promise<T>): Promise<T> {
    work.catch((error: unknown) => error instanceof FatalError || this.breaker.abort(error));
    return work;
  }

  private async runWorkflow(
    scope: Scope,
    previous: ActionResult,
    log: Log,
    path: readonly string[],
  ): Promise<ActionResult> {
    const { workflow } = scope;
    this.keepSecretsOf(workflow);
    const walk: Walk = { scope, log, path, rounds: new Map() };
    const onEnd = this.settings.watcher?.onWorkflow?.(workflow, log);
    let result: ActionResult | undefined;
    log.write(workflow.definition.name, "Start of workflow execution");
    try {
      const start = startOf(workflow);
      do result = await this.follow(walk, start, previous, 0);
      while (start.settings.flag("repeat") && !scope.isStopped);
    } catch (error) {
      if (!isHopsFailure(error) || this.signal.aborted) {
        await onEnd?.();
        throw error;
      }
      log.write(workflow.definition.name, error.message, "Error");
      (result = new ActionResult()).end(false, [error.message]);
    }
    log.write(workflow.definition.name, "Workflow execution finished");
    await onEnd?.(result);
    return result;
  }

  /** Runs an action and all that follows it. The last branch that runs decides the result. */
  private async follow(
    walk: Walk,
    action: ActionDefinition,
    previous: ActionResult,
    depth: number,
  ): Promise<ActionResult> {
    const { scope } = walk;
    const own = await this.runAction(walk, action, previous.clone(), depth);
    const branches: Promise<ActionResult>[] = [];
    let result = own;
    for (const { to, condition } of hopsFrom(scope.workflow, action)) {
      const verdict = actionOf(action.type)?.hasNoVerdict ? undefined : own.isTrue ? "success" : "failure";
      if (scope.isStopped || (condition !== "always" && condition !== verdict)) continue;
      if (!actionOf(to.type)?.keepsErrors) own.errors = 0;
      if (action.isParallel) {
        const handed = own.clone();
        if (own.rows.length > 0 && hopDoes(scope.workflow, "branchesLoseRows")) handed.rows = [];
        branches.push(this.breakingOff(this.follow(walk, to, handed, depth + 1)));
      } else result = await this.follow(walk, to, own, depth + 1);
    }
    await Promise.allSettled(branches);
    for (const branch of branches) result.add(await branch);
    if (result.errors > 0) result.isTrue = false;
    return result;
  }

  private async runAction(
    walk: Walk,
    action: ActionDefinition,
    result: ActionResult,
    depth: number,
  ): Promise<ActionResult> {
    const { scope, rounds } = walk;
    const path = [...walk.path, action.name];
    const label = actionPathLabel(path);
    const round = (rounds.get(action) ?? 0) + 1;
    rounds.set(action, round);
    if (round > MOST_ROUNDS)
      throw new Refusal(`"${label}" has run ${countLabel(MOST_ROUNDS, "time")}, the limit for a loop.`);
    const { watcher } = this.settings;
    if (watcher?.skips?.(path)) {
      watcher.onSkipped?.(path);
      result.end(true);
      return result;
    }

    const { name: workflowName } = scope.workflow.definition;
    const log = walk.log.child();
    const outcome = this.outcomes.get(label) ?? { path, rounds: 0, result: "failed", seconds: 0 };
    const errorsBefore = result.errors;
    const perform = async (): Promise<void> => {
      // A loop of quick actions must let a cancel be heard.
      await yieldTurn();
      this.signal.throwIfAborted();
      this.outcomes.set((this.latest = label), outcome);
      walk.log.write(workflowName, `Starting action [${action.name}]`);
      const startedAt = performance.now();
      try {
        await this.execute(walk, action, result, log);
      } finally {
        outcome.rounds++;
        outcome.seconds += (performance.now() - startedAt) / 1000;
      }
    };
    await (actionOf(action.type)?.waits ? perform() : this.inTurn(perform));

    const hasFailed = !result.isTrue && result.errors > 0;
    outcome.result = result.isTrue ? "true" : hasFailed ? "failed" : "false";
    outcome.error = hasFailed ? result.cause : undefined;
    if (hasFailed || (!result.isTrue && errorsBefore === 0))
      result.cause = hasFailed
        ? `"${action.name}": ${result.cause}`
        : `The result of "${action.name}" is false.`;
    result.depth = depth;
    result.logText = log.text + result.logText;
    walk.log.write(workflowName, `Finished action [${action.name}] (result=[${result.isTrue}])`);
    return result;
  }

  /** Parallel branches take turns, an action at a time. That is one of Hop's orders, and the same in every run. */
  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => {});
    return done;
  }

  private async execute(walk: Walk, action: ActionDefinition, result: ActionResult, log: Log): Promise<void> {
    const { scope } = walk;
    const { watcher, mayWrite } = this.settings;
    const path = [...walk.path, action.name];
    const label = actionPathLabel(path);
    let onEnd: ReturnType<NonNullable<Watcher["onAction"]>> | undefined;
    try {
      const declaration = requireSupported(action);
      const context = actionContext(scope, action, declaration, (difference) => {
        for (const note of differenceNotes([difference], scope.workflow.hopVersion))
          this.notes.add(`"${label}": ${note}`);
      });
      const [id = "", workflowId = ""] = ["Action", "Workflow"].map((of) =>
        context.variables.get(`Internal.${of}.ID`),
      );
      const place = { id, workflowId, path };
      onEnd = watcher?.onAction?.(place);
      const configured = await declaration.configure(action.settings, context);
      const { effects = {} } = configured;
      watcher?.onEffects?.(place, effects);
      if (effects.writes?.length) {
        if (!mayWrite) throw new Refusal("It writes, and the workflow cannot hold it.");
        this.written.add(label);
      }
      await configured.run(result, this.actionRun(scope, place, log));
      if (effects.sets) this.keepSecretsOf({ ...scope.workflow, variables: scope.variables() });
    } catch (error) {
      if (!isHopsFailure(error) || error instanceof FatalError || this.signal.aborted) {
        onEnd?.();
        if (this.signal.aborted) throw this.signal.reason;
        if (error instanceof FatalError) throw new FatalError(`"${action.name}": ${error.message}`);
        throw error instanceof Refusal ? inContext(`"${action.name}"`, error) : error;
      }
      result.end(false, [messageOf(error)]);
    }
    if (!result.isTrue && result.errors > 0 && !actionOf(action.type)?.logsItsFailure)
      log.write(action.name, result.cause ?? "", "Error");
    onEnd?.(result);
  }

  private actionRun(scope: Scope, place: ActionPlace, log: Log): ActionRun {
    const { signal } = this;
    const { scratchFolder, mayWrite, trust, watcher } = this.settings;
    const adopt = (pipeline: LoadedPipeline, own: Log): LoadedPipeline => {
      this.keepSecretsOf(pipeline);
      new Downloads(scratchFolder, signal).serve(pipeline);
      return { ...pipeline, ...(this.settings.logsRows && { log: own }) };
    };
    return {
      signal,
      scratchFolder,
      log,
      mayWrite,
      note: (text) => void this.notes.add(`"${actionPathLabel(place.path)}": ${text}`),
      async pause(milliseconds) {
        const until = AbortSignal.any([signal, scope.stopping]);
        await sleep(Math.min(milliseconds, 2 ** 31 - 1), undefined, { signal: until }).catch(() => {});
        signal.throwIfAborted();
      },
      adopt: (pipeline) => adopt(pipeline, log),
      leave: (work) => void this.leftWork.push(this.breakingOff(work).catch(() => {})),
      runWorkflow: (workflow, previous, own) =>
        this.runWorkflow(new Scope(workflow, scope), previous, own, place.path),
      runPipeline: async (loaded, previous, own) => {
        if (watcher?.beforePipeline?.(place, loaded, previous)) return new ActionResult();
        const pipeline = adopt(loaded, own);
        const file = basename(pipeline.source.file);
        const conduct = watcher?.conductPipeline?.bind(watcher, place);
        const outcome = await runPipeline(pipeline, previous, {
          signal,
          scratchFolder,
          mayWrite,
          trust,
          log: own,
          conduct,
        }).catch((error: unknown) =>
          Promise.reject(error instanceof Refusal ? inContext(file, error) : error),
        );
        for (const note of outcome.notes) this.notes.add(`In ${file}, ${note}`);
        if (outcome.run?.written.length) this.written.add(actionPathLabel(place.path));
        for (const { name, value, scope: reach } of outcome.variables) {
          scope.set(name, value, LEVELS_OF[reach]);
          if (reach === "JVM") scope.setProperty(name, value);
        }
        if (outcome.variables.length > 0)
          this.keepSecretsOf({ ...scope.workflow, variables: scope.variables() });
        return outcome.result;
      },
    };
  }

  private keepSecretsOf(file: LoadedPipeline): void {
    for (const secret of findSecrets(file, registry).values) this.settings.secrets?.add(secret);
  }
}

/** Tells how long it has been `doing` which action, until it is disposed of. */
export function reportingProgress(
  run: WorkflowRun,
  signal: AbortSignal,
  doing: string,
  tell: (text: string) => void,
): Disposable {
  const startedAt = performance.now();
  const timer = setInterval(() => {
    // Silence after a stop tells the parent that the run is stuck.
    if (!signal.aborted)
      tell(
        [
          `${doing} for ${((performance.now() - startedAt) / 1000).toFixed(0)} s`,
          run.latest,
          rehearsing.value?.activity,
        ]
          .filter(Boolean)
          .join("\n"),
      );
  }, PROGRESS_MILLISECONDS);
  return { [Symbol.dispose]: () => clearInterval(timer) };
}

/** One run of one workflow. */
interface Walk {
  readonly scope: Scope;
  readonly log: Log;
  /** The Workflow actions that lead to it. */
  readonly path: readonly string[];
  readonly rounds: Map<ActionDefinition, number>;
}
