import type { AnyNode, Pattern, Program, VariableDeclaration } from "acorn";
import { messageOf, Refusal, succeeds } from "../../errors";
import { hopDoes, type HopRelease } from "../../values/releases";

/** What a script's text shows. */
export interface ScriptSource {
  /** With its outermost `let` and `const` as `var`, since Hop keeps those in the scope too. */
  readonly source: string;
  /** With those declarations as assignments, so that as the body of a function it still sets the scope's variables. */
  readonly body: string;
  /** The outermost declarations. */
  readonly variables: string[];
  readonly functions: string[];
  readonly constants: string[];
  /** Every name that it declares or assigns, at any depth. */
  readonly declared: Set<string>;
  /** Every name that it reads. */
  readonly referenced: Set<string>;
  /** Each `object.member`, with an empty object where that is no plain name. */
  readonly members: (readonly [object: string, member: string])[];
}

/** Syntax that QuickJS runs and Hop's engine does not. */
const FOREIGN_SYNTAX: Record<string, string> = {
  ClassDeclaration: "a class",
  ClassExpression: "a class",
  ImportExpression: "import",
  AwaitExpression: "await",
};

export async function readScript(name: string, text: string, release: HopRelease): Promise<ScriptSource> {
  const [{ parse }, { fullAncestor }] = await Promise.all([import("acorn"), import("acorn-walk")]);
  let program: Program;
  try {
    program = parse(text, { ecmaVersion: 2021 });
  } catch (error) {
    throw new Refusal(
      `The script "${name}" is no standard JavaScript: ${messageOf(error)}. Extensions such as "for each" and XML literals are not supported.`,
    );
  }
  const found = {
    source: text,
    variables: [] as string[],
    functions: [] as string[],
    constants: [] as string[],
    declared: new Set<string>(),
    referenced: new Set<string>(),
    members: [] as [string, string][],
  };
  const outermost: { node: VariableDeclaration; parent: AnyNode }[] = [];
  const refuse = (what: string): never => {
    throw new Refusal(`The script "${name}" uses ${what}, which is not supported.`);
  };
  const isOld = succeeds(() => parse(text.replace(/\bconst\b/g, "var"), { ecmaVersion: 5 }));
  if (!isOld && hopDoes(release, "oldScripts")) refuse("syntax after ES5 with this release of Hop");
  const declare = (node: VariableDeclaration, ancestors: readonly AnyNode[]): void => {
    const names = node.declarations.flatMap(({ id }) => namesIn(id));
    for (const declared of names) found.declared.add(declared);
    const enclosing = ancestors.slice(ancestors.findLastIndex(isFunction) + 1);
    // Hop's engine sets such a constant once, and keeps that value in later turns.
    if (node.kind === "const" && enclosing.some(({ type }) => /^(For|While|DoWhile)/.test(type)))
      refuse(`const inside a loop ("${names[0]}")`);
    const isOutermost = node.kind === "let" ? ancestors.length === 2 : !ancestors.some(isFunction);
    if (!isOutermost) return;
    outermost.push({ node, parent: ancestors[ancestors.length - 2] });
    found.variables.push(...names);
    if (node.kind === "const") found.constants.push(...names);
    const { source } = found;
    found.source =
      source.slice(0, node.start) +
      "var".padEnd(node.kind.length) +
      source.slice(node.start + node.kind.length);
  };

  fullAncestor(program, (node, _, ancestors) => {
    if (node.type in FOREIGN_SYNTAX) refuse(FOREIGN_SYNTAX[node.type]);
    if (node.type === "Identifier") found.referenced.add(node.name);
    if (node.type === "VariableDeclaration") declare(node, ancestors);
    if (node.type === "AssignmentExpression")
      for (const assigned of namesIn(node.left)) found.declared.add(assigned);
    if (node.type === "MemberExpression" && !node.computed && node.property.type === "Identifier")
      found.members.push([node.object.type === "Identifier" ? node.object.name : "", node.property.name]);
    if (!isFunction(node)) return;
    if (node.async) refuse("an async function");
    for (const declared of [...node.params, ...(node.id ? [node.id] : [])].flatMap(namesIn))
      found.declared.add(declared);
    if (node.type === "FunctionDeclaration" && node.id && ancestors.length === 2)
      found.functions.push(node.id.name);
  });
  return { ...found, body: outermost.reduceRight(asAssignments, text) };
}

function asAssignments(
  text: string,
  { node, parent }: { node: VariableDeclaration; parent: AnyNode },
): string {
  const list = text.slice(node.start + node.kind.length, node.end);
  const isInHead = /^For/.test(parent.type) && "body" in parent && parent.body !== node;
  // The 0 keeps a pattern from being taken for a block.
  const statement = isInHead ? list : `0,${list.replace(/;?$/, ";")}`;
  return text.slice(0, node.start) + statement + text.slice(node.end);
}

function isFunction(node: AnyNode): node is Extract<AnyNode, { params: Pattern[] }> {
  return "params" in node;
}

function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "AssignmentPattern":
      return namesIn(pattern.left);
    case "RestElement":
      return namesIn(pattern.argument);
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "ObjectPattern":
      return pattern.properties.flatMap((property) =>
        namesIn(property.type === "Property" ? property.value : property),
      );
    default:
      return [];
  }
}
