import { Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { UTF_8 } from "../../values/encoding";
import { type Field, newField, positionsOf, type ValueEnvironment } from "../../values/field";
import type { Row, Value } from "../../values/value";
import { listedNames, requireText, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { createChecksum, createDigest, type Digest } from "./digests";
import { unmaskedText } from "./value-text";

const { encode } = UTF_8;

export const checkSum = rowByRow({
  ids: ["CheckSum"],
  label: "Add a checksum",
  family: "fields",
  newer: { prefix: "checksumAffixes", separator: "checksumAffixes", suffix: "checksumAffixes" },
  nature: "pure",
  configure(settings, { variables, environment }) {
    const resultName = requireText(settings, "resultfieldName", "Result field");
    const { field, sumOf } = readAlgorithm(settings, variables.resolve(resultName), environment);
    const [prefix, separator, suffix] = ["prefix", "separator", "suffix"].map((tag) =>
      encode(variables.resolve(textOr(settings, tag, ""))),
    );
    const names = listedNames(settings);
    if (names.length === 0)
      throw new Refusal(
        "A checksum without listed fields is not supported, because Hop fails on most such rows.",
      );
    return (row) => {
      const reads = positionsOf(row.input, names);
      const readers = reads.map((index) => bytesReader(row.input[index], environment));
      const sum = (values: Row): Value => {
        const parts = readers.map((read, at) => read(values[at])).filter((bytes) => bytes !== null);
        if (parts.length + prefix.length + suffix.length === 0) return null;
        const content = parts.flatMap((bytes, position) => (position > 0 ? [separator, bytes] : [bytes]));
        return sumOf(Buffer.concat([prefix, ...content, suffix]));
      };
      row.add(field, row.compute(reads, sum));
      row.failures = { code: "CheckSum001", field: resultName };
    };
  },
});

function bytesReader(field: Field, environment: ValueEnvironment): (value: Value) => Uint8Array | null {
  if (field.type === "Binary") return (value) => value as Uint8Array | null;
  const textOf = unmaskedText(field, environment);
  return (value) => {
    const text = textOf(value);
    return text === null ? null : encode(text);
  };
}

function readAlgorithm(
  settings: XmlElement,
  name: string,
  environment: ValueEnvironment,
): { field: Field; sumOf: (bytes: Uint8Array) => Value } {
  const algorithm = settings.text("checksumtype") ?? "CRC32";
  if (algorithm === "CRC32" || algorithm === "ADLER32")
    return {
      field: newField(name, "Integer", environment),
      sumOf: (bytes) => digest(createChecksum(algorithm), bytes),
    };
  if (!/^(MD5|SHA-(1|256|384|512))$/.test(algorithm))
    throw new Refusal(`The checksum type "${algorithm}" is not supported.`);
  const hash = (bytes: Uint8Array): Buffer => digest(createDigest(algorithm), bytes);
  switch (settings.text("resultType")) {
    case "binary":
      return {
        field: { name, type: "Binary", ...(algorithm === "MD5" && { length: 16 }) },
        sumOf: (bytes) => new Uint8Array(hash(bytes)),
      };
    case "hexadecimal":
      return { field: { name, type: "String" }, sumOf: (bytes) => hash(bytes).toString("hex") };
    default:
      return { field: { name, type: "String" }, sumOf: (bytes) => hash(bytes).join("-") };
  }
}

function digest<T>(sum: Digest<T>, bytes: Uint8Array): T {
  sum.update(bytes);
  return sum.digest();
}
