import { printable } from "../../protocol/plain-text";
import { type Displayable, toMimeBundle } from "../host";

/** Facts for code that show as a few lines of text. */
export type Report<Facts> = Facts & Displayable;

export const Report = {
  of<Facts extends object>(facts: Facts, lines: readonly string[]): Report<Facts> {
    const text = lines.map(printable).join("\n");
    return Object.defineProperties(facts, {
      [toMimeBundle]: { value: () => ({ "text/plain": text }) },
      toString: { value: () => text },
    }) as Report<Facts>;
  },
};
