import { z } from "zod";
import { InspectorError, withContext } from "../../../errors";
import { parseJson } from "../../../formats/geojson/raw-json";
import type { Variables } from "../../../pipeline/variables";
import type { XmlElement } from "../../../pipeline/xml";
import { type Mapping, MAPPED_TYPES } from "./mappings";

const PROFILES = ["AUTO", "RFC7946", "LEGACY2008", "JSONFG10"] as const;
export type Profile = (typeof PROFILES)[number];

/** How a Feature lies in a row. */
export interface FeatureOptions {
  readonly profile: Profile;
  readonly geometryField: string;
  readonly fallbackField: string;
  readonly propertiesField: string;
  readonly idField: string;
  readonly contextField: string;
  readonly dropZ: boolean;
  readonly dropM: boolean;
  readonly emptyToNull: boolean;
  readonly mappings: readonly Mapping[];
}

const MAPPINGS = z.array(
  z.strictObject({
    pointer: z.string().regex(/^\/([^~]|~[01])*$/),
    field: z.string().min(1),
    type: z.enum(Object.keys(MAPPED_TYPES) as Mapping["type"][]),
    writeNull: z.boolean().optional(),
  }),
);

/** For the Vector Reader and Writer. */
export function fileOptions(
  settings: XmlElement,
  variables: Variables,
  geometryField: string,
  profile: Profile,
): FeatureOptions {
  const keyOf = (name: string): string => `geoJson${name === "mappingsJson" ? "Mappings" : name}`;
  return { ...readOptions(settings, variables, keyOf, profile), geometryField };
}

/** For the Feature Decoder and Encoder. */
export function rowOptions(settings: XmlElement, variables: Variables): FeatureOptions {
  return readOptions(settings, variables, String, "AUTO");
}

function readOptions(
  settings: XmlElement,
  variables: Variables,
  keyOf: (name: string) => string,
  defaultProfile: Profile,
): FeatureOptions {
  const text = (name: string, fallback: string): string =>
    variables.resolve(settings.child(keyOf(name))?.content ?? fallback).trim();
  const profile = PROFILES.find((known) => known === (text("profile", "") || defaultProfile));
  if (!profile) throw new InspectorError(`There is no GeoJSON profile ${text("profile", "")}.`);
  const mappings = MAPPINGS.safeParse(
    withContext("The property mappings", () => parseJson(text("mappingsJson", "") || "[]")),
  );
  if (!mappings.success) {
    const [{ path, message }] = mappings.error.issues;
    throw new InspectorError(
      `The property mappings are wrong at ${path.join(".") || "the top"}: ${message}.`,
    );
  }
  return {
    profile,
    geometryField: text("geometryField", "") || "geometry",
    fallbackField: text("fallbackField", "geometry_wgs84"),
    propertiesField: text("propertiesField", "") || "properties_json",
    idField: text("idField", "") || "feature_id_json",
    contextField: text("contextField", "") || "geojson_context_json",
    dropZ: settings.flag(keyOf("dropZ")),
    dropM: settings.flag(keyOf("dropM")),
    emptyToNull: settings.flag(keyOf("emptyToNull")),
    mappings: mappings.data,
  };
}
