// Runs the script that loader.js holds for this component.
export default async (component) => (await window.tokLoaded.components)[component.name](component);
