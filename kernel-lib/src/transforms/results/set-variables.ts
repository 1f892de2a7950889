import { oneForOne } from "../../engine/passage";
import type { VariableScope } from "../../engine/run-result";
import { mayWriteSince, type RunContext, type Transform } from "../../engine/transform";
import { FatalError, InspectorError } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { compatibleFormatter, textFormatter } from "../../values/convert";
import { requireField } from "../../values/field";
import { loggerOf } from "../flow/write-to-log";
import { textOr } from "../options/settings";

const SCOPES: readonly VariableScope[] = ["JVM", "ROOT_WORKFLOW", "GP_WORKFLOW", "PARENT_WORKFLOW"];

interface Assignment {
  readonly name: string;
  readonly field: string;
  /** Absent if it reaches no further than the pipeline. */
  readonly scope?: VariableScope;
  readonly fallback?: string;
}

function readAssignments(settings: XmlElement): Assignment[] {
  return settings.children("fields/field").map((line) => ({
    name: textOr(line, "variable_name", ""),
    field: textOr(line, "field_name", ""),
    scope: SCOPES.find((scope) => scope === line.text("variable_type")),
    fallback: line.text("default_value"),
  }));
}

function jvmVariables(settings: XmlElement): string[] {
  return readAssignments(settings).flatMap(({ name, scope }) => (scope === "JVM" ? name : []));
}

/** Each of Hop's transforms copies the variables before the first row, so the others never see these. */
export const setVariables: Transform = {
  ids: ["SetVariable"],
  label: "Set variables",
  family: "flow",
  exchanges: (settings) => ({
    writes: {
      to: "variables",
      columns: readAssignments(settings).map(({ name, field }) => ({ column: name, field })),
    },
  }),
  nature: (settings) =>
    jvmVariables(settings).length > 0 ? mayWriteSince("it sets a variable for the JVM") : "pure",
  passes: oneForOne,
  jvmVariables,
  setsVariables: (settings) => readAssignments(settings).flatMap(({ name, scope }) => (scope ? name : [])),
  configure(settings, context) {
    const { variables, environment } = context;
    const assignments = readAssignments(settings);
    const formatter = settings.flag("use_formatting") ? textFormatter : compatibleFormatter;
    return {
      open: ({ inputFields }) => ({
        fields: inputFields,
        async run({ input, output, result }: RunContext) {
          const own: Record<string, string> = {};
          const assign = (assignment: Assignment, value: string): void => {
            const { name, scope } = assignment;
            if (!name)
              throw new InspectorError(`Line ${assignments.indexOf(assignment) + 1} names no variable.`);
            own[name] = value;
            loggerOf(context)?.(`Set variable ${name} to value [${value}]`);
            if (scope) result.variables.push({ name, value, scope });
          };
          let hasRow = false;
          await input.forEach((row) => {
            if (hasRow) throw new FatalError("It takes at most one row, and got more.");
            hasRow = true;
            for (const assignment of assignments) {
              const position = requireField(inputFields, assignment.field);
              assign(assignment, formatter(inputFields[position], environment)(row[position] ?? null) ?? "");
            }
            output.put(row);
          });
          for (const assignment of hasRow ? [] : assignments) {
            if (assignment.fallback) assign(assignment, variables.with(own).resolve(assignment.fallback));
          }
        },
      }),
    };
  },
};
