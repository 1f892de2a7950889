import type { XmlElement } from "../../pipeline/xml";
import { textFormatter } from "../../values/convert";
import type { ValueEnvironment } from "../../values/field";
import { trimText } from "../../values/text";
import { intOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import * as escapes from "./text/escapes";
import * as edits from "./text/text-edits";
import { placeText, textSource } from "./text/text-targets";

type Edit = (text: string) => string | null;

export const stringOperations = rowByRow({
  ids: ["StringOperations"],
  label: "String operations",
  family: "fields",
  nature: "pure",
  configure:
    (settings, { variables, environment }) =>
    (row) => {
      row.hasIndependentRows = true;
      for (const line of settings.children("fields/field")) {
        // Each line starts from the value that came in, whatever an earlier line made of it.
        const source = textSource(row, line);
        const read = textFormatter(row.input[source], environment);
        const operations = readOperations(line, environment);
        const slot = row.compute([source], (values) =>
          operations.reduce((text, operation) => text && operation(text), read(values[0])),
        );
        const length = intOr(variables.resolve(line.text("pad_len")), 0);
        const isPadded = ["left", "right"].includes(line.text("padding_type") ?? "");
        placeText(row, line, variables, slot, {
          ofNew: { length: 100 },
          leastLength: isPadded ? length : -1,
        });
      }
      row.failures = { code: "StringOperations001" };
    },
});

function readOperations(line: XmlElement, environment: ValueEnvironment): Edit[] {
  const { locale } = environment;
  // Hop resolves a variable here for the field's length, but not for the padding itself.
  const length = intOr(line.text("pad_len"), -1);
  const filler = line.text("pad_char") ?? "";
  const removing = (character: string) => (text: string) => text.replaceAll(character, "");
  const inOrder: Record<string, Record<string, Edit>> = {
    trim_type: {
      left: (text) => trimText(text, "left"),
      right: (text) => trimText(text, "right"),
      both: (text) => trimText(text, "both"),
    },
    lower_upper: {
      lower: (text) => edits.lowerCase(text, locale),
      upper: (text) => edits.upperCase(text, locale),
    },
    padding_type: {
      left: (text) => edits.pad(text, "left", filler, length),
      right: (text) => edits.pad(text, "right", filler, length),
    },
    init_cap: { yes: (text) => edits.capitalizeWords(text, locale) },
    mask_xml: {
      escapexml: (text) => escapes.escapeXml(text, environment),
      unescapexml: escapes.unescapeXml,
      escapehtml: (text) => escapes.escapeHtml(text, environment),
      unescapehtml: escapes.unescapeHtml,
      escapesql: escapes.escapeSql,
      cdata: escapes.asCdata,
    },
    digits: { digits_only: edits.onlyDigits, remove_digits: edits.withoutDigits },
    remove_special_characters: {
      cr: removing("\r"),
      lf: removing("\n"),
      crlf: edits.withoutLineBreaks,
      tab: removing("\t"),
      espace: removing(" "),
    },
  };
  return Object.entries(inOrder).flatMap(([tag, choices]) => {
    const code = line.text(tag) ?? "";
    return Object.hasOwn(choices, code) ? [choices[code]] : [];
  });
}
