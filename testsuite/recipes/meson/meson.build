project('app', 'c')

dependencies = [dependency('threads')]
if get_option('profile')
  dependencies += declare_dependency(compile_args: '-pg', dependencies: dependency('mcountmt'))
endif

executable('app', 'app.c', dependencies: dependencies)
