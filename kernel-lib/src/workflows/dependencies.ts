// Which earlier actions have to be rehearsed for a look at an action's pipeline.
import { changedSource } from "../engine/resources";
import type { Resource } from "../engine/transform";
import { actionOf } from "./registry";
import { mayChangeFile, type SurveyedAction, type WorkflowSurvey } from "./survey";

export interface Dependencies {
  /** They are taken to succeed, without running. */
  readonly skipped: readonly SurveyedAction[];
  /** All others that may come before it. */
  readonly needed: readonly SurveyedAction[];
  /** Whether a round of it depends on the rounds before. */
  readonly needsItself: boolean;
}

/** Where the files do not tell that an action is of no concern, it is needed. */
export async function dependenciesOf(
  survey: WorkflowSurvey,
  sought: SurveyedAction,
  round: number,
): Promise<Dependencies> {
  const { actions } = survey;
  const isInRounds = ({ path }: SurveyedAction): boolean => round > 1 && path[0] === sought.path[0];
  const earlier = actions.filter(
    (entry, position) =>
      entry !== sought &&
      (position < actions.indexOf(sought) || isInRounds(entry) || survey.leadsOn(entry, sought)),
  );

  const needed = new Set([
    sought,
    ...earlier.filter((entry) => !isOptional(entry) || survey.leadsOn(entry, sought, "failure")),
  ]);
  let needsItself = false;
  for (const later of needed) {
    for (const entry of earlier) {
      const decides = later !== sought && later.isWriter && survey.leadsOn(entry, later, "failure");
      if (!needed.has(entry) && (decides || (await dependsOn(later, entry)))) needed.add(entry);
    }
    needsItself ||= round > 1 && (setsVariables(sought) || (await dependsOn(later, sought)));
  }
  return {
    skipped: earlier.filter((entry) => !needed.has(entry)),
    needed: earlier.filter((entry) => needed.has(entry)),
    needsItself,
  };
}

function setsVariables({ sets, setsAny }: SurveyedAction): boolean {
  return setsAny || sets.size > 0;
}

/** The checks and the steps that set variables find the way to an action, and always run. */
function isOptional(entry: SurveyedAction): boolean {
  const { type } = entry.action;
  const doesWork =
    entry.isWriter || entry.pipelines.length > 0 || type === "DELAY" || type === "CHECK_DB_CONNECTIONS";
  return actionOf(type)?.onlyTells === true || (doesWork && type !== "WORKFLOW" && !setsVariables(entry));
}

async function dependsOn(later: SurveyedAction, earlier: SurveyedAction): Promise<boolean> {
  if (actionOf(earlier.action.type)?.onlyTells) return false;
  if ([...later.takes].some((part) => earlier.gives.has(part))) return true;
  // What a writer of files does depends on those that are there.
  const sources = [...later.reads, ...later.writes.filter(({ kind }) => kind === "file")];
  if (!earlier.isWriter || (sources.length === 0 && !later.isOpen)) return false;
  if (earlier.isOpen || later.isOpen) return true;
  for (const target of earlier.writes) if (await mayChange(target, sources)) return true;
  return false;
}

async function mayChange(target: Resource, sources: readonly Resource[]): Promise<boolean> {
  if (target.kind === "file" && sources.some((source) => mayChangeFile(target, pathOf(source)))) return true;
  // A database that cannot be asked may have any view.
  return changedSource(sources, target).then(Boolean, () => true);
}

function pathOf(source: Resource): string {
  return (source.kind === "table" ? source.file : source.name) ?? "\0";
}
