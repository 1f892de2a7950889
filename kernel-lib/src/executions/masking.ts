import { mapValues } from "../collections";
import { isSecretName, isTelling, spellsSecret } from "../pipeline/secret-names";
import { secretPlaces } from "../pipeline/secret-places";
import { assignedSecrets, decryptPassword, embeddedSecrets, secretMask } from "../pipeline/secret-text";
import type { XmlElement } from "../pipeline/xml";
import { editJson, editXml, jsonTree } from "../pipeline/xml-leaves";
import { isJson } from "../values/json-reader";
import type { Execution, ExecutionState } from "./documents";
import type { DataSet, ExecutionData } from "./execution-data";

const MASK = "***";

type Setting = [name: string, text: string];

/**
 * Hides the secrets in execution documents. It remembers each one that it meets in a setting or variable,
 * and hides it in logs too, and in rows unless it is also ordinary data.
 */
export class Masker {
  /** Each with whether it is hidden in settings and rows. */
  private readonly secrets = new Map<string, boolean>();
  private readonly variables: Setting[] = [];
  private readonly secretVariables = new Set<string>();
  private masks?: Record<"all" | "telling", (text: string) => string>;

  /** `seed` is the one that the project encrypts its passwords with, if it has its own. */
  constructor(private readonly seed?: string) {}

  /** A reference to a variable is no secret. */
  learn(secret: string | null | undefined, isInRows = isTelling(secret ?? "")): void {
    if (!secret || !spellsSecret(secret) || this.secrets.get(secret) || this.secrets.get(secret) === isInRows)
      return;
    this.secrets.set(secret, isInRows);
    this.masks = undefined;
    this.learn(decryptPassword(secret, this.seed));
  }

  learnVariables(variables: readonly Setting[]): void {
    this.variables.push(...variables);
    for (const [name, value] of variables) this.variable(name, value);
  }

  /** For logs and errors. */
  text(text: string): string {
    for (const { value } of assignedSecrets(text)) this.learn(value);
    return this.current().all(text);
  }

  execution(execution: Execution): Execution {
    const { executorXml, metadataJson, filename, environmentDetails } = execution;
    const metadata: unknown = metadataJson && isJson(metadataJson) ? JSON.parse(metadataJson) : undefined;
    const editor = (root: XmlElement): ((leaf: XmlElement) => string) => {
      const { variables, secretVariables: known, seed } = this;
      const found = secretPlaces({ documents: [root, jsonTree(metadata)], variables, known, seed });
      for (const name of found.secretVariables) known.add(name);
      for (const secret of found.allValues) this.learn(secret, found.values.includes(secret));
      return (leaf) => (found.leaves.has(leaf) ? MASK : this.current().telling(leaf.content));
    };
    const json = (source: string): string => {
      if (metadata === undefined) return this.text(source);
      const masked = JSON.stringify(editJson(metadata, editor));
      return masked === JSON.stringify(metadata) ? source : masked;
    };
    return this.untilNothingIsNew(() => ({
      ...execution,
      executorXml: executorXml && editXml(executorXml, editor),
      metadataJson: metadataJson && json(metadataJson),
      filename: filename && secretMask([])(filename),
      environmentDetails: this.details(environmentDetails),
    }));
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
        if (holdsVariables) return index === 0 ? value : this.variable(String(row[0]), value);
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
    return mapValues(details, (text, name) => text && this.variable(name, text));
  }

  private variable(name: string, text: string): string {
    if (!spellsSecret(text)) return text;
    const isSecret = this.secretVariables.has(name) || isSecretName(name, text);
    for (const secret of isSecret ? [text] : embeddedSecrets(text)) this.learn(secret);
    return isSecret ? MASK : this.current().telling(text);
  }

  private current(): Record<"all" | "telling", (text: string) => string> {
    const secrets = [...this.secrets.keys()];
    return (this.masks ??= {
      all: secretMask(secrets),
      telling: secretMask(secrets.filter((secret) => this.secrets.get(secret))),
    });
  }
}
