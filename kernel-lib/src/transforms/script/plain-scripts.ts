// A plain script only computes, and runs several times as fast in Node's own engine as in QuickJS. A context of
// that engine is no barrier, so the lists below are: a plain script cannot name or reach anything that makes code.
import { constants, createContext, runInContext, Script } from "node:vm";
import type { AnyNode } from "acorn";
import { attempt } from "../../errors";
import { errorCode } from "../../system/file-errors";
import { GUEST_SOURCE } from "./guest";
import type { Interpreter, Limits, Outside } from "./interpreter";

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** No loop, function, object, `this`, `new` or `try`. */
const SYNTAX =
  words(`Program EmptyStatement BlockStatement ExpressionStatement IfStatement SwitchStatement SwitchCase
  BreakStatement VariableDeclaration BinaryExpression LogicalExpression ConditionalExpression
  SequenceExpression CallExpression`);
const GLOBALS = words("Math String Number Boolean parseInt parseFloat isNaN isFinite undefined NaN Infinity");
const MEMBERS =
  words(`length charAt charCodeAt indexOf lastIndexOf substring substr slice toUpperCase toLowerCase trim
  replace split match search test concat startsWith endsWith includes join equals equalsIgnoreCase toFixed toString
  abs floor ceil round trunc sign min max sqrt pow exp log sin cos tan asin acos atan atan2 random PI E
  getTime getYear getMonth getDate getDay getHours getMinutes getSeconds`);

const newContext = (): object =>
  createContext(constants.DONT_CONTEXTIFY, { codeGeneration: { wasm: false } });
let untouchedGlobal: object | undefined;

/** A script's variable is a property of the global object, so one with a built-in name starts as that built-in. */
function isOwnName(name: string): boolean {
  return (
    !(name in (untouchedGlobal ??= runInContext("this", newContext()) as object)) &&
    name !== "arguments" &&
    name !== "LoadScriptFromTab"
  );
}

function isPlainNode(node: AnyNode): boolean {
  const isVariable = (target: AnyNode): boolean => target.type === "Identifier" && isOwnName(target.name);
  switch (node.type) {
    case "Identifier":
      return isOwnName(node.name) || GLOBALS.has(node.name);
    case "Literal":
      return node.bigint === undefined;
    case "VariableDeclarator":
      return isVariable(node.id);
    case "AssignmentExpression":
      return isVariable(node.left);
    case "UpdateExpression":
      return isVariable(node.argument);
    case "UnaryExpression":
      return node.operator !== "delete";
    case "MemberExpression": {
      const { computed, property } = node;
      if (computed) return property.type === "Literal" && typeof property.value === "number";
      return property.type === "Identifier" && MEMBERS.has(property.name);
    }
    default:
      return SYNTAX.has(node.type);
  }
}

/** For the very texts that will be evaluated. */
export async function arePlain(sources: readonly string[]): Promise<boolean> {
  const [{ parse }, { full }] = await Promise.all([import("acorn"), import("acorn-walk")]);
  return sources.every((source) => {
    const program = attempt(() => parse(source, { ecmaVersion: 2021 }));
    // Where such a comment ends depends on the text around the script.
    let isPlain = program !== undefined && !/<!--|-->/.test(source);
    if (program) full(program, (node) => (isPlain &&= isPlainNode(node)));
    return isPlain;
  });
}

/** Only for plain scripts. */
export function startPlainly({ answer, mustStop }: Outside, { seconds }: Limits): Interpreter {
  type Dispatch = (command: string, json: string) => string;
  const guest = runInContext(GUEST_SOURCE, newContext(), "guest") as (
    host: Outside["answer"],
    takesObjects: true,
  ) => Dispatch;
  const dispatch = guest(answer, true);
  // Only a script of its own can have a time limit, which a regular expression may need.
  const [call, caller] = [new Script("work()"), createContext({})];
  return {
    exchange(command, json) {
      caller.work = () => dispatch(command, json);
      try {
        return {
          text: call.runInContext(caller, { timeout: 1000 * seconds + 10, displayErrors: false }) as string,
        };
      } catch (thrown) {
        if (errorCode(thrown) === "ERR_SCRIPT_EXECUTION_TIMEOUT" && mustStop()) throw thrown;
        return { thrown };
      }
    },
  };
}
