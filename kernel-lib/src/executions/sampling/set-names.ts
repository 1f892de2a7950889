/** The keys and descriptions by which Hop finds and shows a transform's sets of rows. */
import { newSetMeta, type SetMeta } from "../documents";
import { SAMPLE_MODES, type SampleMode } from "./profile";

export const FIGURES = {
  nulls: { key: "NrNulls", label: "Nulls" },
  nonNulls: { key: "NrNonNulls", label: "Non-nulls" },
  minima: { key: "MinValue", label: "Minimum" },
  maxima: { key: "MaxValue", label: "Maximum" },
  minLength: { key: "MinLength", label: "Minimum length" },
  maxLength: { key: "MaxLength", label: "Maximum length" },
} as const;
export type Figure = keyof typeof FIGURES;
export const FIGURE_NAMES = Object.keys(FIGURES) as Figure[];

const MODE_WORDS = { first: "First", last: "Last", random: "Random" } as const;

/** One copy of a transform. */
export interface SetOwner {
  readonly name: string;
  readonly copyNr: string;
  readonly logChannelId: string;
}

export type SetRole =
  { kind: SampleMode | "other" } | { kind: "value" | "samples"; figure: Figure; field: string };

export function sampleMeta(owner: SetOwner, mode: SampleMode): SetMeta {
  const [word, copy] = [MODE_WORDS[mode], `${owner.name}.${owner.copyNr}`];
  return newSetMeta({ ...owner, setKey: `${word}Output/${copy}`, description: `${word} rows of ${copy}` });
}

export function figureMeta(
  owner: SetOwner,
  figure: Figure,
  part: "value" | "samples",
  field: string,
): SetMeta {
  const [{ key, label }, copy] = [FIGURES[figure], `${owner.name}.${owner.copyNr}`];
  return newSetMeta({
    ...owner,
    setKey: `${copy}: ${key}-${part}-${field}`,
    fieldName: field,
    sampleDescription: label,
    description: part === "value" ? `${label} : ${field}` : `${copy}: ${label} of ${field} sample rows`,
  });
}

/** By the key, since descriptions are in the language of whoever ran Hop. */
export function roleOf({ setKey, name, copyNr, fieldName: field }: SetMeta): SetRole {
  const copy = `${name}.${copyNr}`;
  const mode = SAMPLE_MODES.find((candidate) => setKey === `${MODE_WORDS[candidate]}Output/${copy}`);
  if (mode) return { kind: mode };
  for (const figure of FIGURE_NAMES) {
    for (const kind of ["value", "samples"] as const)
      if (field && setKey === `${copy}: ${FIGURES[figure].key}-${kind}-${field}`)
        return { kind, figure, field };
  }
  return { kind: "other" };
}
