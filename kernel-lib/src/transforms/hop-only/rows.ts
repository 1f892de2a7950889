import { mayWriteSince } from "../../engine/nature";
import { namedBy, reading } from "../../engine/passage";
import type { Transform } from "../../engine/transform";
import { readingIf, readsDocuments } from "../input/files/named-files";
import { addsFrom, hopOnly } from "./declare";

/** They make rows of their input or of files, and write nothing. */
export const rowTransforms: readonly Transform[] = [
  ...hopOnly(
    {
      ClosureGenerator: "Closure generator",
      RepeatFields: "Repeat fields",
      SchemaMapping: "Schema mapping",
      SortedSchemaMerge: "Sorted schema merge",
      StandardizePhoneNumber: "Standardize phone number",
      TypeExitEdi2XmlTransform: "EDI to XML",
      XMLJoin: "XML join",
    },
    { family: "fields", nature: "pure" },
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
    {
      family: "fields",
      nature: "pure",
      passes: (step) => [reading(step, namedBy(step, "corpusField"), true)],
    },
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
    { family: "fields", nature: { kind: "pure", varies: "clock" } },
  ),
  ...hopOnly(
    {
      AvroFileInput: "Avro file input",
      BeamInput: "Beam file input",
      CubeInput: "De-serialize from file",
      FileMetadataPlugin: "File metadata",
      GetSubFolders: "Get subfolder names",
      SASInput: "SAS input",
      Tika: "Apache Tika",
      VCardInput: "vCard input",
    },
    { family: "input", nature: "reader" },
  ),
  ...hopOnly({ JsonNormalizeInput: "JSON normalize input" }, { family: "input", nature: readsDocuments }),
  ...hopOnly(
    { SparkFileInput: "Spark file input" },
    {
      family: "input",
      nature: (settings) =>
        /^(csv|parquet|json|orc|text|avro|)$/i.test(settings.text("file_format") ?? "")
          ? "reader"
          : mayWriteSince("its format is no file's"),
    },
  ),
];
