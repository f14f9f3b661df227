// Makes a row of many buttons one tab stop, within which the arrow keys move.
function arrowKeys(toolbar) {
  const buttons = [...(toolbar?.querySelectorAll("button") ?? [])];
  const stop = buttons.find((button) => button.ariaPressed === "true") ?? buttons[0];
  buttons.forEach((button) => (button.tabIndex = button === stop ? 0 : -1));
  if (!toolbar) return;
  toolbar.onkeydown = (event) => {
    const [now, right] = [buttons.indexOf(event.target), toolbar.matches(":dir(rtl)") ? -1 : 1];
    const next = buttons[{ ArrowRight: now + right, ArrowLeft: now - right, Home: 0, End: buttons.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
}
