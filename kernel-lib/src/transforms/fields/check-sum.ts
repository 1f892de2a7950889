import { hash } from "node:crypto";
import { Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { UTF_8 } from "../../values/encoding";
import { type Field, newField, positionsOf, type ValueEnvironment } from "../../values/field";
import type { Row, Value } from "../../values/value";
import { listedNames, requireText, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { createChecksum, hashId } from "./digests";
import { unmaskedText } from "./value-text";

/** Text stands for its UTF-8. */
type Content = string | Uint8Array;

const contentOf = (text: string): Content => (text.isWellFormed() ? text : UTF_8.encode(text));

function joined(parts: readonly Content[]): Content {
  if (parts.every((part) => typeof part === "string")) return parts.join("");
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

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
      contentOf(variables.resolve(textOr(settings, tag, ""))),
    );
    const names = listedNames(settings);
    if (names.length === 0)
      throw new Refusal(
        "A checksum without listed fields is not supported, because Hop fails on most such rows.",
      );
    return (row) => {
      row.hasIndependentRows = true;
      const reads = positionsOf(row.input, names);
      const readers = reads.map((index) => contentReader(row.input[index], environment));
      const sum = (values: Row): Value => {
        const parts = [prefix];
        for (let at = 0; at < readers.length; at++) {
          const content = readers[at](values[at]);
          if (content !== null) parts.push(parts.length > 1 ? separator : "", content);
        }
        if (parts.length === 1 && prefix.length + suffix.length === 0) return null;
        parts.push(suffix);
        return sumOf(joined(parts));
      };
      row.add(field, row.compute(reads, sum));
      row.failures = { code: "CheckSum001", field: resultName };
    };
  },
});

function contentReader(field: Field, environment: ValueEnvironment): (value: Value) => Content | null {
  if (field.type === "Binary") return (value) => value as Uint8Array | null;
  const textOf = unmaskedText(field, environment);
  return (value) => {
    const text = textOf(value);
    return text === null ? null : contentOf(text);
  };
}

function readAlgorithm(
  settings: XmlElement,
  name: string,
  environment: ValueEnvironment,
): { field: Field; sumOf: (content: Content) => Value } {
  const algorithm = settings.text("checksumtype") ?? "CRC32";
  if (algorithm === "CRC32" || algorithm === "ADLER32")
    return {
      field: newField(name, "Integer", environment),
      sumOf(content) {
        const sum = createChecksum(algorithm);
        sum.update(content);
        return sum.digest();
      },
    };
  if (!/^(MD5|SHA-(1|256|384|512))$/.test(algorithm))
    throw new Refusal(`The checksum type "${algorithm}" is not supported.`);
  const id = hashId(algorithm);
  switch (settings.text("resultType")) {
    case "binary":
      return {
        field: { name, type: "Binary", ...(algorithm === "MD5" && { length: 16 }) },
        sumOf: (content) => new Uint8Array(hash(id, content, "buffer")),
      };
    case "hexadecimal":
      return { field: { name, type: "String" }, sumOf: (content) => hash(id, content) };
    default:
      return { field: { name, type: "String" }, sumOf: (content) => hash(id, content, "buffer").join("-") };
  }
}
