// Starts the language server, and adds the commands.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { Previews } = require("./preview");
const { run } = require("./program");
const { program } = require("./settings");
const { runScenario, savedScenario, testLenses, testScenario } = require("./tasks");

/** @type {LanguageClient | undefined} */
let client;
/** Restarts take turns, so that two servers never run at once. */
let restarting = Promise.resolve();

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const previews = new Previews();
  const log = vscode.window.createOutputChannel("evt", { log: true });
  const restart = () => {
    restarting = restarting.then(() => startServer(log)).catch(reportFailure);
    return restarting;
  };
  context.subscriptions.push(
    previews,
    log,
    vscode.commands.registerCommand("evt.test", testScenario),
    vscode.commands.registerCommand("evt.run", runScenario),
    vscode.commands.registerCommand("evt.preview", async (uri) => previews.show(await savedScenario(uri))),
    vscode.commands.registerCommand("evt.restartServer", restart),
    vscode.languages.registerCodeLensProvider({ language: "evt", scheme: "file" }, { provideCodeLenses: testLenses }),
    vscode.workspace.onDidSaveTextDocument((document) => previews.follow(document)),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("evt.path") && restart()),
  );
  return restart();
}

/** @param {vscode.LogOutputChannel} outputChannel */
async function startServer(outputChannel) {
  await deactivate();
  // The client's own messages for a missing program are many, and do not say what to do.
  await run(program(), ["--version"]);
  const documentSelector = ["file", "untitled"].map((scheme) => ({ language: "evt", scheme }));
  client = new LanguageClient("evt", { command: program(), args: ["lsp"] }, { documentSelector, outputChannel });
  await client.start();
}

/** @param {Error} error */
function reportFailure(error) {
  vscode.window.showErrorMessage(error.message, "Open Settings").then((choice) => {
    if (choice) vscode.commands.executeCommand("workbench.action.openSettings", "evt.path");
  });
}

async function deactivate() {
  const old = client;
  client = undefined;
  if (old?.isRunning()) await old.dispose();
}

module.exports = { activate, deactivate };
