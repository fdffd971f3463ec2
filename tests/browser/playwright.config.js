import { launchOptions } from "./harness.js";

export default {
  testMatch: "*.spec.js",
  outputDir: "../../target/browser-tests",
  reporter: "list",
  forbidOnly: true,
  workers: 1,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: { launchOptions, viewport: { width: 1440, height: 900 }, permissions: ["clipboard-read", "clipboard-write"] },
};
