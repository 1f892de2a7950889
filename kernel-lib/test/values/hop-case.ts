import { InspectorError, Refusal } from "../../src/errors";
import { BigDecimal } from "../../src/values/big-decimal";
import { valueComparator } from "../../src/values/compare";
import { compatibleFormatter, converter, textFormatter, textParser } from "../../src/values/convert";
import { valueEnvironment } from "../../src/pipeline/load";
import { decodeValue, encodeValue } from "../../src/values/wire";

function calculate([operation, left, right, digits, mode]) {
  const [a, b] = [BigDecimal.parse(left), BigDecimal.parse(right)];
  const operations = {
    add: () => a.add(b),
    subtract: () => a.subtract(b),
    multiply: () => a.multiply(b),
    divide: () => a.divide(b, Math.abs(digits), mode),
    divideToScale: () => a.divideToScale(b, digits, mode),
    remainder: () => a.remainder(b),
    setScale: () => a.setScale(digits, mode),
    round: () => a.round(Math.abs(digits), mode),
    strip: () => a.stripTrailingZeros(),
    valueOf: () => BigDecimal.fromDouble(a.toDouble()),
    exactly: () => BigDecimal.fromDoubleExactly(a.toDouble()),
  };
  return operations[operation]().toJavaString();
}

function compile(group, env) {
  const field = { name: "f", ...group.field };
  const other = { name: "f", ...group.other };
  switch (group.op) {
    case "format":
    case "compatible": {
      const format = (group.op === "format" ? textFormatter : compatibleFormatter)(field, env);
      return (input) => format(decodeValue(input, field.type));
    }
    case "parse": {
      const parse = textParser(field, env, group);
      return (input) => encodeValue(parse(input));
    }
    case "convert": {
      const convert = converter(field, other, env);
      return (input) => encodeValue(convert(decodeValue(input, field.type)));
    }
    case "compare": {
      const compare = valueComparator(field, env, other);
      return ([a, b]) => compare(decodeValue(a, field.type), decodeValue(b, other.type));
    }
    default:
      return calculate;
  }
}

/** Runs one group of the table. The outcome of an input is [result] in wire form, or [] for a failure. */
export function caseRunner(group, { variables = {}, timeZone, locale }) {
  const run = compile(
    group,
    valueEnvironment((name) => variables[name], timeZone, locale),
  );
  return (input) => {
    try {
      return [run(input)];
    } catch (error) {
      if (error instanceof InspectorError && !(error instanceof Refusal)) return [];
      throw error;
    }
  };
}
