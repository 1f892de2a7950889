import type { ConfigureContext } from "../../../engine/transform";
import { InspectorError, Refusal } from "../../../errors";
import { javaRegex } from "../../../formats/java-regex";
import type { XmlElement } from "../../../pipeline/xml";
import type { Field, TrimType } from "../../../values/field";
import type { Value } from "../../../values/value";
import { counterField } from "../../options/added-fields";
import { readField, withoutBlanks } from "../../options/field-definition";
import { textOr } from "../../options/settings";
import { readStaticSchema } from "../../options/static-schema";
import { clearPassword } from "../../web/calls";
import { type FileEntry, losesEveryOther, readFileEntries } from "../files/file-entries";
import type { FileFacts } from "../files/file-facts";
import { readFactColumns } from "../files/source-columns";

/** Hop's "Spreadsheet type". Each has its own idea of rows and cells. */
export type ExcelEngine = "POI" | "SAX_POI" | "ODS";

export interface ExcelColumn {
  readonly field: Field;
  readonly trim?: TrimType;
  readonly repeats: boolean;
}

export interface SheetChoice {
  /** Neither a name nor a pattern means every sheet. */
  readonly name?: string;
  readonly pattern?: RegExp;
  readonly row: number;
  readonly column: number;
}

export interface RowPlace {
  readonly facts: FileFacts;
  readonly sheet: string;
  readonly sheetRow: number;
  readonly row: number;
}

export interface AddedColumn {
  readonly field: Field;
  value(place: RowPlace): Value;
}

export interface ExcelOptions {
  readonly entries: readonly FileEntry[];
  readonly password?: string;
  readonly engine: ExcelEngine;
  readonly sheets: readonly SheetChoice[];
  readonly columns: readonly ExcelColumn[];
  readonly added: readonly AddedColumn[];
  readonly header: boolean;
  readonly skipsEmpty: boolean;
  readonly stopsOnEmpty: boolean;
  readonly strictTypes: boolean;
  readonly ignoresErrors: boolean;
  readonly skipsBadRows: boolean;
  readonly limit: number;
}

export function readExcelOptions(settings: XmlElement, context: ConfigureContext): ExcelOptions {
  // Hop saves an empty password as the bare prefix.
  const password = settings.text("password")?.replace(/^Encrypted\s*$/, "");
  const type = settings.text("spreadsheet_type");
  const columns = readColumns(settings, context);
  if (columns.length === 0)
    throw new InspectorError('It has no fields. Use "Get fields from header row" in Hop.');
  return {
    entries: settings.flag("accept_filenames")
      ? []
      : readFileEntries(settings, context, { losesLine: losesEveryOther }),
    password: password && clearPassword(password, context),
    engine: type === "SAX_POI" || type === "ODS" ? type : "POI",
    sheets: readSheets(settings.children("sheets/sheet"), context),
    columns,
    added: readAddedColumns(settings, context),
    header: settings.flag("header"),
    skipsEmpty: settings.flag("noempty"),
    stopsOnEmpty: settings.flag("stoponempty"),
    strictTypes: settings.flag("strict_types"),
    ignoresErrors: settings.flag("error_ignored"),
    skipsBadRows: settings.flag("error_line_skipped"),
    limit: settings.integer("limit", 0),
  };
}

function readColumns(settings: XmlElement, { metadata }: ConfigureContext): ExcelColumn[] {
  if (settings.flag("ignore_fields")) {
    const fields = readStaticSchema(metadata, textOr(settings, "schema_definition", ""));
    return fields.map((field) => ({ field, trim: field.trim, repeats: false }));
  }
  return settings.children("fields/field").map((element) => {
    const field = readField(element, -1);
    return {
      field: withoutBlanks({ ...field, trim: undefined }),
      trim: field.trim,
      repeats: element.flag("repeat"),
    };
  });
}

function readSheets(elements: readonly XmlElement[], { variables }: ConfigureContext): SheetChoice[] {
  if (elements.length === 0) return [{ row: 0, column: 0 }];
  return elements.map((element) => {
    const start = { row: element.integer("startrow", 0), column: element.integer("startcol", 0) };
    if (start.row < 0 || start.column < 0)
      throw new Refusal("A negative start row or column is not supported.");
    const name = element.text("name") ?? "";
    if (name === "" && elements.length === 1) return start;
    if (!element.flag("is_regex")) return { ...start, name };
    return { ...start, pattern: javaRegex(variables.resolve(name), { whole: true }) };
  });
}

function readAddedColumns(settings: XmlElement, context: ConfigureContext): AddedColumn[] {
  const text = (name: string): Field => ({ name, type: "String", length: 250 });
  const counter = (name: string): Field => counterField(name, context.environment);
  const column = (tag: string, field: typeof text, value: AddedColumn["value"]): AddedColumn[] => {
    const name = settings.text(tag);
    return name ? [{ field: field(name), value }] : [];
  };
  return [
    ...column("filefield", text, ({ facts }) => facts.name),
    ...column("sheetfield", text, ({ sheet }) => sheet),
    ...column("sheetrownumfield", counter, ({ sheetRow }) => BigInt(sheetRow)),
    ...column("rownumfield", counter, ({ row }) => BigInt(row)),
    ...readFactColumns(settings, context).map(({ field, value }) => ({
      field,
      value: ({ facts }: RowPlace) => value(facts),
    })),
  ];
}
