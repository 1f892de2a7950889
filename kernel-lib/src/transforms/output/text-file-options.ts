import { EOL } from "node:os";
import type { ConfigureContext } from "../../engine/transform";
import { Refusal } from "../../errors";
import { defaultEncoding } from "../../pipeline/java-properties";
import type { XmlElement } from "../../pipeline/xml";
import { type Field, roundingTypeNamed } from "../../values/field";
import { hopDoes } from "../../values/releases";
import { readField } from "../options/field-definition";
import { textOr, textOrDefault } from "../options/settings";
import { readStaticSchema } from "../options/static-schema";
import { timeMaskOf } from "./output-files";

export interface TextFileOptions {
  /** None means every field, as it comes. */
  readonly columns: readonly Column[];
  readonly encoding: string;
  /** The bytes that start a new file. */
  readonly mark: string;
  readonly separator: string;
  readonly enclosure: string;
  readonly lineEnd: string;
  readonly enclosesAllText: boolean;
  readonly enclosesWhereNeeded: boolean;
  readonly padded: boolean;
  /** Writes values without their formats. */
  readonly fastDump: boolean;
  readonly header: boolean;
  readonly footer: boolean;
  readonly endingLine: string;
  readonly naming: FileNaming;
  readonly compression: string;
  readonly append: boolean;
  readonly createsFolder: boolean;
  readonly opensWithoutRows: boolean;
  /** Header and footer count as lines. 0 means one file. */
  readonly linesPerFile: number;
}

export interface Column {
  readonly name: string;
  /** Replaces the field's own settings, also in the rows that are passed on. */
  readonly format: Partial<Field>;
  readonly nullText?: string;
  /** Set if its grouping element is absent, which Hop takes for a change of a number's format. */
  readonly lacksGrouping?: boolean;
}

export interface FileNaming {
  /** As written, with variables. */
  readonly stem: string;
  /** Gives the stem for each row instead. */
  readonly stemField?: string;
  /** A date mask for the time of opening, or empty. */
  readonly timeMask: string;
  readonly withCopy: boolean;
  readonly withPartition: boolean;
  readonly extension: string;
}

const LINE_ENDS: Record<string, string> = { DOS: "\r\n", UNIX: "\n", CR: "\r", NONE: "" };

export function readTextFileOptions(settings: XmlElement, context: ConfigureContext): TextFileOptions {
  const { variables, environment } = context;
  const resolved = (path: string): string => variables.resolve(textOr(settings, path, ""));
  const isUnpadded = ({ tag, content }: XmlElement): boolean =>
    /(no|not|disable).*pad/i.test(tag) && content === "Y";
  if ([settings, ...settings.children("file")].some(({ elements }) => elements.some(isUnpadded)))
    throw new Refusal('"Do not right-pad fields" is not supported.');
  const named = settings.text("encoding") ?? defaultEncoding(variables) ?? "UTF-8";
  const marksOnce = named.toUpperCase() === "UTF-16" && !hopDoes(environment, "marksEveryValue");
  const encoding = marksOnce ? "UTF-16BE" : named;
  const columns = settings.flag("ignore_fields")
    ? readStaticSchema(context.metadata, textOr(settings, "schema_definition", "")).map((field) =>
        columnOf(field),
      )
    : settings.children("fields/field").map(readColumn);
  return {
    columns: columns.map((column) => ({ ...column, format: { ...column.format, encoding, padded: true } })),
    encoding,
    mark: marksOnce ? "\xfe\xff" : "",
    separator: variables.resolve(textOrDefault(settings, "separator", ";", environment)),
    enclosure: variables.resolve(textOrDefault(settings, "enclosure", '"', environment)),
    lineEnd: LINE_ENDS[textOrDefault(settings, "format", "DOS", environment).toUpperCase()] ?? EOL,
    enclosesAllText: settings.flag("enclosure_forced"),
    enclosesWhereNeeded: !settings.flag("enclosure_fix_disabled", !settings.child("enclosure_fix_disabled")),
    padded: settings.flag("file/pad"),
    fastDump: settings.flag("file/fast_dump"),
    header: settings.flag("header"),
    footer: settings.flag("footer"),
    endingLine: resolved("endedLine"),
    naming: {
      stem: textOr(settings, "file/name", ""),
      stemField: settings.flag("fileNameInField") ? textOr(settings, "fileNameField", "") : undefined,
      timeMask: timeMaskOf(settings),
      withCopy: settings.flag("file/split"),
      withPartition: settings.flag("file/haspartno"),
      // Older releases misspell it.
      extension: resolved(settings.child("file/extention") ? "file/extention" : "file/extension"),
    },
    compression: settings.text("compression") ?? "None",
    append: settings.flag("file/append"),
    createsFolder: settings.flag("create_parent_folder", !settings.child("create_parent_folder")),
    opensWithoutRows: !settings.flag("file/do_not_open_new_file_init"),
    linesPerFile: Number(/^\+?\d+$/.exec(resolved("file/splitevery"))?.[0] ?? 0),
  };
}

function readColumn(element: XmlElement): Column {
  const field = { ...readField(element, -1), rounding: roundingTypeNamed(element.text("roundingType")) };
  return {
    ...columnOf(field, !element.child("format")),
    nullText: element.text("nullif"),
    lacksGrouping: !element.child("group"),
  };
}

/** Every blank setting clears the field's own. Only an absent format leaves it its mask. */
function columnOf(field: Field, keepsMask = false): Column {
  const { name, length, precision, mask, decimalSymbol, groupingSymbol, currencySymbol, trim, rounding } =
    field;
  const format = { length, precision, decimalSymbol, groupingSymbol, currencySymbol, trim, rounding };
  return { name, format: keepsMask ? format : { ...format, mask } };
}
