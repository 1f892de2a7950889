import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { ISessionContext, ISessionContextDialogs, WidgetTracker } from "@jupyterlab/apputils";
import type { DocumentWidget } from "@jupyterlab/docregistry";
import type { IKernelMenu, IMainMenu } from "@jupyterlab/mainmenu";
import type { TranslationBundle } from "@jupyterlab/translation";

/** Makes JupyterLab's Kernel menu work on the kernel of a pipeline's tab. */
export function joinKernelMenu(
  { commands }: JupyterFrontEnd,
  { kernelMenu }: IMainMenu,
  dialogs: ISessionContextDialogs,
  tabs: WidgetTracker<DocumentWidget>,
  trans: TranslationBundle,
): void {
  const add = (
    name: keyof IKernelMenu.IKernelUser,
    label: string,
    act: (session: ISessionContext) => unknown,
  ): void => {
    const id = `hop-inspector:${name}`;
    commands.addCommand(id, {
      label,
      describedBy: { args: { type: "object", properties: {} } },
      isEnabled: () => tabs.currentWidget !== null,
      execute: () => tabs.currentWidget && act(tabs.currentWidget.context.sessionContext),
    });
    kernelMenu.kernelUsers[name].add({ id, isEnabled: (widget) => tabs.has(widget) });
  };
  add("interruptKernel", trans.__("Interrupt Kernel"), ({ session }) => session?.kernel?.interrupt());
  add("restartKernel", trans.__("Restart Kernel…"), (session) => dialogs.restart(session));
  add("reconnectToKernel", trans.__("Reconnect to Kernel"), ({ session }) => session?.kernel?.reconnect());
  add("shutdownKernel", trans.__("Shut Down Kernel"), (session) => session.shutdown());
  add("changeKernel", trans.__("Change Kernel…"), (session) => dialogs.selectKernel(session));
}
