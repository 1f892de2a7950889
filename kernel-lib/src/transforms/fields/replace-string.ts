import type { Transform } from "../../engine/transform";
import { javaRegex } from "../../formats/java-regex";
import type { Variables } from "../../pipeline/variables";
import type { XmlElement } from "../../pipeline/xml";
import { textFormatter } from "../../values/convert";
import { requireField } from "../../values/fields";
import type { Row } from "../../values/value";
import { textOr } from "../options/settings";
import { editingStep, withValue } from "./row-mapping";
import { quotePattern, replacerOf } from "./text/replacement";
import { TextTargets } from "./text/text-targets";

export const replaceString: Transform = {
  ids: ["ReplaceString"],
  configure(settings, { variables, environment }) {
    const lines = settings
      .children("fields/field")
      .map((line) => ({ line, replace: readSearch(line, variables) }));
    return {
      effects: {},
      open({ inputFields, handlesErrors }) {
        const targets = new TextTargets(inputFields, variables);
        const replacementOf = (line: XmlElement): ((row: Row) => string | null) => {
          const name = line.text("replace_field_by_string");
          const index = name === undefined ? -1 : requireField(inputFields, name);
          if (line.flag("set_empty_string")) return () => "";
          const constant = variables.resolve(textOr(line, "replace_by_string", ""));
          if (index < 0) return () => constant;
          const read = textFormatter(inputFields[index], environment);
          return (row) => read(row[index]);
        };
        const edits = lines.map(({ line, replace }) => {
          const { from, to } = targets.add(line, ({ encoding }) => ({ encoding }));
          const read = textFormatter(inputFields[from], environment);
          const replacement = replacementOf(line);
          return (row: Row): Row => {
            const text = read(row[from]);
            return withValue(row, to, text === null ? null : replace(text, replacement(row)));
          };
        });
        return editingStep(targets.fields, edits, { handlesErrors, code: "ReplaceString001" });
      },
    };
  },
};

/** A null replacement makes null of a text that matches as a whole. */
function readSearch(
  line: XmlElement,
  variables: Variables,
): (text: string, replacement: string | null) => string | null {
  const search = variables.resolve(textOr(line, "replace_string", ""));
  const flags = (line.flag("case_sensitive") ? "" : "(?i)") + (line.flag("is_unicode") ? "(?U)" : "");
  const boundary = line.flag("whole_word") ? "\\b" : "";
  const pattern = flags + boundary + (line.flag("use_regex") ? search : quotePattern(search)) + boundary;
  const replaceAll = replacerOf(javaRegex(pattern));
  const whole = javaRegex(pattern, { whole: true });
  return (text, replacement) => {
    if (replacement === null) return whole.test(text) ? null : text;
    return replaceAll(text, replacement.replaceAll("\\", "\\\\"));
  };
}
