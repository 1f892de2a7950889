import { unlessFaulty } from "../../../errors";
import { type Comparison, compileCondition, type Condition } from "../../../transforms/flow/condition";
import { filterRoutes, readFilter } from "../../../transforms/flow/filter-rows";
import { caseFinder, readSwitch } from "../../../transforms/flow/switch-case";
import { findPeer } from "../../../transforms/options/settings";
import type { Field, ValueEnvironment } from "../../../values/field";
import { requireField } from "../../../values/fields";
import type { Row } from "../../../values/value";
import { type PassageReader, type Reason, unchanged, type Visit } from "../passage";
import { listed, quoted, type ValueWords } from "../words";

export const filter: PassageReader = (step) => {
  const { name, settings, context, flow, inputFields } = step;
  const { graph } = flow.topology.pipeline;
  const options = readFilter(settings, context.variables);
  const routes = filterRoutes(options, { transforms: graph.order, successors: graph.successors(name) });
  const judge = judgeOf(options.condition, inputFields, context.environment, flow.words);

  function explain({ row, exit }: Visit): Reason | undefined {
    const { holds, causes } = judge(row);
    if ((holds ? routes.onTrue : routes.onFalse) !== (exit ? exit.id.peer : null)) return undefined;
    const target = holds ? options.trueTarget : options.falseTarget;
    const deadEnd = target ? ` No enabled hop leads to its target ${quoted(target)}.` : "";
    const untargeted = holds && !target ? " It has no target for such rows." : "";
    return {
      text: `The condition is ${holds}: ${listed(causes.map(({ text }) => text))}.${exit ? "" : deadEnd + untargeted}`,
      fields: causes.flatMap(({ fields = [] }) => fields),
    };
  }
  return [{ ...unchanged(step), explainer: { explain } }];
};

interface Verdict {
  readonly holds: boolean;
  /** The comparisons that decided. */
  readonly causes: readonly Reason[];
}

function judgeOf(
  condition: Condition,
  fields: readonly Field[],
  env: ValueEnvironment,
  words: ValueWords,
): (row: Row) => Verdict {
  const test = compileCondition(condition, fields, env);
  if (!("terms" in condition)) {
    const describe = comparisonDescriber(condition, fields, words);
    return (row) => {
      const holds = test(row);
      return { holds, causes: [describe(row, holds !== condition.negated)] };
    };
  }
  const terms = condition.terms
    .filter(({ operator }, index) => index === 0 || operator)
    .map((term) => ({ operator: term.operator ?? "", judge: judgeOf(term, fields, env, words) }));
  return (row) => {
    let { holds, causes } = terms[0].judge(row);
    for (const { operator, judge } of terms.slice(1)) {
      const decisive = operator === "XOR" ? undefined : operator.startsWith("OR");
      // The filter stops at a term that decides, so a later one may fail on this row.
      const term = holds === decisive ? unlessFaulty(() => judge(row)) : judge(row);
      if (!term) continue;
      const value = term.holds !== operator.endsWith("NOT");
      if (decisive === undefined || value === holds) causes = [...causes, ...term.causes];
      else if (value === decisive) causes = term.causes;
      holds = decisive === undefined ? holds !== value : holds === decisive ? holds : value;
    }
    return { holds: test(row), causes };
  };
}

function comparisonDescriber(
  { left, right, function: operator }: Comparison,
  fields: readonly Field[],
  words: ValueWords,
): (row: Row, holds: boolean) => Reason {
  if (operator === "TRUE") return () => ({ text: "it is a constant" });
  if (left === undefined) return () => ({ text: "a comparison names no field" });
  const operand = operator.endsWith("NULL") ? undefined : right;
  const positions = [left, ...(typeof operand === "string" ? [operand] : [])].map((name) =>
    requireField(fields, name),
  );
  const constant = typeof operand === "object" ? operand : undefined;
  const constantText = constant?.field.type === "String" ? words.of(constant.text) : constant?.text;
  const parts = [left, operator, ...(operand ? [constant ? (constantText ?? "null").trim() : operand] : [])];
  const names = positions.map((position) => fields[position].name);
  return (row, holds) => ({
    text: `${parts.join(" ")} ${holds ? "holds" : "fails"} for ${words.at(fields, positions, row)}`,
    fields: names,
  });
}

export const switchCase: PassageReader = (step) => {
  const { name, settings, context, flow, inputFields } = step;
  const { environment } = context;
  const successors = flow.topology.pipeline.graph.successors(name);
  const options = readSwitch(settings);
  const caseOf = caseFinder(options, { inputFields, successors }, environment);
  const fallback = findPeer(successors, options.defaultTarget);
  const position = requireField(inputFields, options.field.name);
  const valueOf = (row: Row): string => flow.words.at(inputFields, [position], row);

  function explain({ row, exit }: Visit): Reason | undefined {
    const [targets, peer] = [caseOf(row), exit?.id.peer];
    if (targets ? peer === undefined || !targets.has(peer) : peer !== fallback) return undefined;
    const unmatched = peer ? "so it takes the default" : "and no enabled hop leads to a default target";
    return {
      text: targets ? `A case matches ${valueOf(row)}.` : `No case matches ${valueOf(row)}, ${unmatched}.`,
      fields: [inputFields[position].name],
    };
  }
  return [
    {
      ...unchanged(step),
      repeats: true,
      explainer: { explain },
      multiplies: (row) =>
        `The case of ${valueOf(row)} has the targets ${listed([...(caseOf(row) ?? [])].map(quoted))}.`,
    },
  ];
};
