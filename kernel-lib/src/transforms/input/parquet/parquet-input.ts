import { namedBy, reading } from "../../../engine/passage";
import type { ConfigureContext, OpenContext, Step, Transform } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import { StoredValueReader } from "../../../formats/parquet/stored-values";
import type { XmlElement } from "../../../pipeline/xml";
import { timeZoneNamed } from "../../../values/dates/time-zone";
import { appendFields, type Field, newField, valueTypeNamed } from "../../../values/field";
import type { Row } from "../../../values/value";
import { size, withoutBlanks } from "../../options/field-definition";
import { columnFields } from "../../options/settings";
import { fieldText, pathInField } from "../files/named-files";
import { defaultType, valueReader } from "./parquet-values";

interface Column {
  readonly source: string;
  readonly field: Field;
}

export const parquetInput: Transform = {
  ids: ["ParquetFileInput"],
  label: "Parquet file input",
  family: "input",
  exchanges(settings) {
    const listed = columnFields(settings, "fields/field", "source_field", "target_field");
    return { reads: { from: "files", columns: listed.length > 0 ? listed : "by name" } };
  },
  nature: "reader",
  passes: (step) => [reading(step, namedBy(step, "filename_field"), true)],
  origin: () => ({ columns: "by name" }),
  configure(settings, context) {
    const listed = settings.children("fields/field").map(readColumn);
    const modelSetting = listed.length === 0 ? settings.text("metadata_filename") : undefined;
    const model = modelSetting && context.resolvePath(modelSetting);
    return {
      effects: { reads: () => (model ? [{ kind: "file", name: model }] : []) },
      open: async (opening) =>
        open(settings, model ? await columnsOf(model, context) : listed, context, opening),
    };
  },
};

function readColumn(element: XmlElement): Column {
  const field = withoutBlanks({
    name: element.text("target_field") ?? "",
    type: valueTypeNamed(element.text("target_type")) ?? "String",
    length: size(element.integer("target_length", -1)),
    precision: size(element.integer("target_precision", -1)),
    mask: element.text("target_format"),
  });
  return { source: element.text("source_field") ?? "", field };
}

async function columnsOf(path: string, { environment }: ConfigureContext): Promise<Column[]> {
  using reader = await StoredValueReader.open();
  const columns = await reader.columns(path);
  return columns.map((column) => ({
    source: column.name,
    field: newField(column.name, defaultType(column), environment),
  }));
}

function open(
  settings: XmlElement,
  columns: readonly Column[],
  context: ConfigureContext,
  { inputFields }: OpenContext,
): Step {
  const nameIn = fieldText(
    inputFields,
    context.variables.resolve(settings.text("filename_field")),
    "Filename field",
    context,
  );
  const zone = timeZoneNamed(context.environment.timeZone);
  const fields = appendFields(
    inputFields,
    columns.map(({ field }) => field),
  );
  // Hop fills only the first field that names a column.
  const isFilled = columns.map(
    ({ source }, index) => columns.findIndex((other) => other.source === source) === index,
  );
  return {
    fields,
    async run({ input, output, note }) {
      using reader = await StoredValueReader.open();
      let hasRows = false;
      async function read(path: string, passed: Row): Promise<void> {
        const stored = await reader.columns(path);
        const positions = columns.map(({ source }) => {
          const position = stored.findIndex(({ name }) => name === source);
          if (position >= 0) return position;
          throw new InspectorError(
            `${path} has no column "${source}". Its columns are: ${stored.map(({ name }) => name).join(", ")}.`,
          );
        });
        const readers = columns.map(({ field }, index) =>
          isFilled[index] ? valueReader(stored[positions[index]], field, zone, note) : () => null,
        );
        for await (const rows of reader.batches(path, positions)) {
          hasRows = true;
          for (const row of rows)
            output.put([...passed, ...readers.map((convert, index) => convert(row[index]))]);
          await output.flush();
        }
      }
      await input.forEach((row) => {
        const name = nameIn(row);
        return name ? read(pathInField(name, context), row) : undefined;
      });
      if (!hasRows && settings.flag("nulls_when_empty")) output.put(fields.map(() => null));
    },
  };
}
