// Lets the editor draw into this component by the short cut of tok/ui/state/live.py. It is put in front of the scripts that use it.
function drawLive(root, data, draw) {
  root.channel = data.channel;
  root.toggleAttribute("data-live", Boolean(data.channel));
  root.draw = (data) => draw((root.data = data));
  // A rerun may have started before the last keystroke, which was answered by the short cut. Then ask again.
  if (data.revision === root.data?.revision && data.stamp < root.data?.stamp) {
    document.querySelector(".tok-editor textarea")?.report();
  } else root.draw(data);
}
