/** What wasm-bindgen's `no-modules` output defines. */
declare const wasm_bindgen: {
  (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  initSync(): { memory: WebAssembly.Memory };
};
