import { readFileSync } from "node:fs";
import { join } from "node:path";

const read = (path: string) => readFileSync(join(__dirname, "../..", path), "utf8");
const { packages } = JSON.parse(read("package-lock.json"));
const PERMISSIVE = /^(MIT|Apache-2\.0|ISC|0BSD|BSD-[23]-Clause|BlueOak-1\.0\.0)$/;

const isPermissive = (expression = "") =>
  expression
    .replace(/[()]/g, "")
    .split(" OR ")
    .some((choice) => choice.split(" AND ").every((licence) => PERMISSIVE.test(licence)));

/** The lock file's keys of all that `npm install hop-inspector` brings, on any system. */
function installedPackages() {
  const found = new Set([""]);
  for (const key of found) {
    const { dependencies, optionalDependencies, peerDependencies, peerDependenciesMeta } = packages[key];
    const peers = Object.keys(peerDependencies ?? {}).filter(
      (name) => !peerDependenciesMeta?.[name]?.optional,
    );
    for (const name of [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers]) {
      const steps = key
        .split("node_modules/")
        .slice(1)
        .map((step) => `node_modules/${step.replace(/\/$/, "")}/`);
      const places = [...steps, ""].map(
        (_, up) => `${steps.slice(0, steps.length - up).join("")}node_modules/${name}`,
      );
      found.add(places.find((place) => place in packages)!);
    }
  }
  return [...found];
}

test("the manual names every installed package whose licence is not permissive", () => {
  const installed = installedPackages();
  expect(installed.length).toBeGreaterThan(200);
  const others = installed.filter((key) => !isPermissive(packages[key].license));
  const table = read("docs/installing.md").split("## Licences")[1];
  expect(others.map((key) => key.split("node_modules/").at(-1)).sort()).toEqual(
    [...table.matchAll(/^\| `(.+?)`/gm)].map(([, name]) => name),
  );
});

test("each package in the built extension may be bundled, and has its notice", () => {
  const bundled = JSON.parse(read("extension/labextension/static/third-party-licenses.json")).packages;
  expect(bundled.map(({ name }) => name)).toContain("ol");
  for (const { name, licenseId, extractedText } of bundled) {
    const isAllowed = isPermissive(licenseId) || licenseId.includes("EDL-1.0");
    const hasNotice = extractedText !== "" || read("NOTICE").includes(`== ${name}`);
    expect({ name, isAllowed, hasNotice }).toEqual({ name, isAllowed: true, hasNotice: true });
  }
});
