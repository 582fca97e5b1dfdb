---@type vim.lsp.Config
return {
  cmd = { "evt", "lsp" },
  filetypes = { "evt" },
  root_markers = { ".git", "main.evt" },
  -- One server for all folders, so that references from the standard library reach your scenarios.
  reuse_client = function(client, config)
    return client.name == config.name
  end,
}
