// What a workflow would do, and what stands in its way. Nothing runs, and no connection is opened.
import { basename } from "node:path";
import {
  configureCopy,
  type ConfiguredCopy,
  copyContext,
  familyOfCopies,
  isWriter,
  resourcesRead,
} from "../engine/configure";
import { whyFilesAreUnknown } from "../engine/listed-files";
import type { Obstacle } from "../engine/obstacle";
import { reachesWorld } from "../engine/rehearsed-section";
import { findObstacles, QUICK_SOURCE_BYTES } from "../engine/survey";
import { Topology } from "../engine/topology";
import type { Resource } from "../engine/transform";
import { InspectorError, messageOf, orFault, Refusal, unlessFaulty } from "../errors";
import { UnknownDatabaseType } from "../formats/database/connection";
import { familyOf } from "../pipeline/children";
import { startedTransforms } from "../pipeline/definition";
import { reach } from "../pipeline/graph";
import type { LoadedPipeline } from "../pipeline/load";
import { MissingMetadata } from "../pipeline/metadata";
import { findSecrets, jsonSettings, metadataNamedBy, xmlSettings } from "../pipeline/secrets";
import { UnsetVariable, type Variables } from "../pipeline/variables";
import type { LoadedWorkflow } from "../pipeline/workflow";
import { type ActionDefinition, hopsFrom } from "../pipeline/workflow-definition";
import type { XmlElement } from "../pipeline/xml";
import type { HopCondition } from "../protocol/workflow";
import { sandboxDisk } from "../system/disk";
import { connectionOf } from "../transforms/database/target";
import { registry } from "../transforms/registry";
import type { ActionEffects, Called, ResultPart } from "./action";
import { queryResource } from "./actions/database/connections";
import { startOf } from "./actions/flow/start";
import { actionContext } from "./context";
import { actionOf, requireSupported } from "./registry";
import { Scope } from "./scope";

/** An action, or a pipeline that it runs, as far as can be told before the workflow starts. */
export interface Footprint {
  readonly reads: Resource[];
  readonly writes: Resource[];
  readonly takes: Set<ResultPart>;
  readonly gives: Set<ResultPart>;
  readonly sets: Set<string>;
  readonly uses: Set<string>;
  /** It may also touch what is not listed. */
  isOpen: boolean;
  setsAny: boolean;
  isWriter: boolean;
}

export interface SurveyedAction extends Footprint {
  /** The Workflow actions that lead to it, and then its own name. */
  readonly path: readonly string[];
  /** The last of those. */
  readonly caller?: SurveyedAction;
  readonly action: ActionDefinition;
  readonly workflow: LoadedWorkflow;
  readonly pipelines: LoadedPipeline[];
  /** `step` is the action of the outermost workflow. */
  readonly obstacles: Obstacle[];
}

export class WorkflowSurvey {
  /** Each after those that lead to it. A Workflow action comes before its workflow's. */
  readonly actions: SurveyedAction[] = [];
  readonly secrets = new Set<string>();
  /** The variables whose values only a run tells. */
  private readonly open = new Set<string>();
  private readonly firstValues = new Map<string, string | undefined>();
  private isAnyOpen = false;
  /** The actions that add files to the result which we cannot tell. */
  private readonly unknownFiles = new Map<SurveyedAction, string>();

  private constructor(private readonly maxSourceBytes: number) {}

  /** With `opensTransforms` it also finds the refusals that depend on fields, where those need no connection. */
  static async of(
    workflow: LoadedWorkflow,
    { fromRows = [], opensTransforms }: { fromRows?: readonly string[]; opensTransforms?: boolean } = {},
  ): Promise<WorkflowSurvey> {
    const survey = new WorkflowSurvey(opensTransforms ? QUICK_SOURCE_BYTES : -1);
    for (const name of fromRows) survey.open.add(name);
    await survey.addWorkflow(new Scope(workflow));
    survey.checkResultFiles();
    return survey;
  }

  get obstacles(): Obstacle[] {
    return this.actions.flatMap(({ obstacles }) => obstacles);
  }

  /** Whether anything may look at the lines that transforms log. */
  get logsRows(): boolean {
    return this.actions.some(
      ({ takes, isOpen, action }) => takes.has("log") || (isOpen && action.type === "WORKFLOW"),
    );
  }

  /** Whether one of its hops, or of those of a Workflow action above it, leads on to `goal`. */
  leadsOn(entry: SurveyedAction, goal: SurveyedAction, only?: HopCondition): boolean {
    const above = (each: SurveyedAction): SurveyedAction[] =>
      each.caller ? [...above(each.caller), each] : [each];
    const goals = above(goal);
    return above(entry).some(({ workflow, action }, depth) => {
      if (goals.at(depth)?.workflow !== workflow) return false;
      const first = hopsFrom(workflow, action).flatMap(({ to, condition }) =>
        condition === (only ?? condition) ? to : [],
      );
      return reach(first, (each) => hopsFrom(workflow, each).map(({ to }) => to)).has(goals[depth].action);
    });
  }

  private async addWorkflow(scope: Scope, caller?: SurveyedAction): Promise<void> {
    const { workflow } = scope;
    for (const secret of findSecrets(workflow, registry).values) this.secrets.add(secret);
    for (const action of inOrder(workflow)) {
      const entry: SurveyedAction = {
        ...{
          path: [...(caller?.path ?? []), action.name],
          caller,
          action,
          workflow,
          pipelines: [],
          obstacles: [],
        },
        ...{ reads: [], writes: [], takes: new Set(), gives: new Set(), sets: new Set(), uses: new Set() },
        ...{ isOpen: false, setsAny: false, isWriter: actionOf(action.type)?.nature === "writer" },
      };
      this.actions.push(entry);
      const file = { ...workflow, variables: scope.variables() };
      const needsRun = this.noteUses(entry, [action.settings], file);
      // A parameter that is made of such a variable is one too.
      for (const line of needsRun ? action.settings.children("parameters/parameter") : [])
        if (this.needsRun(namesIn([line], file), file.variables)) this.open.add(line.text("name") ?? "");
      try {
        const declaration = requireSupported(action);
        const configured = await declaration.configure(
          action.settings,
          actionContext(scope, action, declaration),
        );
        this.addEffects(entry, configured.effects ?? {}, scope);
        for (const call of configured.calls?.() ?? []) await this.addCall(entry, call, scope);
      } catch (error) {
        if (!(error instanceof InspectorError)) throw error;
        entry.isOpen = entry.setsAny = true;
        // With the variable's real value it may be fine.
        const isSure = async (): Promise<boolean> =>
          error instanceof Refusal &&
          error.message === (await faultOf(action, scope, this.otherValues(entry, scope.variables())));
        if (!needsRun || !actionOf(action.type)?.configure || (await isSure()))
          this.report(entry, obstacleOf(action, error));
        else this.isAnyOpen ||= actionOf(action.type)?.child !== undefined;
      }
    }
  }

  private addEffects(entry: SurveyedAction, effects: ActionEffects, scope: Scope): void {
    const { reads = [], writes = [], takes = [], gives = [], sets = [] } = effects;
    entry.reads.push(...reads);
    entry.writes.push(...writes);
    entry.isWriter ||= writes.length > 0;
    for (const part of takes) entry.takes.add(part);
    for (const part of gives) entry.gives.add(part);
    for (const name of effects.maySet ?? []) this.open.add(name);
    if (sets === "any") this.isAnyOpen = entry.setsAny = true;
    else {
      for (const [name, value, levels] of sets) {
        // Branches and loops may give it several values.
        if (entry.isOpen || (this.firstValues.has(name) && this.firstValues.get(name) !== value))
          this.open.add(name);
        this.firstValues.set(name, value);
        entry.sets.add(name);
        scope.set(name, value, levels);
      }
    }
  }

  private async addCall(entry: SurveyedAction, call: Called, scope: Scope): Promise<void> {
    for (const { variable } of call.fromRows ?? []) this.open.add(variable);
    if ("workflow" in call) return this.addWorkflow(new Scope(call.workflow, scope), entry);
    const { pipeline } = call;
    const topology = new Topology(pipeline, registry);
    entry.pipelines.push(pipeline);
    for (const secret of findSecrets(pipeline, registry).values) this.secrets.add(secret);
    const { members } = familyOf(pipeline, registry);
    const transforms = members.flatMap(({ definition }) => definition.transforms);
    this.noteUses(
      entry,
      transforms.map(({ settings }) => settings),
      pipeline,
    );

    const earlier = this.actions.slice(0, -1);
    let otherwise: Obstacle[] | undefined;
    for (const obstacle of await this.obstaclesIn(topology)) {
      const { step, kind, cause, files, variables, isForHop } = obstacle;
      if (files?.every((file) => earlier.some((other) => mayMake(other, file)))) continue;
      if (variables?.every((name) => this.isAnyOpen || this.open.has(name))) continue;
      const settings = step && pipeline.graph.get(step).settings;
      const needsRun = settings && this.needsRun(namesIn([settings], pipeline), pipeline.variables);
      if (needsRun && kind !== "transform" && kind !== "database") {
        if (!isForHop) continue;
        const others = pipeline.variables.fork(this.otherValues(entry, pipeline.variables));
        otherwise ??= await this.obstaclesIn(new Topology({ ...pipeline, variables: others }, registry));
        if (!otherwise.some((other) => other.step === step && other.cause === cause)) continue;
      }
      this.report(entry, { ...obstacle, cause: `${placeOf(pipeline, step)}: ${cause}` });
    }

    for (const name of startedTransforms(pipeline.definition)) {
      await addTransform(entry, topology, name);
      const doubt = whyFilesAreUnknown(topology, name);
      if (doubt) this.unknownFiles.set(entry, `${placeOf(pipeline)}: ${doubt.message}`);
    }
    for (const { type, settings } of transforms) {
      const sets = registry(type)?.setsVariables?.(settings) ?? [];
      if (sets === "any") this.isAnyOpen = entry.setsAny = true;
      else for (const name of sets) [this.open, entry.sets].forEach((names) => names.add(name));
    }
  }

  /** With the writers that cannot really write. */
  private async obstaclesIn(topology: Topology): Promise<Obstacle[]> {
    const found = await findObstacles(topology, { maxSourceBytes: this.maxSourceBytes, holdsWriters: false });
    const writers = [...startedTransforms(topology.pipeline.definition)].flatMap((step): Obstacle | [] => {
      const effects = unlessFaulty(() => configureCopy(topology, step, 0).configured.effects);
      const { cannotWrite: cause, hasNoCopy, failsToWrite } = effects ?? {};
      if (!cause || failsToWrite || (hasNoCopy && sandboxDisk.value)) return [];
      return { step, kind: hasNoCopy ? "database" : "option", cause, remedy: "", isForHop: true };
    });
    const isLeftOut = ({ step }: Obstacle): boolean =>
      Boolean(sandboxDisk.value && step) && isLastToReachWorld(topology, step);
    return [...found.filter((obstacle) => !isLeftOut(obstacle)), ...writers];
  }

  /** For the variables that only a run tells. A refusal that is the same with these does not depend on them. */
  private otherValues({ uses }: Footprint, variables: Variables): Record<string, string> {
    const open = [...uses].filter((name) => this.needsRun([name], variables));
    return Object.fromEntries(open.map((name) => [name, variables.given(name) === "0" ? "1" : "0"]));
  }

  private checkResultFiles(): void {
    const clears = ({ action }: SurveyedAction): boolean => action.settings.flag("clear_files");
    for (const [entry, cause] of this.unknownFiles) {
      const later = this.actions.filter((other) => this.leadsOn(entry, other));
      const isCleared = (taker: SurveyedAction): boolean =>
        later.some((other) => clears(other) && (other === taker || this.leadsOn(other, taker)));
      if (later.some((taker) => taker.takes.has("files") && !isCleared(taker)))
        this.report(entry, { kind: "option", cause, remedy: "", isForHop: true });
    }
  }

  /** Gives whether the settings have a variable that only a run tells. */
  private noteUses(entry: Footprint, settings: readonly XmlElement[], file: LoadedPipeline): boolean {
    const names = namesIn(settings, file);
    for (const name of [...names, ...file.definition.parameters.map((parameter) => parameter.name)])
      entry.uses.add(name);
    const needsRun = this.needsRun(names, file.variables);
    entry.isOpen ||= needsRun;
    return needsRun;
  }

  private needsRun(names: readonly string[], variables: Variables): boolean {
    return names.some(
      (name) => this.open.has(name) || (this.isAnyOpen && variables.given(name) === undefined),
    );
  }

  private report({ path, obstacles }: SurveyedAction, obstacle: Omit<Obstacle, "step">): void {
    const within = path.slice(1).map((name) => `"${name}": `);
    obstacles.push({
      ...obstacle,
      step: path[0],
      blocks: undefined,
      cause: within.join("") + obstacle.cause,
    });
  }
}

function placeOf({ source }: LoadedPipeline, step?: string): string {
  return `In ${basename(source.file)}${step ? `, "${step}"` : ""}`;
}

/** Why an action cannot start with these variables, if so. */
async function faultOf(
  action: ActionDefinition,
  scope: Scope,
  values: Record<string, string>,
): Promise<string | undefined> {
  const changed = new Scope({ ...scope.workflow, variables: scope.variables(values) }, scope.parent);
  try {
    const declaration = requireSupported(action);
    (await declaration.configure(action.settings, actionContext(changed, action, declaration))).calls?.();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function addTransform(entry: Footprint, topology: Topology, name: string): Promise<void> {
  const declaration = topology.declarationOf(name);
  if (declaration?.takesResultRows) entry.takes.add("rows");
  if (declaration?.takesResultFiles) entry.takes.add("files");
  if (declaration?.givesResult === "rows") entry.gives.add("rows");
  entry.gives.add("files");
  const figures = declaration?.resultFigures?.(topology.pipeline.graph.get(name).settings).join() ?? "";
  for (const part of ["rows", "files", "lines", "log"] as const)
    if (figures.includes(part)) entry.takes.add(part);
  entry.isWriter ||= topology.natureOf(name).kind === "writer";
  const top = orFault(() => configureCopy(topology, name, 0));
  if (top instanceof InspectorError) return void (entry.isOpen = true);
  for (const copy of familyOfCopies([top])) {
    const reads = await resourcesRead(copy).catch(() => undefined);
    const { writes = [] } = copy.configured.effects;
    entry.reads.push(...(reads ?? []));
    entry.writes.push(...writes);
    if (copy === top) entry.reads.push(...tablesConsulted(topology, copy));
    entry.isWriter ||= isWriter(copy);
    for (const variable of copy.variables.used) entry.uses.add(variable);
    entry.isOpen ||= !reads || (copy === top && isLedByRows(topology, copy, reads));
  }
}

/** What a writer of a table does depends on that table, and where it handles errors on any. */
function tablesConsulted(topology: Topology, { name, settings, configured }: ConfiguredCopy): Resource[] {
  return (configured.effects.writes ?? []).flatMap((target) => {
    if (target.kind !== "table") return [];
    const isBounded = target.table && settings && !topology.pipeline.graph.get(name).errorHandling;
    const connection =
      isBounded && unlessFaulty(() => connectionOf(settings, copyContext(topology, name, 0)));
    return connection ? queryResource(connection, target.table ?? "") : target;
  });
}

/** Whether its rows may name what it reads or writes. */
function isLedByRows(topology: Topology, copy: ConfiguredCopy, reads: readonly Resource[]): boolean {
  const { kind } = topology.natureOf(copy.name);
  const { writes } = copy.configured.effects;
  if (topology.declarationOf(copy.name)?.child) return !copy.child || copy.child.fromRows !== undefined;
  if (writes) return writes.length === 0;
  const hasInput = topology.pipeline.graph.predecessors(copy.name).length > 0;
  return kind === "reader" && hasInput && !reads.some((source) => source.kind === "table");
}

/** A rehearsal leaves such a transform out. */
function isLastToReachWorld(topology: Topology, name: string): boolean {
  return [...topology.pipeline.graph.downstream([name])].every((each) => reachesWorld(topology, each));
}

function mayMake({ isWriter, isOpen, writes }: Footprint, file: string): boolean {
  return isWriter && (isOpen || writes.some((target) => mayChangeFile(target, file)));
}

/** A folder stands for all that is in it. */
export function mayChangeFile(target: Resource, path: string): boolean {
  if (target.kind !== "file") return target.kind === "table" && target.file === path;
  const isWithin = (inner: string, outer: string): boolean =>
    inner === outer || inner.startsWith(`${outer}/`);
  return isWithin(path, target.name) || isWithin(target.name, path) || (target.pattern?.test(path) ?? false);
}

/** The variables of some settings and of the connections that they name, and those in the values of these. */
function namesIn(settings: readonly XmlElement[], file: LoadedPipeline): string[] {
  const texts = [
    ...settings.flatMap(xmlSettings),
    ...metadataNamedBy(settings, file).flatMap(({ content }) => jsonSettings(content)),
  ];
  const variables = file.variables.fork();
  for (const [, text] of texts) variables.resolveIfPossible(text);
  return variables.used;
}

function obstacleOf({ type }: ActionDefinition, error: InspectorError): Omit<Obstacle, "step"> {
  const cause = messageOf(error);
  if (!actionOf(type)?.configure) return { kind: "action", cause, remedy: "", isForHop: true };
  if (error instanceof UnsetVariable) return { kind: "variable", cause, remedy: "" };
  if (error.cause instanceof UnknownDatabaseType)
    return { kind: "database", cause, remedy: "", isForHop: true };
  if (error instanceof Refusal) return { kind: "option", cause, remedy: "", isForHop: true };
  const isConnection =
    error instanceof MissingMetadata ? error.kind === "rdbms" : /^(The setting ")?Connection/.test(cause);
  if (isConnection) return { kind: "connection", cause, remedy: "" };
  const isFile = error instanceof MissingMetadata || / does not exist\./.test(cause);
  return { kind: isFile ? "file" : "invalid", cause, remedy: isFile ? "" : "Mend it in Hop." };
}

/** The actions that can be reached, each after those that lead to it, but for loops. */
export function inOrder(workflow: LoadedWorkflow): ActionDefinition[] {
  const [seen, finished] = [new Set<ActionDefinition>(), [] as ActionDefinition[]];
  const visit = (action: ActionDefinition): void => {
    if (seen.has(action)) return;
    seen.add(action);
    for (const { to } of hopsFrom(workflow, action).reverse()) visit(to);
    finished.push(action);
  };
  visit(startOf(workflow));
  return finished.reverse();
}
