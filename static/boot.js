// Starts the page, and gives it the things that differ between the hosted site and the self-contained file.
// Module scripts and module workers do not load from file://, so this is a classic script and the worker is a Blob.
"use strict";

(async () => {
  const embedded = document.getElementById("wasm")?.textContent;
  // Taken before the app draws anything, so that a saved copy holds nothing of what was on screen.
  const source = embedded ? `<!doctype html>\n${document.documentElement.outerHTML}` : undefined;

  /** @param {string} path */
  const get = async (path) => {
    const response = await fetch(path);
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    return response;
  };
  /** @param {string} base64 */
  const decode = (base64) => {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return bytes;
  };
  const [glue, module] = await Promise.all(
    embedded
      ? [document.getElementById("glue")?.textContent ?? "", WebAssembly.compile(decode(embedded))]
      : [(await get("page.js")).text(), WebAssembly.compile(await (await get("page_bg.wasm")).arrayBuffer())],
  );

  const script = `${glue}\nonmessage = (event) => wasm_bindgen.initSync({ module: event.data });`;
  const workerUrl = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  Object.assign(globalThis, {
    plansiftHost: {
      isSelfContained: () => source !== undefined,
      ownSource: () => source,
      startWorker() {
        const worker = new Worker(workerUrl);
        worker.postMessage(module);
        return worker;
      },
    },
  });
  await wasm_bindgen({ module_or_path: module });
})().catch((/** @type {unknown} */ error) => {
  const message = document.createElement("p");
  message.setAttribute("role", "alert");
  message.textContent = `plansift could not start (${String(error)}). Reload the page, or open plansift.html if this is a folder on your disk.`;
  document.getElementById("app")?.replaceChildren(message);
});
