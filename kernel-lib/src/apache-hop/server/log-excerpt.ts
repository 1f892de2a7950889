import { InspectorError } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import type { Clone } from "../clone/clone";
import type { ServerRun } from "./server-run";

const MAX_LINES = 10;
const MAX_LINE_LENGTH = 500;
const TIME = /^\d{4}\/\d\d\/\d\d \d\d:\d\d:\d\d(\.\d+)? - /;
const STACK_FRAME = /^(at [\w$./<>]+ ?\(.*|\.\.\. \d+ (more|common).*|Driver stacktrace:)$/;
const SAYS_NOTHING =
  /^(Unexpected error|Errors detected!|Error refreshing engine metrics.*|We failed to initialize at least.*|.*failed to initialize!|[\w.]*InvocationTargetException|)$/;
/** Wrappers, whose names add nothing to their messages. */
const WRAPPER = /^((ERROR|Caused by|Root cause):\s*|([\w.]*\bHop\w*|java\.lang\.Runtime)Exception:\s*)+/;

export function withoutStackFrames(output: string): string {
  return output.replace(/^(.* - )?\s+at [\w$./<>]+ ?\(.*\n/gm, "");
}

export function lastLines(output: string): string {
  return meaningful(output.split("\n")).slice(-MAX_LINES).join("\n");
}

/** Why a run did not succeed: the transform that failed, and the lines of the log that say why. */
export function failureOf(
  { status, log }: Pick<ServerRun, "status" | "log">,
  clone: Pick<Clone, "root" | "served">,
): InspectorError {
  const prefix = `${clone.root.text("info/name")} - `;
  const lines = log
    .split(/\r?\n/)
    .map((line) => line.replace(TIME, ""))
    .map((line) => (line.startsWith(prefix) ? line.slice(prefix.length) : line));
  const names = clone.root.children("transform").map((transform) => transform.text("name") ?? "");
  const subjectOf = (line: string): string | undefined =>
    names.find((name) => line.startsWith(`${name}.`) && /^\d+ - /.test(line.slice(name.length + 1)));
  const errors = lines.flatMap((line, index) => (/\bERROR\b/.test(line) ? index : []));
  const first = errors.find((index) => subjectOf(lines[index])) ?? errors.at(0) ?? 0;
  const failed =
    subjectOf(lines[first]) ??
    status?.copies.find(({ errors }) => errors > 0)?.transform ??
    names.find((name) => log.includes(`transform '${name}'`)) ??
    onlyOneInStack(clone.root, log);
  // What the other transforms say afterwards is only that they stopped.
  const relevant = lines.slice(first).flatMap((line) => {
    const subject = subjectOf(line);
    if (subject === undefined) return line;
    return subject === failed ? line.slice(line.indexOf(" - ", subject.length) + 3) : [];
  });
  // The first lines say what failed, and the last ones have the root cause.
  const excerpt = meaningful(relevant).filter(
    (_, index, all) => index < MAX_LINES / 2 || index >= all.length - MAX_LINES / 2,
  );
  if (failed === undefined && status?.errors === 0)
    return new InspectorError("The run was stopped on Hop before its end.");
  const served = failed && clone.served.get(failed);
  const subject = served
    ? `Passing on the rows of "${served}"`
    : failed
      ? `Transform "${failed}"`
      : "The pipeline";
  return new InspectorError([`${subject} failed on Hop:`, ...excerpt].join("\n  "));
}

/** Beam names no transform, but the stack names its class, which is mostly its type. */
function onlyOneInStack(root: XmlElement, log: string): string | undefined {
  const failedClass = /\.(\w+)\.processRow ?\(/.exec(log)?.[1].toLowerCase();
  const suspects = root
    .children("transform")
    .filter((element) => element.text("type")?.toLowerCase() === failedClass);
  return suspects.length === 1 ? suspects[0].text("name") : undefined;
}

function meaningful(lines: readonly string[]): string[] {
  const plain = lines.map((line) => line.trim().replace(WRAPPER, "").slice(0, MAX_LINE_LENGTH));
  return [...new Set(plain.filter((line) => !STACK_FRAME.test(line) && !SAYS_NOTHING.test(line)))];
}
