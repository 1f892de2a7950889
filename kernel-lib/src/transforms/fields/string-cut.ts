import type { Transform } from "../../engine/transform";
import { textFormatter } from "../../values/convert";
import type { Row } from "../../values/value";
import { intOr } from "../options/settings";
import { editingStep, withValue } from "./row-mapping";
import { TextTargets } from "./text/text-targets";

export const stringCut: Transform = {
  ids: ["StringCut"],
  configure: (settings, { variables, environment }) => ({
    effects: {},
    open({ inputFields, handlesErrors }) {
      const targets = new TextTargets(inputFields, variables);
      const lines = settings.children("fields/field").map((line) => {
        const { from, to } = targets.add(line, () => ({ length: 100 }));
        const [start, end] = ["cut_from", "cut_to"].map((tag) => intOr(variables.resolve(line.text(tag)), 0));
        return { from, to, start, end, read: textFormatter(inputFields[from], environment) };
      });
      const edit = (row: Row): Row =>
        lines.reduce((result, { from, to, start, end, read }) => {
          const text = read(row[from]);
          return withValue(result, to, text && cut(text, start, end));
        }, row);
      return editingStep(targets.fields, [edit], { handlesErrors, code: "StringCut001" });
    },
  }),
};

/** Negative positions count from the end, the nearer one first. Other mixtures leave the text whole. */
function cut(text: string, from: number, to: number): string | null {
  if (from >= 0 && to >= 0) {
    if (from > text.length || to < from) return null;
    return to === 0 ? text : text.slice(from, to);
  }
  if (from > 0 || to >= 0) return text;
  return -from > text.length || from < to ? null : text.slice(to, text.length + from);
}
