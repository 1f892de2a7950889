import { lenders, namedBy, unchanged } from "../../engine/passage";
import type {
  ConfigureContext,
  OpenContext,
  Rejection,
  RunContext,
  Step,
  Transform,
} from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { MemoryGuard } from "../../system/memory-guard";
import { positionsOf, requireField } from "../../values/field";
import { converted, type Row, type Value } from "../../values/value";
import { findPeer, requireText, textOr, textsOf } from "../options/settings";
import { readChecks } from "./validation";

const isSourced = (line: XmlElement): boolean => line.flag("is_sourcing_values");

/** Gathers one field of another transform's rows. */
interface Gathering {
  readonly source: string;
  readonly index: number;
  readonly values: Value[];
}

export const validator: Transform = {
  ids: ["Validator"],
  label: "Data validator",
  family: "filter",
  nature: "pure",
  // It may reject a row once for each check that fails.
  passes(step) {
    const sourced = step.settings.children("validator_field").filter(isSourced);
    const lending = lenders(step).sources.map((source) => {
      const own = sourced.filter((line) => findPeer([source], line.text("sourcing_transform")));
      const decidedBy = positionsOf(
        step.fieldsFrom(source),
        own.map((line) => textOr(line, "sourcing_field", "")),
      );
      return { ...lenders(step), sources: [source], decidedBy };
    });
    return [{ ...unchanged(step), decidedBy: namedBy(step, "validator_field/name") }, ...lending];
  },
  ports(settings) {
    const sourced = settings.children("validator_field").filter(isSourced);
    return {
      infos: [...new Set(textsOf(sourced.map((line) => line.child("sourcing_transform"))))],
      looksUp: true,
    };
  },
  configure: (settings, context) => ({ open: (opening) => open(settings, context, opening) }),
};

function open(settings: XmlElement, context: ConfigureContext, opening: OpenContext): Step {
  const { inputFields, handlesErrors } = opening;
  const hidesValues = settings.flag("suppress_log_failed_data");
  const findsAll = settings.flag("validate_all");
  const separator = settings.flag("concat_errors") ? textOr(settings, "concat_separator", "null") : undefined;
  const gatherings: Gathering[] = [];

  const validations = settings.children("validator_field").map((line) => {
    const index = requireField(inputFields, requireText(line, "name", "Name of field to validate"));
    // Read now, so that a bad or refused option shows before anything runs.
    const checks = readChecks(line, inputFields[index], context, hidesValues);
    if (!isSourced(line)) return { index, checks: () => checks };
    const source = requireText(line, "sourcing_transform", "The transform to read from");
    const fields = opening.fieldsFrom(source);
    const sourceIndex = requireField(fields, requireText(line, "sourcing_field", "The field to read from"));
    const allowed = { field: fields[sourceIndex], values: [] };
    gatherings.push({ source, index: sourceIndex, values: allowed.values });
    return { index, checks: () => readChecks(line, inputFields[index], context, hidesValues, allowed) };
  });

  return {
    fields: inputFields,
    async run(running) {
      const { input, output, copies } = running;
      const distributing = copies > 1 && gatherings.find(({ source }) => opening.distributes(source));
      if (distributing) {
        throw new InspectorError(
          `"${distributing.source}" distributes the allowed values, and each of the ${copies} copies needs them all. Let it copy its rows.`,
        );
      }
      await gather(gatherings, running);
      const all = validations.flatMap(({ index, checks }) => checks().map((check) => ({ index, check })));
      const failuresOf = (row: Row): Rejection[] => {
        const failures = [];
        for (const { index, check } of all) {
          const value = converted(row[index]);
          if (!check.fails(value)) continue;
          failures.push(check.rejection(value));
          if (!findsAll) break;
        }
        return failures;
      };
      await input.forEach((row) => {
        const failures = failuresOf(row);
        if (failures.length === 0) return output.put(row);
        if (!handlesErrors) throw new InspectorError(failures[0].description ?? "");
        for (const failure of separator === undefined ? failures : [joined(failures, separator)])
          output.reject(row, failure);
      });
    },
  };
}

async function gather(gatherings: readonly Gathering[], running: RunContext): Promise<void> {
  const guard = new MemoryGuard("the allowed values");
  for (const name of new Set(gatherings.map(({ source }) => source.toLowerCase()))) {
    const wanted = gatherings.filter(({ source }) => source.toLowerCase() === name);
    await running.inputFrom(wanted[0].source).forEach((row) => {
      guard.hold(row);
      for (const { index, values } of wanted) values.push(converted(row[index]));
    });
  }
}

function joined(failures: readonly Rejection[], separator: string): Rejection {
  const join = (key: "description" | "field" | "code"): string =>
    failures.map((failure) => failure[key]).join(separator);
  return {
    count: failures.length,
    description: join("description"),
    field: join("field"),
    code: join("code"),
  };
}
