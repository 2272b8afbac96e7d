// Not a module, so that it still runs, and can say so, where modules do not load.
import("./app.js").catch((error) => {
  console.error(error);
  document.getElementById("status").textContent =
    location.protocol === "file:"
      ? "This page cannot run from a file. Serve it with “npm start”."
      : "The page's scripts did not load. Reload to try again.";
});
