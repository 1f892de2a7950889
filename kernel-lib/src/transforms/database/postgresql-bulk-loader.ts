import { oneForOne } from "../../engine/passage";
import { rehearsing } from "../../engine/rehearsing";
import type { RunContext, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { quoteName, quoteTable } from "../../formats/database/names";
import type { XmlElement } from "../../pipeline/xml";
import type { BigDecimal } from "../../values/big-decimal";
import { textFormatter } from "../../values/convert";
import { type Field, requireField, type ValueEnvironment } from "../../values/field";
import { doubleText } from "../../values/java-numbers";
import { LazyValue, type Row, usable, type Value } from "../../values/value";
import { requireText, textOr } from "../options/settings";
import { writingStep } from "../steps/row-by-row";
import { tableOf } from "./exchanges";
import { changer } from "./result-rows";
import { Target } from "./target";
import { noteRejected, Transaction } from "./writing";

const DATE_MASKS = new Map([
  ["DATE", "yyyy-MM-dd"],
  ["DATETIME", "yyyy-MM-dd HH:mm:ss.SSS"],
]);
/** One long COPY would leave no moment at which another writer of the run could get its locks. */
const MOST_CHARACTERS = 4 * 1024 * 1024;

interface Options {
  readonly transformName: string;
  readonly target: Target;
  readonly schema?: string;
  readonly table: string;
  readonly mappings: readonly { readonly column: string; readonly field: string; readonly mask?: string }[];
  readonly truncates: boolean;
  readonly delimiter: string;
  readonly enclosure: string;
  readonly environment: ValueEnvironment;
}

export const postgresqlBulkLoader: Transform = {
  ids: ["PGBulkLoader"],
  label: "PostgreSQL bulk loader",
  family: "database",
  exchanges: (settings, context) => ({
    writes: {
      to: tableOf(settings, context),
      columns: readMappings(settings),
    },
  }),
  shows: { Connection: "connection", Schema: "schema", Table: "table" },
  nature: "writer",
  passes: oneForOne,
  storesRows: true,
  configure(settings, context) {
    const { transformName, variables, environment } = context;
    const resolved = (path: string): string => variables.resolve(textOr(settings, path, ""));
    const options: Options = {
      transformName,
      target: new Target(settings, context, resolved("db_override").trim() || undefined),
      schema: resolved("schema"),
      table: variables.resolve(requireText(settings, "table", "Target table")),
      mappings: readMappings(settings),
      truncates: resolved("load_action").toLowerCase() === "truncate",
      delimiter: resolved("delimiter"),
      enclosure: resolved("enclosure"),
      environment,
    };
    return {
      effects: options.target.effects(options, whyCannotLoad(options)),
      open: ({ inputFields }) => writingStep(inputFields, (run) => load(options, inputFields, run)),
    };
  },
};

/** Hop's two tags have each other's meaning. */
function readMappings(settings: XmlElement): Options["mappings"] {
  return settings.children("mapping").map((mapping) => ({
    column: mapping.text("stream_name") ?? "",
    field: mapping.text("field_name") ?? "",
    mask: DATE_MASKS.get(mapping.text("date_mask")?.toUpperCase() ?? ""),
  }));
}

function whyCannotLoad({ target, mappings, delimiter, enclosure }: Options): string | undefined {
  if (target.type !== "POSTGRESQL") return "Its connection is not to PostgreSQL.";
  if (mappings.length === 0) return "It has no fields to load.";
  if (delimiter.length !== 1 || enclosure.length !== 1)
    return "Its delimiter and its enclosure must each be one character.";
  return undefined;
}

async function load(options: Options, fields: readonly Field[], run: RunContext): Promise<void> {
  const { mappings, delimiter, enclosure } = options;
  const { connection } = options.target;
  const table = quoteTable(options.schema, options.table, connection);
  const columns = mappings.map(({ column }) => quoteName(column, connection));
  const [separator, quote] = [delimiter, enclosure].map((mark) => `'${mark.replace("'", "''")}'`);
  const sql = `COPY ${table} (${columns.join()}) FROM STDIN (FORMAT csv, DELIMITER ${separator}, QUOTE ${quote})`;
  const positions = mappings.map(({ field }) => requireField(fields, field));
  const writers = positions.map((position, at) => cellWriter(fields[position], mappings[at].mask, options));
  const keepsRows = rehearsing.value?.probes;
  // Copies share it, so that none empties the table after another has begun.
  const truncation = run.shared(`truncation by ${options.transformName}`, () => ({
    isDue: options.truncates,
  }));

  await Transaction.use(
    { connection, table: options.table, commitSize: Infinity },
    run,
    async (transaction) => {
      let lines: { row: Row; text: string }[] = [];
      let characters = 0;
      async function send(): Promise<void> {
        if (truncation.isDue) {
          truncation.isDue = false;
          await transaction.run((database) => database.execute(`TRUNCATE ${table}`));
          await transaction.commit();
        }
        await transaction.sendTogether(
          lines,
          (database, some) => database.copyIn(sql, some.map(({ text }) => text).join("")),
          ({ row }, error) => noteRejected(options.transformName, fields, row, error),
        );
        [lines, characters] = [[], 0];
      }
      await run.input.forEach((row) => {
        const cells = positions.map((position, at) =>
          row[position] === null ? "" : writers[at](row[position]),
        );
        const text = `${cells.map((cell) => cell ?? "").join(delimiter)}\n`;
        lines.push({ row: keepsRows ? row : [], text });
        characters += text.length;
        run.count("Output");
        run.output.put(row);
        return characters >= MOST_CHARACTERS ? send() : undefined;
      });
      if (lines.length > 0) await send();
    },
  );
}

function cellWriter(
  field: Field,
  mask: string | undefined,
  { enclosure, environment }: Options,
): (cell: Value) => string | null {
  const format = textFormatter(field, environment);
  /** Hop sends a lazily read value as the file spells it. */
  const spelled =
    (write: (value: Value) => string | null) =>
    (cell: Value): string | null =>
      cell instanceof LazyValue ? Buffer.from(cell.bytes, "latin1").toString() : write(usable(cell, field));
  switch (field.type) {
    case "String":
      return (cell) =>
        enclosure + (format(cell) ?? "").split(enclosure).join(enclosure + enclosure) + enclosure;
    case "Integer":
      return spelled((value) => (value as bigint).toString());
    case "Number":
      return spelled((value) => doubleText(value as number));
    case "BigNumber":
      return spelled((value) => (value as BigDecimal).toJavaString());
    case "Boolean":
      return (cell) => {
        const value = usable(cell, field);
        return value === null ? null : value ? "t" : "f";
      };
    case "UUID":
      return spelled(format);
    case "Date":
    case "Timestamp": {
      if (!mask) return spelled(format);
      const masked: Field = { name: field.name, type: "Date", mask };
      const [toDate, formatMasked] = [
        changer(field, masked, environment),
        textFormatter(masked, environment),
      ];
      return (cell) => formatMasked(toDate(usable(cell, field)));
    }
    default:
      return () => {
        throw new InspectorError(
          `Hop's bulk loader cannot load "${field.name}", which is of the type ${field.type}.`,
        );
      };
  }
}
