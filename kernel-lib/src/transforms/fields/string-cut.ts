import { textFormatter } from "../../values/convert";
import { intOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { placeText, textSource } from "./text/text-targets";

export const stringCut = rowByRow({
  ids: ["StringCut"],
  label: "Strings cut",
  family: "fields",
  nature: "pure",
  configure:
    (settings, { variables, environment }) =>
    (row) => {
      for (const line of settings.children("fields/field")) {
        const source = textSource(row, line);
        const [start, end] = ["cut_from", "cut_to"].map((tag) => intOr(variables.resolve(line.text(tag)), 0));
        const read = textFormatter(row.input[source], environment);
        const slot = row.compute([source], (values) => {
          const text = read(values[0]);
          return text && cut(text, start, end);
        });
        placeText(row, line, variables, slot, { ofNew: { length: 100 } });
      }
      row.failures = { code: "StringCut001" };
    },
});

/** Negative positions count from the end, the nearer one first. Other mixtures leave the text whole. */
function cut(text: string, from: number, to: number): string | null {
  if (from >= 0 && to >= 0) {
    if (from > text.length || to < from) return null;
    return to === 0 ? text : text.slice(from, to);
  }
  if (from > 0 || to >= 0) return text;
  return -from > text.length || from < to ? null : text.slice(to, text.length + from);
}
