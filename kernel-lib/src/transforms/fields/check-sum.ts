import type { Transform } from "../../engine/transform";
import { Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { UTF_8 } from "../../values/encoding";
import type { Field, ValueEnvironment } from "../../values/field";
import { appendFields, requireField } from "../../values/fields";
import { newField } from "../../values/masks";
import { concatRows } from "../../values/source-text";
import type { Row, Value } from "../../values/value";
import { requireText, textOr } from "../options/settings";
import { createChecksum, createDigest, type Digest } from "./digests";
import { editingStep } from "./row-mapping";
import { unmaskedText } from "./value-text";

const { encode } = UTF_8;

export const checkSum: Transform = {
  ids: ["CheckSum"],
  configure(settings, { variables, environment }) {
    const resultName = requireText(settings, "resultfieldName", "Result field");
    const { field, sumOf } = readAlgorithm(settings, variables.resolve(resultName), environment);
    const [prefix, separator, suffix] = ["prefix", "separator", "suffix"].map((tag) =>
      encode(variables.resolve(textOr(settings, tag, ""))),
    );
    const names = settings.children("fields/field").map((line) => textOr(line, "name", ""));
    if (names.length === 0)
      throw new Refusal(
        "A checksum without listed fields is not supported, because Hop fails on most such rows.",
      );
    return {
      effects: {},
      open({ inputFields, handlesErrors }) {
        const lookingAt = names.map((name) => requireField(inputFields, name));
        const readers = lookingAt.map((index) => bytesReader(inputFields, index, environment));
        const add = (row: Row): Row => {
          const values = readers.map((read) => read(row)).filter((bytes) => bytes !== null);
          if (values.length + prefix.length + suffix.length === 0) return concatRows(row, [null]);
          const content = values.flatMap((bytes, position) => (position > 0 ? [separator, bytes] : [bytes]));
          return concatRows(row, [sumOf(Buffer.concat([prefix, ...content, suffix]))]);
        };
        const failures = { handlesErrors, code: "CheckSum001", field: resultName };
        return {
          ...editingStep(appendFields(inputFields, [field]), [add], failures),
          onlyAdds: { lookingAt },
        };
      },
    };
  },
};

function bytesReader(
  fields: readonly Field[],
  index: number,
  environment: ValueEnvironment,
): (row: Row) => Uint8Array | null {
  if (fields[index].type === "Binary") return (row) => row[index] as Uint8Array | null;
  const textOf = unmaskedText(fields[index], environment);
  return (row) => {
    const text = textOf(row[index]);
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
