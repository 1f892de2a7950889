// hop-cases.jsonl holds seeded random inputs with the answers of Hop's own value classes (2.20 snapshot)
// on JDK 25. A line with `env` stands for one JVM, and applies to the lines after it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { caseRunner } from "./hop-case";

const groups = [];
let env;
for (const line of readFileSync(join(__dirname, "hop-cases.jsonl"), "utf8").trimEnd().split("\n")) {
  const entry = JSON.parse(line);
  if (entry.env) env = entry.env;
  else groups.push({ ...entry, env });
}

// The day that the answers were recorded, which two-digit years depend on.
beforeAll(() => jest.useFakeTimers({ now: Date.parse("2026-12-31T05:00:00Z") }));
afterAll(() => jest.useRealTimers());

test.each(["format", "compatible", "parse", "convert", "compare", "math"])("%s gives Hop's answers", (op) => {
  const chosen = groups.filter((group) => group.op === op);
  expect(chosen.length).toBeGreaterThan(0);
  for (const group of chosen) {
    const run = caseRunner(group, group.env);
    expect({ ...group, cases: group.cases.map(([input]) => [input, ...run(input)]) }).toEqual(group);
  }
});
