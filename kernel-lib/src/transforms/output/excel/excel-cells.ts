import type { ConfigureContext } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import { serialOfWallMillis } from "../../../formats/workbook/serial-dates";
import type { DraftCell } from "../../../formats/workbook/workbook-draft";
import type { XmlElement } from "../../../pipeline/xml";
import { element } from "../../../pipeline/xml-writer";
import { converter, textFormatter } from "../../../values/convert";
import { timeZoneNamed } from "../../../values/dates/time-zone";
import { type Field, requireField, type ValueEnvironment } from "../../../values/field";
import { lazyFailure } from "../../../values/lazy";
import { type Row, usable, type Value } from "../../../values/value";
import { textOr } from "../../options/settings";
import { readStaticSchema } from "../../options/static-schema";

export interface ExcelColumn {
  readonly title: string;
  readonly format?: string;
  readonly isListed?: boolean;
  readonly styleCell?: string;
  readonly titleStyleCell?: string;
  /** A null leaves the old cell its value. */
  cellOf(row: Row, old: DraftCell | undefined): DraftCell;
}

const LONGEST_TEXT = 32_767;
const [DIVISION_BY_ZERO, NO_NUMBER] = [0x07, 0x24];
const DEFAULT_MASKS: Partial<Record<Field["type"], string>> = {
  Date: "yyyy/MM/dd HH:mm:ss.SSS",
  Timestamp: "yyyy/MM/dd HH:mm:ss.SSSSSSSSS",
};

/** With none listed, every field is written as it comes. */
export function listedColumns(settings: XmlElement, { metadata }: ConfigureContext): XmlElement[] {
  if (!settings.flag("ignore_fields")) return settings.children("fields/field");
  const schema = readStaticSchema(metadata, textOr(settings, "schemaDefinition", ""));
  return schema.map(({ name, mask = "" }) => element("field", { name, format: mask }));
}

export function excelColumns(
  settings: XmlElement,
  context: ConfigureContext,
  fields: readonly Field[],
): ExcelColumn[] {
  const { environment } = context;
  const listed = listedColumns(settings, context);
  if (listed.length === 0)
    return fields.map((field, at) => {
      const contentOf = contentFormatter(field, environment);
      return { title: field.name, cellOf: (row, old) => withContent(old, contentOf(row[at])) };
    });

  return listed.map((column) => {
    const textIn = (tag: string): ((row: Row) => string | null) | undefined => {
      const name = column.text(tag);
      if (name === undefined) return undefined;
      const at = requireField(fields, name);
      const textOf = textFormatter(fields[at], environment);
      return (row) => textOf(row[at]);
    };
    const name = textOr(column, "name", "");
    const at = requireField(fields, name);
    const [linkOf, commentOf, authorOf] = ["hyperlinkField", "commentField", "commentAuthorField"].map(
      textIn,
    );
    const formulaOf = column.flag("formula") ? textIn("name") : undefined;
    const contentOf = contentFormatter(fields[at], environment);
    const usual = DEFAULT_MASKS[fields[at].type];
    const format = column.text("format") ?? (usual && (fields[at].mask || usual));
    return {
      title: column.text("title") ?? name,
      format: format?.startsWith("Image") ? undefined : format,
      isListed: true,
      styleCell: column.text("styleCell"),
      titleStyleCell: column.text("titleStyleCell"),
      cellOf(row, old) {
        const formula = formulaOf?.(row);
        if (formula?.startsWith("="))
          throw new InspectorError(`The formula in "${name}" starts with "=", which Hop does not take.`);
        const cell = withContent(
          old,
          formulaOf ? (formula ? { t: "z", f: formula } : undefined) : contentOf(row[at]),
        );
        const [link, comment] = [linkOf?.(row), commentOf?.(row)];
        if (link) cell.l = { Target: link.startsWith("'") ? `#${link}` : link };
        if (comment)
          cell.c = Object.assign([{ t: comment, a: authorOf ? (authorOf(row) ?? "") : "Apache Hop" }], {
            hidden: true,
          });
        return cell;
      },
    };
  });
}

export function withContent(old: DraftCell | undefined, content: DraftCell | undefined): DraftCell {
  if (!content) return old ?? { t: "z" };
  // A value that is written over a formula becomes its saved result.
  return old ? { style: old.style, storedFormula: old.storedFormula, ...content } : content;
}

function contentFormatter(
  field: Field,
  environment: ValueEnvironment,
): (cell: Value) => DraftCell | undefined {
  const { name, type } = field;
  const zone = timeZoneNamed(environment.timeZone);
  const valueOf =
    type === "Date" || type === "Boolean"
      ? (cell: Value) => usable(cell, field)
      : converter(field, { name, type: /Number|Integer/.test(type) ? "Number" : "String" }, environment);
  return (cell) => {
    const value = cell === null ? null : valueOf(cell);
    if (value === null && cell !== null && field.lazy && /Number|Integer|Boolean/.test(type))
      throw lazyFailure(field, "write an empty value to a workbook");
    if (value === null) return undefined;
    if (typeof value === "boolean") return { t: "b", v: value };
    if (typeof value === "number")
      return Number.isFinite(value)
        ? { t: "n", v: value }
        : { t: "e", v: Number.isNaN(value) ? NO_NUMBER : DIVISION_BY_ZERO };
    if (typeof value !== "string") {
      const millis = (value as Date).getTime();
      return { t: "n", v: serialOfWallMillis(millis + zone.offsetAt(millis)) };
    }
    if (value.length <= LONGEST_TEXT) return { t: "s", v: value };
    throw new InspectorError(`"${name}" has ${value.length} characters, and a cell holds ${LONGEST_TEXT}.`);
  };
}
