import { adding, fromNothing, namedBy, reading } from "../../engine/passage";
import type { Passage } from "../../engine/passing";
import { mayWriteSince, type StepFacts, type Transform } from "../../engine/transform";
import { indexOfField } from "../../values/field";
import { readingIf, readsDocuments } from "../input/files/named-files";
import { textOr } from "../options/settings";
import { addsFrom, hopOnly, repeatsFrom } from "./declare";

/** Each result is made from the fields that its line names, and may take an input field's place. */
function filling(step: StepFacts, results: readonly [name: string, reads: number[]][]): Passage[] {
  const made = new Map(results.map(([name, reads]) => [indexOfField(step.outputFields, name), reads]));
  return [{ ...adding(step, []), makes: step.outputFields.map((_, position) => made.get(position)) }];
}

function phoneNumbers(step: StepFacts): Passage[] {
  const results = step.settings.children("fields/field").flatMap((line) => {
    const names = [
      line.text("output") ?? line.text("input"),
      line.text("numbertype"),
      line.text("isvalidnumber"),
    ];
    const reads = namedBy({ ...step, settings: line }, "input", "country");
    return names.map((name = ""): [string, number[]] => [name, reads]);
  });
  return filling(step, results);
}

function ediToXml(step: StepFacts): Passage[] {
  const name = step.settings.text("outputfield") ?? textOr(step.settings, "inputfield", "");
  return filling(step, [[name, namedBy(step, "inputfield")]]);
}

/** They make rows of their input or of files, and write nothing. */
export const rowTransforms: readonly Transform[] = [
  ...hopOnly(
    {
      RepeatFields: "Repeat fields",
      SchemaMapping: "Schema mapping",
      SortedSchemaMerge: "Sorted schema merge",
      XMLJoin: "XML join",
    },
    { family: "fields", nature: "pure" },
  ),
  ...hopOnly(
    { ClosureGenerator: "Closure generator" },
    {
      family: "fields",
      nature: "pure",
      passes: (step) => [reading(step, namedBy(step, "parent_id_field", "child_id_field"))],
    },
  ),
  ...hopOnly(
    { StandardizePhoneNumber: "Standardize phone number" },
    { family: "fields", nature: "pure", passes: phoneNumbers },
  ),
  ...hopOnly(
    { TypeExitEdi2XmlTransform: "EDI to XML" },
    { family: "fields", nature: "pure", passes: ediToXml },
  ),
  ...hopOnly(
    { AddXML: "Add XML" },
    { family: "fields", nature: "pure", passes: addsFrom("fields/field/name") },
  ),
  ...hopOnly(
    { AvroDecode: "Avro decode" },
    { family: "fields", nature: "pure", passes: addsFrom("source_field") },
  ),
  ...hopOnly(
    { AvroEncode: "Avro encode" },
    { family: "fields", nature: "pure", passes: addsFrom("fields/field/source_field") },
  ),
  ...hopOnly(
    { CreditCardValidator: "Credit card validator" },
    { family: "fields", nature: "pure", passes: addsFrom("fieldname") },
  ),
  ...hopOnly(
    { Html2Text: "HTML to text" },
    { family: "fields", nature: "pure", passes: addsFrom("htmlField") },
  ),
  // It drops a row whose text is blank.
  ...hopOnly(
    { DetectLanguage: "Detect language" },
    { family: "fields", nature: "pure", passes: repeatsFrom("corpusField") },
  ),
  ...hopOnly(
    { GetFilesRowsCount: "Get files rows count" },
    { family: "input", nature: "reader", passes: readingIf("filefield", ["filename_Field"]) },
  ),
  ...hopOnly(
    { XSDValidator: "XSD validator" },
    { family: "fields", nature: "reader", passes: addsFrom("xmlstream", "xsddefinedfield") },
  ),
  ...hopOnly(
    { SnowflakeId: "Generate Snowflake ID" },
    { family: "fields", nature: { kind: "pure", varies: "clock" }, passes: addsFrom() },
  ),
  ...hopOnly(
    { BeamInput: "Beam file input", CubeInput: "De-serialize from file" },
    { family: "input", nature: "reader", passes: fromNothing },
  ),
  ...hopOnly(
    { AvroFileInput: "Avro file input" },
    { family: "input", nature: "reader", passes: repeatsFrom("data_filename_field") },
  ),
  ...hopOnly(
    { SASInput: "SAS input" },
    { family: "input", nature: "reader", passes: repeatsFrom("accept_field") },
  ),
  ...hopOnly(
    { FileMetadataPlugin: "File metadata" },
    { family: "input", nature: "reader", passes: readingIf("filenameInField", ["fileNameField"]) },
  ),
  ...hopOnly(
    { GetSubFolders: "Get subfolder names" },
    { family: "input", nature: "reader", passes: readingIf("foldername_dynamic", ["foldername_field"]) },
  ),
  ...hopOnly(
    { Tika: "Apache Tika" },
    { family: "input", nature: "reader", passes: readingIf("file-in-field", ["dynamic-filename-field"]) },
  ),
  ...hopOnly({ VCardInput: "vCard input" }, { family: "input", nature: "reader" }),
  ...hopOnly({ JsonNormalizeInput: "JSON normalize input" }, { family: "input", nature: readsDocuments }),
  ...hopOnly(
    { SparkFileInput: "Spark file input" },
    {
      family: "input",
      passes: fromNothing,
      nature: (settings) =>
        /^(csv|parquet|json|orc|text|avro|)$/i.test(settings.text("file_format") ?? "")
          ? "reader"
          : mayWriteSince("its format is no file's"),
    },
  ),
];
