import { FatalError, InspectorError, Refusal, withContext } from "../../../errors";
import { javaRegex } from "../../../formats/java-regex";
import type { XmlElement } from "../../../pipeline/xml";
import { instantParser } from "../../../values/dates/date-text";
import { parseJavaDouble } from "../../../values/java-numbers";
import { isTrueText, trimControls } from "../../../values/text";
import type { Action, ActionContext, ResultPart } from "../../action";
import { type ActionResult, textAt } from "../../result";

type Test = (value: string) => boolean;

const TAKEN: Readonly<Record<string, ResultPart[]>> = {
  field: ["rows"],
  resultfiles: ["files"],
  logtext: ["log"],
};
const FORCED_TYPES: Readonly<Record<string, string>> = { resultfiles: "number", logtext: "string" };

export const simpleEvaluation: Action = {
  ids: ["SIMPLE_EVAL"],
  label: "Simple evaluation",
  family: "filter",
  nature: "pure",
  configure(settings, context) {
    const source = settings.text("valuetype") ?? "field";
    const holds = testOf(FORCED_TYPES[source] ?? settings.text("fieldtype") ?? "string", settings, context);
    return {
      effects: { takes: TAKEN[source] },
      run(result) {
        if (source !== "variable") return result.end(holds(valueInResult(source, result, settings, context)));
        const name = settings.text("variablename");
        if (!name) throw new InspectorError('The setting "Variable name" is empty.');
        const bare = name.trim().replace(/^(\$\{|%%|\$\[)|([}\]]|%%)$/g, "");
        if (settings.flag("successwhenvarset")) return result.end(context.variables.get(bare) !== undefined);
        // An unset variable is compared as it is written.
        result.end(
          holds(context.variables.resolveKnown(/\$[{[]|%%|[}\]]/.test(name) ? name : `\${${name}}`)),
        );
      },
    };
  },
};

function valueInResult(
  source: string,
  result: ActionResult,
  settings: XmlElement,
  context: ActionContext,
): string {
  if (source === "resultfiles") return String(result.files.length);
  if (source === "logtext") return result.logText ?? "";
  if (result.rows.length === 0) throw new InspectorError("The result has no row to evaluate.");
  const field = context.variables.resolve(settings.text("fieldname") ?? "");
  return textAt(result.rows[0], field, context.environment) ?? "";
}

function testOf(type: string, settings: XmlElement, { variables, environment }: ActionContext): Test {
  const setting = (tag: string): string => variables.resolveKnown(settings.text(tag) ?? "");
  const other = setting("comparevalue");
  if (type === "boolean") {
    return (value) => {
      if (!value) throw new InspectorError("An empty text is no Boolean.");
      return isTrueText(value) === (settings.text("successbooleancondition") !== "false");
    };
  }
  if (type !== "number" && type !== "datetime") return textTest(settings.text("successcondition"), other);

  const mask = setting("mask");
  if (type === "datetime" && !mask) throw new Refusal('A date without a "Mask" is not supported.');
  const read =
    type === "number"
      ? readNumber
      : instantParser(mask, { name: "", type: "Date", lenientDates: true }, environment);
  const parse = (text: string): number => withContext(`"${text}"`, () => read(text));
  // Of a list of dates Hop reads only the first.
  const isListed = (value: number): boolean =>
    (type === "number" ? itemsOf(other) : [other]).some((item) => parse(item) === value);
  const comparisons: Record<string, (value: number) => boolean> = {
    equal: (value) => value === parse(other),
    different: (value) => value !== parse(other),
    smaller: (value) => value < parse(other),
    smallequal: (value) => value <= parse(other),
    greater: (value) => value > parse(other),
    greaterequal: (value) => value >= parse(other),
    between(value) {
      const [min, max] = ["minvalue", "maxvalue"].map(setting).map(parse);
      if (min >= max) throw new InspectorError("The minimum is not below the maximum.");
      return value >= min && value <= max;
    },
    inlist: isListed,
    notinlist: (value) => !isListed(value),
  };
  const compare = comparisons[settings.text("successnumbercondition") ?? ""] ?? comparisons.equal;
  return (value) => compare(parse(value));
}

function readNumber(text: string): number {
  const number = parseJavaDouble(text);
  if (number === undefined) throw new InspectorError("This is no number.");
  return number;
}

/** Java drops the empty items at the end. */
function itemsOf(list: string): string[] {
  return list === "" ? [""] : /^,+$/.test(list) ? [] : list.replace(/,+$/, "").split(",");
}

function textTest(condition: string | undefined, other: string): Test {
  const isListed: Test = (value) => itemsOf(other).map(trimControls).includes(value);
  const tests: Record<string, Test> = {
    different: (value) => value !== other,
    contains: (value) => value.includes(other),
    notcontains: (value) => !value.includes(other),
    startswith: (value) => value.startsWith(other),
    notstatwith: (value) => !value.startsWith(other),
    endswith: (value) => value.endsWith(other),
    notendwith: (value) => !value.endsWith(other),
    inlist: isListed,
    notinlist: (value) => !isListed(value),
  };
  if (condition !== "regexp") return tests[condition ?? ""] ?? ((value) => value === other);
  try {
    const pattern = javaRegex(other, { whole: true });
    return (value) => pattern.test(value);
  } catch (error) {
    throw error instanceof InspectorError && !(error instanceof Refusal)
      ? new FatalError(error.message)
      : error;
  }
}
