import { Refusal } from "../errors";
import { resultUri } from "../pipeline/paths";
import { xmlSettings } from "../pipeline/secrets";
import { statSync } from "../system/disk";
import type { Activity } from "./activity";
import { type ConfiguredChild, type ConfiguredCopy, isWriter } from "./configure";
import type { RunResult } from "./run-result";
import type { Topology } from "./topology";
import type { Resource } from "./transform";

/** Hop's transforms spell "Add filenames to result" in many ways. */
const ADDS_TO_RESULT = /^(add_?(to_?)?result\w*|isaddresult|add_filename_result)$/i;

/**
 * For the readers and writers that add their files to the result. It refuses those whose files are not just the
 * ones that they list, and gives what adds the others' after the run. A held writer's count too.
 */
export function listedFiles({
  topology,
  copies,
}: ConfiguredChild): (activity: readonly Activity[], result: RunResult) => void {
  const adders = copies.flatMap((copy) => {
    const { settings } = topology.pipeline.graph.get(copy.name);
    const adds = xmlSettings(settings).some(([tag, text]) => ADDS_TO_RESULT.test(tag) && /^y/i.test(text));
    return adds ? { ...copy, settings, paths: pathsOf(topology, copy) } : [];
  });
  return (activity, result) => {
    for (const { name, copy, settings, paths } of adders) {
      const rows = activity.find((each) => each.transform === name && each.copy === copy)?.counts.Read ?? 0;
      if (!topology.declarationOf(name)?.opensListedFiles?.(settings, rows > 0)) continue;
      for (const uri of paths.map(resultUri))
        result.files.set(uri, { uri, type: "GENERAL", origin: name, addedAt: new Date() });
    }
  };
}

function pathsOf(topology: Topology, copy: ConfiguredCopy): string[] {
  const { name, sources, configured } = copy;
  const { graph } = topology.pipeline;
  const listed = configured.effects.writes ?? sources.declared;
  const isExact = (resource: Resource): boolean => resource.kind === "file" && !resource.pattern;
  const isKnown =
    topology.declarationOf(name)?.opensListedFiles?.(graph.get(name).settings, true) &&
    (isWriter(copy) ? listed.length > 0 : graph.predecessors(name).length === 0) &&
    !sources.hasUris &&
    listed.every(isExact);
  if (!isKnown)
    throw new Refusal(`"Add filenames to result" of "${name}" is not supported where result files are used.`);
  const paths = listed.map((resource) => resource.name);
  return isWriter(copy) ? paths : paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}
