import { oneForOne, unchanged } from "../../engine/passage";
import type { ConfigureContext, Resource, Transform } from "../../engine/transform";
import { attempt } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { type Field, indexOfField } from "../../values/field";
import { escapeRegExp } from "../../values/text";
import { size, withoutBlanks } from "../options/field-definition";
import { addsFrom, heldWriter, hopOnly, WRITES_UNKNOWN_ROWS } from "./declare";
import { fillingOnlyAField, formattingOnly, GIVES_NO_ROWS } from "./stand-ins";

/** The settings that add a date, a time or a number to a file's name. */
const NAME_SUFFIX =
  /^(split|splitevery|split_output_after|haspartno|add_date|add_time|specifyformat|zipped|\w+InFilename|specifyingFormat|filename_include_\w+)$/i;

/** `names` and `extensions` are the places where Hop's releases keep those settings. */
function file(
  names: string[],
  extensions: string[] = [],
): (settings: XmlElement, context: ConfigureContext) => Resource[] {
  return (settings, { resolvePath, variables }) => {
    const first = (paths: string[]): string | undefined =>
      paths.map((path) => settings.text(path)).find(Boolean);
    const name = first(names);
    if (name === undefined) return [];
    const base = attempt(() => resolvePath(name));
    // A remote file, or one with an unset variable, is none that we could read.
    if (base === undefined) return [];
    const extension = variables.resolve(first(extensions));
    const varies = [...settings.elements, ...(settings.child("file")?.elements ?? [])].some(
      ({ tag, content }) => NAME_SUFFIX.test(tag) && /^(y|true|[1-9].*|\$.*)$/i.test(content),
    );
    const pattern = varies ? new RegExp(`^${escapeRegExp(base)}`) : undefined;
    return [{ kind: "file", name: extension ? `${base}.${extension}` : base, pattern }];
  };
}

const NESTED_FILE = file(["file/name"], ["file/extension", "file/extention"]);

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

/** A writer of XML can put its text into a field, into a file, or into both. Any other spelling writes. */
function byOperation(toField: RegExp, toFile?: RegExp): Transform["nature"] {
  return (settings) => {
    const operation = settings.text("operation_type") ?? "";
    return toField.test(operation) ? "pure" : toFile?.test(operation) ? "writer" : WRITES_UNKNOWN_ROWS;
  };
}

const avroFillsField = (settings: XmlElement): boolean => /field/i.test(settings.text("output_type") ?? "");

export const fileWriters: readonly Transform[] = [
  heldWriter("XMLOutput", {
    label: "XML output",
    family: "output",
    onHop: {
      held: (settings, name) =>
        formattingOnly(settings, name, { xml_main_element: "rows", xml_repeat_element: "row" }),
    },
    changes: NESTED_FILE,
    fields: withElementLengths,
  }),
  heldWriter("AdvancedXMLOutput", {
    label: "Advanced XML output",
    family: "output",
    nature: byOperation(/^outputvalue$/, /^(writetofile)?$/),
    onHop: { confined: fillingOnlyAField },
    changes: NESTED_FILE,
    makesRows: (settings) => settings.text("operation_type") !== undefined && outputsValue(settings),
  }),
  heldWriter("AvroOutput", {
    label: "Avro file output",
    family: "output",
    nature: (settings) => (avroFillsField(settings) ? WRITES_UNKNOWN_ROWS : "writer"),
    changes: file(["filename"]),
    makesRows: (settings) => avroFillsField(settings) && "its output in a field",
  }),
  heldWriter("CubeOutput", {
    label: "Serialize to file",
    family: "output",
    changes: file(["file/name", "filename"]),
  }),
  heldWriter("SQLFileOutput", { label: "SQL file output", family: "output", changes: NESTED_FILE }),
  heldWriter("GisFileOutput", {
    label: "GIS File Output",
    family: "output",
    changes: file(["outputFileName"]),
  }),
  heldWriter("BinaryFileOutput", { label: "Binary file output", family: "output" }),
  heldWriter("AccessOutput", {
    label: "Microsoft Access output",
    family: "output",
    changes: file(["filename"]),
  }),
  ...hopOnly(
    { ChangeFileEncoding: "Change file encoding", ProcessFiles: "Process files", ZipFile: "Zip file" },
    { family: "output", nature: WRITES_UNKNOWN_ROWS, passes: (step) => [unchanged(step)] },
  ),
  ...hopOnly(
    { PropertyOutput: "Properties output" },
    { family: "output", nature: "writer", passes: oneForOne },
  ),
  ...hopOnly(
    { SparkFileOutput: "Spark file output" },
    { family: "output", nature: "writer", onHop: GIVES_NO_ROWS },
  ),
  ...hopOnly(
    { TokenReplacementPlugin: "Token replacement" },
    {
      family: "output",
      passes: addsFrom("input_field_name", "input_filename_field", "fields/field/field_name"),
      nature: (settings) =>
        /^field$/i.test(settings.text("output_type") ?? "") ? "reader" : WRITES_UNKNOWN_ROWS,
    },
  ),
  ...hopOnly(
    {
      BeamOutput: "Beam file output",
      DataStreamOutput: "Data stream output",
      SparkLakeTableMaintenance: "Spark lake table maintenance",
      SparkLakeTableMerge: "Spark lake table merge",
      SparkLakeTableOutput: "Spark lake table output",
      SSTableOutput: "SSTable output",
      SurefireReportOutput: "Surefire report output",
      VCardOutput: "vCard output",
    },
    { family: "output", nature: WRITES_UNKNOWN_ROWS },
  ),
];
