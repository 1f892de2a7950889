import type { Locator } from "@playwright/test";
import { join } from "node:path";
import { PROJECT } from "./lab";

export const takesPictures = Boolean(process.env.HOP_INSPECTOR_SCREENSHOTS);

/** Retakes one of the manual's pictures, if that is asked for. */
export async function picture(part: Locator, name: string, style?: string) {
  if (!takesPictures) return;
  await part.page().mouse.move(0, 0);
  await part.screenshot({ path: join(PROJECT, "docs/images", name), style });
}
