// A text box that reports every change, those in the middle of an IME composition too.
// It is written to only when the app replaces the text: echoing would garble compositions and drop keys.

const CHARACTERS_PER_MILLISECOND_OF_WAIT = 2000;
const LONGEST_GROWN = 5000;

export default function ({ parentElement, data, setStateValue }) {
  const box = parentElement.querySelector("textarea");
  box.setAttribute("aria-label", data.label);
  box.rows = data.rows;
  if (data.placeholder) box.placeholder = data.placeholder;

  if (box.revision !== data.revision && data.text !== null) {
    clearTimeout(box.timer);
    box.value = data.text;
    box.revision = data.revision;
    fit(box);
  }

  const send = () => {
    clearTimeout(box.timer);
    box.timer = null;
    // Past twice the limit in UTF-16 units the text is surely too long, and Python needs no more to say so.
    const text = box.value.slice(0, 2 * data.limit + 2).toWellFormed();
    setStateValue("draft", { text, revision: box.revision, caret: box.selectionEnd });
  };
  box.oninput = () => {
    fit(box);
    const wait = Math.floor(box.value.length / CHARACTERS_PER_MILLISECOND_OF_WAIT);
    if (wait < 5) send();
    else box.timer ??= setTimeout(send, wait);
  };
  box.onblur = () => box.timer && send();
}

// Grow with the text, in a browser whose style sheet cannot do that.
function fit(box) {
  if (CSS.supports("field-sizing", "content")) return;
  if (box.value.length > LONGEST_GROWN) {
    box.style.height = "100vh";
    return;
  }
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight + 2}px`;
}
