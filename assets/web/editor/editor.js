// A text box that reports every change, those in the middle of an IME composition too.
// It is written to only when the app replaces the text: echoing would garble compositions and drop keys.

const CHARACTERS_PER_MILLISECOND_OF_WAIT = 2000;
const LONGEST_GROWN = 5000;

export default function ({ parentElement, data, setStateValue }) {
  const box = parentElement.querySelector("textarea");
  box.setAttribute("aria-label", data.label);
  box.rows = data.rows;
  if (data.placeholder) box.placeholder = data.placeholder;

  // A later stamp than the box's own is of a keystroke in another page's box, which arrived late.
  window.tokStamp = Math.max(window.tokStamp ?? Date.now(), data.stamp);
  if ((box.revision !== data.revision || data.stamp > box.stamp) && data.text !== null) {
    clearTimeout(box.timer);
    Object.assign(box, { value: data.text, revision: data.revision, stamp: data.stamp, timer: null });
    fit(box);
  }

  // The app leaves out a text that the box has just sent. If the box is new all the same, ask for it.
  if (box.revision === undefined) setStateValue("draft", { wanted: Date.now() });

  const rerun = () => {
    clearTimeout(box.timer);
    box.timer = null;
    setStateValue("draft", draft(box, data.limit));
  };
  box.report = () => {
    const picture = document.querySelector("[data-live]");
    if (picture?.channel) return post(box, picture, data.limit, rerun);
    const wait = Math.floor(box.value.length / CHARACTERS_PER_MILLISECOND_OF_WAIT);
    if (wait < 5) rerun();
    else box.timer ??= setTimeout(rerun, wait);
  };
  box.oninput = () => {
    fit(box);
    if (box.revision) window.tokKeeper?.heardTyping(draft(box, data.limit));
    box.report();
  };
  // Whatever is clicked next must see all that was typed.
  box.onblur = () => (box.timer || box.posting) && rerun();
}

// Two drafts may overtake each other on their two ways to the server, so each has a stamp that only grows.
function draft(box, limit) {
  box.stamp = ++window.tokStamp;
  // Past twice the limit in UTF-16 units the text is surely too long, and Python needs no more to say so.
  const text = box.value.slice(0, 2 * limit + 2).toWellFormed();
  return { text, revision: box.revision, caret: box.selectionEnd, stamp: box.stamp };
}

// The short cut of tok/ui/state/live.py. One request is on its way at a time, and what is typed meanwhile goes next.
async function post(box, picture, limit, rerun) {
  box.behind = Boolean(box.posting);
  if (box.posting) return;
  box.posting = true;
  try {
    const { path, key } = picture.channel;
    const body = JSON.stringify(draft(box, limit));
    const response = await fetch(path, { method: "POST", headers: { "x-tok-key": key }, body });
    const answer = await response.json();
    if (answer.revision === box.revision) picture.draw(answer);
    if (answer.rerun) rerun();
  } catch {
    picture.channel = null;
    rerun();
  }
  box.posting = false;
  if (box.behind && box.isConnected) box.report();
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
