import { namedBy } from "../../engine/passage";
import { InspectorError } from "../../errors";
import { javaRegex } from "../../formats/java-regex";
import { countLabel } from "../../protocol/labels";
import { textFormatter } from "../../values/convert";
import { type Field, requireField } from "../../values/field";
import type { Row } from "../../values/value";
import { counterField } from "../options/added-fields";
import { requireText, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const splitToRows = rowByRow({
  ids: ["SplitFieldToRows3"],
  label: "Split field to rows",
  family: "rows",
  newer: {
    enclosure: "splitOptions",
    exclude_split_field: "splitOptions",
    excludeSplitField: "splitOptions",
  },
  nature: "pure",
  passes(step, planned) {
    const multiplies = (row: Row, count: number): string =>
      `${step.words.at(step.inputFields, namedBy(step, "splitfield"), row)} is split into ${countLabel(count)}.`;
    return [{ ...planned, match: "values", multiplies }];
  },
  configure(settings, { variables, environment }) {
    const delimiter = variables.resolve(textOr(settings, "delimiter", ""));
    const isPattern = settings.flag("delimiter_is_regex") || delimiter === "";
    const source = variables.resolve(textOr(settings, "splitfield", ""));
    const added: Field[] = [{ name: requireText(settings, "newfield", "New field name"), type: "String" }];
    const enclosure = !settings.flag("delimiter_is_regex") && variables.resolve(settings.text("enclosure"));
    const split = enclosure
      ? enclosedSplitter(delimiter, enclosure)
      : isPattern
        ? patternSplitter(javaRegex(delimiter))
        : (text: string) => text.split(delimiter);
    if (settings.flag("rownum")) {
      const name = variables.resolve(requireText(settings, "rownum_field", "Rownum fieldname"));
      if (name) added.push(counterField(name, environment));
    }
    const restarts = settings.flag("resetrownumber");
    return (row) => {
      const index = requireField(row.input, source);
      if (row.input[index].type !== "String")
        throw new InspectorError(`The field to split, "${source}", is no String.`);
      const textOf = textFormatter(row.input[index], environment);
      let number = 0n;
      if (settings.flag("exclude_split_field") || settings.flag("excludeSplitField")) row.remove([index]);
      row.addRepeated(added, [index], (_, [cell]) => {
        if (restarts) number = 0n;
        return split(textOf(cell) ?? "").map((part) => [part, ++number]);
      });
    };
  },
});

/** Every second piece between enclosures is enclosed. An empty one between two of those is a doubled enclosure. */
function enclosedSplitter(delimiter: string, enclosure: string): (text: string) => string[] {
  return (text) => {
    const parts = [""];
    text.split(enclosure).forEach((piece, at, { length }) => {
      const [first, ...rest] = at % 2 === 1 || !delimiter ? [piece] : piece.split(delimiter);
      const isDoubled = !piece && at % 2 === 0 && at > 0 && at < length - 1;
      parts.push(parts.pop() + (isDoubled ? enclosure : first), ...rest);
    });
    return parts;
  };
}

/** Unlike JavaScript, Java gives no groups, and splits at an empty match at the end. */
function patternSplitter(pattern: RegExp): (text: string) => string[] {
  const everywhere = new RegExp(pattern.source, `${pattern.flags}g`);
  return (text) => {
    const parts: string[] = [];
    let start = 0;
    for (const { index, 0: match } of text.matchAll(everywhere)) {
      if (index + match.length > 0) parts.push(text.slice(start, index));
      start = index + match.length;
    }
    return [...parts, text.slice(start)];
  };
}
