// The player in a panel beside the source.

const path = require("node:path");
const vscode = require("vscode");
const { animation, notice } = require("./program");
const { program, runArguments } = require("./settings");

/** The files that a scenario may read. */
const SOURCES = /\.(evt|csv|tsv|geojson)$/i;

/** @typedef {{scenario: vscode.Uri, panel: vscode.WebviewPanel, job?: AbortController}} Preview */

class Previews {
  /** @type {Map<string, Preview>} */
  #open = new Map();

  /** @param {vscode.Uri | undefined} scenario */
  async show(scenario) {
    if (!scenario) return;
    const preview = this.#open.get(scenario.fsPath) ?? this.#create(scenario);
    preview.panel.reveal(undefined, true);
    await refresh(preview);
  }

  /** @param {vscode.TextDocument} saved */
  follow(saved) {
    if (SOURCES.test(saved.fileName)) this.#open.forEach(refresh);
  }

  dispose() {
    this.#open.forEach((preview) => preview.panel.dispose());
  }

  /** @param {vscode.Uri} scenario */
  #create(scenario) {
    const panel = vscode.window.createWebviewPanel(
      "evt.preview",
      `Preview ${path.basename(scenario.fsPath)}`,
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] },
    );
    panel.webview.html = notice("Running the scenario…");
    /** @type {Preview} */
    const preview = { scenario, panel };
    this.#open.set(scenario.fsPath, preview);
    panel.onDidDispose(() => {
      preview.job?.abort();
      this.#open.delete(scenario.fsPath);
    });
    return preview;
  }
}

/**
 * A newer run stops the one before it.
 * @param {Preview} preview
 */
async function refresh(preview) {
  preview.job?.abort();
  preview.job = new AbortController();
  const { scenario, panel, job } = preview;
  const page = await animation(program(), scenario.fsPath, runArguments(scenario), job.signal);
  if (!job.signal.aborted) panel.webview.html = page;
}

module.exports = { Previews };
