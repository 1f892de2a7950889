import AxeBuilder from "@axe-core/playwright";
import { expect, type Locator } from "@playwright/test";

/** axe finds no serious or critical fault in one element. JupyterLab's own are not ours to judge. */
export async function expectAccessible(part: Locator) {
  await part.evaluate((node) => node.setAttribute("data-axe", ""));
  // The default mode opens a second page, which takes seconds and the focus.
  const { violations } = await new AxeBuilder({ page: part.page() })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .include("[data-axe]")
    .analyze();
  await part.evaluate((node) => node.removeAttribute("data-axe"));
  const faults = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
  expect(faults, "serious faults that axe finds").toEqual([]);
}
