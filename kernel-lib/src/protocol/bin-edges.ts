import { BigDecimal } from "../values/big-decimal";
import type { ValueType } from "../values/field";
import { localTimeText, parseLocalTime } from "../values/local-time";
import { Timestamp } from "../values/timestamp";
import type { Value } from "../values/value";

/** Where one range ends and the next begins: for people, and as a filter's value. */
export interface Edge {
  readonly label: string;
  readonly operand: string;
}

/** Round values above `min` and up to `max`, equally far apart. None for a type that has no distances. */
export function binEdges(min: Value, max: Value, type: ValueType, timeZone: string, most = 20): Edge[] {
  if (type === "Date" || type === "Timestamp")
    return timeEdges(instantOf(min), instantOf(max), timeZone, most);
  if (type !== "Integer" && type !== "Number" && type !== "BigNumber") return [];
  const [low, high] = [min, max].map((value) => BigDecimal.parse(String(value)));
  return roundSteps(low, high, type === "Integer", most)
    .map((edge) => {
      const text =
        type === "Integer"
          ? String(edge.toBigInt())
          : type === "Number"
            ? String(edge.toDouble())
            : String(edge.scale < 0 && edge.scale > -20 ? edge.toBigInt() : edge);
      return { label: text, operand: text };
    })
    .filter(({ operand }, index, all) => operand !== all[index - 1]?.operand);
}

/** Multiples of 1, 2 or 5 times a power of ten. In decimals, since doubles lose the steps between large Integers. */
function roundSteps(low: BigDecimal, high: BigDecimal, isWhole: boolean, most: number): BigDecimal[] {
  const span = high.subtract(low);
  if (span.sign === 0) return [];
  const power = Math.max(span.precision - span.scale - String(most).length, isWhole ? 0 : -Infinity);
  const steps = [1n, 2n, 5n, 10n].map((digit) => new BigDecimal(digit, -power));
  const step = steps.find((size) => span.divideToScale(size, 0, "down").unscaled < most) ?? steps[3];
  const [first, last] = [low, high].map((end) => end.divideToScale(step, 0, "floor").unscaled);
  return Array.from({ length: Number(last - first) }, (_, index) =>
    step.multiply(BigDecimal.fromBigInt(first + BigInt(index + 1))),
  );
}

function instantOf(value: Value): Timestamp {
  return value instanceof Timestamp ? value : Timestamp.fromMillis((value as Date).getTime());
}

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const CLOCK_STEPS = [
  ...[1, 10, 100],
  ...[1, 5, 15, 30].flatMap((count) => [count * SECOND, count * MINUTE]),
  ...[1, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7].map((count) => count * DAY),
].sort((a, b) => a - b);
const MONTH_STEPS = [
  1,
  3,
  6,
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000, 100_000].map((years) => years * 12),
];

/** On the zone's clocks and calendar, so that a range is a whole day, month or year. */
function timeEdges(min: Timestamp, max: Timestamp, timeZone: string, most: number): Edge[] {
  const [first, last] = [min, max].map((instant) => localTimeText(instant, timeZone));
  const clockStep = CLOCK_STEPS.find((step) => (max.epochMillis - min.epochMillis) / step < most);
  const labels = clockStep ? clockLabels(first, last, clockStep, most) : monthLabels(first, last, most);
  let before = min;
  return labels.flatMap((label) => {
    const instant = parseLocalTime(label, timeZone);
    if (!instant || instant.epochNanos <= before.epochNanos || instant.epochNanos > max.epochNanos) return [];
    before = instant;
    return [{ label, operand: label }];
  });
}

function clockLabels(first: string, last: string, step: number, most: number): string[] {
  const [from, to] = [first, last].map((text) =>
    Math.floor((parseLocalTime(text, "UTC")?.epochMillis ?? NaN) / step),
  );
  // Where the clocks were put forward, they moved further than the time that passed.
  return Array.from({ length: Math.min(to - from, most) }, (_, index) => {
    const text = localTimeText(Timestamp.fromMillis((from + index + 1) * step), "UTC");
    return step >= DAY ? text.slice(0, -9) : step >= MINUTE ? text.slice(0, -3) : text;
  });
}

function monthLabels(first: string, last: string, most: number): string[] {
  const [from, to] = [first, last].map(
    (text) => parseInt(text) * 12 + Number(text.slice(1).split("-")[1]) - 1,
  );
  const step = MONTH_STEPS.find((months) => (to - from) / months < most) ?? Infinity;
  return Array.from({ length: Math.floor(to / step) - Math.floor(from / step) }, (_, index) => {
    const month = (Math.floor(from / step) + index + 1) * step;
    const year = Math.floor(month / 12);
    return `${year < 0 ? "-" : ""}${String(Math.abs(year)).padStart(4, "0")}-${String(month - year * 12 + 1).padStart(2, "0")}-01`;
  });
}
