/** Keeps a widget's keys and clicks from the notebook around it. */
export function keepFromNotebook(node: HTMLElement): void {
  node.addEventListener("keydown", (event) => {
    // In a notebook, plain keys are commands: X would cut the cell whose table has the focus.
    const runsCell = event.key === "Enter" && (event.shiftKey || event.altKey);
    const isShortcut = event.ctrlKey || event.metaKey || runsCell || event.key === "Escape";
    if (event.defaultPrevented || !isShortcut) event.stopPropagation();
  });
  node.addEventListener("mousedown", (event) => {
    // The notebook would select a range of cells.
    if (event.shiftKey) event.stopPropagation();
  });
}
