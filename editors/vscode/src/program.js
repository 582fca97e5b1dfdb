// Runs the evt program. It knows nothing of VS Code.

const { execFile } = require("node:child_process");
const fs = require("node:fs/promises");
const os = require("node:os");
const path = require("node:path");

/**
 * Fails with what the program said of its failure.
 * @param {string} program
 * @param {string[]} args
 * @param {{cwd?: string, signal?: AbortSignal}} options
 * @returns {Promise<void>}
 */
function run(program, args, options = {}) {
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (error, _output, messages) => {
      if (!error) {
        resolve();
      } else if (error.code === "ENOENT") {
        reject(new Error(`Cannot find "${program}". Install evt, or put its full path in the setting evt.path.`));
      } else {
        reject(new Error(messages || error.message));
      }
    });
  });
}

/**
 * The player for a scenario, or a page that says why there is none.
 * @param {string} program
 * @param {string} scenario
 * @param {string[]} options
 * @param {AbortSignal} [signal]
 * @returns {Promise<string>}
 */
async function animation(program, scenario, options, signal) {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), "evt-preview-"));
  const page = path.join(folder, "player.html");
  try {
    await run(program, ["animate", scenario, ...options, "-o", page], { cwd: path.dirname(scenario), signal });
    return await fs.readFile(page, "utf8");
  } catch (error) {
    return notice(error instanceof Error ? error.message : String(error));
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}

/**
 * A page of plain text.
 * @param {string} text
 */
function notice(text) {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">`;
  return `<!doctype html><meta charset="utf-8">${policy}<pre>${escaped}</pre>`;
}

module.exports = { animation, notice, run };
