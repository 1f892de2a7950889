import { quoteName, quoteTable } from "../../../src/formats/database/names";
import { splitAtPlaceholders, splitStatements } from "../../../src/formats/database/sql-text";
import { connectionTo } from "../../support/databases";

const postgres = (settings: object, variables = {}) =>
  connectionTo({ pluginId: "POSTGRESQL", ...settings }, variables);

test("variables and Encrypted passwords are resolved", () => {
  const secret = "Encrypted 2be98afc86aa7f2e4cb1aa265cd86aac8";
  const settings = { hostname: "${HOST}", port: "${PORT}", databaseName: "gis", password: "${SECRET}" };
  expect(postgres(settings, { HOST: "127.0.0.1", PORT: "6543", SECRET: secret })).toMatchObject({
    identity: "localhost:6543/gis",
    password: "cluster",
  });
  expect(postgres({ password: secret })).toMatchObject({ port: 5432, password: "cluster" });
});

test("a manual URL overrides the settings, and its credentials stay out of the identity", () => {
  const manualUrl = "jdbc:postgresql://[::1]:7/gis?user=me&password=p%26w&sslmode=require";
  const connection = postgres({ hostname: "other", username: "other", manualUrl });
  expect(connection).toMatchObject({ host: "::1", user: "me", password: "p&w", identity: "localhost:7/gis" });
  expect(connection.options.get("sslmode")).toBe("require");
});

test.each([
  [{ pluginId: "MSSQLNATIVE" }, "type MSSQLNATIVE is not supported"],
  [{ sshTunnelEnabled: true }, "SSH tunnel"],
  [{ password: "${DB_PASSWORD}" }, "DB_PASSWORD is not set"],
  [{ password: "AES2 canary" }, "AES"],
  [{ port: "canary" }, "no port number"],
  [{ attributes: { "EXTRA_OPTION_POSTGRESQL.socketFactory": "canary" } }, '"socketFactory" is not supported'],
  [{ manualUrl: "jdbc:postgresql://me:canary@localhost/gis" }, "of the form"],
  [{ manualUrl: "jdbc:postgresql://localhost/gis?password=a&canary" }, "without a value"],
  [{ manualUrl: "postgres://me:canary@localhost/gis" }, "jdbc:postgresql:"],
  [{ username: ["canary"] }, "malformed"],
])("%j is refused without its secret", (settings, message) => {
  expect(() => postgres(settings)).toThrow(message);
  expect(() => postgres(settings)).not.toThrow("canary");
});

test("names are always quoted, in the case that Hop's SQL would mean", () => {
  const connection = postgres({ attributes: { PREFERRED_SCHEMA_NAME: "Geo" } });
  const names = ["Town", "Name", "A b", '"Kept"', 'Geo."Kept"', 'a"b', '"a";--"'];
  expect(names.map((name) => quoteName(name, connection))).toEqual([
    ...['"town"', '"Name"', '"A b"', '"Kept"', '"geo"."Kept"', '"a""b"', '"""a"";--"""'],
  ]);
  expect(quoteTable(undefined, "t", connection)).toBe('"geo"."t"');
});

test("strings and comments hide semicolons and placeholders, by each database's rules", () => {
  expect(splitStatements("a $x$;$x$ /* /* ; */ ; */ E'\\';'; ; -- c\n b", "postgresql")).toEqual([
    "a $x$;$x$ /* /* ; */ ; */ E'\\';'",
    "b",
  ]);
  expect(splitStatements("a '\\';' # ;\n `;`; 1--1; b", "mysql")).toEqual([
    "a '\\';' # ;\n `;`",
    "1--1",
    "b",
  ]);
  expect(splitAtPlaceholders("j ?? '?' = ?", "postgresql")).toEqual(["j ? '?' = ", ""]);
});
