import { dirname } from "node:path";
import { InspectorError } from "../../../errors";
import type { Charset } from "../../../formats/charset";
import { dbfCharset } from "../../../formats/shapefile/dbf";
import { sidecarOf } from "../../../formats/shapefile/reader";
import { familyOf, writeShapefile, type WrittenColumn } from "../../../formats/shapefile/writer";
import { isEmpty } from "../../../geometry/shape";
import type { XmlElement } from "../../../pipeline/xml";
import { makeFolder } from "../../../system/disk";
import { BigDecimal } from "../../../values/big-decimal";
import { timeZoneNamed } from "../../../values/dates/time-zone";
import { type Field, requireField } from "../../../values/field";
import { Timestamp } from "../../../values/timestamp";
import {
  attributesOf,
  layerOf,
  linearShape,
  mapRows,
  type SinkRequest,
  type VectorSink,
  writeNew,
} from "./vector-sink";

/** With the indexes of other programs, which would no longer fit. */
const SIDECARS = ["shx", "dbf", "cpg", "prj", "qix", "fix", "sbn", "sbx"];
const NAME_LENGTH = 10;
const WIDEST = 254;
const MOST_COLUMNS = 255;

export const writeToShapefile: VectorSink = async (request) => {
  const { path, settings, option, run } = request;
  if (!/\.shp$/i.test(path))
    throw new InspectorError(`The name of a Shapefile must end in .shp, unlike ${path}.`);
  const charset = dbfCharset(option("charset") ?? "UTF-8");
  const columns = columnsOf(request, charset);
  const layer = await layerOf(request);
  if (!layer) return;
  const family = familyOf(layer.type);
  const features = mapRows(layer.features, ({ values, shape }) => {
    if (shape && isEmpty(shape)) run.note("An empty geometry is written as null.");
    if (!shape || isEmpty(shape)) return { values, shape: null };
    if (familyOf(shape.root.type) !== family)
      throw new InspectorError(`The geometry is a ${shape.root.type}, and the layer holds ${layer.type}.`);
    return { values, shape: linearShape(shape, layer, run.note) };
  });
  await makeFolder(dirname(path));
  const sidecars = SIDECARS.map((ending) => sidecarOf(path, ending));
  await writeNew(
    request,
    settings.flag("overwrite"),
    (staged) => writeShapefile(staged, { ...layer, features }, columns, charset),
    sidecars,
  );
};

function columnsOf(request: SinkRequest, charset: Charset): WrittenColumn[] {
  const { settings, context, run } = request;
  const attributes = attributesOf(request);
  if (attributes.length > MOST_COLUMNS)
    throw new InspectorError(`A Shapefile has at most ${MOST_COLUMNS} columns.`);
  const text = (element: XmlElement | undefined, key: string): string =>
    context.variables.resolve(element?.text(key) ?? "").trim();
  const mappings = new Map(
    settings
      .children("shapefileFields/field")
      .map((element) => [requireField(attributes, text(element, "source")), element]),
  );
  const taken = new Set<string>();
  return attributes.map((field, position) => {
    const mapping = mappings.get(position);
    const name = dbfName(text(mapping, "target") || field.name, taken);
    if (name !== field.name) run.note(`The field "${field.name}" is written as "${name}".`);
    const [width, scale] = ["width", "scale"].map((key) => mapping?.integer(key, -1) ?? -1);
    return {
      name,
      ...layoutOf(field, width > 0 ? width : undefined, scale >= 0 ? scale : undefined, charset, request),
    };
  });
}

/** At most ten ASCII letters, digits and underscores. */
function dbfName(wanted: string, taken: Set<string>): string {
  const stem = wanted
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/\W/gu, "_")
    .replace(/^(?=\d|$)/, "_");
  let name = stem.slice(0, NAME_LENGTH);
  for (let n = 1; taken.has(name.toLowerCase()); n++)
    name = `${stem.slice(0, NAME_LENGTH - `_${n}`.length)}_${n}`;
  taken.add(name.toLowerCase());
  return name;
}

function layoutOf(
  { name, type, length, precision }: Field,
  setWidth: number | undefined,
  setScale: number | undefined,
  charset: Charset,
  { option, run }: SinkRequest,
): Omit<WrittenColumn, "name"> {
  const given = setWidth ?? (length && length > 0 ? length : undefined);
  if (type === "Boolean")
    return { type: "L", width: 1, decimals: 0, encode: (value) => Buffer.from(value ? "T" : "F") };

  if (type === "String") {
    const width = Math.min(WIDEST, given ?? WIDEST);
    const encode: WrittenColumn["encode"] = (value) => {
      const characters = [...(value as string).slice(0, width + 1)];
      let bytes = charset.encode(characters.join(""));
      if (charset.decode(bytes) !== characters.join(""))
        run.note(`"${name}" has characters that ${charset.name} lacks, written as ?.`);
      if (bytes.length > width) run.note(`"${name}" is cut to ${width} bytes.`);
      while (bytes.length > width && characters.pop()) bytes = charset.encode(characters.join(""));
      return bytes;
    };
    return { type: "C", width, decimals: 0, encode };
  }

  if (type === "Date" || type === "Timestamp") {
    const zone = timeZoneNamed(option("timezone") ?? "UTC");
    const encode: WrittenColumn["encode"] = (value) => {
      const millis = value instanceof Timestamp ? value.epochMillis : (value as Date).getTime();
      const [day, time] = new Date(millis + zone.offsetAt(millis)).toISOString().split("T");
      if (day.length !== 10) throw new InspectorError(`"${name}" has a year that a Shapefile cannot hold.`);
      if (time !== "00:00:00.000Z") run.note(`"${name}" loses its time of day.`);
      return Buffer.from(day.replaceAll("-", ""));
    };
    return { type: "D", width: 8, decimals: 0, encode };
  }

  if (type !== "Integer" && type !== "Number" && type !== "BigNumber") {
    throw new InspectorError(`A Shapefile cannot hold the ${type} "${name}". Convert or remove it first.`);
  }
  const width = given ?? (type === "Integer" ? 20 : 33);
  const decimals =
    setScale ?? (type === "Integer" ? 0 : precision !== undefined && precision >= 0 ? precision : 15);
  if (width > WIDEST || decimals >= width)
    throw new InspectorError(`"${name}" cannot have a width of ${width} with ${decimals} decimals.`);
  const encode: WrittenColumn["encode"] = (value) => {
    const exact = value instanceof BigDecimal ? value : BigDecimal.parse(String(value));
    const rounded = exact.setScale(decimals, "half_up");
    if (rounded.compare(exact) !== 0) run.note(`"${name}" is rounded to ${decimals} decimals.`);
    if (String(rounded).length > width)
      throw new InspectorError(`${String(rounded)} is wider than the ${width} characters of "${name}".`);
    return Buffer.from(String(rounded));
  };
  return { type: "N", width, decimals, encode };
}
