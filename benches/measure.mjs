// Ways to time the command and the page. Each returns milliseconds, unless it says otherwise.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

import { chromium, command, launchOptions } from "../tests/browser/harness.js";

/** @typedef {Awaited<ReturnType<typeof chromium.launch>>} Browser */
/** @typedef {Awaited<ReturnType<Browser["newPage"]>>} Page */

/** How long a person takes, at the least, between opening the page and choosing a file. */
const PAUSE = 1000;

export const launch = () => chromium.launch(launchOptions);

/**
 * Runs the measurements in turn, several times over, so that a slow moment hits them alike. Gives each one's median.
 * @param {number} rounds @param {(() => number | Promise<number>)[]} measurements
 */
export async function medians(rounds, measurements) {
  const samples = measurements.map(() => /** @type {number[]} */ ([]));
  for (let round = 0; round < rounds; round++) {
    for (const [at, measure] of measurements.entries()) samples[at].push(await measure());
  }
  return samples.map((times) => times.sort((a, b) => a - b)[Math.floor(rounds / 2)]);
}

/** The whole process, start to exit. @param {string[]} words */
export function timeCommand(...words) {
  const start = performance.now();
  const { status } = spawnSync(command, words, { stdio: "ignore" });
  if (status !== 0) throw new Error(`plansift ${words.join(" ")} exited with ${status}`);
  return performance.now() - start;
}

/** In a fresh Node process, not counting its start. @param {string} path */
export function timeNode(path) {
  const script =
    "const start = performance.now(); JSON.parse(fs.readFileSync(process.argv[1], 'utf8')); performance.now() - start";
  return Number.parseFloat(
    spawnSync(process.execPath, ["-p", script, path], { encoding: "utf8", env: { NO_COLOR: "1" } }).stdout,
  );
}

/** The most bytes that the command has resident, on Linux. @param {string} path */
export async function commandMemory(path) {
  const child = spawn(command, [path], { stdio: ["ignore", "pipe", "ignore"] });
  // The review is done by the time that it prints, and the process waits for the rest of its output to be read.
  await once(child.stdout, "readable");
  const status = readFileSync(`/proc/${child.pid}/status`, "utf8");
  child.kill();
  return Number(status.match(/VmHWM:\s+(\d+)/)?.[1]) * 1024;
}

/**
 * Opens a fresh page, chooses a file, and times from the `change` event. With `parse` set, the page is kept from seeing
 * the file, and the browser's own read and JSON.parse is timed in place of the first painted result.
 * @param {Browser} browser @param {string} url @param {string} path
 * @param {{parse?: boolean, pause?: number, then?: (page: Page) => Promise<void>}} options
 */
export async function timePage(browser, url, path, { parse = false, pause = PAUSE, then } = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(url);
  await page.waitForSelector(".drop");
  await page.waitForTimeout(pause);
  const timing = await page.evaluateHandle(
    (parse) => ({
      done: new Promise((resolve) => {
        addEventListener(
          "change",
          async (event) => {
            const [start, files] = [performance.now(), /** @type {HTMLInputElement} */ (event.target).files];
            const finish = () => resolve(performance.now() - start);
            if (parse) {
              event.stopImmediatePropagation();
              JSON.parse(await (files?.[0].text() ?? ""));
              return finish();
            }
            const observer = new MutationObserver(() => {
              if (!document.querySelector(".cards")) return;
              observer.disconnect();
              requestAnimationFrame(() => setTimeout(finish));
            });
            observer.observe(document.body, { childList: true, subtree: true });
          },
          { capture: true, once: true },
        );
      }),
    }),
    parse,
  );
  await page.setInputFiles("input[type=file]", path);
  const elapsed = Number(await timing.evaluate(({ done }) => done));
  if (then) {
    await page.waitForSelector("button.primary:enabled", { timeout: 120_000 });
    await page.waitForTimeout(PAUSE);
    await then(page);
  }
  await page.close();
  return elapsed;
}

/**
 * From a click, or from typing `text`, to the end of the next paint after `until` is on the page.
 * @param {Page} page @param {string} selector @param {{text?: string, until?: string}} options
 */
export function timeAction(page, selector, { text, until = "body" } = {}) {
  return page
    .locator(selector)
    .first()
    .evaluate(
      async (/** @type {HTMLInputElement} */ element, { text, until }) => {
        const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        await painted();
        const start = performance.now();
        if (text === undefined) element.click();
        else Object.assign(element, { value: text }).dispatchEvent(new InputEvent("input", { bubbles: true }));
        do await painted();
        while (!document.querySelector(until));
        return performance.now() - start;
      },
      { text, until },
    );
}

/** From the start of navigation until `selector` is on the page. @param {Browser} browser @param {string} url @param {string} selector */
export async function timeStart(browser, url, selector) {
  const page = await browser.newPage();
  await page.goto(url, { waitUntil: "commit" });
  const elapsed = await (
    await page.waitForFunction((selector) => document.querySelector(selector) && performance.now(), selector)
  ).jsonValue();
  await page.close();
  return Number(elapsed);
}
