import { parse } from "node:path";
import { InspectorError, withContext } from "../../../errors";
import type { Charset } from "../../../formats/charset";
import { longOfDecimal } from "../../../formats/exact-numbers";
import { geometryOf } from "../../../formats/features/reshape";
import {
  cellBytes,
  columnName,
  dbfCharset,
  dbfDate,
  dbfDecimal,
  dbfFlag,
  DELETED,
  plainCell,
  type StoredColumn,
} from "../../../formats/shapefile/dbf";
import {
  describeShapefile,
  shapefileBatches,
  shapefileParts,
  sidecarOf,
  strictText,
} from "../../../formats/shapefile/reader";
import { sridOfPrj } from "../../../geometry/crs-registry";
import { requireShape } from "../../../geometry/read";
import { existsSync } from "../../../system/disk";
import { type TimeZone, timeZoneNamed } from "../../../values/dates/time-zone";
import { type Field, newField, type ValueType } from "../../../values/field";
import type { Value } from "../../../values/value";
import { geometryFieldBeside, type VectorSource } from "./vector-source";

const ADVICE = "Set the DBF encoding in the transform.";

export const shapefileSource: VectorSource = (
  { path, layerName, geometryField, srid, option },
  _,
  { environment },
) => {
  const encoding = option("charset");
  const zone = timeZoneNamed(option("timezone") ?? "UTC");
  return {
    files: () => [...shapefileParts(path), sidecarOf(path, "shx")],

    async describe() {
      const { name } = parse(path);
      if (layerName && layerName.toLowerCase() !== name.toLowerCase()) {
        throw new InspectorError(`${path} has no layer "${layerName}". Its one layer is "${name}".`);
      }
      const file = await describeShapefile(path);
      const { table, prj } = file;
      if (!table) throw new InspectorError(`${sidecarOf(path, "dbf")} does not exist.`);
      const named = encoding ?? file.cpg ?? table.encoding;
      const charset = dbfCharset(named ?? "ISO-8859-1");
      const attributes = table.columns.map((column): Field => {
        const field = newField(columnName(column, charset), typeOf(column), environment);
        return { ...field, length: column.width, precision: column.decimals };
      });
      if (new Set(attributes.map((field) => field.name.toLowerCase())).size < attributes.length) {
        throw new InspectorError(`${table.path} has two columns of the same name.`);
      }
      const label = srid ?? (prj ? sridOfPrj(prj) : undefined) ?? 0;

      return {
        fields: [...attributes, geometryFieldBeside(attributes, geometryField ?? "the_geom", name)],
        batches({ note }) {
          if (!named) note(`${path} names no encoding, so its text is read as ISO-8859-1.`);
          if (label === 0 && srid === undefined) {
            note(
              `${path} has no SRID: ${prj ? "its .prj file matches no EPSG code" : "it has no .prj file"}.`,
            );
          }
          return shapefileBatches(file, {
            srid: label,
            form: "multi",
            index: [sidecarOf(path, "shx")].find(existsSync),
            rowOf(shape, record) {
              const geometry = shape && geometryOf(shape);
              if (geometry) requireShape(geometry);
              if (record[0] === DELETED) return undefined;
              const values = table.columns.map((column, index) =>
                withContext(`Column "${attributes[index].name}"`, () =>
                  valueOf(record, column, attributes[index].type, charset, zone, note),
                ),
              );
              return [...values, geometry];
            },
          });
        },
      };
    },
  };
};

function typeOf({ name, type, width, decimals }: StoredColumn): ValueType {
  if (type === "N" || type === "F") return decimals === 0 && width <= 20 ? "Integer" : "BigNumber";
  const known = ({ C: "String", L: "Boolean", D: "Date" } as const)[type];
  if (known) return known;
  throw new InspectorError(
    `The column "${name}" has the DBF type ${type}, which Hop's Vector Reader does not read.`,
  );
}

function valueOf(
  record: Buffer,
  column: StoredColumn,
  type: ValueType,
  charset: Charset,
  zone: TimeZone,
  note: (text: string) => void,
): Value {
  if (type === "String") {
    const bytes = cellBytes(record, column);
    // Blanks are the empty string, and only zero bytes are null.
    return bytes.length === 0 && record[column.start] === 0
      ? null
      : strictText(charset, bytes, ADVICE).trimEnd();
  }
  const text = plainCell(record, column);
  if (text === undefined && /[*0]/.test(cellBytes(record, column).toString("latin1")))
    note(`"${column.name}" has asterisks or zeros for null, on which Hop's Vector Reader fails.`);
  if (text === undefined) return null;
  if (type === "Boolean") return dbfFlag(text);
  if (type === "Date") return dbfDate(text, zone);
  const decimal = dbfDecimal(text);
  if (type === "BigNumber") return decimal;
  const long = longOfDecimal(decimal);
  if (long !== undefined) return long;
  throw new InspectorError(`${text} is no 64-bit integer.`);
}
