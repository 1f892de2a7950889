import type { VariableScope } from "../../engine/run-result";
import type { ConfigureContext, RunContext, Variation } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { MemoryGuard } from "../../system/memory-guard";
import { type Field, isNumericType } from "../../values/field";
import type { Row } from "../../values/value";
import { type Builtin, type Builtins, taking } from "./builtin";
import { Coercions } from "./coercions";
import { dateBuiltins } from "./date-builtins";
import { readDate } from "./date-reading";
import { javaString, layoutMethods, rowMetaObject, valueMethods } from "./java-methods";
import { numberBuiltins } from "./number-builtins";
import { refusalOf } from "./refused-names";
import { heldValue, isKind, javaObject, scriptNumber, type ScriptValue, UNDEFINED } from "./script-values";
import { textBuiltins } from "./text-builtins";

/** Hop only logs or shows these. */
const silent: Builtin = () => UNDEFINED;
/** Keeps an absurd size of a row from filling the memory. */
const SPARE_VALUES = 1000;
const SCOPES = new Map<string, VariableScope>([
  ["s", "JVM"],
  ["r", "ROOT_WORKFLOW"],
  ["p", "PARENT_WORKFLOW"],
  ["g", "GP_WORKFLOW"],
]);
const LOG_METHODS = ["logBasic", "logDebug", "logDetailed", "logError", "logMinimal", "logRowlevel"];

/** Everything outside the sandbox that a script can call. None of it reaches beyond the run. */
export class ScriptHost {
  readonly as: Coercions;
  readonly functions: Builtins;
  /** By the type of a Java object. */
  readonly methods: Record<string, Builtins>;
  /** By the letters of getProcessCount: rows read, written and rejected. */
  readonly counts = { r: 0, w: 0, e: 0 };
  /** The current one. */
  row = (): Row => [];
  running?: RunContext;
  /** Set once a script has read the clock or drawn a random number. */
  variation?: Variation;
  /** Other transforms have taken their variables by the time a script sets one. */
  private readonly ownVariables = new Map<string, string>();
  private readonly calls: Map<string, Builtin>;
  private readonly guard = new MemoryGuard("the rows that the script makes of one row");

  constructor(
    private readonly context: ConfigureContext,
    private readonly layouts: Record<"input" | "output", readonly Field[]>,
  ) {
    const { environment } = context;
    const as = (this.as = new Coercions(environment));
    const { equalsIgnoreCase, ...texts } = textBuiltins(as, environment);
    this.functions = {
      ...texts,
      ...numberBuiltins(as, environment),
      ...dateBuiltins(as, environment),
      ...this.pipelineBuiltins(),
    };
    this.methods = {
      ...valueMethods(as, environment),
      ...layoutMethods(as, layouts, environment),
      Transform: this.transformMethods(),
    };
    this.calls = new Map([
      ...Object.entries(this.functions),
      ...Object.entries(this.methods).flatMap(([type, methods]) =>
        Object.entries(methods).map(([name, method]) => [`${type}.${name}`, method] as const),
      ),
      ["equalsIgnoreCase", equalsIgnoreCase],
      ["varies", (variation) => ((this.variation ??= variation as Variation), UNDEFINED)],
      [
        "inexact",
        (name) => (
          this.running?.note(
            `Math.${as.text(name)} may differ from Hop's in the last digit, which depends on the machine.`,
          ),
          false
        ),
      ],
      ["readDate", (text) => readDate(as.text(text), context.environment)],
      ["toPrimitive", (value, hint) => this.toPrimitive(value, hint)],
    ]);
  }

  readonly call = (name: string, values: ScriptValue[]): ScriptValue => {
    const builtin = this.calls.get(name);
    if (!builtin) throw refusalOf(this.as.text(values[0]));
    return builtin(...values);
  };

  /** The current row as Hop's array of Java objects. */
  javaRow(length = this.layouts.input.length): ScriptValue {
    const row = this.row();
    const { input } = this.layouts;
    const items = Array.from({ length }, (_, index) =>
      input[index] ? javaObject(row[index], input[index].type, input[index].name) : null,
    );
    return { kind: "array", items };
  }

  private toPrimitive(value: ScriptValue, hint: ScriptValue): ScriptValue {
    const held = heldValue(value);
    if (hint === "default" && held?.type === "Boolean") return held.value as boolean;
    const isNumber =
      hint !== "string" && (held ? held.type === "Boolean" || isNumericType(held.type) : false);
    return isNumber ? scriptNumber(this.as.number(value)) : this.as.text(value);
  }

  private variable(name: ScriptValue): string | undefined {
    const key = this.as.text(name);
    return this.ownVariables.get(key) ?? this.context.variables.get(key);
  }

  private resolve(value: ScriptValue): string {
    const own = (reference: string, name: string): string => this.ownVariables.get(name) ?? reference;
    return this.context.variables.resolve(this.as.text(value).replace(/\$\{([^}]*)\}/g, own));
  }

  private putRow(row: ScriptValue): ScriptValue {
    if (!isKind(row, "array")) throw new InspectorError("its argument is no row");
    const values = this.layouts.output.map((field, index) =>
      this.as.rowValue(row.items[index] ?? null, field),
    );
    this.guard.hold(values);
    this.counts.w++;
    this.running?.output.put(values);
    return UNDEFINED;
  }

  private pipelineBuiltins(): Builtins {
    const { as } = this;
    return {
      ...Object.fromEntries(["print", "println"].map((name) => [name, silent])),
      writeToLog: taking(1, 2, silent),
      Alert: () => "",
      getPipelineName: () => this.variable("Internal.Pipeline.Name") ?? "",
      getProcessCount: taking(
        1,
        1,
        (letter) => new Map(Object.entries(this.counts)).get(as.text(letter).toLowerCase()) ?? 0,
      ),
      getVariable: taking(2, 2, (name, fallback) => this.variable(name) ?? as.text(fallback)),
      getEnvironmentVar: taking(1, 1, (name) => this.variable(name) ?? ""),
      resolveVariable: taking(1, 1, (text) => this.resolve(text)),
      setVariable: taking(3, 3, (name, value, scope) => {
        const reach = SCOPES.get(as.text(scope));
        if (!reach) throw new InspectorError("the scope must be s, r, p or g");
        const set = { name: as.text(name), value: as.text(value), scope: reach };
        this.ownVariables.set(set.name, set.value);
        this.running?.result.setVariable(set);
        return UNDEFINED;
      }),
      getInputRowMeta: taking(0, 0, () => rowMetaObject("input")),
      getOutputRowMeta: taking(0, 0, () => rowMetaObject("output")),
      createRowCopy: taking(1, 1, (length) =>
        this.javaRow(Math.min(as.int(length), this.layouts.output.length + SPARE_VALUES)),
      ),
      putRow: taking(1, 1, (row) => this.putRow(row)),
    };
  }

  private transformMethods(): Builtins {
    return {
      ...Object.fromEntries(LOG_METHODS.map((name) => [name, silent])),
      getTransformName: () => javaString(this.context.transformName),
      getCopy: () => this.running?.copy ?? 0,
      getLinesRead: () => this.counts.r,
      getLinesWritten: () => this.counts.w,
      getVariable: (_, name = null, fallback = null) =>
        javaString(this.variable(name) ?? (fallback === null ? null : this.as.text(fallback))),
      resolve: (_, text = null) => (text === null ? null : javaString(this.resolve(text))),
      getInputRowMeta: () => rowMetaObject("input"),
      getOutputRowMeta: () => rowMetaObject("output"),
      putRow: (_, __, row = null) => this.putRow(row),
    };
  }
}
