// Finds and starts the browsers.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import puppeteer from "puppeteer-core";

/** @typedef {"light" | "dark"} Theme */

const VIEWPORT = { width: 1280, height: 720 };
/** Only against a hang: a busy machine may take long over anything. */
export const PATIENCE = 600_000;

/** @param {string} variable @param {string[]} names */
function findProgram(variable, names) {
  const paths = (process.env.PATH ?? "").split(delimiter).flatMap((it) => names.map((name) => join(it, name)));
  const found = process.env[variable] ?? paths.find(existsSync);
  assert(found, `${names[0]} is not on PATH; install it, or name it in ${variable}`);
  return found;
}

const COMMON = { defaultViewport: VIEWPORT, timeout: PATIENCE, protocolTimeout: PATIENCE };

/** Each is told its theme as the desktop would tell it. */
export const browsers = {
  /** @param {Theme} theme */
  chromium: (theme) =>
    puppeteer.launch({
      ...COMMON,
      executablePath: findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--disable-component-update",
        `--blink-settings=preferredColorScheme=${theme === "dark" ? 0 : 1}`,
        ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ],
    }),
  /** @param {Theme} theme */
  firefox: (theme) =>
    puppeteer.launch({
      ...COMMON,
      browser: "firefox",
      executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]),
      extraPrefsFirefox: { "layout.css.prefers-color-scheme.content-override": theme === "dark" ? 0 : 1 },
    }),
};
