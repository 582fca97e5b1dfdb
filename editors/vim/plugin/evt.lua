-- Neovim 0.11 and later start the server with the settings in lsp/evt.lua.
if vim.lsp.enable and vim.g.evt_lsp ~= false and vim.fn.executable("evt") == 1 then
  vim.lsp.enable("evt")
end
