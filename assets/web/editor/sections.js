// A browser lays out all of a text box again at each key, which for a book takes up to a second. So of a very long
// text the box holds one section, and a slider picks which. Select All still takes the whole text.

const LONGEST_WHOLE = 100_000;
const SECTION = 4000;

function isInsidePair(text, at) {
  return at > 0 && /[\udc00-\udfff]/.test(text[at] ?? "");
}

class Sections {
  before = "";
  after = "";

  // `changed` is called when the text has changed with no input event.
  constructor(box, changed) {
    Object.assign(this, { box, changed, bar: box.parentElement.querySelector(".sections") });
    if (!this.bar) return;
    this.slider = this.bar.querySelector("input");
    this.slider.oninput = () => this.show(this.text, Number(this.slider.value), { atTop: true });
    for (const button of this.bar.querySelectorAll("button")) button.onclick = () => this.turn(Number(button.dataset.turn));
    box.addEventListener("keydown", (event) => this.pressed(event));
    box.addEventListener("pointerdown", () => (this.hasAll = false));
    box.addEventListener("paste", (event) => this.insert(event, event.clipboardData.getData("text/plain")));
    box.addEventListener("copy", (event) => this.copy(event));
    box.addEventListener("cut", (event) => this.copy(event) && this.insert(event, ""));
    box.addEventListener("beforeinput", (event) => this.beforeInput(event));
    box.addEventListener("input", (event) => {
      if (this.box.value.length > LONGEST_WHOLE && !event.isComposing) this.show(this.text, this.caret);
      else this.describe();
    });
    box.addEventListener("selectionchange", () => this.describe());
  }

  get text() {
    return this.before + this.box.value + this.after;
  }

  get caret() {
    return this.before.length + this.box.selectionEnd;
  }

  get isSplit() {
    return Boolean(this.before || this.after);
  }

  get isAllSelected() {
    return this.isSplit && this.hasAll && this.box.selectionStart === 0 && this.box.selectionEnd === this.box.value.length;
  }

  // With the caret at `place`. A section ends after a line or a word, if it can.
  show(text, place, { atTop = false, atEnd = false } = {}) {
    const edge = (at) => {
      if (at <= 0 || at >= text.length) return Math.max(0, Math.min(at, text.length));
      const near = text.slice(Math.max(0, at - 200), at);
      const back = near.length - 1 - (near.includes("\n") ? near.lastIndexOf("\n") : near.lastIndexOf(" "));
      return back < near.length ? at - back : at - isInsidePair(text, at);
    };
    const isLong = this.bar && text.length > LONGEST_WHOLE;
    const wanted = atTop ? place : atEnd ? place - SECTION : place - SECTION / 2;
    const start = isLong ? edge(Math.min(wanted, text.length - SECTION)) : 0;
    const end = !isLong || start + SECTION + 200 >= text.length ? text.length : atEnd && start ? place : edge(start + SECTION);
    [this.before, this.box.value, this.after] = [text.slice(0, start), text.slice(start, end), text.slice(end)];
    this.hasAll = false;
    if (isLong || place) this.box.setSelectionRange(place - start, place - start);
    if (isLong) this.box.scrollTop = atTop ? 0 : (this.box.scrollHeight * (place - start)) / (end - start) - this.box.clientHeight / 2;
    this.describe();
  }

  turn(way) {
    if (way > 0) this.show(this.text, this.before.length + this.box.value.length, { atTop: true });
    else this.show(this.text, this.before.length, { atEnd: true });
  }

  describe() {
    if (!this.bar || (this.bar.hidden && !this.isSplit)) return;
    this.bar.hidden = !this.isSplit;
    const total = this.before.length + this.box.value.length + this.after.length;
    Object.assign(this.slider, { max: total, value: this.after ? this.before.length : total });
    const where = !this.before ? "its start" : !this.after ? "its end" : `the part at ${Math.round((100 * this.before.length) / total)}%`;
    this.bar.querySelector("span").textContent = this.isAllSelected ? "The whole text is selected." : `A long text: this is ${where}.`;
    this.bar.querySelector('[data-turn="-1"]').disabled = !this.before;
    this.bar.querySelector('[data-turn="1"]').disabled = !this.after;
  }

  pressed(event) {
    const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : null;
    const { selectionStart: start, selectionEnd: end, value } = this.box;
    if (key === "a") this.hasAll = true;
    else if (key === "z" && !event.shiftKey && this.replaced?.by === this.text) {
      event.preventDefault();
      this.show(this.replaced.text, this.replaced.caret);
      this.replaced = null;
      this.changed();
    } else if (!this.isSplit || event.shiftKey || event.isComposing) return;
    else if (key === "home" || key === "end") this.show(this.text, key === "home" ? 0 : this.text.length);
    else if (start === end && /^(Arrow|Page|Backspace|Delete)/.test(event.key)) {
      // At an edge of the section, the caret goes on into the rest.
      if ((start === 0 && this.before) || (end === value.length && this.after)) this.show(this.text, this.caret);
    }
  }

  copy(event) {
    if (!this.isAllSelected) return false;
    event.preventDefault();
    event.clipboardData.setData("text/plain", this.text);
    return true;
  }

  beforeInput(event) {
    if (!this.isAllSelected || event.inputType.startsWith("history")) return;
    if (event.cancelable) this.insert(event, event.data ?? (event.inputType.startsWith("delete") ? "" : "\n"));
    else [this.before, this.after] = ["", ""];
  }

  // In place of the browser, where it would replace too little or lay out too much. Its own undo knows nothing of this.
  insert(event, inserted) {
    const { selectionStart: start, selectionEnd: end, value } = this.box;
    if (!this.isAllSelected && value.length - (end - start) + inserted.length <= LONGEST_WHOLE) return;
    event.preventDefault();
    const [text, caret, offset] = [this.text, this.caret, this.before.length];
    const head = (this.isAllSelected ? "" : text.slice(0, offset + start)) + inserted.replace(/\r\n?/g, "\n");
    this.show(head + (this.isAllSelected ? "" : text.slice(offset + end)), head.length);
    this.replaced = { text, caret, by: this.text };
    this.changed();
  }
}
