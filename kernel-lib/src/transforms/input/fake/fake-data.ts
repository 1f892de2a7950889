import type { Faker } from "@faker-js/faker" with { "resolution-mode": "import" };
import { InspectorError, Refusal } from "../../../errors";
import type { Variables } from "../../../pipeline/variables";
import type { XmlElement } from "../../../pipeline/xml";
import { newField } from "../../../values/field";
import { parseJavaDouble } from "../../../values/java-numbers";
import { textOr } from "../../options/settings";
import { type Planner, rowByRow } from "../../steps/row-by-row";
import { type Provider, PROVIDERS } from "./providers";

/** Hop's older names, where they are more than the provider's with a capital. */
const OLD_PROVIDERS: Record<string, string> = { dateandtime: "date", crypto: "hashing" };
/** Hop's locales that Faker spells otherwise. */
const LOCALES: Record<string, string> = {
  en_IND: "en_IN",
  id: "id_ID",
  in_ID: "id_ID",
  no_NO: "nb_NO",
  pt: "pt_PT",
};

export const fakeData = rowByRow({
  ids: ["Fake"],
  label: "Fake data",
  family: "input",
  nature: { kind: "pure", varies: "chance" },
  configure(settings, { variables, environment }) {
    const locale = variables.resolve(textOr(settings, "locale", "")).replaceAll("-", "_") || "en";
    const columns = settings
      .children("fields/field")
      .filter((element) => ["name", "type", "topic"].every((tag) => element.text(tag)))
      .map((element) => readColumn(element, variables));
    const plan: Planner = (row) => {
      let faker: Faker;
      row.around = async ({ note }, handleRows) => {
        faker = await fakerFor(LOCALES[locale] ?? locale, note);
        await handleRows();
      };
      for (const { name, provider, numbers } of columns) {
        const slot = row.compute([], () => provider.make(faker, numbers, environment.timeZone));
        row.add(newField(name, provider.type, environment), slot);
      }
    };
    return { plan, effects: { varies: () => "chance" } };
  },
});

function readColumn(
  element: XmlElement,
  variables: Variables,
): { name: string; provider: Provider; numbers: number[] } {
  const [name, type, topic] = ["name", "type", "topic"].map((tag) => textOr(element, tag, ""));
  const args = element.children("arguments/argument");
  const method = args.length > 0 ? `${topic}(${args.map((arg) => arg.text("type")).join()})` : topic;
  const wanted = (OLD_PROVIDERS[type.toLowerCase()] ?? type).toLowerCase();
  const [, methods = {}] = Object.entries(PROVIDERS).find(([key]) => key.toLowerCase() === wanted) ?? [];
  const [, provider] = Object.entries(methods).find(([keys]) => keys.split(" ").includes(method)) ?? [];
  if (!provider) throw new Refusal(`The provider ${type}.${method} of "${name}" is not supported.`);
  const numbers = args.map((arg) => {
    const text = variables.resolve(textOr(arg, "value", "")).trim();
    const number =
      arg.text("type") === "double" || /^[+-]?\d+$/.test(text) ? parseJavaDouble(text) : undefined;
    if (number === undefined)
      throw new InspectorError(`The argument "${text}" of "${name}" is no ${arg.text("type")}.`);
    if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number;
    throw new Refusal(`An argument as large as ${text} for "${name}" is not supported.`);
  });
  return { name, provider, numbers };
}

async function fakerFor(locale: string, note: (text: string) => void): Promise<Faker> {
  const { Faker, allLocales, base, en } = await import("@faker-js/faker");
  const [, own] =
    [locale, locale.split("_")[0]].flatMap((wanted) =>
      Object.entries(allLocales).filter(([key]) => key.toLowerCase() === wanted.toLowerCase()),
    )[0] ?? [];
  if (!own) note(`The fake values are English: there are none for the locale ${locale} here.`);
  const language = Object.entries(allLocales).filter(([key]) => key === locale.split("_")[0]);
  // A locale marks what its country lacks, such as states, with null. Hop takes those from English.
  const chain = [own ?? en, ...language.map(([, definition]) => definition)].map((definition) =>
    Object.fromEntries(
      Object.entries(definition).map(([topic, entries]) => [
        topic,
        Object.fromEntries(Object.entries(entries ?? {}).filter(([, entry]) => entry !== null)),
      ]),
    ),
  );
  return new Faker({ locale: [...chain, en, base] });
}
