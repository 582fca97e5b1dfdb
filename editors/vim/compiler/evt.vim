if exists('current_compiler')
  finish
endif
let current_compiler = 'evt'

CompilerSet makeprg=evt\ check\ --format\ short\ %:S
CompilerSet errorformat=%f:%l:%v:\ %trror[E%n]:\ %m,%f:%l:%v:\ %tarning[E%n]:\ %m
