import { readFileSync } from "../system/disk";
import { type Callers, callOf } from "./children";
import { folderVariables } from "./initial-variables";
import type { LoadedPipeline } from "./load";
import { xmlText } from "./pipeline-file";
import { locate } from "./source-paths";
import { parseXml, type XmlElement } from "./xml";

/**
 * The workflows and pipelines that a family runs and that cannot be loaded as its members, and all that those run.
 * What is handed down to them may be a password there.
 */
export function otherCalledFiles(members: readonly LoadedPipeline[], callers: Callers): XmlElement[] {
  const seen = new Set(members.map(({ source }) => source.file));
  const read = (setting: string | undefined, caller: string, member: LoadedPipeline): XmlElement[] => {
    try {
      const variables = member.variables.fork(Object.fromEntries(folderVariables(caller)));
      const file = setting && locate(setting, variables, member, { isSource: true }).path;
      if (!file || seen.has(file) || !/\.(hpl|hwf)$/i.test(file)) return [];
      seen.add(file);
      const root = parseXml(xmlText(readFileSync(file)));
      const called = [
        ...root.children("actions/action").map((action) => action.text("filename")),
        ...root.children("transform").map((step) => callers(step.text("type") ?? "")?.child?.(step).file),
      ];
      return [root, ...called.flatMap((inner) => read(inner, file, member))];
    } catch {
      // Whatever runs it reports the fault.
      return [];
    }
  };
  return members.flatMap((member) =>
    [
      ...member.definition.transforms.map((step) => callOf(step, callers)?.file),
      ...member.root.children("actions/action").map((action) => action.text("filename")),
    ].flatMap((setting) => read(setting, member.source.file, member)),
  );
}
