import { defaultSession } from "../default-session";
import type { LayersLike } from "../layers/given-layers";
import { type Profile, profileIn, type ProfileOptions } from "../analyses/profile";

export type { Profile, ProfileOptions };

/** Counts nulls, distinct and commonest values, ranges and faults of geometry, for every field of a layer. */
export const profile = (rows: LayersLike, options?: ProfileOptions): Promise<Profile> =>
  profileIn(defaultSession, rows, options);
