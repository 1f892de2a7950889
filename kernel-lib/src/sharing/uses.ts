// The ways in which a notebook loads its pipelines.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { orFault } from "../errors";
import type { PipelineSource } from "../pipeline/load";
import { readPipelineOrWorkflow } from "../pipeline/workflow";
import type { Notebook } from "./notebook";
import type { UsedPipeline } from "./packed-pipelines";
import type { SavedCall } from "./saved-calls";

/** How a pipeline was loaded. */
export type Loading = Pick<SavedCall, "file" | "options" | "inputs" | "runConfig"> &
  Partial<Pick<SavedCall, "timeZone" | "locale" | "hopVersion">>;

export type SourceOf = (loading: Loading, workingFolder: string) => PipelineSource;
type Use = UsedPipeline & { readonly loading: Loading };

/** The ways of loading that work, and why the others fail now. Both are keyed by `idOf`. */
export interface Uses {
  readonly uses: Map<string, Use>;
  readonly faults: Map<string, string>;
}

export function idOf({ file, options, inputs, runConfig, timeZone, locale, hopVersion }: Loading): string {
  return JSON.stringify([file, options, inputs, runConfig, timeZone, locale, hopVersion]);
}

export function usesOf(notebook: Notebook, sourceOf: SourceOf): Uses {
  const folder = dirname(notebook.file);
  const [uses, faults] = [new Map<string, Use>(), new Map<string, string>()];
  const add = (loading: Loading): void => {
    if (uses.has(idOf(loading))) return;
    const usual = sourceOf({ ...loading, options: {} }, folder);
    const { timeZone, locale, hopVersion } = usual;
    uses.set(idOf(loading), {
      loading,
      pipeline: readPipelineOrWorkflow(sourceOf(loading, folder)),
      timeZone,
      locale,
      hopVersion,
    });
  };
  for (const call of notebook.codeCells.flatMap(({ calls }) => calls)) {
    const fault = orFault(() => add(call));
    if (fault) faults.set(idOf(call), fault.message);
  }
  // Outputs without saved calls, and cells that have not run, still name pipelines to pack.
  const called = (): Set<string> => new Set([...uses.values()].map(({ pipeline }) => pipeline.source.file));
  const fileOf = (file: string): string => sourceOf({ file, options: {} }, folder).file;
  const known = called();
  for (const { file, project, environment, paths, ...surroundings } of notebook.results.flatMap(
    ({ origin }) => origin ?? [],
  )) {
    const isNew = !known.has(fileOf(file)) && (existsSync(fileOf(file)) || faults.size === 0);
    if (isNew) add({ file, options: { project, environment, paths }, ...surroundings });
  }
  for (const file of new Set(notebook.mentionedPipelines))
    if (existsSync(fileOf(file)) && !called().has(fileOf(file))) add({ file, options: {} });
  return { uses, faults };
}
