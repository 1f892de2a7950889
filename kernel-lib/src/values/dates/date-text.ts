import { InspectorError, Refusal } from "../../errors";
import type { Field, ValueEnvironment } from "../field";
import { readPlainText } from "../packing";
import { compileDateMask } from "./date-mask";
import { dateParser, type Mismatch } from "./parse-date";
import { plainDateReader } from "./plain-date";
import { LAST_INSTANT } from "./time-zone";

export function checkedInstant(millis: number): number {
  if (Math.abs(millis) <= LAST_INSTANT) return millis;
  throw new Refusal("a date more than 270,000 years away is not supported");
}

export function mismatchError({ position, isImpossible }: Mismatch): InspectorError {
  return new InspectorError(
    isImpossible
      ? "there is no such date or time in its time zone"
      : `it does not fit the mask at position ${position + 1}`,
  );
}

/** Text to milliseconds, by a SimpleDateFormat pattern and the field's locale, zone and leniency. */
export function instantParser(
  pattern: string,
  field: Field,
  env: ValueEnvironment,
): (text: string) => number {
  const mask = compileDateMask(pattern, field, env);
  const readPlain = plainDateReader(mask);
  const parse = dateParser(mask);
  return (text) => {
    const plain = readPlain ? readPlainText(readPlain, text) : NaN;
    if (!Number.isNaN(plain)) return plain;
    const result = parse(text);
    if (typeof result !== "number") throw mismatchError(result);
    return checkedInstant(result);
  };
}
