import { UsageError } from "../../errors";
import { member } from "../../pipeline/json-file";
import { COMMON_SETTINGS, LOCATION_KINDS, pluginOf, type SettingDescription } from "../kinds";

/** A location as a form holds it: the common settings and those of its kind, unresolved. */
export interface LocationForm {
  readonly name: string;
  readonly kind: string;
  readonly values: Readonly<Record<string, string | boolean | undefined>>;
}

export function formOf(content: unknown): LocationForm {
  const [kind, plugin] = pluginOf(content);
  const valuesIn = (
    owner: unknown,
    settings: readonly SettingDescription[] = [],
  ): [string, string | boolean][] =>
    settings.map(({ key, type }) => [
      key,
      type === "flag" ? member(owner, key) === true : String(member(owner, key) ?? ""),
    ]);
  const own = LOCATION_KINDS.find(({ id }) => id === kind)?.settings;
  return {
    name: String(member(content, "name") ?? ""),
    kind,
    values: Object.fromEntries([...valuesIn(content, COMMON_SETTINGS), ...valuesIn(plugin, own)]),
  };
}

/** The content of a location's metadata file. It keeps the keys of `previous` that no form shows. */
export function metadataOf(
  { name, kind, values }: LocationForm,
  previous: object = {},
): Record<string, unknown> {
  const described = LOCATION_KINDS.find(({ id }) => id === kind);
  if (!described) throw new UsageError(`There is no kind of location "${kind}".`);
  const stored = (settings: readonly SettingDescription[]): object =>
    Object.fromEntries(settings.map(({ key, default: fallback = "" }) => [key, values[key] ?? fallback]));
  const before = member(member(previous, "executionInfoLocation"), kind) as object | undefined;
  const plugin = { ...before, pluginId: kind, pluginName: described.label, ...stored(described.settings) };
  return { ...previous, name, ...stored(COMMON_SETTINGS), executionInfoLocation: { [kind]: plugin } };
}
