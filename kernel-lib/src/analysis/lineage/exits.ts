import { listed, quoted } from "../../engine/value-words";
import type { Explained } from "./reasons";
import type { Doubt } from "./pairing";
import type { TransformInput } from "./transform-input";

type Place = Pick<TransformInput, "flow" | "name">;

/** In words: why a row went where it did. `goal` is given for a row whose way does not lead there. */
export function exitText(
  input: Place,
  { child, exit, reason, rejection }: Pick<Explained, "child" | "exit" | "reason" | "rejection">,
  goal?: string,
): string {
  const { flow, name } = input;
  if (child === null || !exit) return reason?.text ?? unexplained(input);
  const links = flow.linksOutOf(name).filter(({ stream }) => stream === exit);
  const taken = links.filter((link) => link.carries(child));
  const receivers = [...new Set(taken.map(({ to }) => to))];
  const deadEnd = goal
    ? `, which ${receivers.length > 1 ? "pass" : "passes"} no rows on to ${quoted(goal)}`
    : "";
  const names = listed(receivers.map(quoted));
  let way = receivers.length > 0 ? `It goes to ${names}${deadEnd}.` : "No hop leads on from here.";
  if (exit.id.kind === "ERROR") {
    const silence = reason ? "." : ". The error handling keeps no description of why.";
    way = `It is rejected to the error hop to ${names}${rejection ? `: ${rejection.replace(/\.?$/, ".")}` : silence}`;
  } else if (links.some(({ turns }) => turns > 1) && links.some(({ to }) => !receivers.includes(to))) {
    const all = listed([...new Set(links.map(({ to }) => quoted(to)))]);
    way = `${quoted(name)} distributes its rows round-robin to ${all}, instead of copying them. This one goes to ${names}${deadEnd}.`;
  }
  return reason ? `${reason.text} ${way}` : way;
}

function unexplained({ flow, name }: Place): string {
  const hint = flow.topology.declarationOf(name)?.child
    ? " To look inside, give its input to the pipeline that it runs."
    : "";
  return `${quoted(name)} did not pass the row on, and we do not know why.${hint}`;
}

export const DOUBTS: Record<Doubt, string> = {
  aggregated: "aggregates rows, and the key does not stand for one of its groups",
  lookup: "only looks values up in the rows of that input",
  changed: "changes or removes the key, and no other field or the order tells which row became which",
};
