import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target"] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node, wasm_bindgen: "readonly" } } },
  { files: ["static/*.js"], languageOptions: { sourceType: "script" } },
];
