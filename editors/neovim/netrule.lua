-- For Neovim 0.11 or later. Put these lines in init.lua.
vim.filetype.add({ extension = { rule = 'netrule' } })
vim.lsp.config('netrule', { cmd = { 'netrule', 'lsp', '--stdio' }, filetypes = { 'netrule' } })
vim.lsp.enable('netrule')
