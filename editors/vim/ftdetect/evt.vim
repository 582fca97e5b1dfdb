autocmd BufNewFile,BufRead *.evt setfiletype evt
