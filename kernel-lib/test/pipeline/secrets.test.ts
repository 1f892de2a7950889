import { readPipeline } from "../../src/pipeline/load";
import { decryptPassword, isSecretName, isSecretSetting, secretMask } from "../../src/pipeline/secret-text";
import { findSecrets } from "../../src/pipeline/secrets";
import { savePipeline, sourceOf } from "../support/pipelines";

test("names of secrets are told from names of data", () => {
  const secret = [
    "DB_PASSWORD",
    "dbPassword",
    "PGPASSWORD",
    "DB_PASS",
    "API_KEY",
    "MAPS_KEY",
    "GITHUB_TOKEN",
    "CLIENT_SECRET_PROD",
  ];
  const plain = ["JOIN_KEY", "PASSWORD_FILE", "TOKEN_URL", "PASS_RATE", "KEYWORD", "YEAR", "2026"];
  expect([...secret, ...plain].filter(isSecretName)).toEqual(secret);
  const settings = [
    "password",
    "httpPassword",
    "apiKey",
    "private_key",
    "key",
    "keys_1",
    "use_private_key",
    "token_name",
  ];
  expect(settings.filter(isSecretSetting)).toEqual(settings.slice(0, 4));
});

test("Encrypted passwords are read as Hop reads them", () => {
  expect(decryptPassword("Encrypted 2be98afc86aa7f2e4cb1aa265cd86aac8")).toBe("cluster");
  expect(decryptPassword("plain")).toBe("plain");
});

test("the mask hides known secrets and credentials in addresses", () => {
  const mask = secretMask(["a.b*cd", "pw"]);
  expect(mask("a.b*cd axbbcd pw spwn")).toBe("*** axbbcd *** spwn");
  expect(mask("https://me:p@ss@host/x?id=1&token=abc Encrypted 2be98afc86aa7f2e4cb1aa265cd86aac8")).toBe(
    "https://me:***@host/x?id=1&token=*** ***",
  );
});

test("the mask hides a secret that was quoted, or put into an address or a path", () => {
  const mask = secretMask(['c"an\\ä ry']);
  expect(mask('"c\\"an\\\\ä ry" /?q=c%22an%5C%C3%A4%20ry /data/c"an/ä ry.csv')).toBe(
    '"***" /?q=*** /data/***.csv',
  );
});

test("secrets are found by name, by the settings that they feed, and in metadata", () => {
  const file = savePipeline(
    {
      transforms: {
        Read: {
          type: "Any",
          connection: "${CONNECTION}",
          httpPassword: "${INNOCENT}",
          url: "ftp://me:in-url@host/",
        },
      },
      parameters: {
        DB_PASSWORD: "the-default",
        INNOCENT: "${DEEPER}",
        DEEPER: "deep",
        CONNECTION: "db",
        USE_TOKEN: "Y",
        YEAR: "2026",
      },
    },
    {
      "metadata/rdbms/db.json": JSON.stringify({
        rdbms: { POSTGRESQL: { password: "Encrypted 2be98afc86aa7f2e4cb1aa265cd86aac8" } },
      }),
    },
  );
  const { values, credentialVariables } = findSecrets(
    readPipeline(sourceOf(file, { parameters: { DB_PASSWORD: "canary" } })),
  );
  expect(values.toSorted()).toEqual([
    "Encrypted 2be98afc86aa7f2e4cb1aa265cd86aac8",
    "canary",
    "cluster",
    "deep",
    "in-url",
    "the-default",
  ]);
  expect([...credentialVariables]).toEqual(["INNOCENT", "DEEPER"]);
});
