// Makes a component that the editor can also draw into, by the short cut of tok/ui/state/live.py.
// `draw` gets the element that `selector` picks, the data, and a function that sends an event to Python.
function liveComponent(selector, draw) {
  return ({ parentElement, data, setTriggerValue }) => {
    const root = parentElement.querySelector(selector);
    root.channel = data.channel;
    root.toggleAttribute("data-live", Boolean(data.channel));
    root.draw = (data) => draw(root, (root.data = data), (event) => setTriggerValue("event", event));
    // A rerun may have started before the last keystroke, which was answered by the short cut. Then ask again.
    if (data.revision === root.data?.revision && data.stamp < root.data?.stamp) {
      document.querySelector(".tok-editor textarea")?.report();
    } else root.draw(data);
  };
}
