import { expect, type Locator } from "@playwright/test";
import { InspectorPage } from "./inspector";

/** One pipeline widget, as a user sees and handles it. */
export class PipelinePage {
  readonly dialog: Locator;
  readonly activity: Locator;
  readonly status: Locator;
  /** The names of the transforms that are lit up, and of those that the dialog lists. */
  readonly lit: Locator;
  readonly listed: Locator;

  constructor(readonly root: Locator) {
    this.dialog = root.getByRole("dialog");
    this.activity = root.locator(".hop-Pipeline-header");
    this.status = root.locator(".hop-Pipeline-status:visible");
    this.lit = root.locator(".hop-mod-lit .hop-Graph-name");
    this.listed = this.dialog.getByRole("group", { name: "Transforms that run" }).locator(".hop-List-name");
  }

  async live() {
    await expect(this.root).toHaveAttribute("data-state", "live", { timeout: 60_000 });
    return this;
  }

  transform(name: string) {
    return this.root.locator(`.hop-Graph-transform[aria-label^=${JSON.stringify(`${name} (`)}]`);
  }

  hop(from: string, to: string) {
    return this.root.locator(`.hop-Graph-hop[aria-label^=${JSON.stringify(`${from} → ${to} (`)}]`);
  }

  count(from: string, to: string) {
    return this.hop(from, to).locator(".hop-Graph-label");
  }

  badges(name: string) {
    return this.transform(name).locator(".hop-Graph-badge");
  }

  /** Opens a transform's menu, and chooses from it. */
  async choose(name: string, item: string) {
    await this.transform(name).locator(".hop-Graph-name").click({ button: "right" });
    await this.root.page().getByRole("menuitem", { name: item }).click();
  }

  async press(name: string) {
    await this.dialog.getByRole("button", { name, exact: true }).click();
  }

  /** Starts the dialog's run, and waits for its end. */
  async start(verb: string) {
    await this.press(verb);
    await expect(this.dialog).toHaveCount(0);
    await expect(this.root.locator(".hop-mod-running")).toHaveCount(0);
  }

  /** Clicks a hop, and waits for its rows. */
  async showRows(from: string, to: string) {
    await this.hop(from, to).locator(".hop-Graph-halo").click();
    await expect(this.hop(from, to)).toHaveAttribute("aria-current", "true", { timeout: 60_000 });
    return this.workspace.live();
  }

  get workspace() {
    return new InspectorPage(this.root);
  }
}
