import type { Stats } from "node:fs";
import { Refusal } from "../errors";
import { resultUri } from "../pipeline/paths";
import { xmlSettings } from "../pipeline/secrets";
import { statSync } from "../system/disk";
import type { Activity } from "./activity";
import { type ConfiguredChild, type ConfiguredCopy, isWriter } from "./configure";
import type { RunResult } from "./run-result";
import type { Topology } from "./topology";

/** Hop's transforms spell "Add filenames to result" in many ways. */
const ADDS_TO_RESULT = /^(add_?(to_?)?result\w*|isaddresult|add_filename_result)$/i;

function addsToResult({ pipeline }: Topology, name: string): boolean {
  const { settings } = pipeline.graph.get(name);
  return xmlSettings(settings).some(([tag, text]) => ADDS_TO_RESULT.test(tag) && /^y/i.test(text));
}

function unknownFiles(name: string): Refusal {
  return new Refusal(`"Add filenames to result" of "${name}" is not supported where result files are used.`);
}

/** For a transform whose settings show that we cannot tell the files which it adds to the result. */
export function whyFilesAreUnknown(topology: Topology, name: string): Refusal | undefined {
  const { settings } = topology.pipeline.graph.get(name);
  const isKnown = topology.declarationOf(name)?.opensListedFiles?.(settings, true);
  return !isKnown && addsToResult(topology, name) ? unknownFiles(name) : undefined;
}

/**
 * For the readers and writers that add their files to the result. It refuses those whose files we cannot tell, and
 * gives what adds the others' after the run. A held writer's count too.
 */
export function listedFiles(
  { topology, copies }: ConfiguredChild,
  held: readonly string[],
): (activity: readonly Activity[], result: RunResult) => void {
  const adders = copies.filter(({ name }) => addsToResult(topology, name));
  for (const copy of adders) {
    const { name, sources } = copy;
    if (whyFilesAreUnknown(topology, name) || sources.hasUris || (held.includes(name) && !exactTargets(copy)))
      throw unknownFiles(name);
  }
  return (activity, result) => {
    for (const adder of adders) {
      const { name, copy } = adder;
      const rows = activity.find((each) => each.transform === name && each.copy === copy)?.counts.Read ?? 0;
      const { settings } = topology.pipeline.graph.get(name);
      if (!topology.declarationOf(name)?.opensListedFiles?.(settings, rows > 0)) continue;
      for (const uri of pathsOf(topology, adder).map(resultUri))
        result.files.set(uri, { uri, type: "GENERAL", origin: name, addedAt: new Date() });
    }
  };
}

function exactTargets({ configured }: ConfiguredCopy): string[] | undefined {
  const { writes = [] } = configured.effects;
  const isExact = writes.length > 0 && writes.every((target) => target.kind === "file" && !target.pattern);
  return isExact ? writes.map(({ name }) => name) : undefined;
}

/** Once it has run. Rows, the clock or the number of a part may have named them. */
function pathsOf(topology: Topology, copy: ConfiguredCopy): string[] {
  const { name, sources } = copy;
  const exact = exactTargets(copy);
  if (exact) return exact;
  const statsOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });
  const hasInput = topology.pipeline.graph.predecessors(name).length > 0;
  const named = hasInput ? [...(sources.named ?? [])] : [];
  const listed = isWriter(copy) ? [] : sources.declared;
  if (
    sources.hasUris ||
    listed.some((source) => source.kind !== "file" || source.pattern) ||
    (listed.length === 0 && named.some((path) => statsOf(path)?.isDirectory()))
  )
    throw unknownFiles(name);
  return [...listed.map((source) => source.name), ...named].filter((path) => statsOf(path)?.isFile());
}
