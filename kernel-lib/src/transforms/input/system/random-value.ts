import { randomBytes, randomUUID } from "node:crypto";
import { Refusal } from "../../../errors";
import { longOfText } from "../../../formats/exact-numbers";
import { newField, type ValueEnvironment } from "../../../values/field";
import { JavaRandom } from "../../../values/java-random";
import { counterField } from "../../options/added-fields";
import { rowByRow } from "../../steps/row-by-row";
import { type AddedValue, addingValues } from "./added-values";

/** An HMAC under a random key is so many random bytes. */
const HMAC_BYTES = new Map(Object.entries({ md5: 16, sha1: 20, sha256: 32, sha384: 48, sha512: 64 }));

export const randomValue = rowByRow({
  ids: ["RandomValue"],
  label: "Generate random value",
  family: "input",
  nature: { kind: "pure", varies: "chance" },
  configure(settings, context) {
    const seed = context.variables.resolve(settings.text("seed"));
    const random = new JavaRandom(seedOf(seed));
    const added = settings
      .children("fields/field")
      .map((element) =>
        randomColumn(element.text("name") ?? "", element.text("type") ?? "", random, context.environment),
      )
      .map((column): AddedValue => (seed === undefined ? { ...column, varies: "chance" } : column));
    return addingValues(added, context);
  },
});

/** Hop takes text that is no number for 0. */
function seedOf(text: string | undefined): bigint {
  if (text === undefined) return randomBytes(8).readBigInt64BE();
  return longOfText(text.trim()) ?? 0n;
}

function randomColumn(
  name: string,
  code: string,
  random: JavaRandom,
  environment: ValueEnvironment,
): AddedValue {
  const text = (length: number, value: () => string): AddedValue => ({
    field: { name, type: "String", length },
    value,
  });
  switch (code) {
    case "random number":
      return {
        field: { ...newField(name, "Number", environment), length: 10, precision: 5 },
        value: () => random.nextDouble(),
      };
    case "random integer":
      return { field: counterField(name, environment), value: () => BigInt(random.nextInt()) };
    case "random string":
      return text(13, () => random.nextLong().toString(32).replace("-", ""));
    case "random uuid":
    case "random uuid4":
      return { ...text(36, () => randomUUID()), varies: "chance" };
  }
  const bytes = HMAC_BYTES.get(code.replace(/^random machmac/, ""));
  if (bytes) return { ...text(100, () => randomBytes(bytes).toString("hex")), varies: "chance" };
  throw new Refusal(`The random value "${code}" of the field "${name}" is not supported.`);
}
