// Undo and redo for a text that is in sections. The browser forgets its own whenever the box gets another section.

const MOST_STEPS = 200;
const MILLISECONDS_OF_ONE_STEP = 1000;

// A state shares the text outside its section with the others, so it takes little memory.
class UndoHistory {
  earlier = [];
  later = [];

  get isInUse() {
    return this.earlier.length + this.later.length > 0;
  }

  // Before a change. Changes of one `kind` that follow each other closely in `time` are one step.
  record(state, kind, time) {
    const isSameStep = kind && kind === this.kind && time - this.time < MILLISECONDS_OF_ONE_STEP;
    if (!isSameStep) this.earlier = [...this.earlier, state].slice(-MOST_STEPS);
    Object.assign(this, { later: [], kind, time });
  }

  // The state to go to from `present`, if there is one.
  step(present, isBack) {
    const [from, to] = isBack ? [this.earlier, this.later] : [this.later, this.earlier];
    if (from.length) to.push(present);
    this.kind = null;
    return from.pop();
  }
}
