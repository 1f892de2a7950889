// The same orders as a workbook, XML, JSON and GeoJSON, each with the transform that reads it.
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import yazl from "yazl";
import { madeOnce } from "./data.mjs";

const TYPES = { id: "Integer", customer: "Integer", price: "Number", code: "String", note: "String" };
const NAMES = Object.keys(TYPES);
const SCHEMAS = "http://schemas.openxmlformats.org";
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;

/** Each of its two texts is unique. */
function order(id) {
  const drawn = Math.imul(id, 0x9e3779b1) >>> 0;
  const note = `Parcel ${id} goes to the door at number ${drawn % 997} of a long street`;
  return {
    id,
    customer: drawn % 100_000,
    price: (drawn % 99_991) / 100,
    code: `C-${drawn.toString(36)}`,
    note,
  };
}

function text(start, count, item, end, separator = "") {
  function* pieces() {
    yield start;
    for (let first = 0; first < count; first += 1000) {
      const items = Array.from({ length: Math.min(1000, count - first) }, (_, at) => item(order(first + at)));
      yield (first > 0 ? separator : "") + items.join(separator);
    }
    yield end;
  }
  return Readable.from(pieces(), { objectMode: false });
}

const saved = (path, content) => madeOnce(path, (file) => pipeline(content(), createWriteStream(file)));

function workbook(count) {
  const main = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
  const relations = (...links) =>
    `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${links.map(([type, part]) => `<Relationship Id="${type}" Type="${RELATIONS}/${type}" Target="${part}.xml"/>`).join("")}</Relationships>`;
  const row = (number, values, firstText) =>
    `<row r="${number}">${values.map((value, at) => `<c r="${"ABCDE"[at]}${number}"${typeof value === "string" ? ` t="s"><v>${firstText++}` : `><v>${value}`}</v></c>`).join("")}</row>`;
  const items = (texts) => texts.map((one) => `<si><t>${one}</t></si>`).join("");
  const parts = {
    "_rels/.rels": relations(["officeDocument", "xl/workbook"]),
    "xl/_rels/workbook.xml.rels": relations(["worksheet", "sheet"], ["sharedStrings", "sharedStrings"]),
    "xl/workbook.xml": `<workbook ${main} xmlns:r="${RELATIONS}"><sheets><sheet name="Orders" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
  };
  const zip = new yazl.ZipFile();
  for (const [name, xml] of Object.entries(parts)) zip.addBuffer(Buffer.from(xml), name);
  const head = `<worksheet ${main}><dimension ref="A1:E${count + 1}"/><sheetData>${row(1, NAMES, 0)}`;
  const rowOf = (one) => row(one.id + 2, Object.values(one), NAMES.length + 2 * one.id);
  zip.addReadStream(text(head, count, rowOf, "</sheetData></worksheet>"), "xl/sheet.xml");
  const texts = text(
    `<sst ${main}>${items(NAMES)}`,
    count,
    ({ code, note }) => items([code, note]),
    "</sst>",
  );
  zip.addReadStream(texts, "xl/sharedStrings.xml");
  zip.end();
  return zip.outputStream;
}

const fields = (place) => ({
  field: NAMES.map((name) => ({
    name,
    type: TYPES[name],
    format: TYPES[name] === "String" ? "" : "#.#",
    ...place(name),
  })),
});

export const workbookIn = (folder, count) =>
  saved(join(folder, `orders-${count}.xlsx`), () => workbook(count));

export async function excelInput(folder, count) {
  return {
    type: "ExcelInput",
    file: { name: await workbookIn(folder, count) },
    header: "Y",
    fields: fields(() => {}),
  };
}

export async function xmlInput(folder, count) {
  const element = (one) =>
    `<order>${NAMES.map((name) => `<${name}>${one[name]}</${name}>`).join("")}</order>\n`;
  const name = await saved(join(folder, `orders-${count}.xml`), () =>
    text("<orders>\n", count, element, "</orders>"),
  );
  return {
    type: "getXMLData",
    file: { name },
    loopxpath: "/orders/order",
    fields: fields((xpath) => ({ xpath })),
  };
}

export async function jsonInput(folder, count) {
  const name = await saved(join(folder, `orders-${count}.json`), () =>
    text('{"orders":[', count, JSON.stringify, "]}", ",\n"),
  );
  return {
    type: "JsonInput",
    doNotFailIfNoFile: "Y",
    file: { name },
    fields: fields((member) => ({ path: `$.orders.[*].${member}` })),
  };
}

function geoJsonIn(folder, count) {
  const feature = (properties) =>
    JSON.stringify({
      type: "Feature",
      properties,
      geometry: { type: "Point", coordinates: [properties.price / 10, 47] },
    });
  return saved(join(folder, `orders-${count}.geojson`), () =>
    text('{"type":"FeatureCollection","features":[', count, feature, "]}", ",\n"),
  );
}

export async function vectorReader(folder, count) {
  return { type: "SOGIS_VECTOR_READER", fileName: await geoJsonIn(folder, count) };
}

export async function gisFileInput(folder, count) {
  const inputFileName = await geoJsonIn(folder, count);
  return { type: "GisFileInput", inputFormat: "GEOJSON", inputFileName, geometryFieldName: "geometry" };
}
