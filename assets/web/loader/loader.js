// Streamlit sends a component's script again with every run. So the keeper's first run of a session brings all the
// scripts and styles as data, and they stay in the page. Every other component is sent only stand-in.js.

export default async function (keeper) {
  const { files } = keeper.data;
  if (files && files !== window.tokLoaded?.files) window.tokLoaded = { files, components: load(JSON.parse(files)) };
  return (await window.tokLoaded.components)[keeper.name](keeper);
}

async function load({ styles, scripts }) {
  // At the end of the page, they come after Streamlit's own styles.
  document.querySelector("#tok-styles")?.remove();
  document.body.append(Object.assign(document.createElement("style"), { id: "tok-styles", textContent: styles }));
  const imported = Object.entries(scripts).map(async ([name, script]) => {
    const address = URL.createObjectURL(new Blob([script, `//# sourceURL=${name}.js`], { type: "text/javascript" }));
    return [name, (await import(address)).default];
  });
  return Object.fromEntries(await Promise.all(imported));
}
