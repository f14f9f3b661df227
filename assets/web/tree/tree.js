// The merge tree on a page of the app.
export default liveComponent(".tok-trees", (root, data, send) => {
  root.player ??= new Player(root);
  root.player.stepper.follow(data.linked, () => root.player.update(data, send));
});
