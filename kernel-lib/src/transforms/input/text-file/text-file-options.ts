import { parse } from "node:path";
import type { ConfigureContext } from "../../../engine/transform";
import { InspectorError, Refusal } from "../../../errors";
import { type Charset, charsetNamed } from "../../../formats/charset";
import type { LineRules } from "../../../formats/text/line-splitter";
import type { ValueSyntax } from "../../../formats/text/line-values";
import type { Compression } from "../../../formats/text/text-stream";
import { defaultEncoding } from "../../../pipeline/java-properties";
import type { XmlElement } from "../../../pipeline/xml";
import type { Field } from "../../../values/field";
import { hopDoes, type HopRelease } from "../../../values/releases";
import { counterField } from "../../options/added-fields";
import { readField, withoutBlanks } from "../../options/field-definition";
import { textOr, textOrDefault } from "../../options/settings";
import { readStaticSchema } from "../../options/static-schema";
import { type FileEntry, readFileEntries } from "../files/file-entries";
import { listFiles } from "../files/file-list";
import { SourceColumns } from "../files/source-columns";
import { type Layout, readLayout } from "./line-selection";

export interface TextColumn {
  readonly field: Field;
  /** In a fixed-width line. */
  readonly position: number;
  readonly nullIf?: string;
  readonly ifNull?: string;
  readonly repeats: boolean;
}

export type ErrorColumn = "count" | "fields" | "text";

export interface TextFileOptions {
  readonly entries: readonly FileEntry[];
  readonly compression: Compression;
  readonly charset: Charset;
  /** The old transform takes a byte-order mark for text. */
  readonly readsMarks: boolean;
  readonly lines: LineRules;
  readonly layout: Layout;
  /** Absent for fixed widths. */
  readonly syntax?: ValueSyntax;
  readonly widthsInBytes: boolean;
  readonly columns: readonly TextColumn[];
  readonly ignoresErrors: boolean;
  readonly skipsBadLines: boolean;
  readonly skipsBadFiles: boolean;
  readonly errorColumns: readonly { readonly kind: ErrorColumn; readonly field: Field }[];
  readonly source: SourceColumns;
  readonly numbersByFile: boolean;
  readonly limit: number;
}

export function readTextFileOptions(settings: XmlElement, context: ConfigureContext): TextFileOptions {
  const { variables, environment } = context;
  const isLegacy = settings.text("type")?.toLowerCase() === "textfileinput";
  if (isLegacy) refuseLegacyDifferences(settings);
  const [enclosure, escape] = [
    ["enclosure", "An enclosure"],
    ["escapechar", "An escape"],
  ].map(([tag, label]) => {
    const text = variables.resolve(settings.text(tag)) || undefined;
    if (text && text.length > 1) throw new Refusal(`${label} of several characters is not supported.`);
    return text;
  });
  const isFixed = (settings.text("file/type") ?? settings.text("file_type") ?? "CSV").toUpperCase() !== "CSV";
  const separator = variables.resolve(textOrDefault(settings, "separator", ";", environment));
  if (!isFixed && !separator) throw new InspectorError("The separator is empty.");
  const format = settings.text("format")?.toLowerCase();
  const ignoresErrors = settings.flag("error_ignored");
  const errorColumns = (["count", "fields", "text"] as const).flatMap((kind) => {
    const name = ignoresErrors && settings.text(`error_${kind}_field`);
    if (!name) return [];
    return [
      {
        kind,
        field: kind === "count" ? counterField(name, environment) : ({ name, type: "String" } as const),
      },
    ];
  });
  return {
    entries: settings.flag("accept_filenames") ? [] : readFileEntries(settings, context),
    compression: readCompression(settings.text("file/compression") ?? settings.text("compression") ?? "None"),
    charset: charsetNamed(settings.text("encoding") ?? defaultEncoding(variables)),
    readsMarks: !isLegacy,
    lines: {
      lineEnds: format === "dos" || format === "unix" ? format : "mixed",
      enclosure: settings.flag("enclosure_breaks") && !isLegacy ? enclosure : undefined,
      escape,
    },
    layout: readLayout(settings, context),
    syntax: isFixed
      ? undefined
      : { separator, enclosure, escape, bareIsNull: settings.flag("null_if_not_enclosed") },
    widthsInBytes:
      !!settings.text("encoding") && (settings.text("length") ?? "Characters").toLowerCase() !== "characters",
    columns: readColumns(settings, context, isLegacy),
    ignoresErrors,
    skipsBadLines: settings.flag("error_line_skipped"),
    skipsBadFiles: ignoresErrors && settings.flag("skip_bad_files"),
    errorColumns,
    source: new SourceColumns(settings, context, { size: "text", nameLength: 100 }),
    numbersByFile: settings.flag("rownumByFile"),
    limit: settings.integer("limit", 0),
  };
}

function refuseLegacyDifferences(settings: XmlElement): void {
  const differences = {
    Escape: settings.text("escapechar"),
    Limit: settings.integer("limit", 0) > 0,
    "Skip error files": settings.flag("skip_bad_files"),
    "Size field": settings.text("sizeFieldName"),
  };
  const [label] = Object.entries(differences).find(([, isSet]) => isSet) ?? [];
  if (label) throw new Refusal(`"${label}" is not supported in the deprecated Text File Input.`);
}

function readCompression(name: string): Compression {
  const code = name.toLowerCase();
  if (code === "none" || code === "gzip" || code === "zip") return code;
  throw new Refusal(`The compression "${name}" is not supported.`);
}

function readColumns(settings: XmlElement, context: ConfigureContext, isLegacy: boolean): TextColumn[] {
  if (settings.flag("ignore_fields")) {
    const name = textOr(settings, "schema_definition", "");
    const fields = readStaticSchema(context.metadata, name);
    const schema = context.metadata.get("schema-definition", name) as {
      fieldDefinitions: { ifNullValue?: string }[];
    };
    return fields.map((field, index) => ({
      field,
      position: -1,
      ifNull: schema.fieldDefinitions[index].ifNullValue || undefined,
      repeats: false,
    }));
  }
  return settings.children("fields/field").map((element) => {
    const field = readField(element, -1);
    const lenientDates = settings.flag("date_format_lenient") || undefined;
    const dateLocale = dateLocaleOf(
      field,
      settings.text("date_format_locale"),
      isLegacy,
      context.environment,
    );
    const oldText = (tag: string): string | undefined =>
      element.text(tag) && (isLegacy || hopDoes(context.environment, "oldNullIf"))
        ? element.text(tag)
        : undefined;
    return {
      field: withoutBlanks({ ...field, lenientDates, dateLocale }),
      position: element.integer("position", -1),
      nullIf: element.text("null_string") ?? oldText("nullif"),
      ifNull: element.text("if_null_value") ?? oldText("ifnull"),
      repeats: element.flag("repeat"),
    };
  });
}

/** Newer releases take all of "de_CH" for a language, which Java does not know: it has English abbreviations, and no full names. */
function dateLocaleOf(
  { name, type, mask = "" }: Field,
  locale: string | undefined,
  isLegacy: boolean,
  release: HopRelease,
): string | undefined {
  if (type !== "Date" && type !== "Timestamp") return undefined;
  if (isLegacy || !locale?.includes("_")) return locale;
  const letters = mask.replace(/'[^']*'/g, "");
  const needsNames = /MMMM|LLLL|EEEE|[GYwWz]/.test(letters);
  if (!needsNames && (!/MMM|LLL|[Ea]/.test(letters) || locale === "en_US")) return "en";
  if (!hopDoes(release, "ignoresDateRegion")) return locale;
  if (!needsNames) return "en";
  throw new Refusal(
    `The mask "${mask}" of the field "${name}" is not supported with the date format locale "${locale}". ` +
      `Set that to a language alone, such as "${locale.split("_")[0]}".`,
  );
}

/** What "Prepend filename to headers" puts before each field's name. */
export async function fieldPrefix(settings: XmlElement, { entries }: TextFileOptions): Promise<string> {
  if (!settings.flag("prependFileName") || settings.flag("ignore_fields") || entries.length === 0) return "";
  return `${parse((await listFiles(entries)).paths[0] ?? entries[0].path).name.replace(/[ %]/g, encodeURIComponent)}_`;
}
