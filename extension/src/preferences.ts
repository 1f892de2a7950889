import type { IThemeManager } from "@jupyterlab/apputils";
import type { ISettingRegistry } from "@jupyterlab/settingregistry";
import type { TranslationBundle } from "@jupyterlab/translation";
import { Signal } from "@lumino/signaling";
import { DEFAULT_SETTINGS } from "../../kernel-lib/src/protocol/settings";

export type BackgroundSetting = { kind: "auto" | "none" } | { kind: "xyz"; url: string; attribution: string };

/** What every view takes from the application. */
export interface Surroundings {
  trans: TranslationBundle;
  preferences: Preferences;
}

/** The user's settings and theme. */
export class Preferences {
  readonly backgroundChanged = new Signal<this, void>(this);
  readonly themeChanged = new Signal<this, void>(this);
  /** None until the settings are known, so that no tile is fetched against the user's choice. */
  background: BackgroundSetting = { kind: "none" };
  /** The rows that an inspection takes unless told otherwise. */
  sampleSize = DEFAULT_SETTINGS.sampleSize;

  constructor(settings: Promise<ISettingRegistry.ISettings> | null, themes: IThemeManager | null) {
    themes?.themeChanged.connect(() => this.themeChanged.emit());
    settings
      ?.then((loaded) => {
        loaded.changed.connect(this.read, this);
        this.read(loaded);
      })
      .catch((error: unknown) => console.error("Hop Inspector could not load its settings.", error));
  }

  private read({ composite }: ISettingRegistry.ISettings): void {
    const kind = composite.background as BackgroundSetting["kind"];
    this.background =
      kind === "xyz"
        ? { kind, url: String(composite.xyzUrl).trim(), attribution: String(composite.xyzAttribution) }
        : { kind };
    this.backgroundChanged.emit();
  }
}
