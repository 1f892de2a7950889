import type { Node } from "libpg-query";
import { literal, quoted } from "./sql";
import { constantOf, namesIn, wordsOf } from "./statement";

/** The copy has neither the server's roles nor its disks, and is slower. */
const ONLY_ON_SERVER =
  /^(role|session_authorization|\w*(timeout|tablespaces?|transaction\w*|libraries)|client_encoding)$/;
/** Only a writer needs it, and a user who may only read cannot set it. */
const ONLY_IN_COPY = "session_replication_role";

export interface Change {
  /** Empty for RESET ALL. */
  readonly name: string;
  /** Absent for a return to the default. */
  readonly sql?: string;
  readonly isLocal: boolean;
}

/** What a SET, a RESET or a plain call of `set_config` does. */
export function changeOf(node: Node, sql: string): Change | undefined {
  if ("VariableSetStmt" in node) {
    const { name = "", kind, is_local: isLocal = false } = node.VariableSetStmt;
    const isTransaction = kind === "VAR_SET_MULTI";
    return {
      name: isTransaction ? "transaction" : name.toLowerCase(),
      sql: kind === "VAR_SET_VALUE" ? sql : undefined,
      isLocal,
    };
  }
  const [target] = "SelectStmt" in node ? (node.SelectStmt.targetList ?? []) : [];
  const call = target && "ResTarget" in target ? target.ResTarget.val : undefined;
  if (!call || !("FuncCall" in call) || wordsOf(call.FuncCall.funcname).at(-1) !== "set_config")
    return undefined;
  const [name, value] = (call.FuncCall.args ?? []).map(constantOf);
  const scope = call.FuncCall.args?.[2];
  if (name === undefined || value === undefined) return undefined;
  const isLocal = scope !== undefined && "A_Const" in scope && scope.A_Const.boolval?.boolval === true;
  const text = name === "search_path" ? namesIn(value).map(literal).join() || "''" : literal(value);
  return { name: name.toLowerCase(), sql: `SET ${name.split(".").map(quoted).join(".")} = ${text}`, isLocal };
}

/** The SET statements that hold for a session. */
export class Settings {
  private readonly lasting = new Map<string, string>();
  private readonly local = new Map<string, string>();

  apply({ name, sql, isLocal }: Change): void {
    const layers = isLocal ? [this.local] : [this.lasting, this.local];
    for (const layer of layers) {
      if (name === "") layer.clear();
      else layer.delete(name);
    }
    if (sql) layers[0].set(name, sql.replace(/^(\s*set\s+)local\b/i, "$1"));
  }

  /** Says whether that changes any. */
  endTransaction(): boolean {
    const { size } = this.local;
    this.local.clear();
    return size > 0;
  }

  get forServer(): string[] {
    return this.statements((name) => name !== ONLY_IN_COPY);
  }

  /** Without the search path, which the server works out. */
  get forCopy(): string[] {
    return this.statements((name) => name !== "search_path" && !ONLY_ON_SERVER.test(name));
  }

  private statements(isWanted: (name: string) => boolean): string[] {
    return [...new Map([...this.lasting, ...this.local])].flatMap(([name, sql]) =>
      isWanted(name) ? sql : [],
    );
  }
}
