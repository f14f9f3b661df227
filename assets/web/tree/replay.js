// Starts the player of a saved replay, which has its tree in the page.
const root = document.querySelector(".tok-trees");
new Player(root).update(JSON.parse(document.querySelector("#tree").textContent), () => {});
listenForPresenting();
