-- Drives `evt lsp` through Neovim's own client. It runs in a scratch folder, with evt on PATH.
local plugin = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(arg[0])))
vim.opt.runtimepath:prepend(plugin)
vim.o.swapfile = false
vim.cmd("runtime! ftdetect/evt.vim plugin/evt.lua")
vim.cmd("filetype plugin on")

local PATIENCE_MS = 20000
local passed = 0

---@param what string
---@param is_so fun(): boolean
local function expect(what, is_so)
  assert(vim.wait(PATIENCE_MS, is_so, 10), "timed out: " .. what)
  passed = passed + 1
  io.write("ok ", what, "\n")
end

---@param buffer integer
---@param text string
---@return boolean
local function has(buffer, text)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n"):find(text, 1, true) ~= nil
end

---@param pattern string
local function go_to(pattern)
  assert(vim.fn.search(pattern, "cw") > 0, "no " .. pattern)
end

---@param method string
---@return any
local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return assert(client:request_sync(method, place, PATIENCE_MS, vim.api.nvim_get_current_buf())).result
end

vim.fn.writefile({ "use std.human", "## Pays in coins.", "type Folk: Person { money: Int = 0 }" }, "kit.evt")
vim.fn.writefile({
  'use "kit.evt"',
  'event pay(zoë: Folk) { narrate "😀 张"; requires zoë.mony > 0; do { zoë.wave() } }',
  "world{ann:Folk;start pay(ann)}",
}, "main.evt")
vim.cmd.edit("main.evt")
local main = vim.api.nvim_get_current_buf()

expect("a misspelt name is underlined, after letters of several bytes", function()
  local found = vim.diagnostic.get(main)[1]
  return found ~= nil and vim.fn.getline(2):sub(found.col + 1, found.end_col) == "mony"
end)

go_to("mony")
vim.lsp.buf.code_action({ apply = true })
expect("the quick fix mends it", function()
  return has(main, "zoë.money > 0") and #vim.diagnostic.get(main, { severity = "ERROR" }) == 0
end)

go_to("Folk")
local hover = ask("textDocument/hover")
expect("hover has the documentation from the other file", function()
  return hover.contents.value:find("Pays in coins.", 1, true) ~= nil
end)

go_to("wave")
vim.lsp.buf.definition()
expect("a definition opens the library", function()
  return vim.fn.expand("%:t") == "std.human.evt" and vim.startswith(vim.fn.getline("."), "action wave")
end)
vim.api.nvim_set_current_buf(main)

go_to("money")
vim.lsp.buf.references()
expect("references list both files", function()
  return #vim.fn.getqflist() == 2
end)
vim.cmd.cclose()

vim.lsp.buf.document_symbol()
expect("the outline has the event, its role, the world and its entity", function()
  return #vim.fn.getloclist(vim.fn.bufwinid(main)) == 4
end)
vim.cmd.lclose()

go_to("money")
vim.lsp.buf.rename("Münzen")
expect("a rename edits both files", function()
  return has(main, "zoë.Münzen > 0") and has(vim.fn.bufnr("kit.evt"), "{ Münzen: Int")
end)

vim.lsp.buf.format({ timeout_ms = PATIENCE_MS })
expect("formatting lays the world out", function()
  return vim.fn.getline(3) == "world { ann: Folk; start pay(ann) }"
end)

vim.api.nvim_buf_set_lines(main, -1, -1, true, { 'test "😀" { expect ann. ' })
go_to([[expect ann\.\zs]])
expect("completion knows the type in a half-written line", function()
  -- Neovim takes a moment to tell the server of the rename in the other buffer.
  return ask("textDocument/completion")[1].label == "Münzen"
end)
expect("the half-written line is an error", function()
  return #vim.diagnostic.get(main, { severity = "ERROR", lnum = 3 }) == 1
end)

io.write(passed, " passed, 0 failed\n")
