import type { ServiceManager, Session } from "@jupyterlab/services";
import type { TranslationBundle } from "@jupyterlab/translation";
import type { IDisposable } from "@lumino/disposable";
import { Signal } from "@lumino/signaling";
import { KERNEL_NAME, KernelLink } from "./kernel-link";

/** Of the session that we start. It has no folder, so its kernel works in the server's root. */
const OWN_PATH = "Hop Inspector";
const START_MS = 60_000;

/** A link that belongs to no notebook. It keeps to one kernel while that runs, and then takes any other of ours. */
export class RoamingLink extends KernelLink implements IDisposable {
  isDisposed = false;

  constructor(
    private readonly services: ServiceManager.IManager,
    private preferredId: string | null,
  ) {
    super(() => this.sessions.find(({ kernel }) => kernel?.id === this.kernelId)?.path ?? OWN_PATH);
    services.sessions.runningChanged.connect(this.roam, this);
    this.roam();
  }

  private get sessions(): Session.IModel[] {
    return [...this.services.sessions.running()].filter(({ kernel }) => kernel?.name === KERNEL_NAME);
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    const { connection } = this;
    void this.close();
    connection?.dispose();
    Signal.clearData(this);
  }

  roam(): void {
    const { sessions, connection } = this;
    const session =
      sessions.find(({ kernel }) => kernel?.id === this.preferredId) ??
      sessions.find(({ path }) => path === OWN_PATH) ??
      sessions[0];
    const model = session?.kernel ?? null;
    if ((model?.id ?? null) === this.kernelId) return;
    this.preferredId = model?.id ?? this.preferredId;
    this.follow(model && this.services.kernels.connectTo({ model, handleComms: false }));
    connection?.dispose();
  }
}

/** A kernel of ours for panels that have no notebook. */
export class Kernels {
  private link?: RoamingLink;
  private starting: Promise<KernelLink> | null = null;

  constructor(
    private readonly services: ServiceManager.IManager,
    private readonly trans: TranslationBundle,
  ) {}

  /** Always the same link. It is ready whenever some kernel of ours runs, and starts none. */
  get shared(): KernelLink {
    return (this.link ??= this.connect(null));
  }

  /** Gives `shared` once it is ready, and starts a kernel if none runs. Call it only when the user asks for something. */
  ready(): Promise<KernelLink> {
    if (this.shared.isReady) return Promise.resolve(this.shared);
    return (this.starting ??= this.start().finally(() => (this.starting = null)));
  }

  /** A link of the caller's own, which outlasts the notebook that has this kernel. */
  connect(kernelId: string | null): RoamingLink {
    return new RoamingLink(this.services, kernelId);
  }

  private async start(): Promise<KernelLink> {
    const { shared, trans } = this;
    const { sessions, kernelspecs } = this.services;
    await Promise.all([sessions.refreshRunning(), kernelspecs.ready]);
    if (shared.kernelId === null) {
      if (!kernelspecs.specs?.kernelspecs[KERNEL_NAME])
        throw new Error(trans.__("The kernel is not installed. Run “hop-inspector install”."));
      const session = await sessions.startNew(
        { path: OWN_PATH, name: OWN_PATH, type: KERNEL_NAME, kernel: { name: KERNEL_NAME } },
        { kernelConnectionOptions: { handleComms: false } },
      );
      session.dispose();
      this.link?.roam();
    }
    return new Promise((resolve, reject) => {
      const check = (): void => {
        if (!shared.isReady) return;
        clearTimeout(timer);
        shared.changed.disconnect(check);
        resolve(shared);
      };
      const timer = setTimeout(() => {
        shared.changed.disconnect(check);
        reject(
          new Error(trans.__("The kernel has not answered for a minute. The server's log may say why.")),
        );
      }, START_MS);
      shared.changed.connect(check);
      check();
    });
  }
}
