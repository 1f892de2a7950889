import { member } from "../../pipeline/json-file";
import type { FormKind, FormSetting } from "../../protocol/executions-panel";
import {
  DEFAULT_EXAMPLE_COUNT,
  DEFAULT_SAMPLE_SIZE,
  LIMITS,
  PROFILING_FLAGS,
  SAMPLERS,
  samplersIn,
} from "../sampling/profile";

type Values = Record<string, string | boolean>;

const OWN_SETTINGS: FormSetting[] = [
  { key: "description", label: "Description", type: "text" },
  ...LIMITS.map(({ key, label }): FormSetting => ({
    key,
    label,
    type: "number",
    help: "Empty means no limit.",
  })),
];

/** A sampler's settings have the key "<plugin id>.<key>" in a form. */
const SAMPLER_SETTINGS = Object.values(SAMPLERS).map(({ id, label }) => {
  const isProfiling = id === SAMPLERS.profiling.id;
  const size = String(isProfiling ? DEFAULT_EXAMPLE_COUNT : DEFAULT_SAMPLE_SIZE);
  const flags = PROFILING_FLAGS.map(({ key, label }): FormSetting => ({
    key,
    label,
    type: "flag",
    default: true,
  }));
  const settings: FormSetting[] = [
    { key: "sampleSize", label: "Sample size", type: "number", default: size, required: true },
    ...(isProfiling ? flags : []),
  ];
  return { id, label, settings };
});

export const PROFILE_KIND: FormKind = {
  id: "profile",
  label: "Execution data profile",
  settings: [
    OWN_SETTINGS[0],
    ...SAMPLER_SETTINGS.flatMap(({ id, label, settings }): FormSetting[] => [
      { key: id, label, type: "flag", default: id === SAMPLERS.first.id },
      ...settings.map((setting) => ({ ...setting, key: `${id}.${setting.key}`, needs: id })),
    ]),
    ...OWN_SETTINGS.slice(1),
  ],
};

export function profileValues(content: unknown): Values {
  const samplers = samplersIn(content);
  const values: Values = {};
  for (const { key } of OWN_SETTINGS) values[key] = String(member(content, key) ?? "");
  for (const { id, settings } of SAMPLER_SETTINGS) {
    values[id] = samplers.has(id);
    for (const { key, type, default: fallback } of samplers.has(id) ? settings : []) {
      const value = member(samplers.get(id), key);
      values[`${id}.${key}`] = type === "flag" ? value === true : String(value ?? fallback);
    }
  }
  return values;
}

/** The content of the metadata file. It keeps the keys and samplers of `previous` that the form does not show. */
export function profileContent(name: string, values: Values, previous: object = {}): Record<string, unknown> {
  const samplers = samplersIn(previous);
  for (const { id, settings } of SAMPLER_SETTINGS) {
    const own = settings.map(({ key, default: fallback }) => [key, values[`${id}.${key}`] ?? fallback]);
    if (values[id] === true)
      samplers.set(id, { ...(samplers.get(id) as object), ...Object.fromEntries(own) });
    else samplers.delete(id);
  }
  const own = OWN_SETTINGS.filter(({ key }) => values[key] || key in previous).map(({ key }) => [
    key,
    values[key] ?? "",
  ]);
  return {
    ...previous,
    name,
    ...Object.fromEntries(own),
    sampler: [...samplers].map(([id, settings]) => ({ [id]: settings })),
  };
}
