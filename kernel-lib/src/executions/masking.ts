import { member } from "../pipeline/json-file";
import {
  assignedSecrets,
  decryptPassword,
  embeddedSecrets,
  isSecretName,
  isSecretSetting,
  MIN_TELLING_LENGTH,
  replaceEmbeddedSecrets,
  secretMask,
} from "../pipeline/secret-text";
import { Variables } from "../pipeline/variables";
import { LEAF, leafText, leafXml } from "../pipeline/xml-leaves";
import type { Execution, ExecutionState } from "./documents";
import type { DataSet, ExecutionData } from "./execution-data";

const MASK = "***";
const NO_SECRET = /^\s*(y|n|yes|no|true|false|\*\*\*|Encrypted|)\s*$/i;

/** In a group of XML settings or a JSON object: the one that names a variable, and the one that gives its value. */
const NAMING = /^(name|key|variable(_?name)?)$/i;
const GIVING = /^(value|input|default(_?value)?|variable_?value)$/i;

type Setting = [name: string, text: string];

/**
 * Hides the secrets in execution documents. It remembers each one that it meets in a setting or variable,
 * and hides it in logs and rows too.
 */
export class Masker {
  private readonly secrets = new Set<string>();
  private masks?: Record<"all" | "telling", (text: string) => string>;

  /** `seed` is the one that the project encrypts its passwords with, if it has its own. */
  constructor(private readonly seed?: string) {}

  /** A reference to a variable is no secret. */
  learn(secret: string | null | undefined): void {
    if (!secret || NO_SECRET.test(secret) || Variables.isReference(secret) || this.secrets.has(secret))
      return;
    this.secrets.add(secret);
    this.masks = undefined;
    this.learn(decryptPassword(secret, this.seed));
  }

  learnVariables(variables: readonly Setting[]): void {
    for (const [name, value] of variables) this.setting(value, isSecretName(name));
  }

  /** For logs and errors. */
  text(text: string): string {
    for (const { value } of assignedSecrets(text)) this.learn(value);
    return this.current().all(text);
  }

  execution(execution: Execution): Execution {
    const { executorXml, metadataJson, filename, environmentDetails } = execution;
    const masked = (): Execution => ({
      ...execution,
      metadataJson: metadataJson && this.json(metadataJson),
      executorXml: executorXml && this.xml(executorXml),
      filename: filename && replaceEmbeddedSecrets(filename, () => MASK),
      environmentDetails: this.details(environmentDetails),
    });
    return this.untilNothingIsNew(masked);
  }

  state(state: ExecutionState): ExecutionState {
    const details = this.details(state.details);
    return { ...state, details, loggingText: state.loggingText && this.text(state.loggingText) };
  }

  data(data: ExecutionData): ExecutionData {
    return this.untilNothingIsNew(() => ({ ...data, sets: data.sets.map((set) => this.set(set)) }));
  }

  /** A secret may be spelled out before the setting that shows it to be one. */
  private untilNothingIsNew<T>(mask: () => T): T {
    const before = this.secrets.size;
    const masked = mask();
    return this.secrets.size === before ? masked : mask();
  }

  private set(set: DataSet): DataSet {
    const holdsVariables = /^variables_(before|after)$/.test(set.meta.setKey);
    const { telling } = this.current();
    const rows = set.rows.map((row) =>
      row.map((value, index) => {
        if (typeof value !== "string" || !/^(String|JSON)$/.test(set.fields[index]?.type)) return value;
        if (holdsVariables) return index === 0 ? value : this.setting(value, isSecretName(String(row[0])));
        const masked = telling(value);
        // Hop parses a JSON value as it reads it.
        return masked === value || set.fields[index].type === "String" || isJson(masked)
          ? masked
          : `"${MASK}"`;
      }),
    );
    return { ...set, rows };
  }

  private details(details: Execution["environmentDetails"]): Execution["environmentDetails"] {
    return Object.fromEntries(
      Object.entries(details).map(([name, text]) => [name, text && this.setting(text, isSecretName(name))]),
    );
  }

  private json(source: string): string {
    if (!isJson(source)) return this.text(source);
    const visit = (value: unknown, key: string, isSecret: boolean): unknown => {
      if (typeof value === "string") return this.setting(value, isSecret);
      if (typeof value !== "object" || value === null) return value;
      if (Array.isArray(value)) return value.map((item) => visit(item, key, isSecret));
      const isSecretIn = secrecyOf(Object.keys(value).map((name) => [name, String(member(value, name))]));
      return Object.fromEntries(
        Object.entries(value).map(([name, part]) => [name, visit(part, name, isSecretIn(name))]),
      );
    };
    const content: unknown = JSON.parse(source);
    const masked = JSON.stringify(visit(content, "", false));
    return masked === JSON.stringify(content) ? source : masked;
  }

  private xml(source: string): string {
    // Leaves with only space between them are siblings.
    const groups: RegExpExecArray[][] = [];
    let end = 0;
    for (const leaf of source.matchAll(LEAF)) {
      if (groups.length === 0 || !/^(\s|<[^<>]*\/>)*$/.test(source.slice(end, leaf.index))) groups.push([]);
      groups[groups.length - 1].push(leaf);
      end = leaf.index + leaf[0].length;
    }
    const replacements = groups.flatMap((leaves) => {
      const settings = leaves.map(([element, tag, , content]): Setting => [tag, leafText(element, content)]);
      const isSecret = secrecyOf(settings);
      return settings.map(([tag, text], index) => {
        const masked = this.setting(text, isSecret(tag));
        const [element, , attributes] = leaves[index];
        return masked === text ? element : leafXml(tag, attributes, masked);
      });
    });
    let next = 0;
    return source
      .replace(LEAF, () => replacements[next++])
      .replace(/<!--[^]*?-->/g, (comment) => this.text(comment));
  }

  private setting(text: string, isSecret: boolean): string {
    if (NO_SECRET.test(text) || Variables.isReference(text)) return text;
    const assigned = assignedSecrets(text).map(({ value }) => value);
    for (const secret of isSecret ? [text] : [...embeddedSecrets(text), ...assigned]) this.learn(secret);
    return isSecret ? MASK : this.current().telling(text);
  }

  private current(): Record<"all" | "telling", (text: string) => string> {
    const secrets = [...this.secrets];
    return (this.masks ??= {
      all: secretMask(secrets),
      telling: secretMask(secrets.filter(({ length }) => length >= MIN_TELLING_LENGTH)),
    });
  }
}

/** Which settings of a group are secret. */
function secrecyOf(settings: readonly Setting[]): (name: string) => boolean {
  const namesSecret = settings.some(
    ([name, text]) => NAMING.test(name) && text !== "key" && isSecretName(text),
  );
  return (name) => isSecretSetting(name) || (namesSecret && GIVING.test(name));
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
