// What pipelines and workflows run, as far as their files tell without running.
import { dirname } from "node:path";
import { readFileSync } from "../system/disk";
import type { Callers } from "./children";
import { readParameters } from "./definition";
import { folderVariables } from "./initial-variables";
import type { LoadedPipeline } from "./load";
import { hopUri } from "./paths";
import { xmlText } from "./pipeline-file";
import { locate } from "./source-paths";
import type { Variables } from "./variables";
import { parseXml, type XmlElement } from "./xml";

export interface CalledFile {
  readonly file: string;
  readonly root: XmlElement;
  /** Those of its callers, with its parameters' defaults and all that its actions Set variables list. */
  readonly variables: Variables;
}

/** `step` is the action or transform that runs it. Undefined if it cannot be found or read. */
export function calledFile(
  setting: string | undefined,
  step: XmlElement,
  caller: CalledFile,
  surroundings: LoadedPipeline,
): CalledFile | undefined {
  try {
    const file = setting && locate(setting, caller.variables, surroundings, { isSource: true }).path;
    if (!file || !/\.(hpl|hwf)$/i.test(file)) return undefined;
    const handed = textsOf(step.children("parameters/parameter"), "name", "value");
    return withOwnVariables(file, parseXml(xmlText(readFileSync(file))), caller.variables.fork(handed));
  } catch {
    // Whatever runs it reports the fault.
    return undefined;
  }
}

export function withOwnVariables(file: string, root: XmlElement, outer: Variables): CalledFile {
  const defaults = readParameters(root.child("info") ?? root).flatMap(({ name, defaultValue }) =>
    outer.given(name) === undefined ? [[name, defaultValue]] : [],
  );
  const lines = root.children("actions/action").flatMap((action) => action.children("fields/field"));
  const variables = outer.fork({
    ...Object.fromEntries([...defaults, ...folderVariables(file)]),
    ...(root.tag === "workflow" && { "Internal.Workflow.Filename.Folder": hopUri(dirname(file)) }),
    ...textsOf(lines, "variable_name", "variable_value"),
  });
  return { file, root, variables };
}

/** Without those that refer to themselves. */
function textsOf(lines: readonly XmlElement[], nameTag: string, valueTag: string): Record<string, string> {
  return Object.fromEntries(
    lines.flatMap((line) => {
      const [name, value] = [line.text(nameTag), line.text(valueTag)];
      return name && value && !value.includes(`\${${name}}`) ? [[name, value]] : [];
    }),
  );
}

/**
 * The workflows and pipelines that a family runs and that cannot be loaded as its members, and all that those run.
 * What is handed down to them may be a password there.
 */
export function otherCalledFiles(members: readonly LoadedPipeline[], callers: Callers): CalledFile[] {
  const seen = new Set(members.map(({ source }) => source.file));
  const below = (caller: CalledFile, member: LoadedPipeline): CalledFile[] =>
    [
      ...caller.root.children("actions/action").map((step) => ({ step, setting: step.text("filename") })),
      ...caller.root
        .children("transform")
        .map((step) => ({ step, setting: callers(step.text("type") ?? "")?.child?.(step).file })),
    ].flatMap(({ step, setting }) => {
      const called = calledFile(setting, step, caller, member);
      if (!called || seen.has(called.file)) return [];
      seen.add(called.file);
      return [called, ...below(called, member)];
    });
  return members.flatMap((member) =>
    below(withOwnVariables(member.source.file, member.root, member.variables), member),
  );
}
