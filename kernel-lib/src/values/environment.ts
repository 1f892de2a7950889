import type { ValueEnvironment, ValueType } from "./field";
import { isTrueText } from "./text";

const MASKED_TYPES: readonly ValueType[] = ["Integer", "Number", "BigNumber", "Date", "Timestamp"];

/** Reads the variables that change how Hop converts and compares. */
export function valueEnvironment(
  variable: (name: string) => string | undefined,
  timeZone: string,
  locale: string,
): ValueEnvironment {
  const defaultMasks: Partial<Record<ValueType, string>> = {};
  for (const type of MASKED_TYPES) {
    const mask = variable(`HOP_DEFAULT_${type.toUpperCase()}_FORMAT`);
    if (mask) defaultMasks[type] = mask;
  }
  return {
    timeZone,
    locale,
    emptyStringDiffersFromNull: isTrueText(variable("HOP_EMPTY_STRING_DIFFERS_FROM_NULL") ?? ""),
    lenientNumbers: isTrueText(variable("HOP_LENIENT_STRING_TO_NUMBER_CONVERSION") ?? ""),
    defaultMasks,
  };
}
