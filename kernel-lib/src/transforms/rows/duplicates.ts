import type { OpenContext, Rejection } from "../../engine/transform";
import { Refusal } from "../../errors";
import type { Variables } from "../../pipeline/variables";
import type { XmlElement } from "../../pipeline/xml";
import { textOr } from "../options/settings";

export interface DuplicateOptions {
  /** None means all fields. */
  readonly keyNames: readonly string[];
  readonly rejection?: Rejection;
}

export function readKeyNames(settings: XmlElement): string[] {
  return settings.children("fields/field").map((element) => textOr(element, "name", ""));
}

export function readDuplicateOptions(
  settings: XmlElement,
  variables: Variables,
  code: string,
): DuplicateOptions {
  const keyNames = readKeyNames(settings);
  if (!settings.flag("reject_duplicate_row")) return { keyNames };
  const description = variables.resolve(settings.text("error_description")) ?? null;
  return { keyNames, rejection: { description, field: keyNames.join(",") || null, code } };
}

/** What a duplicate is rejected with, or undefined if it is dropped. */
export function duplicateRejection(
  { rejection }: DuplicateOptions,
  { handlesErrors }: OpenContext,
): Rejection | undefined {
  if (handlesErrors && !rejection)
    throw new Refusal('An error hop without "Redirect duplicate row" is not supported.');
  return handlesErrors ? rejection : undefined;
}
