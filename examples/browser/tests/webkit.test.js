// A smoke test in WebKitGTK, which shares Safari's engine. It needs WebKitWebDriver and xvfb-run on PATH.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { serveSite } from "./site.js";
import { visit } from "./smoke.js";

const KEYS = { End: "\uE010" };

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Start the driver on a virtual screen. Gives a function that sends it a WebDriver command. */
async function startDriver(context) {
  const port = await freePort();
  const driver = spawn("xvfb-run", ["--auto-servernum", "--server-args=-screen 0 1280x1024x24", "WebKitWebDriver", `--port=${port}`], {
    detached: true, // In a process group of its own, so that the screen and the browser end with it.
    stdio: "ignore",
    // Optimising the whole engine would take longer than the test.
    env: { ...process.env, JSC_useOMGJIT: "false", WEBKIT_DISABLE_COMPOSITING_MODE: "1" },
  });
  context.after(() => process.kill(-driver.pid));
  const address = `http://127.0.0.1:${port}`;
  while (driver.exitCode === null && !(await fetch(`${address}/status`).catch(() => false))) await sleep(100);

  return async (path, body) => {
    const response = await fetch(address + path, { method: "POST", body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  };
}

/** The few methods of Puppeteer's page that the visit uses. */
async function openPage(send) {
  const { sessionId } = await send("/session", { capabilities: { alwaysMatch: { timeouts: { script: 120_000 } } } });
  const command = (name, body) => send(`/session/${sessionId}/${name}`, body);
  const run = (script, ...args) => command("execute/sync", { script, args });
  const act = (type, ...actions) => command("actions", { actions: [{ type, id: type, actions }] });
  const moveTo = (x, y) => ({ type: "pointerMove", x: Math.round(x), y: Math.round(y), duration: 0 });
  const [down, up] = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
  return {
    goto: (url) => command("url", { url }),
    evaluate: (use, argument) => run(`return (${use})(arguments[0])`, argument),
    $eval: (selector, use) => run(`return (${use})(document.querySelector(arguments[0]))`, selector),
    keyboard: { press: (key) => act("key", ...["keyDown", "keyUp"].map((type) => ({ type, value: KEYS[key] }))) },
    mouse: {
      move: (x, y) => act("pointer", moveTo(x, y)),
      down: () => act("pointer", down),
      up: () => act("pointer", up),
      click: (x, y) => act("pointer", moveTo(x, y), down, up),
    },
  };
}

test("both views work in WebKit", async (context) => {
  const site = await serveSite();
  context.after(site.close);
  await visit(await openPage(await startDriver(context)), site.origin);
});
