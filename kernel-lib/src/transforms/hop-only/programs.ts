import { unchanged } from "../../engine/passage";
import type { Passage } from "../../engine/passing";
import { each } from "../../engine/presentation";
import { mayWriteSince, type StepFacts, type Transform } from "../../engine/transform";
import { type Field, requireField } from "../../values/field";
import { mappingCall, RUNS_CHILD } from "../flow/simple-mapping";
import { readingIf } from "../input/files/named-files";
import { textOr } from "../options/settings";
import { executorCall } from "../results/executor-parameters";
import { runsCode } from "../script/code-nature";
import { RowPlan } from "../steps/row-plan";
import { addsFrom, hopOnly, WRITES_UNKNOWN_ROWS } from "./declare";

/** Hop gives a Java expression each field whose name occurs anywhere in its text. */
function fieldsIn(code: string, fields: readonly Field[]): number[] {
  return [...fields.keys()].filter((position) => code.includes(fields[position].name));
}

function javaExpressions({ settings, inputFields, mainSources }: StepFacts): Passage[] {
  const row = new RowPlan(inputFields);
  for (const line of settings.children("formula")) {
    const reads = fieldsIn(textOr(line, "formula_string", ""), row.fields).map((at) => row.slotOf(at));
    const [slot, replaced] = [row.compute(reads, () => null), line.text("replace_field")];
    if (replaced) row.set(requireField(inputFields, replaced), slot);
    else row.add({ name: textOr(line, "field_name", ""), type: "String" }, slot);
  }
  return [row.passage(mainSources)];
}

function javaFilter(step: StepFacts): Passage[] {
  const condition = step.context.variables.resolve(textOr(step.settings, "condition", ""));
  return [{ ...unchanged(step), decidedBy: fieldsIn(condition, step.inputFields) }];
}

const RUNS_COMMANDS = mayWriteSince("it runs commands");
const TARGETS_ALL_OR_NONE = { targetsAllOrNone: true };

/** They run code, commands or other pipelines. */
export const programTransforms: readonly Transform[] = [
  ...hopOnly(
    {
      RuleAccumulator: "Rules accumulator",
      RuleExecutor: "Rules executor",
      SuperScript: "Script",
      UserDefinedJavaClass: "User defined Java class",
    },
    { family: "script", nature: runsCode },
  ),
  ...hopOnly(
    { Janino: "User defined Java expression" },
    {
      family: "script",
      shows: { Expressions: each("formula", "{field_name} = {formula_string}") },
      nature: runsCode,
      passes: javaExpressions,
    },
  ),
  ...hopOnly(
    { JavaFilter: "Java filter" },
    {
      family: "script",
      shows: { Condition: "condition" },
      nature: runsCode,
      onHop: TARGETS_ALL_OR_NONE,
      passes: javaFilter,
    },
  ),
  ...hopOnly(
    { XSLT: "XSL transformation" },
    {
      family: "script",
      nature: runsCode,
      passes: addsFrom("fieldname", "xslfilefield", "parameters/parameter/field"),
    },
  ),
  ...hopOnly(
    { ExecProcess: "Execute a process" },
    {
      family: "script",
      nature: RUNS_COMMANDS,
      passes: addsFrom("processfield", "argumentFields/argumentField/argumentFieldName"),
    },
  ),
  ...hopOnly(
    { SSH: "Run SSH commands" },
    {
      family: "script",
      nature: RUNS_COMMANDS,
      passes: readingIf("dynamicCommandField", ["commandfieldname"]),
    },
  ),
  ...hopOnly(
    { MultiMapping: "Multi Mapping" },
    { family: "pipeline", nature: RUNS_CHILD, child: mappingCall },
  ),
  ...hopOnly(
    { MetaInject: "ETL metadata injection" },
    {
      family: "pipeline",
      nature: (settings) => (settings.text("target_file") ? WRITES_UNKNOWN_ROWS : RUNS_CHILD),
      child: executorCall,
    },
  ),
];
