import type { ConfigureContext, Resource, Transform } from "../../engine/transform";
import { Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { escapeRegExp } from "../../system/escape-regexp";
import type { Field } from "../../values/field";
import { indexOfField } from "../../values/fields";
import { Target } from "../database/target";
import { size, withoutBlanks } from "../options/field-definition";

/** A writer that we cannot run. Unless an option says otherwise, Hop's passes each row on as it came. */
interface HeldWriter {
  readonly id: string;
  /** Hop's name for it. */
  readonly label: string;
  changes(settings: XmlElement, context: ConfigureContext): Resource[];
  /** The setting with which it makes other rows, which we cannot. */
  makesRows?(settings: XmlElement): string | false;
  /** Why its rows depend on the effect. */
  cannotBeHeld?(settings: XmlElement): string | false;
  emitsNone?(settings: XmlElement): boolean;
  fields?(input: readonly Field[], settings: XmlElement): readonly Field[];
}

/** The settings that add a date, a time or a number to a file's name. */
const NAME_SUFFIX =
  /^(split|splitevery|split_output_after|haspartno|add_date|add_time|specifyformat|zipped|\w+InFilename|specifyingFormat|filename_include_\w+)$/i;

/** `names` and `extensions` are the places where Hop's releases keep those settings. */
function file(names: string[], extensions: string[] = []): HeldWriter["changes"] {
  return (settings, { resolvePath, variables }) => {
    const first = (paths: string[]): string | undefined =>
      paths.map((path) => settings.text(path)).find(Boolean);
    const name = first(names);
    if (name === undefined) return [];
    let base: string;
    try {
      base = resolvePath(name);
    } catch {
      // A remote file, or one with an unset variable, is none that we could read.
      return [];
    }
    const extension = variables.resolve(first(extensions));
    const varies = [...settings.elements, ...(settings.child("file")?.elements ?? [])].some(
      ({ tag, content }) => NAME_SUFFIX.test(tag) && /^(y|true|[1-9].*|\$.*)$/i.test(content),
    );
    const stem = escapeRegExp(base);
    // Parquet output adds its compression to the name.
    const pattern = new RegExp(
      varies ? `^${stem}` : `^${stem}(\\.\\w+)*\\.(parquet|snappy|gz|zstd|lz4|lzo|br)\\b`,
    );
    return [{ kind: "file", name: extension ? `${base}.${extension}` : base, pattern }];
  };
}

function table(path = "table"): HeldWriter["changes"] {
  return (settings, context) => {
    const name = settings.flag("tablename_in_field")
      ? undefined
      : context.variables.resolve(settings.text(path));
    return [new Target(settings, context).resource(name)];
  };
}

const NESTED_FILE = file(["file/name"], ["file/extension", "file/extention"]);
/** For what no transform of ours reads. */
const ELSEWHERE = (): Resource[] => [];

function outputsValue(settings: XmlElement): string | false {
  const operation = settings.text("operation_type") ?? "outputvalue";
  return operation !== "writetofile" && `the operation "${operation}"`;
}

/** XML output hands the lengths of its elements on to the fields. */
function withElementLengths(input: readonly Field[], settings: XmlElement): Field[] {
  const fields = [...input];
  for (const element of settings.children("fields/field")) {
    const index = indexOfField(fields, element.text("name") ?? "");
    const [length, precision] = [size(element.integer("length", 0)), size(element.integer("precision", 0))];
    if (index >= 0) fields[index] = withoutBlanks({ ...fields[index], length, precision });
  }
  return fields;
}

const WRITERS: readonly HeldWriter[] = [
  { id: "TypeExitExcelWriterTransform", label: "Microsoft Excel writer", changes: NESTED_FILE },
  {
    id: "JsonOutput",
    label: "JSON output",
    changes: file(["fileName", "file/name"], ["extension", "file/extention", "file/extension"]),
    makesRows: outputsValue,
  },
  { id: "XMLOutput", label: "XML output", changes: NESTED_FILE, fields: withElementLengths },
  {
    id: "AdvancedXMLOutput",
    label: "Advanced XML output",
    changes: NESTED_FILE,
    makesRows: (settings) => settings.text("operation_type") !== undefined && outputsValue(settings),
  },
  {
    id: "ParquetFileOutput",
    label: "Parquet file output",
    changes: file(["filename_base"], ["filename_ext"]),
  },
  {
    id: "AvroOutput",
    label: "Avro file output",
    changes: file(["filename"]),
    makesRows: (settings) => /field/i.test(settings.text("output_type") ?? "") && "its output in a field",
  },
  { id: "CubeOutput", label: "Serialize to file", changes: file(["file/name", "filename"]) },
  { id: "SQLFileOutput", label: "SQL file output", changes: NESTED_FILE },
  { id: "BinaryFileOutput", label: "Binary file output", changes: ELSEWHERE },
  { id: "AccessOutput", label: "Microsoft Access output", changes: file(["filename"]) },
  {
    id: "SynchronizeAfterMerge",
    label: "Synchronize after merge",
    changes: table("lookup/table"),
    cannotBeHeld: (settings) =>
      settings.flag("use_batch") && "with batch updates, the database decides which rows pass",
  },
  { id: "PGBulkLoader", label: "PostgreSQL bulk loader", changes: table() },
  { id: "MySqlBulkLoader", label: "MySQL bulk loader", changes: table() },
  { id: "OraBulkLoader", label: "Oracle bulk loader", changes: table() },
  { id: "MsSqlServerBulkLoader", label: "SQL Server bulk loader", changes: table() },
  { id: "MonetDBBulkLoader", label: "MonetDB bulk loader", changes: table() },
  { id: "VerticaBulkLoader", label: "Vertica bulk loader", changes: table() },
  { id: "CrateDBBulkLoader", label: "CrateDB bulk loader", changes: table() },
  {
    id: "RedshiftBulkLoader",
    label: "Redshift bulk loader",
    changes: table(),
    emitsNone: (settings) => !settings.flag("stream_to_s3"),
  },
  {
    id: "SnowflakeBulkLoader",
    label: "Snowflake bulk loader",
    changes: table("target_table"),
    cannotBeHeld: (settings) =>
      settings.text("output_target_transform") !== undefined && "it reports on its load in rows",
  },
  { id: "DorisBulkLoader", label: "Doris bulk loader", changes: ELSEWHERE },
  { id: "KafkaProducerOutput", label: "Kafka producer", changes: ELSEWHERE },
  { id: "JmsProducer", label: "JMS producer", changes: ELSEWHERE },
  { id: "MongoDbOutput", label: "MongoDB output", changes: ELSEWHERE },
  { id: "LDAPOutput", label: "LDAP output", changes: ELSEWHERE },
  {
    id: "CombinationLookup",
    label: "Combination lookup/update",
    changes: table(),
    cannotBeHeld: () => "its rows get the keys that it generates",
  },
];

/** Each can be held, so that the rows around it can be inspected. */
export const heldWriters: readonly Transform[] = WRITERS.map((writer) => ({
  ids: [writer.id],
  configure(settings, context) {
    const setting = writer.makesRows?.(settings);
    if (setting) throw new Refusal(`${writer.label} with ${setting} is not supported.`);
    const emitsNone = writer.emitsNone?.(settings);
    return {
      effects: {
        writes: writer.changes(settings, context),
        cannotBeHeld: writer.cannotBeHeld?.(settings) || undefined,
        cannotWrite: `Writing with ${writer.label} (${writer.id}) is not supported.`,
      },
      open: ({ inputFields }) => ({
        fields: writer.fields?.(inputFields, settings) ?? inputFields,
        onlyAdds: emitsNone ? undefined : { lookingAt: [] },
        run: ({ input, output }) => input.forEach((row) => (emitsNone ? undefined : output.put(row))),
      }),
    };
  },
}));
