import { each } from "../../engine/presentation";
import { javaRegex } from "../../formats/java-regex";
import type { Variables } from "../../pipeline/variables";
import type { XmlElement } from "../../pipeline/xml";
import { textFormatter } from "../../values/convert";
import { requireField } from "../../values/field";
import { textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { quotePattern, replacerOf } from "./text/replacement";
import { placeText, textSource } from "./text/text-targets";

export const replaceString = rowByRow({
  ids: ["ReplaceString"],
  label: "Replace in string",
  family: "fields",
  shows: {
    Replacements: each(
      "fields/field",
      "{in_stream_name}: {replace_string} → {replace_by_string}[{replace_field_by_string}]",
    ),
  },
  nature: "pure",
  configure(settings, { variables, environment }) {
    const lines = settings
      .children("fields/field")
      .map((line) => ({ line, replace: readSearch(line, variables) }));
    return (row) => {
      row.hasIndependentRows = true;
      for (const { line, replace } of lines) {
        const source = textSource(row, line);
        const name = line.text("replace_field_by_string");
        const indexes = [source, ...(name === undefined ? [] : [requireField(row.input, name)])];
        const [read, readReplacement] = indexes.map((index) => textFormatter(row.input[index], environment));
        const isEmpty = line.flag("set_empty_string");
        const constant = isEmpty ? "" : variables.resolve(textOr(line, "replace_by_string", ""));
        const reads = indexes.map((index) => row.slotOf(index));
        const slot = row.compute(reads, (values) => {
          const text = read(values[0]);
          if (text === null) return null;
          return replace(text, isEmpty || name === undefined ? constant : readReplacement(values[1]));
        });
        placeText(row, line, variables, slot, { ofNew: { encoding: row.input[source].encoding } });
      }
      row.failures = { code: "ReplaceString001", keepsEdits: true };
    };
  },
});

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
