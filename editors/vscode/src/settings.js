const vscode = require("vscode");

/** @returns {string} */
function program() {
  return vscode.workspace.getConfiguration("evt").get("path") || "evt";
}

/**
 * @param {vscode.Uri} scenario
 * @returns {string[]}
 */
function runArguments(scenario) {
  return vscode.workspace.getConfiguration("evt", scenario).get("runArguments") ?? [];
}

module.exports = { program, runArguments };
