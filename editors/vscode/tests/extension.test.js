// EVT is the path of the program.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, test } = require("node:test");
const { animation, run } = require("../src/program");
const snippets = require("../snippets.json");

const EVT = process.env.EVT ?? "evt";
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "evt test "));
after(() => fs.rmSync(folder, { recursive: true }));

/** @param {string} text */
function scenario(text) {
  const file = path.join(folder, "main.evt");
  fs.writeFileSync(file, text);
  return file;
}

/** @param {string} file */
function inRepository(file) {
  return fs.readFileSync(path.join(__dirname, "../../..", file), "utf8");
}

/**
 * A snippet as it stands before anything is typed.
 * @param {{body: string[]}} snippet
 */
function expanded({ body }) {
  const defaults = new Map();
  const filled = body.join("\n").replace(/\$\{(\d):([^}]*)\}/g, (_, number, text) => {
    defaults.set(number, text);
    return text;
  });
  return filled.replace(/\$(\d)/g, (_, number) => defaults.get(number) ?? "");
}

test("the snippets together are a scenario whose test passes", () => {
  const file = scenario(Object.values(snippets).map(expanded).join("\n"));
  assert.match(execFileSync(EVT, ["test", file], { encoding: "utf8" }), /1 passed, 0 failed/);
});

test("both editors highlight every keyword of the grammar", () => {
  const keywords = Array.from(inRepository("grammar/tokens.pest").matchAll(/^kw_(\w+)/gm), (match) => match[1]);
  assert.ok(keywords.length > 100);
  for (const file of ["editors/vscode/syntaxes/evt.tmLanguage.json", "editors/vim/syntax/evt.vim"]) {
    const words = new Set(inRepository(file).match(/[a-z]+/g));
    // `reach(hand, cup)` is shown as the call that it looks like.
    assert.deepEqual(keywords.filter((word) => !words.has(word)), ["reach"], file);
  }
});

test("the preview is the player, with the options given", async () => {
  const file = scenario('param who: Text = "Ann"\nworld { a: Agent { name = who; pos = (0, 0) } }');
  const page = await animation(EVT, file, ["--set=who=Zoltan"]);
  assert.match(page, /<canvas/);
  assert.match(page, /Zoltan/);
});

test("a preview that fails shows the errors as text", async () => {
  const page = await animation(EVT, scenario('param p: Int = "<b>"'), []);
  assert.match(page, /E0201/);
  assert.match(page, /&lt;b>/);
});

test("a missing program is explained", async () => {
  await assert.rejects(run(path.join(folder, "absent"), []), /setting evt\.path/);
});
