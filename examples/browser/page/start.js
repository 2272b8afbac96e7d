// Load a view's script. This is not a module, so that it can still report modules that do not load.
import(`./${document.currentScript.dataset.view}`).catch((error) => {
  console.error(error);
  document.getElementById("status").textContent =
    location.protocol === "file:"
      ? "This page cannot run from a file. Serve it with “npm start”."
      : "The page's scripts did not load. Reload to try again.";
});
