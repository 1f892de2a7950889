import { z } from "zod";
import { InspectorError, Refusal } from "../errors";
import { readJsonFile } from "../pipeline/json-file";
import { isTelling, spellsSecret } from "../pipeline/secret-names";
import { assignedSecrets, embeddedSecrets, knownSecretTest, secretMask } from "../pipeline/secret-text";
import { jsonSettings } from "../pipeline/secrets";
import { EXECUTIONS_MIME_TYPE } from "../protocol/executions";
import { PICTURES_MIME_TYPE } from "../protocol/markup";
import { RESULT_MIME_TYPE } from "../protocol/result";
import { CALLS_KEY, codeDigest, type SavedCalls, savedCalls } from "./saved-calls";

const CALL = /(?<![.\w])(inspect|record|replay|lost|trace|explain)\(/;

const lines = z.union([z.string(), z.array(z.string())]).transform((text) => [text].flat().join(""));

const savedResult = z.object({
  origin: z
    .object({
      file: z.string(),
      project: z.string().optional(),
      environment: z.string().optional(),
      timeZone: z.string(),
      locale: z.string(),
      hopVersion: z.string().optional(),
      paths: z.record(z.string(), z.string()).optional(),
    })
    .optional(),
  layers: z.array(
    z.object({
      info: z.object({
        id: z.string(),
        kind: z.enum(["sample", "cache", "derived"]),
        stream: z.object({ transform: z.string() }),
      }),
    }),
  ),
});

const members = z.record(z.string(), z.unknown());

const notebook = z.object({
  cells: z.array(
    z.object({
      id: z.string().optional(),
      cell_type: z.string(),
      source: lines,
      outputs: z.array(z.looseObject({ data: members.optional(), metadata: members.optional() })).default([]),
    }),
  ),
});

export interface CodeCell extends Pick<SavedCalls, "code" | "calls" | "opened"> {
  /** From 1, among all cells. */
  readonly number: number;
  readonly id?: string;
  /** Why its calls are not known, or not for an archive, as a sentence. */
  readonly doubt?: string;
}

/** A saved notebook, as far as sharing it goes. */
export class Notebook {
  private readonly cells: z.infer<typeof notebook>["cells"];

  constructor(readonly file: string) {
    const { data } = notebook.safeParse(readJsonFile(file));
    if (!data) throw new InspectorError(`${file} is not a Jupyter notebook.`);
    this.cells = data.cells;
  }

  get results(): z.infer<typeof savedResult>[] {
    const outputs = this.cells.flatMap((cell) => cell.outputs);
    return outputs.flatMap(({ data }) => savedResult.safeParse(data?.[RESULT_MIME_TYPE]).data ?? []);
  }

  get codeCells(): CodeCell[] {
    return this.cells.flatMap(({ id, cell_type, source, outputs }, index): CodeCell[] => {
      if (cell_type !== "code") return [];
      const saved = outputs.flatMap(({ metadata }) => savedCalls.safeParse(metadata?.[CALLS_KEY]).data ?? []);
      const [calls, opened] = [saved.flatMap((part) => part.calls), saved.flatMap((part) => part.opened)];
      return [
        {
          number: index + 1,
          id,
          code: saved[0]?.code ?? codeDigest(source),
          calls,
          opened,
          doubt: doubtOf(source, outputs, saved),
        },
      ];
    });
  }

  /** The paths of pipelines and workflows that its code spells out. */
  get mentionedPipelines(): string[] {
    return this.code.flatMap((source) =>
      [...source.matchAll(/["'`]([^"'`\n]+\.(?:hpl|hwf))["'`]/g)].map((match) => match[1]),
    );
  }

  /** The caches that its code names, or that a replay in its outputs says it read. */
  get mentionedCaches(): string[] {
    const outputs = this.cells.flatMap((cell) => cell.outputs);
    const plans = outputs.flatMap(({ data }) =>
      jsonSettings((data?.[RESULT_MIME_TYPE] as { status?: unknown } | undefined)?.status),
    );
    return [...this.code, ...plans.map(([, text]) => text)].flatMap(
      (text) => text.match(/\bcache-[\da-f]{16}\b/g) ?? [],
    );
  }

  /** Stops at a known secret, or at what is written like one. The message never repeats it. */
  refuseSecrets(known: readonly string[]): void {
    const mask = secretMask(known);
    const holdsTelling = knownSecretTest(known.filter(isTelling));
    for (const [index, { source, outputs }] of this.cells.entries()) {
      const refusal = (place: string): Refusal =>
        new Refusal(
          `Cell ${index + 1} of ${this.file} has a secret ${place}, so nothing was shared. Take it out, for instance into process.env, and save the notebook.`,
        );
      const fault = secretIn(source, mask);
      if (fault) throw refusal(fault);
      // Our own outputs are masked, and pictures are not text.
      const foreign = outputs
        .filter(({ data }) => !data?.[RESULT_MIME_TYPE] && !data?.[PICTURES_MIME_TYPE])
        .flatMap((output) => jsonSettings(output));
      const texts = foreign.filter(([key]) => !/^(image\/(png|jpeg|gif)|output_type|name)$/.test(key));
      if (texts.some(([, text]) => secretIn(text, mask))) throw refusal("in its output");
      // A kernel masks only the secrets that it has met so far.
      if (jsonSettings(outputs).some(([, text]) => holdsTelling(text))) throw refusal("in its output");
    }
  }

  private get code(): string[] {
    return this.cells.filter((cell) => cell.cell_type === "code").map(({ source }) => source);
  }
}

function doubtOf(
  source: string,
  outputs: readonly { data?: object }[],
  saved: readonly SavedCalls[],
): string | undefined {
  const remedy = "Run it and save the notebook.";
  if (saved.some(({ code }) => code !== codeDigest(source))) return `It was changed after it ran. ${remedy}`;
  if (outputs.some(({ data = {} }) => EXECUTIONS_MIME_TYPE in data))
    return "The history of executions is not packed.";
  const [file] = saved.flatMap(({ files }) => files);
  if (file) return `It reads ${file}, which is not packed. Give it record(${JSON.stringify(file)}) instead.`;
  if (/(?<![.\w])table(<.*?>)?\(/.test(source.replace(/^\s*\/\/.*/gm, "")))
    return "It reads a database's table, which is not packed. Record a Table input to share its rows.";
  const isUnknown = saved.length === 0 && CALL.test(source.replace(/^\s*\/\/.*/gm, ""));
  return isUnknown ? `The notebook does not say what its calls read. ${remedy}` : undefined;
}

function secretIn(text: string, mask: (text: string) => string): string | undefined {
  const assigned = assignedSecrets(text).find(({ value }) => spellsSecret(value));
  if (assigned) return `in the value of ${assigned.name}`;
  if (embeddedSecrets(text).some(spellsSecret)) return "in an address, a header or an Encrypted value";
  return mask(text) === text ? undefined : "of one of its pipelines";
}
