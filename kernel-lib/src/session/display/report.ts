import { printable } from "../../protocol/plain-text";
import { type Displayable, toMimeBundle } from "../host";
import { withHidden } from "./hidden-members";

/** Facts for code that show as a few lines of text. */
export type Report<Facts> = Facts & Displayable;

export function reportOf<Facts extends object>(facts: Facts, lines: readonly string[]): Report<Facts> {
  const text = lines.map(printable).join("\n");
  return withHidden(facts, { [toMimeBundle]: () => ({ "text/plain": text }), toString: () => text });
}
