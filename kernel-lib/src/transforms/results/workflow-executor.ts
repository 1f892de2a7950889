import { opaque } from "../../engine/passage";
import { NeedsSandbox } from "../../engine/rehearsing";
import type { ConfigureContext, RunContext, Transform } from "../../engine/transform";
import { type WorkflowCall, workflowHost, type WorkflowOutcome } from "../../engine/workflow-host";
import { InspectorError, Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { allowingWrite } from "../../protocol/next-step";
import { valueComparator } from "../../values/compare";
import { textFormatter } from "../../values/convert";
import { appendFields, type Field, newField, requireField } from "../../values/field";
import { hopDoes } from "../../values/releases";
import { convertedRow, type Row } from "../../values/value";
import { RUNS_CHILD } from "../flow/simple-mapping";
import { requireText } from "../options/settings";
import { executorCall } from "./executor-parameters";
import {
  connectedTargets,
  declaredResultFields,
  executionResults,
  executorExchange,
  type Figures,
  groupingOf,
  TARGET_TAGS,
} from "./executor-targets";

export const workflowExecutor: Transform = {
  ids: ["WorkflowExecutor"],
  label: "Workflow executor",
  family: "pipeline",
  exchanges: executorExchange,
  shows: { Workflow: "filename" },
  newer: { filenameInField: "workflowFromField" },
  nature: RUNS_CHILD,
  ports: (settings) => ({ targets: Object.values(TARGET_TAGS).flatMap((tag) => settings.text(tag) ?? []) }),
  child: (settings) => ({ ...executorCall(settings), isWorkflow: true }),
  setsVariables: () => "any",
  passes: opaque,
  onHop: { targetsAllOrNone: true },
  configure(settings, context) {
    const { environment, variables, transformName } = context;
    if (/[1-9]/.test(variables.resolve(settings.text("wait_timeout") ?? "")))
      throw new Refusal('"Wait timeout" is not supported.');
    const calls = new Calls(settings, context);
    const results = executionResults(settings, environment);
    const rowFields = declaredResultFields(settings, environment);
    const fileFields = settings.text("result_files_file_name_field")
      ? [{ ...newField("filename", "String"), length: 255, precision: 0 }]
      : [];
    return {
      effects: {
        mayWrite: true,
        reads: async () => (
          await calls.survey(),
          [{ kind: "service", name: `what "${transformName}" runs` }]
        ),
      },
      async open({ inputFields, successors, isAllowedToWrite }) {
        const { writer, logsRows = true } = (await calls.survey()) ?? {};
        if (writer && !isAllowedToWrite) {
          throw new NeedsSandbox(
            `It writes, and cannot be held: its workflow has "${writer}". ${allowingWrite(transformName)}`,
            [transformName],
          );
        }
        const targets = connectedTargets(settings, successors);
        const kept = targets.results && hopDoes(environment, "keepsExecutorInput") ? inputFields : [];
        const given = { fields: inputFields, logsRows: logsRows || (!!targets.results && results.varies) };

        async function runGroup(rows: readonly Row[], file: string, run: RunContext): Promise<void> {
          const { output } = run;
          const startedAt = Date.now();
          const outcome = await workflowHost().run(
            calls.of(file, inputFields, rows[0]),
            { ...given, rows },
            run,
          );
          if (targets.results) {
            const figures = results.rowOf(figuresOf(outcome), Date.now() - startedAt);
            output.putTo(targets.results, [...rows[0].slice(0, kept.length), ...figures]);
          }
          if (targets.rows) for (const row of fitted(outcome, rowFields)) output.putTo(targets.rows, row);
          if (targets.files)
            for (const uri of outcome.fileUris())
              output.putTo(targets.files, fileFields.length > 0 ? [uri] : []);
          await output.flush();
        }

        return {
          fields: [],
          fieldsTo: (target) =>
            target === targets.rows
              ? rowFields
              : target === targets.files
                ? fileFields
                : appendFields(kept, results.fields),
          async run(run) {
            for await (const { rows, file } of groupsOf(settings, context, inputFields, run))
              await runGroup(rows, file, run);
          },
        };
      },
    };
  },
};

class Calls {
  private readonly file?: string;
  private readonly lines: { variable: string; field?: string; input: string }[];
  private surveyed?: ReturnType<ReturnType<typeof workflowHost>["survey"]>;

  constructor(
    private readonly settings: XmlElement,
    private readonly context: ConfigureContext,
  ) {
    this.file = settings.flag("filenameInField") ? undefined : requireText(settings, "filename", "Workflow");
    this.lines = settings.children("parameters/variablemapping").flatMap((line) => {
      const [variable, field, input = ""] = ["variable", "field", "input"].map((tag) => line.text(tag));
      return variable ? { variable, field, input } : [];
    });
  }

  /** Nothing can be told of a workflow that the rows name. */
  survey(): typeof this.surveyed {
    const fromRows = this.lines.flatMap(({ variable, field }) => (field ? variable : []));
    return this.file === undefined
      ? undefined
      : (this.surveyed ??= workflowHost().survey(this.of(this.file, []), fromRows));
  }

  /** A group's first row gives the parameters. */
  of(file: string, fields: readonly Field[], row?: Row): WorkflowCall {
    const { variables, environment, pipeline } = this.context;
    const valueOf = ({ field, input }: (typeof this.lines)[number]): string => {
      if (!field) return variables.resolveKnown(input);
      if (!row) return "";
      const position = requireField(fields, variables.resolve(field));
      return textFormatter(fields[position], environment)(row[position] ?? null) ?? "";
    };
    const parameters = new Map(this.lines.map((line) => [line.variable, valueOf(line)]));
    return {
      pipeline,
      variables,
      file,
      parameters,
      runConfiguration: this.settings.text("run_configuration"),
    };
  }
}

async function* groupsOf(
  settings: XmlElement,
  context: ConfigureContext,
  fields: readonly Field[],
  { input }: RunContext,
): AsyncGenerator<{ rows: Row[]; file: string }> {
  const { environment } = context;
  const { groupField, milliseconds, size: given } = groupingOf(settings, context);
  const size = given < 0 && !groupField && milliseconds <= 0 ? 1 : given;
  let [rows, file, startedAt]: [Row[], string, number] = [[], settings.text("filename") ?? "", Date.now()];
  function* flush(): Generator<{ rows: Row[]; file: string }> {
    startedAt = Date.now();
    if (rows.length > 0) yield { rows, file };
    rows = [];
  }
  for await (const batch of input) {
    for (const row of batch) {
      if (settings.flag("filenameInField")) {
        const position = requireField(fields, requireText(settings, "filenameField", "Workflow field"));
        const named = textFormatter(fields[position], environment)(row[position] ?? null) ?? "";
        if (named !== file && size > 0) yield* flush();
        file = named;
      }
      if (size < 0 && groupField) {
        // Hop sees no change after a null.
        const position = requireField(fields, groupField);
        const last = rows.at(-1)?.[position] ?? null;
        if (
          last !== null &&
          valueComparator(fields[position], environment)(last, row[position] ?? null) !== 0
        )
          yield* flush();
      } else if (size < 0 && Date.now() - startedAt >= milliseconds) yield* flush();
      rows.push(row);
      if (size > 0 && rows.length >= size) yield* flush();
    }
  }
  yield* flush();
}

function figuresOf({ id, isTrue, errors, lines, log }: WorkflowOutcome): Figures {
  return { id, errors, hasStarted: isTrue, hasHeld: false, failure: log, activity: [{ counts: lines }] };
}

/** Hop takes the values by position, and fails where the first row's types are not the listed ones. */
function fitted({ rows }: WorkflowOutcome, listed: readonly Field[]): Row[] {
  const fields = rows.at(0)?.fields ?? listed;
  const at = listed.findIndex(
    ({ type }, position) => position < fields.length && fields[position].type !== type,
  );
  if (at >= 0)
    throw new InspectorError(
      `The result field "${listed[at].name}" is listed as ${listed[at].type}, and is ${fields[at].type}.`,
    );
  return rows.map(({ values }) => listed.map((_, position) => convertedRow(values)[position] ?? null));
}
