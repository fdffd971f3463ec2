// What the browser tests and the benchmark share: where things are, a browser, and a plain static server.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export { chromium } from "@playwright/test";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const command = join(root, "target/release/plansift");
export const offlinePage = pathToFileURL(join(root, "dist/plansift.html")).href;

/** @param {string[]} names */
export function findProgram(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? findProgram(["chromium", "chromium-browser", "google-chrome"]),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
};

/**
 * Serves dist/ under a sub-path, with no headers beyond a few content types.
 * @param {Record<string, string | Buffer>} extra More files, by their path beside the app.
 * @returns {Promise<{url: string, close: () => void}>}
 */
export function serve(extra = {}) {
  const base = "/team/plansift/";
  /** @type {Record<string, string>} */
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? "", "http://localhost").pathname;
    const name = path.slice(base.length) || "index.html";
    const body =
      path.startsWith(base) && (extra[name] ?? (await readFile(join(root, "dist", name)).catch(() => undefined)));
    response
      .writeHead(body ? 200 : 404, { "content-type": types[extname(name)] ?? "application/octet-stream" })
      .end(body || "");
  });
  return new Promise((resolve) => {
    server.listen(0, "127.0.0.1", () => {
      const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
      resolve({ url: `http://127.0.0.1:${port}${base}`, close: () => void server.close().closeAllConnections() });
    });
  });
}
