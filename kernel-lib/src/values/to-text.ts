import { unlessFaulty } from "../errors";
import type { Geometry } from "../geometry/geometry";
import type { BigDecimal } from "./big-decimal";
import { compileDateMask } from "./dates/date-mask";
import { dateFormatter } from "./dates/format-date";
import { timestampFormatter } from "./dates/timestamp-text";
import { encodingNamed } from "./encoding";
import { type Field, outputMask, type ValueEnvironment, type ValueType } from "./field";
import { failingLate, textShaper } from "./from-text";
import { textOfGeometry } from "./geometry-value";
import { prettyJson } from "./json";
import { formatBigDecimal, formatDouble, formatInteger } from "./numbers/format-number";
import { compileNumberMask, type NumberMask } from "./numbers/number-mask";
import { plainDateWriter, plainNumberWriter, type PlainWriter } from "./plain-writers";
import { fitToLength } from "./text";
import type { Timestamp } from "./timestamp";
import type { Value } from "./value";

type Writer = (value: Value) => string | null;

const NEVER_PADDED: readonly ValueType[] = ["Timestamp", "JSON", "UUID", "Internet Address"];
const DECIMALS_AFTER_MASK_CHANGE = 50;

/** Writes a field's values, null included, as text. */
export function textWriter(field: Field, env: ValueEnvironment): Writer {
  const write = failingLate(() => unpaddedWriter(field, env));
  const { padded, length = -1 } = field;
  if (!padded || length < 1 || NEVER_PADDED.includes(field.type))
    return (value) => (value === null ? null : write(value));
  return (value) => fitToLength((value === null ? null : write(value)) ?? "", length);
}

/** The quick way through `textWriter` for a field that is not padded, where its type and mask have one. */
export function plainWriter(field: Field, env: ValueEnvironment): PlainWriter | undefined {
  const { type } = field;
  // The general writer reports a broken mask when Hop would.
  return unlessFaulty(() => {
    const pattern = outputMask(field, env);
    if (type === "Date" || type === "Timestamp")
      return plainDateWriter(type, compileDateMask(pattern, field, env));
    if (type === "Number") return plainNumberWriter(type, doubleMask(pattern, field, env));
    const isExact = type === "Integer" || type === "BigNumber";
    return isExact ? plainNumberWriter(type, compileNumberMask(pattern, field, env)) : undefined;
  });
}

function doubleMask(pattern: string, field: Field, env: ValueEnvironment): NumberMask {
  const own = compileNumberMask(pattern, field, env);
  const hasChanged = field.mask && field.storageMask !== undefined && field.mask !== field.storageMask;
  const maxDecimals = hasChanged ? DECIMALS_AFTER_MASK_CHANGE : own.maxDecimals;
  return { ...own, maxDecimals, minDecimals: Math.min(own.minDecimals, maxDecimals) };
}

function unpaddedWriter(field: Field, env: ValueEnvironment): Writer {
  const pattern = outputMask(field, env);
  switch (field.type) {
    case "String": {
      const shape = textShaper(field);
      return (value) => shape(value as string);
    }
    case "Integer": {
      const mask = compileNumberMask(pattern, field, env);
      return (value) => formatInteger(value as bigint, mask);
    }
    case "Number": {
      const mask = doubleMask(pattern, field, env);
      return (value) => formatDouble(value as number, mask);
    }
    case "BigNumber": {
      const mask = compileNumberMask(pattern, field, env);
      return (value) => formatBigDecimal(value as BigDecimal, mask);
    }
    case "Date": {
      const format = dateFormatter(compileDateMask(pattern, field, env));
      return (value) => format((value as Date).getTime());
    }
    case "Timestamp": {
      const format = timestampFormatter(pattern, field, env);
      return (value) => format(value as Timestamp);
    }
    case "Boolean":
      return (field.length ?? -1) >= 3 ? String : (value) => (value ? "Y" : "N");
    case "Binary": {
      const { decode } = encodingNamed(field.encoding);
      const empty = env.emptyStringDiffersFromNull ? "" : null;
      return (value) => ((value as Uint8Array).length === 0 ? empty : decode(value as Uint8Array));
    }
    case "JSON":
      return (value) => prettyJson(value as string);
    case "UUID":
    case "Internet Address":
      return String;
    case "Geometry":
      return (value) => textOfGeometry(value as Geometry);
  }
}
