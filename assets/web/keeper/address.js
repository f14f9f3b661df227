// Keeps the address in step with the screen. A click that changes the view adds one entry to the history.
// Whatever else changes it, such as typing or a replay that plays, rewrites the entry that is there.

class Address {
  // `era()` marks this visitor's own entries, and `moved()` hears of Back and Forward.
  constructor(era, moved) {
    this.era = era;
    [this.push, this.replace] = [history.pushState.bind(history), history.replaceState.bind(history)];
    // Streamlit still writes the page's path. It knows nothing of the query.
    for (const [name, write] of Object.entries({ pushState: this.push, replaceState: this.replace })) {
      history[name] = (_state, _title, target) => {
        const { pathname } = new URL(target ?? location.href, location.href);
        if (pathname === location.pathname) return;
        this.mayAdd = false;
        this.shown = null;
        write({ tok: era() }, "", pathname);
      };
    }
    addEventListener("popstate", () => {
      this.mayAdd = false;
      this.shown = null;
      moved();
    });
  }

  get path() {
    return location.pathname.split("/").pop();
  }

  // An entry from before the work was forgotten must not bring it back.
  get link() {
    const isOwn = history.state?.tok !== undefined;
    const isForgotten = isOwn && history.state.tok !== this.era();
    return { path: this.path, query: isForgotten ? "" : location.search.slice(1), isOwn };
  }

  // The entry that is about to be left gets the last keystrokes, which the server may not have told of yet.
  acted(keystrokes) {
    const typed = keystrokes[this.shown?.draft];
    if (typed && !this.mayAdd && typed.text.length < this.shown.longest) {
      const others = location.search.slice(1).split("&").filter((pair) => pair && !/^(text=|omitted=text$)/.test(pair));
      const query = [...others, `text=${encodeURIComponent(typed.text)}`].join("&");
      if (query.length <= this.shown.longest) this.write(this.replace, query);
    }
    this.mayAdd = true;
  }

  show(address) {
    const isSame = (one, other) => String(sorted(one)) === String(sorted(other));
    const isNewView = Boolean(this.shown) && this.mayAdd && !isSame(address.query, location.search);
    if (isNewView || address.query !== location.search.slice(1) || history.state?.tok !== this.era()) {
      this.write(isNewView ? this.push : this.replace, address.query);
    }
    if (isNewView) this.mayAdd = false;
    this.shown = address;
    document.body.classList.toggle("tok-in-part", !address.isWhole);
  }

  // Safari throws if the address is written too often. The next change writes it.
  write(how, query) {
    quietly(() => how({ tok: this.era() }, "", location.pathname + (query && `?${query}`)));
  }
}

function sorted(query) {
  const parameters = new URLSearchParams(query);
  parameters.sort();
  return parameters;
}
