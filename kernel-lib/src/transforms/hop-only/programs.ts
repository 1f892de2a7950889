import { mayWriteSince } from "../../engine/nature";
import { unchanged } from "../../engine/passage";
import type { Passage } from "../../engine/passing";
import type { StepFacts, Transform } from "../../engine/transform";
import { type Field, requireField } from "../../values/field";
import { mappingCall, RUNS_CHILD } from "../flow/simple-mapping";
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
  ...hopOnly("RuleAccumulator RuleExecutor SuperScript UserDefinedJavaClass", { nature: runsCode }),
  ...hopOnly("Janino", { nature: runsCode, passes: javaExpressions }),
  ...hopOnly("JavaFilter", { nature: runsCode, onHop: TARGETS_ALL_OR_NONE, passes: javaFilter }),
  ...hopOnly("XSLT", {
    nature: runsCode,
    passes: addsFrom("fieldname", "xslfilefield", "parameters/parameter/field"),
  }),
  ...hopOnly("ExecProcess", {
    nature: RUNS_COMMANDS,
    passes: addsFrom("processfield", "argumentFields/argumentField/argumentFieldName"),
  }),
  ...hopOnly("SSH", { nature: RUNS_COMMANDS }),
  ...hopOnly("MultiMapping", { nature: RUNS_CHILD, child: mappingCall }),
  ...hopOnly("MetaInject", {
    nature: (settings) => (settings.text("target_file") ? WRITES_UNKNOWN_ROWS : RUNS_CHILD),
    child: executorCall,
  }),
];
