import type { Registry } from "../engine/topology";
import type { Transform } from "../engine/transform";
import { dummy } from "./flow/dummy";
import { vectorReader } from "./geo/vector-reader";

// prettier-ignore
export const TRANSFORMS: readonly Transform[] = [
  dummy,
  vectorReader,
];

const byId = new Map(
  TRANSFORMS.flatMap((transform) => transform.ids.map((id) => [id.toLowerCase(), transform])),
);

/** Like Hop, ignores the id's case. */
export const registry: Registry = (id) => byId.get(id.toLowerCase());
