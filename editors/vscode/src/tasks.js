// Runs and tests a scenario in the terminal.

const path = require("node:path");
const vscode = require("vscode");
const { program, runArguments } = require("./settings");

/**
 * The scenario that a command is about. evt reads the disk, so every changed scenario is saved.
 * @param {vscode.Uri} [uri] By default, that of the active editor.
 * @returns {Promise<vscode.Uri | undefined>}
 */
async function savedScenario(uri = vscode.window.activeTextEditor?.document.uri) {
  if (uri?.scheme !== "file") {
    vscode.window.showErrorMessage("Open a scenario that has been saved as a .evt file.");
    return undefined;
  }
  const changed = vscode.workspace.textDocuments.filter((it) => it.languageId === "evt" && it.isDirty && !it.isUntitled);
  const outcomes = await Promise.all(changed.map((document) => document.save()));
  return outcomes.every(Boolean) ? uri : undefined;
}

/**
 * @param {vscode.Uri} [uri]
 * @param {unknown} [name] The test to run. A button in the title bar passes something else here.
 */
async function testScenario(uri, name) {
  const scenario = await savedScenario(uri);
  if (scenario) await startTask("test", scenario, typeof name === "string" ? [`--filter=${name}`] : []);
}

/** @param {vscode.Uri} [uri] */
async function runScenario(uri) {
  const scenario = await savedScenario(uri);
  if (scenario) await startTask("run", scenario, runArguments(scenario));
}

/**
 * @param {string} command
 * @param {vscode.Uri} scenario
 * @param {string[]} options
 */
async function startTask(command, scenario, options) {
  const file = scenario.fsPath;
  const execution = new vscode.ProcessExecution(program(), [command, file, ...options], { cwd: path.dirname(file) });
  const scope = vscode.workspace.getWorkspaceFolder(scenario) ?? vscode.TaskScope.Workspace;
  const task = new vscode.Task({ type: "evt", command }, scope, `${command} ${path.basename(file)}`, "evt", execution);
  task.presentationOptions = { clear: true, showReuseMessage: false };
  await vscode.tasks.executeTask(task);
}

/**
 * A link above each test.
 * @param {vscode.TextDocument} document
 */
function testLenses(document) {
  const headings = document.getText().matchAll(/^[ \t]*test[ \t]+"((?:\\.|[^"\\\n])*)"/gm);
  return Array.from(headings, (heading) => {
    const name = heading[1].replace(/\\(.)/g, (_, letter) => (letter === "n" ? "\n" : letter));
    const { range } = document.lineAt(document.positionAt(heading.index));
    return new vscode.CodeLens(range, { title: "Run test", command: "evt.test", arguments: [document.uri, name] });
  });
}

module.exports = { runScenario, savedScenario, testLenses, testScenario };
