/** The user's settings that the kernel must know. The browser sends them as the `settings` panel's `set`. */
export interface KernelSettings {
  /** The rows that an inspection takes unless told otherwise. */
  sampleSize: number;
  /** The rows that one output saves in the notebook, for all its layers together. */
  snapshotRows: number;
}

export const DEFAULT_SETTINGS: Readonly<KernelSettings> = { sampleSize: 1000, snapshotRows: 1000 };
