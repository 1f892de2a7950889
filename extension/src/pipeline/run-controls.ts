import { caretLeftIcon, runIcon } from "@jupyterlab/ui-components";
import { fileName } from "../../../kernel-lib/src/protocol/labels";
import { actionPathLabel } from "../../../kernel-lib/src/protocol/workflow";
import { Component } from "../ui/component";
import { input, textButton } from "../ui/controls";
import { element, span } from "../ui/dom";
import { outlineIcon } from "../ui/icons";
import type { SheetHost } from "./sheets/sheet";

const rehearseIcon = outlineIcon(
  "rehearse",
  "M6 2h4M6.5 2v4.5L3 13a.7.7 0 0 0 .6 1h8.8a.7.7 0 0 0 .6-1L9.5 6.5V2M4.8 10h6.4",
);

/** Rehearse and Run, for the whole file. */
export class RunControls extends Component {
  constructor(host: SheetHost) {
    super(span("hop-Pipeline-runs"));
    const { trans, runner, model } = host;
    const label = trans.__("Rehearse");
    const rehearse = textButton(
      label,
      () => runner.run(trans.__("Rehearsal"), { call: "rehearse", options: {} }, undefined, true),
      rehearseIcon,
    );
    rehearse.title = trans.__("Rehearse: shows what a run would change, and writes nothing");
    const run = textButton(trans.__("Run…"), () => host.showSheet({ kind: "run" }), runIcon);
    run.title = trans.__("Run for real");
    this.node.append(rehearse, run);
    const update = (): void => void (this.node.hidden = model.description?.action !== undefined);
    model.changed.connect(update, this);
  }
}

/** While the graph is what an action runs: the way back to its workflow, and the round of a loop. */
export class ActionTrail extends Component {
  constructor(host: SheetHost) {
    super(element("nav", { class: "hop-Pipeline-trail", "aria-label": host.trans.__("Workflow") }));
    const { trans, model } = host;
    const [workflow, name] = [element("span"), span("hop-Pipeline-name")];
    let above: readonly string[] = [];
    const back = textButton("", () => host.showAction(above.length > 0 ? above : null), caretLeftIcon);
    back.append(workflow);
    const round = input({ type: "number", min: 1, step: 1, required: true });
    round.title = trans.__("Each turn of a loop, and each result row that it runs for, is one round.");
    round.addEventListener("change", () => {
      const action = model.target.action ?? model.description?.action;
      if (action && round.reportValidity())
        model.retarget({ action: { ...action, round: round.valueAsNumber } });
    });
    const rounds = element("label", {}, trans.__("Round"), round);
    this.node.append(back, name, rounds);
    const update = (): void => {
      const { target, description } = model;
      const action = target.action === undefined ? description?.action : target.action;
      this.node.hidden = !action;
      above = action?.path.slice(0, -1) ?? [];
      workflow.textContent = actionPathLabel([
        fileName(description?.file ?? "") || trans.__("Workflow"),
        ...above,
      ]);
      name.textContent = action?.path.at(-1) ?? "";
      rounds.hidden = description?.callingActions !== undefined;
      if (round !== document.activeElement) round.value = String(action?.round ?? 1);
    };
    model.changed.connect(update, this);
    update();
  }
}
