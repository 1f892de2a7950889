import type { ConfigureContext } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import { charsetNamed } from "../../formats/charset";
import type { Expectation } from "../../formats/delimited/misfits";
import type { Dialect } from "../../formats/delimited/record-scanner";
import { defaultEncoding } from "../../pipeline/java-properties";
import type { XmlElement } from "../../pipeline/xml";
import { type Field, isNumericType } from "../../values/field";
import { hopDoes, type HopRelease } from "../../values/releases";
import { counterField } from "../options/added-fields";
import { readField, withoutBlanks } from "../options/field-definition";
import { parseCount, textOr, textOrDefault } from "../options/settings";
import { readStaticSchema } from "../options/static-schema";

export interface CsvOptions extends Expectation {
  /** As written, with variables. Unused if rows come in, which name the files in `fileNameField`. */
  readonly fileName?: string;
  readonly fileNameField?: string;
  readonly dialect: Dialect;
  readonly lineBreaksInValues: boolean;
  readonly lazy: boolean;
  readonly parallel: boolean;
  /** Changes rows only in parallel copies. */
  readonly bufferSize: number;
  readonly addedFileName?: Field;
  readonly addedRowNumber?: Field;
}

export function readCsvOptions(settings: XmlElement, context: ConfigureContext): CsvOptions {
  const { variables, environment } = context;
  const encoding = variables.resolve(settings.text("encoding")) || defaultEncoding(variables);
  const charset = charsetNamed(encoding);
  const separator = variables.resolve(textOrDefault(settings, "separator", ",", environment));
  if (!separator) throw new InspectorError("The delimiter is empty.");
  const enclosure = variables.resolve(textOrDefault(settings, "enclosure", '"', environment));
  const lineBreaks = lineBreaksIn(encoding);
  const markSize = encoding === "UTF-16" ? 2 : 0;

  const bufferText = variables.resolve(textOrDefault(settings, "buffer_size", "50000", environment));
  const bufferSize = parseCount(bufferText, environment) ?? 0;
  if (bufferSize < 1) throw new InspectorError(`The buffer size "${bufferText}" is no number of bytes.`);

  const lazy = settings.flag("lazy_conversion");
  const parallel = settings.flag("parallel");
  const fileNameField = settings.text("filename_field");
  const rowNumberField = settings.text("rownum_field");
  const addsFileName = fileNameField !== undefined && settings.flag("include_filename");
  const listed = settings.children("fields/field").map((element) => readCsvField(element, lazy, environment));
  const fields = settings.flag("ignoreFields") ? schemaFields(settings, context) : listed;
  if (fields.length === 0) throw new InspectorError('It has no fields. Use "Get Fields" in Hop.');
  // Hop takes the fields from the schema, but the number of columns still from the list.
  const columns = listed.length;
  if (
    columns === 0 ||
    columns > fields.length ||
    (columns < fields.length && (addsFileName || rowNumberField))
  ) {
    throw new Refusal(
      `Its static schema has ${fields.length} fields but its own list has ${columns}, which Hop cannot read. ` +
        "Open and save the transform in Hop.",
    );
  }

  return {
    fileName: settings.text("filename"),
    fileNameField: variables.resolve(fileNameField),
    charset,
    separator,
    enclosure,
    dialect: {
      separator: charset.encode(separator).subarray(markSize),
      enclosure: charset.encode(enclosure).subarray(markSize),
      lineBreaks,
      columns,
    },
    header: settings.flag("header"),
    lineBreaksInValues: settings.text("newline_possible")
      ? settings.flag("newline_possible")
      : !parallel && hopDoes(environment, "absentJoinsLines"),
    lazy,
    parallel,
    bufferSize,
    fields: fields.map((field) =>
      withoutBlanks({ ...field, encoding, storageMask: field.mask ?? "", lazy: lazy || undefined }),
    ),
    addedFileName: addsFileName ? { name: fileNameField, type: "String", ...(lazy && { lazy }) } : undefined,
    addedRowNumber: rowNumberField ? counterField(rowNumberField, environment) : undefined,
  };
}

function readCsvField(element: XmlElement, lazy: boolean, release: HopRelease): Field {
  const field = { mask: "", ...readField(element, -1) };
  // Hop's stand-in for an absent length, which keeps a BigNumber exact, and a writer from copying a Number's text.
  const matters = field.type === "BigNumber" || (lazy && field.type === "Number");
  return matters && !element.child("length") && !hopDoes(release, "absentIsEmpty")
    ? { ...field, length: -9 }
    : field;
}

/** Hop knows two-byte line breaks only by these exact names. */
function lineBreaksIn(encoding = ""): Dialect["lineBreaks"] {
  if (/^(UnicodeBig|UTF-16(BE)?$)/.test(encoding)) return "big-endian";
  return /^(UnicodeLittle|UTF-16LE$)/.test(encoding) ? "little-endian" : "byte";
}

function schemaFields(settings: XmlElement, { metadata }: ConfigureContext): Field[] {
  return readStaticSchema(metadata, textOr(settings, "schemaDefinition", "")).map((field) => {
    if (field.type === "Number" || field.type === "BigNumber") return field;
    const { name, type, length, precision, trim, mask, rounding } = field;
    const hasMask = isNumericType(type) || type === "Date" || type === "Timestamp";
    return { name, type, length, precision, trim, ...(hasMask && { mask, rounding }) };
  });
}
