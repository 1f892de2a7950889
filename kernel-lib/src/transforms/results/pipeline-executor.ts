import { namedBy, opaque } from "../../engine/passage";
import type { ChildRuns, ConfigureContext, RunContext, Transform } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { valueComparator } from "../../values/compare";
import { textFormatter } from "../../values/convert";
import { type Field, newField, requireField } from "../../values/field";
import { lazyFailure } from "../../values/lazy";
import { hopDoes } from "../../values/releases";
import type { Row } from "../../values/value";
import { RUNS_CHILD } from "../flow/simple-mapping";
import { requireText } from "../options/settings";
import { executorCall, ExecutorParameters, lateTexts, type Texts } from "./executor-parameters";
import {
  connectedTargets,
  declaredResultFields,
  type ExecutionResults,
  executionResults,
  groupingOf,
  type GroupOptions,
  passResultRows,
  type Role,
  TARGET_TAGS,
  type Targets,
  executorExchange,
} from "./executor-targets";

interface Options extends GroupOptions {
  readonly fileField?: string;
  readonly parameters: ExecutorParameters;
  readonly results: ExecutionResults;
}

export const pipelineExecutor: Transform = {
  ids: ["PipelineExecutor"],
  label: "Pipeline executor",
  family: "pipeline",
  exchanges: executorExchange,
  shows: { Pipeline: "filename" },
  nature: RUNS_CHILD,
  ports: (settings) => ({ targets: Object.values(TARGET_TAGS).flatMap((tag) => settings.text(tag) ?? []) }),
  child: (settings) => ({
    ...executorCall(settings),
    runsPerGroup: true,
    isNamedByRows: settings.flag("filenameInField"),
  }),
  passes(step) {
    const { settings, inputFields, successors } = step;
    const targets = connectedTargets(settings, successors);
    const handing = {
      names: inputFields.map(({ name }) => name),
      entry: "RowsFromResult",
      exit: "RowsToResult",
      resultsTo: targets.rows ?? "",
      copiesTo: targets.input,
      parameters: namedBy(
        step,
        "parameters/variable_mapping/field",
        "parameters/variablemapping/field",
        ...(settings.flag("filenameInField") ? ["filenameField"] : []),
      ),
    };
    return [{ ...opaque(step)[0], handing }];
  },
  onHop: { targetsAllOrNone: true },
  configure(settings, context) {
    const { environment } = context;
    const options = readOptions(settings, context);
    const declared = declaredResultFields(settings, environment);
    const fileName = settings.text("result_files_file_name_field");
    const effects = context.configureRuns();
    let readsClock = options.size < 0 && !options.groupField && options.milliseconds > 0;
    return {
      effects: { ...effects, varies: () => (readsClock ? "clock" : effects.varies?.()) },
      async open({ inputFields, successors, childRuns }) {
        const runs = childRuns();
        const targets = runs.isOnlySought ? {} : connectedTargets(settings, successors);
        readsClock ||= targets.results !== undefined && options.results.varies;
        const rowFields = (targets.rows && (await runs.resultFields(inputFields))) || declared;
        const fields = {
          results: options.results.fields,
          files: fileName ? [newField(fileName, "String")] : [],
          rows: rowFields,
          input: inputFields,
        };
        const layout = { fields, targets };
        return {
          fields: inputFields,
          fieldsTo: (target) => fields[roleOf(target, targets) ?? "input"],
          run: (run) => new Grouping(options, layout, runs, context, run).run(),
        };
      },
    };
  },
};

function readOptions(settings: XmlElement, context: ConfigureContext): Options {
  const { variables, environment } = context;
  requireText(settings, "run_configuration", "Run configuration");
  return {
    ...groupingOf(settings, context),
    fileField: settings.flag("filenameInField")
      ? requireText(settings, "filenameField", "Pipeline field")
      : undefined,
    parameters: new ExecutorParameters(settings, variables, environment),
    results: executionResults(settings, environment),
  };
}

interface Layout {
  readonly fields: Readonly<Record<Role, readonly Field[]>>;
  readonly targets: Targets;
}

/** Hop's editor leaves an earlier choice behind, so a target may have several. The first decides on its fields. */
function roleOf(target: string, targets: Targets): Role | undefined {
  return (Object.keys(targets) as Role[]).find((role) => targets[role] === target);
}

/** Collects one copy's rows into groups, and runs the child for each. */
class Grouping {
  private group: Row[] = [];
  private file?: string;
  private startedAt = Date.now();
  private isOver = false;

  constructor(
    private readonly options: Options,
    private readonly layout: Layout,
    private readonly runs: ChildRuns,
    private readonly context: ConfigureContext,
    private readonly running: RunContext,
  ) {}

  async run(): Promise<void> {
    const inputFields = this.layout.fields.input;
    const formatters = inputFields.map((field) => textFormatter(field, this.context.environment));
    for await (const rows of this.running.input) {
      for (const row of rows) {
        await this.take(
          row,
          formatters.map((format, at) => format(row[at] ?? null)),
        );
        if (this.isOver) return;
      }
    }
    await this.runGroup();
    this.runs.finish(this.running);
  }

  private async take(row: Row, texts: Texts): Promise<void> {
    const { size, groupField, milliseconds, fileField } = this.options;
    const {
      fields: { input: inputFields },
      targets,
    } = this.layout;
    if (fileField) await this.turnToFile(row, requireField(inputFields, fileField), texts);
    const position = groupField ? requireField(inputFields, groupField) : -1;
    if (targets.input) this.running.output.putTo(this.targetFor("input"), row);

    if (size < 0 && groupField) {
      // Hop sees no change after a null.
      const last = this.group.at(-1)?.[position] ?? null;
      const compare = valueComparator(inputFields[position], this.context.environment);
      if (last !== null && compare(last, row[position] ?? null) !== 0) await this.runGroup();
    } else if (size < 0 && milliseconds > 0 && Date.now() - this.startedAt >= milliseconds) {
      await this.runGroup(texts);
    }
    this.group.push(row);
    if (size > 0 && this.group.length >= size) await this.runGroup(texts);
  }

  /** Rows that still wait go to the new pipeline, unless they are grouped by size. */
  private async turnToFile(row: Row, position: number, texts: Texts): Promise<void> {
    const [field, file] = [this.layout.fields.input[position], row[position]];
    if (field.lazy) throw lazyFailure(field, "take a pipeline's name from it");
    if (typeof file !== "string" || !file)
      throw new InspectorError(`"${field.name}" holds no text that names a pipeline.`);
    if (file === this.file) return;
    const hasRest = this.options.size > 0 && this.group.length > 0;
    if (hasRest && hopDoes(this.context.environment, "endsGroupWithFile")) await this.runGroup(texts);
    if (!this.isOver) this.runs.requireFile(file);
    this.file = file;
    this.startedAt = Date.now();
  }

  /** `texts` are those of the row at hand, which need not belong to the group. */
  private async runGroup(texts?: Texts): Promise<void> {
    const { group: rows, file, running } = this;
    const { fields: layout, targets } = this.layout;
    const fields = layout.input;
    const { parameters, results } = this.options;
    const { output } = running;
    const last = rows.at(-1);
    if (!last || this.isOver) return;
    this.group = [];
    await output.flush();
    this.startedAt = Date.now();
    const values = parameters.next(fields, texts ?? lateTexts(fields, last, this.context.environment));
    const outcome = await this.runs.run(
      {
        fields,
        rows,
        file,
        parameters: values,
        inherits: parameters.inherits,
        wantsFiles: targets.files !== undefined,
      },
      running,
    );
    if (outcome === "found") {
      this.isOver = true;
      for (const row of rows) output.put(row);
    }
    if (typeof outcome !== "object") return;

    await using result = outcome.result;
    const milliseconds = Date.now() - this.startedAt;
    for (const part of targets.rows ? result.rows : [])
      await passResultRows(part, layout.rows, () => this.targetFor("rows"), running);
    if (targets.results) output.putTo(this.targetFor("results"), results.rowOf(outcome, milliseconds));
    for (const uri of targets.files ? result.files.keys() : [])
      output.putTo(this.targetFor("files"), layout.files.length > 0 ? [uri] : []);
    await output.flush();
  }

  /** For a role that has a row to send. */
  private targetFor(role: Role): string {
    const { targets } = this.layout;
    const target = targets[role] ?? "";
    if (roleOf(target, targets) === role) return target;
    throw new Refusal(`It sends rows of two kinds to "${target}", which is not supported.`);
  }
}
