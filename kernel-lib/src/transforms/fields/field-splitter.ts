import { InspectorError } from "../../errors";
import { textFormatter } from "../../values/convert";
import { isTrueText } from "../../values/text";
import type { Row } from "../../values/value";
import { refuseTakenName } from "../options/added-fields";
import { readPart, withoutBlanks } from "../options/field-definition";
import { textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { requireStringField } from "./text/text-targets";

interface Syntax {
  readonly delimiter: string;
  readonly enclosure: string;
  readonly escape: string;
  readonly removesEnclosure: boolean;
}

export const fieldSplitter = rowByRow({
  ids: ["FieldSplitter"],
  label: "Split fields",
  family: "fields",
  newer: { keep_split_field: "keepsSplitField" },
  nature: "pure",
  configure(settings, { variables, environment }) {
    const resolved = (tag: string): string => variables.resolve(textOr(settings, tag, ""));
    const syntax = {
      delimiter: resolved("delimiter"),
      enclosure: resolved("enclosure"),
      escape: resolved("escape_string"),
      removesEnclosure: isTrueText(variables.get("HOP_SPLIT_FIELDS_REMOVE_ENCLOSURE") ?? ""),
    };
    const parts = settings.children("fields/field").map((line) => ({
      ...readPart(line, environment),
      id: textOr(line, "id", ""),
      removesId: line.flag("idrem"),
    }));
    if (parts.length === 0) throw new InspectorError("It lists no fields to split into.");
    const goesById = parts[0].id !== "";
    const valuesOf = (text: string | null): Row => {
      if (text === null && goesById) throw new InspectorError("Hop cannot look for ids in a null value.");
      const pieces = text === null ? [] : split(text, syntax);
      return parts.map(({ field, parse, id, removesId }, position) => {
        const piece = goesById
          ? pieces.find((piece) => piece.startsWith(id))?.slice(removesId ? id.length : 0)
          : pieces[position];
        const isNull = piece === "" && field.type === "String" && !environment.emptyStringDiffersFromNull;
        return parse(isNull ? null : (piece ?? null));
      });
    };
    return (row) => {
      row.hasIndependentRows = true;
      const source = requireStringField(row.input, textOr(settings, "splitfield", ""));
      const read = textFormatter(row.input[source], environment);
      const keeps = settings.flag("keep_split_field");
      if (!keeps) row.remove([source]);
      const fields = parts.map(({ field }) => withoutBlanks(field));
      refuseTakenName(row.fields, fields, environment);
      row.addAll(fields, [source], (values) => valuesOf(read(values[0])));
      if (!keeps) row.outputs.splice(source, 0, ...row.outputs.splice(-parts.length));
    };
  },
});

/** Empty pieces at the end are dropped, and so is a piece whose enclosure never closes. */
function split(text: string, { delimiter, enclosure, escape, removesEnclosure }: Syntax): string[] {
  if (text === "") return [""];
  const pieces = text.split(delimiter);
  while (pieces.at(-1) === "") pieces.pop();
  if (!enclosure && !escape) return pieces;
  const parts: string[] = [];
  let enclosed: string[] = [];
  let escaped = false;
  for (let piece of pieces) {
    // With an enclosure, Hop sees escapes only in pieces that have one.
    if (enclosure && !piece.includes(enclosure)) {
      (enclosed.length > 0 ? enclosed : parts).push(piece);
      continue;
    }
    const continues = escaped;
    escaped = escape !== "" && piece.endsWith(escape);
    if (escaped) piece = piece.slice(0, -escape.length) + delimiter;
    if (continues && parts.length === 0)
      throw new InspectorError("Hop cannot split an escape inside an enclosure.");
    if (continues) piece = parts.pop() + piece;
    const toggles = enclosure !== "" && piece.split(enclosure).length % 2 === 0;
    if (enclosed.push(piece) === 1 ? toggles && !continues : !toggles) continue;
    const part = enclosed.join(delimiter);
    parts.push(enclosure && removesEnclosure ? withoutEnclosure(part, enclosure) : part);
    enclosed = [];
  }
  return parts;
}

function withoutEnclosure(part: string, enclosure: string): string {
  const [first, last] = [part.indexOf(enclosure), part.lastIndexOf(enclosure)];
  if (first === last) return part;
  return (
    part.slice(0, first) + part.slice(first + enclosure.length, last) + part.slice(last + enclosure.length)
  );
}
