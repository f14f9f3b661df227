// Lets a tab that has loaded the app start it again for another visitor, with no new page load. See tabs.py.

(() => {
  let root, app;
  const undoings = [];

  // Streamlit keeps no reference to its React root, so the root is caught as it is made.
  Object.defineProperty(Object.prototype, "_internalRoot", {
    configurable: true,
    set(inner) {
      delete Object.prototype._internalRoot;
      this._internalRoot = inner;
      root = this;
      root.render = (element) => {
        delete root.render;
        root.render((app = element));
      };
    },
  });

  // The listeners and timers of tok's own scripts would last as long as the page. Streamlit's go with its components.
  const isCalledByTok = () => new Error().stack.split("\n")[3]?.match(/\btok_\w+\.js/);
  function undoLater(owner, name, undo) {
    const original = owner[name];
    owner[name] = (...given) => {
      const result = original.apply(owner, given);
      if (isCalledByTok()) undoings.push(() => undo(given, result));
      return result;
    };
  }
  for (const owner of [window, document]) undoLater(owner, "addEventListener", (given) => owner.removeEventListener(...given));
  for (const name of ["setTimeout", "setInterval"]) undoLater(window, name, (_, timer) => clearTimeout(timer));

  window.sharedLoad = {
    // True if `start` may follow.
    async stop() {
      const keeper = window.tokKeeper;
      if (!app || !keeper) return false;
      if (document.fullscreenElement) await document.exitFullscreen();
      keeper.isForgotten = true;
      keeper.tabs.close();
      await keeper.turn;
      root.render(null);
      while (document.querySelector("#root > *")) await new Promise((resolve) => setTimeout(resolve));
      undoings.splice(0).forEach((undo) => undo());
      for (const name of Object.keys(window)) if (/^tok[A-Z]/.test(name) && name !== "tokLoaded") delete window[name];
      delete history.pushState;
      delete history.replaceState;
      document.body.className = "";
      document.documentElement.style.opacity = "";
      sessionStorage.clear();
      return true;
    },

    start(address) {
      history.replaceState(null, "", address);
      root.render(app);
    },
  };
})();
